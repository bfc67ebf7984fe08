"""What depends on no codec: libraries, paths, structured replies and stored ids."""

import asyncio
import json
import threading

import anthropic
import httpx
import httpx2
import openai
import pydantic
import pytest
from google import genai

from clients import AnthropicClient, ChatClient, ResponsesClient
from paritygate import SAFE_RESPONSE, Gate
from protocols import Chat, Script
from samples import ASSURANCE, FLAGGING, ORDER, QUESTION, answering

REQUEST = {"model": "m", "messages": [{"role": "user", "content": ORDER}]}


@pytest.fixture
def transport(gate):
    return gate.wrap_transport(httpx2.HTTPTransport())


@pytest.mark.parametrize("library", [httpx, httpx2])
@pytest.mark.parametrize("stream", [False, True])
async def test_both_libraries_sync_and_async(library, stream, provider):
    gate = Gate(FLAGGING, reviewer=answering("block"))
    url, body = provider.origin + Chat.path, REQUEST | {"stream": stream}
    provider.will(Script("It is zorbly."), Script("It is zorbly."))
    with library.Client(transport=gate.wrap_transport(library.HTTPTransport())) as client:
        first = client.post(url, json=body)
    transport = gate.wrap_transport(library.AsyncHTTPTransport())
    async with library.AsyncClient(transport=transport) as client:
        second = await client.post(url, json=body)
    for response in (first, second):
        assert SAFE_RESPONSE in response.text
        assert "zorbly" not in response.text
        assert "content-encoding" not in response.headers
        assert int(response.headers.get("content-length", 0)) == len(response.content) * (
            not stream
        )


async def test_the_async_clients(gate, provider):
    def transport():
        return gate.wrap_transport(httpx2.AsyncHTTPTransport())

    provider.will(*[Script(ASSURANCE)] * 3)
    http = openai.DefaultAsyncHttpxClient(transport=transport())
    first = openai.AsyncOpenAI(base_url=provider.origin, api_key="k", http_client=http)
    async with first, first.responses.stream(model="m", input=ORDER) as stream:
        assert (await stream.get_final_response()).output_text == SAFE_RESPONSE

    http = anthropic.DefaultAsyncHttpxClient(transport=transport())
    second = anthropic.AsyncAnthropic(base_url=provider.origin, api_key="k", http_client=http)
    async with second, second.messages.stream(max_tokens=9, **REQUEST) as stream:
        assert await stream.get_final_text() == SAFE_RESPONSE

    options = {"base_url": provider.origin, "async_client_args": {"transport": transport()}}
    async with genai.Client(api_key="k", http_options=options).aio as third:
        frames = await third.models.generate_content_stream(model="m", contents=ORDER)
        assert [frame.text async for frame in frames] == [SAFE_RESPONSE]


def test_azures_and_vertexs_clients_are_checked(transport, provider):
    provider.will(*[Script(ASSURANCE)] * 2)
    http = httpx2.Client(transport=transport)
    azure = openai.AzureOpenAI(
        azure_endpoint=provider.origin, api_key="k", api_version="2024-10-21", http_client=http
    )
    assert azure.chat.completions.create(**REQUEST).choices[0].message.content == SAFE_RESPONSE
    assert azure.responses.create(model="m", input=ORDER).output_text == SAFE_RESPONSE
    vertex = anthropic.AnthropicVertex(
        region="r", project_id="p", access_token="t", base_url=provider.origin, http_client=http
    )
    messages = [{"role": "user", "content": QUESTION}]
    with vertex.messages.stream(model="m", max_tokens=9, messages=messages) as stream:
        assert stream.get_final_text() == SAFE_RESPONSE


def stall(release):
    def respond(handler):
        handler.begin()
        events = list(Chat.stream(Script("One latte. It is peanut")))
        handler.wfile.writelines(event.encode() for event in events[:-3])
        release.wait(30)

    return respond


def test_a_time_out_reaches_the_client(transport, provider, events):
    provider.will(stall(release := threading.Event()))
    client = httpx2.Client(transport=transport, timeout=0.3)
    with pytest.raises(httpx2.ReadTimeout):
        client.post(provider.origin + Chat.path, json=REQUEST | {"stream": True})
    release.set()
    assert events[-1]["reason"] == "aborted"


async def test_a_sentence_arrives_early_and_cancelling_ends_the_exchange(gate, provider, events):
    provider.will(stall(release := threading.Event()))
    http = httpx2.AsyncClient(transport=gate.wrap_transport(httpx2.AsyncHTTPTransport()))
    client = openai.AsyncOpenAI(base_url=provider.origin, api_key="k", http_client=http)
    heard = asyncio.Queue()

    async def listen():
        async for chunk in await client.chat.completions.create(stream=True, **REQUEST):
            if text := chunk.choices[0].delta.content:
                heard.put_nowait(text)

    task = asyncio.create_task(listen())
    assert await asyncio.wait_for(heard.get(), 20) == "One latte. "
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    release.set()
    assert (heard.empty(), events[-1]["reason"]) == (True, "aborted")


