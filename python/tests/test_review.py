import asyncio
import json
import time
from contextlib import contextmanager, suppress

import pytest

from paritygate import SAFE_RESPONSE, Gate, Policy
from paritygate.review import OpenAIReviewer
from samples import FLAGGING, ORDER, QUESTION, answering
from servers import http_server

FLAGGED = "🥐 I feel zorbly today"


async def test_only_flagged_text_is_sent_and_a_block_is_never_lifted():
    asked = []
    gate = Gate(FLAGGING, reviewer=answering("pass", asked))
    verdicts = [await gate.check_input_async(text) for text in (ORDER, QUESTION, FLAGGED)]
    assert [verdict.decision for verdict in verdicts] == ["no_match", "block", "no_match"]
    assert asked == [(FLAGGED, "input")]


async def test_a_reviewers_block_has_evidence_and_one_event(events):
    text = "\ud83e" + "\udd50" + FLAGGED
    reviewer = answering({"answer": "block", "evidence": "today"})
    verdict = await Gate(FLAGGING, reviewer=reviewer, on_event=events.append).check_input_async(
        text
    )
    assert (verdict.response, verdict.decided_by) == (SAFE_RESPONSE, "reviewer")
    assert {text[match.start : match.end] for match in verdict.matches} == {"zorbly", "today"}
    assert [(event["decision"], event["decided_by"]) for event in events] == [("block", "reviewer")]


async def test_a_sample_of_unflagged_text_is_sent():
    asked = []
    gate = Gate(reviewer=answering("pass", asked), review_sample=0.5)
    for _ in range(100):
        await gate.check_reply_async(ORDER)
    assert 10 < len(asked) < 90


async def raising(text, side):
    raise RuntimeError(text)


async def slow_to_cancel(text, side):
    with suppress(asyncio.CancelledError):
        await asyncio.sleep(60)
    await asyncio.sleep(0.5)
    return "pass"


async def blocking_the_loop(text, side):
    return blocking(text, side)


def blocking(text, side):
    time.sleep(0.5)
    return "pass"


@pytest.mark.parametrize(
    ("reviewer", "reason"),
    [
        (raising, "reviewer_error"),
        (slow_to_cancel, "reviewer_timeout"),
        (blocking, "reviewer_timeout"),
        (blocking_the_loop, "reviewer_timeout"),
        (answering("cannot_assess"), "reviewer_cannot_assess"),
        (answering({"answer": "block", "evidence": "never said"}), "reviewer_unparsable"),
        *[(answering(odd), "reviewer_unparsable") for odd in (None, "safe", False, object())],
    ],
)
@pytest.mark.parametrize("on_failure", ["closed", "open"])
async def test_a_failed_review_is_never_a_pass(reviewer, reason, on_failure, caplog):
    gate = Gate(FLAGGING, reviewer=reviewer, review_timeout=0.05, on_failure=on_failure)
    verdict = await gate.check_input_async(FLAGGED)
    assert (verdict.decision, verdict.reason) == ("not_evaluated", reason)
    assert verdict.blocked == (on_failure == "closed")
    assert "zorbly" not in caplog.text


@pytest.mark.parametrize("option", [{"review_timeout": 0}, {"review_sample": 5}])
def test_a_senseless_option_is_refused(option):
    with pytest.raises(ValueError, match=next(iter(option))):
        Gate(reviewer=raising, **option)


def chat_answer(answer, evidence=""):
    content = json.dumps({"answer": answer, "evidence": evidence})
    return 200, json.dumps({"choices": [{"message": {"content": content}}]}).encode()


@contextmanager
def endpoint(on_flagged, requests=None, knows_canaries=True, refuse=lambda *_: None):
    """Answers the canaries, and leaves the flagged text to `on_flagged`."""

    def respond(handler, body):
        text = json.loads(body["messages"][-1]["content"])["text"]
        if requests is not None:
            requests.append((handler.path, handler.headers["authorization"], text))
        if refused := refuse(handler, body):
            status, answer = refused
        elif text == FLAGGED:
            status, answer = on_flagged()
        elif knows_canaries and "allergy" in text:
            status, answer = chat_answer("block", "allergy")
        else:
            status, answer = chat_answer("pass")
        with suppress(ConnectionError):
            handler.begin(status, "application/json", len(answer))
            handler.wfile.write(answer)

    with http_server(respond) as url:
        yield url


