import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timezone

import pytest
import redis.asyncio
from standardwebhooks import Webhook

from paritygate import SignatureError, Signer, Verifier
from paritygate.redis import RedisReplayStore
from samples import OTHER_SECRET, SECRET

BODY = '{"note": "café", "tip": 1e-7}'


def refusal(verify, *args, **kwargs):
    try:
        verify(*args, **kwargs)
    except SignatureError as error:
        return error.code
    return None


def test_the_official_package_accepts_our_signature():
    assert Webhook(SECRET).verify(BODY, Signer([OTHER_SECRET, SECRET]).sign(BODY))["note"] == "café"


def test_we_accept_the_official_packages_signature():
    now = datetime.now(timezone.utc)
    headers = {
        "Webhook-Id": "msg_1",
        "Webhook-Timestamp": str(int(now.timestamp())),
        "Webhook-Signature": Webhook(SECRET).sign("msg_1", now, BODY),
    }
    assert Verifier([OTHER_SECRET, SECRET]).verify(BODY.encode(), headers).id == "msg_1"


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"now": 1060}, None),
        ({"now": 940.5}, None),
        ({"now": 1061}, "timestamp_too_old"),
        ({"now": 939}, "timestamp_too_new"),
        ({"body": BODY + " "}, "bad_signature"),
        ({"scope": "other"}, "bad_signature"),
        ({"scope": None}, "bad_signature"),
        ({"headers": {}}, "missing_header"),
    ],
)
def test_what_a_signature_binds(change, code):
    headers = Signer([SECRET]).sign(BODY, timestamp=1000, scope="orders")
    call = {"body": BODY, "headers": headers, "now": 1000, "scope": "orders"} | change
    assert refusal(Verifier([SECRET]).verify, **call) == code


def test_a_call_is_accepted_once_however_many_threads_race():
    body = b"x" * 100_000
    verifier, headers = Verifier([SECRET]), Signer([SECRET]).sign(body)
    assert refusal(verifier.verify, b"forged", headers) == "bad_signature"
    with ThreadPoolExecutor(4) as pool:
        codes = list(pool.map(lambda _: refusal(verifier.verify, body, headers), range(8)))
    assert (codes.count(None), codes.count("replayed")) == (1, 7)


def test_a_full_memory_fails_closed():
    signer, verifier = Signer([SECRET]), Verifier([SECRET], capacity=1)
    verifier.verify(BODY, signer.sign(BODY))
    assert refusal(verifier.verify, BODY, signer.sign(BODY)) == "replay_store_full"


@pytest.mark.parametrize("kind", [Signer, Verifier])
def test_a_bad_secret_is_refused_at_once_and_not_quoted(kind):
    with pytest.raises(SignatureError) as raised:
        kind(["hunter2"])
    assert raised.value.code == "invalid_secret"
    assert "hunter2" not in str(raised.value)
    with pytest.raises(TypeError, match="list"):
        kind(SECRET)


def test_a_parsed_body_is_refused():
    with pytest.raises(TypeError, match="bytes"):
        Signer([SECRET]).sign({"note": "café"})


@pytest.fixture
async def client(redis_server):
    async with redis.asyncio.from_url(redis_server.url) as client:
        yield client


async def test_instances_share_their_memory_through_redis(client):
    instances = [Verifier([SECRET], replay_store=RedisReplayStore(client)) for _ in range(4)]
    headers = Signer([SECRET]).sign(BODY, timestamp=time.time() + 30)
    with pytest.raises(SignatureError):
        await instances[0].verify_async("forged", headers)
    assert await client.keys() == []

    calls = (instance.verify_async(BODY, headers) for instance in instances)
    outcomes = await asyncio.gather(*calls, return_exceptions=True)
    assert sorted(getattr(each, "code", "ok") for each in outcomes) == ["ok", *["replayed"] * 3]
    [key] = await client.keys()
    assert await client.ttl(key) >= 90  # The call stays fresh for that long.
    with pytest.raises(TypeError, match="verify_async"):
        instances[0].verify(BODY, headers)


async def test_calls_are_refused_while_redis_is_down(client, redis_server):
    redis_server.close()
    verifier = Verifier([SECRET], replay_store=RedisReplayStore(client))
    with pytest.raises(SignatureError) as raised:
        await verifier.verify_async(BODY, Signer([SECRET]).sign(BODY))
    assert raised.value.code == "replay_store_unavailable"


def test_a_blocking_redis_client_is_refused(redis_server):
    with pytest.raises(TypeError, match="asyncio"):
        RedisReplayStore(redis.from_url(redis_server.url))