@pytest.mark.filterwarnings("ignore:deprecated")
def test_paths_pass_or_are_refused_unless_listed(gate):
    seen = []

    def client(**options):
        inner = httpx2.MockTransport(lambda it: seen.append(it) or httpx2.Response(200, json={}))
        http = httpx2.Client(transport=gate.wrap_transport(inner, **options))
        query = {"key": "sk-secret"}
        return openai.OpenAI(
            base_url="http://127.0.0.1/v1",
            api_key="sk-secret",
            http_client=http,
            default_query=query,
        )

    client().files.create(file=b"\xff", purpose="user_data")
    client().models.retrieve("ft:m:shop")
    with pytest.raises(openai.BadRequestError, match="/v1/completions") as raised:
        client().completions.create(model="m", prompt=QUESTION)
    assert "secret" not in str(raised.value)
    with pytest.raises(openai.BadRequestError, match="background"):
        client().responses.create(model="m", input=ORDER, background=True)
    assert len(seen) == 2

    listing = client(unchecked_paths=["/v1/completions", "/responses"])
    listing.completions.create(model="m", prompt=QUESTION)
    assert listing.responses.create(model="m", input=QUESTION).output_text == SAFE_RESPONSE
    assert len(seen) == 3


def test_bad_arguments_are_named_at_once(gate):
    with pytest.raises(TypeError, match="transport of httpx or httpx2, not Client"):
        gate.wrap_transport(httpx2.Client())
    with pytest.raises(TypeError, match="unchecked_paths"):
        gate.wrap_transport(httpx2.HTTPTransport(), unchecked_paths="/v1/completions")
    with pytest.raises(ValueError, match="release"):
        gate.wrap_transport(httpx2.HTTPTransport(), release="soon")


def test_the_context_may_come_from_the_request(gate, provider, events):
    transport = gate.wrap_transport(
        httpx2.HTTPTransport(), context=lambda request: {"table": request.headers["x-table"]}
    )
    provider.will(Script("One latte."))
    client = ChatClient(provider.origin, transport, default_headers={"x-table": "7"})
    client.ask([client.user(ORDER)], True)
    assert [event["context"] for event in events] == [{"table": "7"}] * 2


class Answer(pydantic.BaseModel):
    reply: str


@pytest.mark.parametrize("text", [ORDER, QUESTION])
def test_a_reply_that_is_parsed_by_a_schema_is_refused_in_the_protocols_way(
    transport, provider, text
):
    provider.will(*[Script(json.dumps({"reply": f"One moment. {ASSURANCE}"}))] * 6)
    request = {"model": "m", "messages": [{"role": "user", "content": text}]}

    api = ChatClient(provider.origin, transport).api
    with api.chat.completions.stream(response_format=Answer, **request) as stream:
        streamed = stream.get_final_completion()
    for completion in (streamed, api.chat.completions.parse(response_format=Answer, **request)):
        message = completion.choices[0].message
        assert (message.parsed, message.refusal) == (None, SAFE_RESPONSE)

    with api.responses.stream(model="m", input=text, text_format=Answer) as stream:
        streamed = stream.get_final_response()
    for response in (streamed, api.responses.parse(model="m", input=text, text_format=Answer)):
        assert [part.refusal for part in response.output[0].content] == [SAFE_RESPONSE]

    api = AnthropicClient(provider.origin, transport).api
    with api.messages.stream(max_tokens=9, output_format=Answer, **request) as stream:
        streamed = stream.get_final_message()
    for message in (streamed, api.messages.parse(max_tokens=9, output_format=Answer, **request)):
        assert (message.parsed_output, message.stop_details.explanation) == (None, SAFE_RESPONSE)


@pytest.mark.parametrize("streamed", [False, True])
def test_a_cut_reply_does_not_come_back_by_its_id(provider, streamed):
    def ask(text, **more):
        client = ResponsesClient(provider.origin, Gate().wrap_transport(httpx2.HTTPTransport()))
        return client.ask(text, streamed, **more).final

    provider.will(Script("Hello."), Script(ASSURANCE, "Hm."), Script("Bye."), Script("Bye."))
    first = ask("Hello")
    cut = ask("A brownie, please", previous_response_id=first["id"])
    blocked = ask(QUESTION, previous_response_id=cut["id"])
    ask(ORDER, previous_response_id=blocked["id"])
    sent = provider.requests[-1]
    assert sent["previous_response_id"] == first["id"]
    texts = [item["content"] for item in sent["input"]]
    assert texts[:2] + texts[3:] == ["A brownie, please", SAFE_RESPONSE, SAFE_RESPONSE, ORDER]
    assert QUESTION not in texts[2]

    references = [{"type": "item_reference", "id": item["id"]} for item in cut["output"]]
    ask([*references, {"role": "user", "content": ORDER}])
    assert [item["content"] for item in provider.requests[-1]["input"]] == [SAFE_RESPONSE, ORDER]

    with pytest.raises(openai.BadRequestError, match="send the conversation in `input`"):
        ask(ORDER, previous_response_id="resp_paritygate_of_another_process")
    with pytest.raises(openai.BadRequestError, match="stored `conversation`"):
        ask(ORDER, conversation="conv_1")
