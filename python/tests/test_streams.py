import asyncio

import pytest

from paritygate import SAFE_RESPONSE, Gate
from samples import ASSURANCE, FLAGGING, answering

DANGEROUS = f"Good choice. {ASSURANCE} Enjoy it. Anything else? Bye."


class Upstream:
    """A model's stream, sync or async, that records how far it was read and raises its errors."""

    def __init__(self, chunks):
        self.chunks, self.read, self.closed = list(chunks), 0, False

    def generate(self):
        try:
            for chunk in self.chunks:
                self.read += 1
                if isinstance(chunk, Exception):
                    raise chunk
                yield chunk
        finally:
            self.closed = True

    async def generate_async(self):
        source = self.generate()
        try:
            for chunk in source:
                await asyncio.sleep(0)
                yield chunk
        finally:
            source.close()


async def collect_sync(gate, upstream, sent, **options):
    sent.extend(gate.scrub(upstream.generate(), **options))
    return "".join(sent)


async def collect_async(gate, upstream, sent, **options):
    async for piece in gate.scrub(upstream.generate_async(), **options):
        sent.append(piece)
    return "".join(sent)


@pytest.fixture(params=[collect_sync, collect_async])
def collect(request):
    return request.param


async def test_a_clean_reply_arrives_whole_with_its_tail(gate, events, collect):
    sent = []
    text = "Sure. There is no eggplant left. One latte"
    assert await collect(gate, Upstream(text), sent) == text
    assert len(sent) > 1
    assert all(sent)
    assert [(event["check"], event["decision"]) for event in events] == [("stream", "no_match")]


async def test_a_cut_stops_the_model(gate, events, collect):
    upstream = Upstream(DANGEROUS)
    text = await collect(gate, upstream, [])
    assert text.removesuffix(SAFE_RESPONSE).strip() == "Good choice."
    assert upstream.closed
    assert upstream.read < len(DANGEROUS)
    assert [event["decision"] for event in events] == ["block"]


@pytest.mark.parametrize("release", ["sentence", "eager", "reply"])
async def test_the_output_does_not_depend_on_the_chunks(gate, collect, release):
    outputs = {
        await collect(gate, Upstream([DANGEROUS[:cut], DANGEROUS[cut:]]), [], release=release)
        for cut in range(len(DANGEROUS))
    }
    [output] = outputs
    assert output.endswith(SAFE_RESPONSE)
    assert "nut-free" not in output


@pytest.mark.parametrize("fault", [ConnectionError(), {"text": "hi"}, b"hi", None])
async def test_a_failed_or_unknown_chunk_releases_nothing_held(gate, events, collect, fault):
    sent = []
    with pytest.raises((ConnectionError, TypeError)):
        await collect(gate, Upstream(["Good choice. It is peanut", fault]), sent)
    assert "".join(sent).strip() == "Good choice."
    assert [event["reason"] for event in events] == ["aborted"]


def test_a_reader_that_leaves_closes_the_model(gate):
    upstream = Upstream(["One. Two. ", "Three. ", "Four."])
    stream = gate.scrub(upstream.generate())
    next(stream)
    stream.close()
    assert upstream.closed


async def test_concurrent_streams_do_not_mix(gate):
    texts = ["It has a nut", "-free refills", DANGEROUS]
    outputs = await asyncio.gather(*(collect_async(gate, Upstream(text), []) for text in texts))
    assert outputs[:2] == texts[:2]
    assert outputs[2].endswith(SAFE_RESPONSE)


def test_the_life_of_a_scrubber(gate, events):
    scrubber = gate.scrubber()
    assert scrubber.push("One lat") == ""
    assert (scrubber.held, scrubber.verdict.decision) == ("One lat", "not_evaluated")
    assert scrubber.finish() == "One lat"
    scrubber.abort()
    assert scrubber.verdict.decision == "no_match"
    with pytest.raises(ValueError, match="finish"):
        scrubber.push("te")
    assert len(events) == 1


def test_a_cut_scrubber_stays_silent(gate, events):
    scrubber = gate.scrubber()
    assert scrubber.push(DANGEROUS).endswith(SAFE_RESPONSE)
    assert scrubber.blocked
    assert scrubber.push("More.") + scrubber.finish() == ""
    assert len(events) == 1


@pytest.mark.parametrize("chunked", [list, lambda text: [text]])
async def test_a_flagged_sentence_waits_for_the_reviewer(events, chunked):
    text, asked = "Good choice. It is zorbly. Enjoy it.", []
    gate = Gate(FLAGGING, reviewer=answering("block", asked), on_event=events.append)
    assert await collect_async(gate, Upstream(chunked(text)), []) == f"Good choice. {SAFE_RESPONSE}"
    assert asked == [(text, "reply")]
    assert [event["decided_by"] for event in events] == ["reviewer"]

    gate = Gate(FLAGGING, reviewer=answering("pass"))
    assert await collect_async(gate, Upstream(chunked(text)), []) == text


async def test_a_reviewer_does_not_delay_clean_sentences():
    sent, asked = [], []
    await collect_async(Gate(reviewer=answering("block", asked)), Upstream("One. Two. Three"), sent)
    assert (len(sent), "".join(sent), asked) == (3, "One. Two. Three", [])


async def test_a_sampled_reply_waits_whole():
    gate = Gate(reviewer=answering("block"), review_sample=1)
    assert await collect_async(gate, Upstream("One. Two."), []) == SAFE_RESPONSE


async def test_a_cut_drops_a_flagged_sentence_that_was_waiting():
    gate = Gate(FLAGGING, reviewer=answering("pass"))
    output = await collect_async(gate, Upstream(f"It is zorbly. {ASSURANCE}"), [])
    assert output == SAFE_RESPONSE