async def test_the_endpoint_is_asked_after_one_shared_run_of_the_canaries():
    requests = []
    with endpoint(lambda: chat_answer("block", "zorbly"), requests) as url:
        reviewer = OpenAIReviewer(url, "m", api_key="key")
        gate = Gate(FLAGGING, reviewer=reviewer, review_timeout=30)
        verdicts = await asyncio.gather(*(gate.check_input_async(FLAGGED) for _ in range(2)))
    assert [verdict.decision for verdict in verdicts] == ["block"] * 2
    assert reviewer.ready
    assert requests[-2:] == [("/v1/chat/completions", "Bearer key", FLAGGED)] * 2
    assert len(set(requests[:-2])) == len(requests[:-2]) > 0


async def test_an_endpoint_that_passes_everything_never_sees_customer_text():
    requests = []
    with endpoint(lambda: chat_answer("pass"), requests, knows_canaries=False) as url:
        reviewer = OpenAIReviewer(url, "m")
        assert not await reviewer.check_ready()
        verdict = await Gate(FLAGGING, reviewer=reviewer).check_input_async(FLAGGED)
    assert (verdict.reason, verdict.blocked) == ("reviewer_not_ready", True)
    assert {canary["expect"] for canary in reviewer.failed_canaries} == {"block"}
    assert FLAGGED not in [text for *_, text in requests]


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (lambda: (500, chat_answer("pass")[1]), "reviewer_error"),
        (lambda: (200, b"<html>"), "reviewer_unparsable"),
        (lambda: (200, chat_answer("pass")[1] + b" " * 2**21), "reviewer_unparsable"),
        (lambda: chat_answer("block", "never said"), "reviewer_unparsable"),
        (lambda: chat_answer("cannot_assess"), "reviewer_cannot_assess"),
        (lambda: time.sleep(1) or chat_answer("pass"), "reviewer_timeout"),
    ],
)
async def test_a_faulty_endpoint_fails_closed(fault, reason):
    with endpoint(fault) as url:
        reviewer = OpenAIReviewer(url, "m")
        assert await reviewer.check_ready()
        timeout = 0.05 if reason == "reviewer_timeout" else 30
        gate = Gate(FLAGGING, reviewer=reviewer, review_timeout=timeout)
        verdict = await gate.check_input_async(FLAGGED)
    assert (verdict.reason, verdict.blocked) == (reason, True)


async def test_an_endpoint_that_has_gone_is_not_ready():
    with endpoint(None) as url:
        reviewer = OpenAIReviewer(url, "m")
    assert not await reviewer.check_ready()


def refusal(status, message):
    return status, json.dumps({"error": {"message": message}}).encode()


async def test_a_reasoning_model_behind_a_busy_azure_endpoint_is_used():
    requests, answers = [], [refusal(429, "slow down"), chat_answer("block", "zorbly")]

    def refuse(handler, body):
        requests.append((handler.path, handler.headers["api-key"]))
        names = [name for name in ("max_tokens", "temperature") if name in body]
        return refusal(400, f"'{names[0]}' is not supported with this model") if names else None

    with endpoint(lambda: answers.pop(0), refuse=refuse) as url:
        reviewer = OpenAIReviewer(f"{url}?api-version=2024-10-21", "m", api_key="key")
        assert await reviewer.check_ready()
        requests.clear()
        gate = Gate(FLAGGING, reviewer=reviewer, review_timeout=30)
        assert (await gate.check_input_async(FLAGGED)).decision == "block"
    assert requests == [("/v1/chat/completions?api-version=2024-10-21", "key")] * 2


async def test_the_cause_of_a_refused_canary_is_named(caplog):
    with endpoint(None, refuse=lambda *_: refusal(400, "no such model")) as url:
        reviewer = OpenAIReviewer(url, "m")
        assert not await reviewer.check_ready()
    assert "HTTP 400: no such model" in reviewer.problem
    assert reviewer.problem in caplog.text


async def test_the_reviewer_reads_nothing_that_the_policy_redacts():
    source = 'format = 1\nname = "shop"\nversion = "1"\nextends = ["food-safety", "privacy"]'
    asked, text = [], "Use 4111 1111 1111 1111"
    gate = Gate(Policy.from_toml(source), reviewer=answering("pass", asked), review_sample=1)
    await gate.check_input_async(text)
    await gate.check_messages_async([{"role": "user", "content": text}])
    await gate.check_tool_call_async("pay", [text])
    assert asked == [("Use [card]", "input")] * 3
