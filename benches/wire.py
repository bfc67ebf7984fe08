"""What the wrapped transport costs a client: CPU time with 200 streams at once, and memory.

Run it with the Python of an environment that holds the release wheel and the test group:
`.venv/bin/python benches/wire.py`. It exits with an error if a target is missed.
"""

import asyncio
import gc
import json
import multiprocessing
import resource
import statistics
import sys
import time
from collections.abc import AsyncIterable, Awaitable, Callable
from pathlib import Path
from typing import Any

import anthropic
import httpx2
import openai
from google import genai

from paritygate import Gate

sys.path.insert(0, str(Path(__file__).parents[1] / "python/tests/wire"))
from protocols import Script, protocol_of

# Opens one stream from the model of this name.
Opener = Callable[[str], Awaitable[AsyncIterable[object]]]

STREAMS = 200
ROUNDS = 5
MAX_ADDED_CPU = 0.25
REQUESTS = 10_000
MAX_GROWTH_MIB = 4

REPLY = (
    "Sure, that is one large oat latte and a blueberry muffin, warmed up. "
    "The latte comes with two shots, and I can add a third for fifty cents. "
    "Your total is nine dollars and twenty cents. "
    "It will be ready at the counter in about six minutes. Would you like anything else?"
)
SHORT_REPLIES = {"quick": "One latte. Enjoy.", "cut": "One moment. It is nut-free."}
HISTORY: list[Any] = [
    {"role": "user", "content": "Hi, are you still open?"},
    {"role": "assistant", "content": "We are, until six. What can I get you?"},
    {"role": "user", "content": "A large oat latte and a blueberry muffin, warmed up please"},
]


async def respond(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    """Writes each event by itself, a few milliseconds apart, as a model does."""
    try:
        while head := (await reader.readuntil(b"\r\n\r\n")).decode():
            length = int(head.lower().partition("content-length:")[2].split()[0])
            body = json.loads(await reader.readexactly(length))
            text = SHORT_REPLIES.get(body.get("model"), REPLY)
            script = Script(text, serial=time.monotonic_ns())
            writer.write(b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n")
            writer.write(b"transfer-encoding: chunked\r\n\r\n")
            events = [event.encode() for event in protocol_of(head.split()[1]).stream(script)]
            is_paced = body.get("model", "paced") == "paced"
            for chunk in events if is_paced else [b"".join(events)]:
                writer.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))
                await asyncio.sleep(0.02 if is_paced else 0)
            writer.write(b"0\r\n\r\n")
    except (asyncio.IncompleteReadError, ConnectionError):
        writer.close()


def serve(port: "multiprocessing.Queue[int]") -> None:
    async def main() -> None:
        server = await asyncio.start_server(respond, "127.0.0.1", 0, backlog=2 * STREAMS)
        port.put(server.sockets[0].getsockname()[1])
        await server.serve_forever()

    asyncio.run(main())


def openers(origin: str, gate: Gate | None) -> dict[str, Opener]:
    """For each protocol, a function that opens one stream with the official async client."""
    inner = httpx2.AsyncHTTPTransport(limits=httpx2.Limits(max_connections=STREAMS))
    http = httpx2.AsyncClient(transport=gate.wrap_transport(inner) if gate else inner, timeout=60)
    first = openai.AsyncOpenAI(base_url=origin, api_key="k", http_client=http)
    second = anthropic.AsyncAnthropic(base_url=origin, api_key="k", http_client=http)
    options: Any = {"base_url": origin, "httpx_async_client": http}
    third = genai.Client(api_key="k", http_options=options)
    roles = {"user": "user", "assistant": "model"}
    contents: list[Any] = [
        {"role": roles[it["role"]], "parts": [{"text": it["content"]}]} for it in HISTORY
    ]
    return {
        "Chat Completions": lambda model: first.chat.completions.create(
            model=model, messages=HISTORY, stream=True
        ),
        "Responses": lambda model: first.responses.create(model=model, input=HISTORY, stream=True),
        "Messages": lambda model: second.messages.create(
            model=model, max_tokens=99, messages=HISTORY, stream=True
        ),
        "Gemini": lambda model: third.aio.models.generate_content_stream(
            model=model, contents=contents
        ),
    }


async def read(open_stream: Opener, model: str) -> None:
    assert [None async for _ in await open_stream(model)]


async def cpu_seconds(open_stream: Opener) -> float:
    started = time.process_time()
    await asyncio.gather(*(read(open_stream, "paced") for _ in range(STREAMS)))
    return time.process_time() - started


async def added_cpu(plain: Opener, guarded: Opener) -> float:
    await asyncio.gather(read(plain, "paced"), read(guarded, "paced"))
    rounds = [await cpu_seconds(guarded) / await cpu_seconds(plain) for _ in range(ROUNDS)]
    return statistics.median(rounds) - 1


async def growth_mib(streams: list[Opener]) -> float:
    """The rise of the peak resident size after a warm-up. One reply in ten is cut."""

    async def peak_after(requests: int) -> float:
        for number in range(requests):
            await read(streams[number % len(streams)], "quick" if number % 10 else "cut")
        gc.collect()
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        return peak / (1 << (20 if sys.platform == "darwin" else 10))

    warm = await peak_after(REQUESTS // 10)
    return await peak_after(REQUESTS) - warm


async def main(origin: str) -> bool:
    plain, guarded = openers(origin, None), openers(origin, Gate())
    # Memory comes first, since the peak of 200 streams would hide any growth.
    growth = await growth_mib([guarded[name] for name in guarded if name != "Gemini"])
    print(f"Memory over {REQUESTS:,} requests: {growth:+.1f} MiB")
    is_met = growth <= MAX_GROWTH_MIB
    for name in plain:
        added = await added_cpu(plain[name], guarded[name])
        print(f"{name}: {added:+.0%} CPU time with {STREAMS} streams")
        is_met &= added <= MAX_ADDED_CPU
    return is_met


if __name__ == "__main__":
    port: "multiprocessing.Queue[int]" = multiprocessing.Queue()
    multiprocessing.Process(target=serve, args=[port], daemon=True).start()
    sys.exit(0 if asyncio.run(main(f"http://127.0.0.1:{port.get()}")) else "a target was missed")
