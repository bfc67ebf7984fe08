"""Signed policies, made here with another Ed25519 library, from a server that misbehaves."""

import base64
import struct
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from paritygate import Gate, Policy, PolicyError, PolicyRefresher

KEY, OTHER_KEY = Ed25519PrivateKey.generate(), Ed25519PrivateKey.generate()
PUBLIC = [b"paritygate-public-key-1 " + base64.b64encode(KEY.public_key().public_bytes_raw())]


def signed(version, key=KEY, examples=True):
    word = f"word{'x' * version}"
    source = (
        f'format = 1\nname = "shop"\nversion = "{version}"\n[[rule]]\nid = "own"\nside = "reply"\n'
        f'action = "block"\ncategory = "own"\nphrase = "{word}"\n'
    ) + (f'must_match = ["{word}"]' if examples else "")
    body = b"PGSIGNED" + struct.pack("<IQ", 1, version) + source.encode()
    return body + key.sign(body)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        answer = self.server.answer
        tag = f'"{hash(answer)}"'
        if answer == "stall":
            time.sleep(3)
            return
        status = 304 if self.headers["If-None-Match"] == tag else 500 if answer == "fail" else 200
        self.server.statuses.append(status)
        self.send_response(status)
        self.send_header("ETag", tag)
        self.end_headers()
        if status == 200:
            self.wfile.write(answer)

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.answer, server.statuses = signed(2), []
        server.url = f"http://127.0.0.1:{server.server_port}/policy"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_from_signed_takes_only_the_right_key():
    assert Policy.from_signed(bytearray(signed(1)), [PUBLIC[0].decode()]).version == "1"
    with pytest.raises(PolicyError) as refused:
        Policy.from_signed(signed(1, OTHER_KEY), PUBLIC)
    assert refused.value.code == "bad_signature"
    with pytest.raises(TypeError, match="must be a list"):
        Policy.from_signed(signed(1), PUBLIC[0].decode())
    assert Gate().policy_stale_seconds is None


def test_the_last_good_policy_stays_under_load_and_says_that_it_is_stale(server):
    events, verdicts, done = [], set(), threading.Event()

    def gate(policy):
        return Gate(policy, on_event=events.append)

    refresher = PolicyRefresher(server.url, PUBLIC, gate, timeout=1)

    def load():
        while not done.wait(0.001):
            verdicts.add(refresher.current.check_reply("wordxx").blocked)

    customers = [threading.Thread(target=load) for _ in range(3)]
    for customer in customers:
        customer.start()
    try:
        assert refresher.refresh()
        assert server.statuses == [200, 304]
        assert refresher.current.policy_stale_seconds == 0
        for answer, cause in [
            ("fail", "500"),
            ("stall", "no answer|timed out"),
            (signed(1), "older_policy"),
            (signed(3, OTHER_KEY), "bad_signature"),
            (signed(3)[:-1], "bad_signature"),
            (signed(3, examples=False), "self_test_failed"),
            (b"<html>", "not_signed_policy"),
            (signed(3) + bytes(3 << 20), "too_large"),
        ]:
            server.answer = answer
            assert not refresher.refresh()
            with pytest.raises((OSError, PolicyError), match=cause):
                raise refresher.last_error
    finally:
        done.set()
        for customer in customers:
            customer.join()
    assert verdicts == {True}
    assert refresher.current.policy_stale_seconds >= 1
    assert events[-1]["policy_stale_seconds"] >= 1

    turn = refresher.current.scrubber()
    server.answer = signed(3)
    assert refresher.refresh()
    assert (refresher.current.policy.version, refresher.current.policy_stale_seconds) == ("3", 0)
    assert "wordxx" not in turn.push("wordxx") + turn.finish()
    refresher.close()


def test_a_restart_keeps_the_cached_policy_and_refuses_a_rollback(server, tmp_path):
    cache = tmp_path / "policy.cache"
    PolicyRefresher(server.url, PUBLIC, Gate, cache=cache).close()
    for server.answer in ("fail", signed(1)):
        restarted = PolicyRefresher(server.url, PUBLIC, Gate, cache=cache)
        restarted.close()
        assert restarted.current.policy.version == "2"
        assert restarted.current.policy_stale_seconds >= 1

    cache.write_bytes(b"damaged")
    server.answer = b""
    with pytest.raises(PolicyError):
        PolicyRefresher(server.url, PUBLIC, Gate, cache=cache)


def test_it_polls_a_file_by_itself(tmp_path):
    file, swapped = tmp_path / "policy.signed", threading.Event()
    file.write_bytes(signed(1))
    refresher = PolicyRefresher(
        file, PUBLIC, lambda policy: policy.version == "2" and swapped.set(), interval=0.01
    )
    file.write_bytes(signed(2))
    assert swapped.wait(10)
    refresher.close()
