"""A provider on loopback that speaks all four protocols, and says what a test has scripted."""

import gzip
import itertools
import json
import threading
from contextlib import contextmanager
from dataclasses import replace

from protocols import Script, protocol_of
from servers import http_server

_serials = itertools.count()


class Provider:
    def __init__(self):
        self.origin = ""
        self.requests = []
        self.hung_up = threading.Event()
        self._replies = []

    def will(self, *replies):
        """Each is a `Script`, or a function of the handler that writes the whole response."""
        self._replies += [
            replace(reply, serial=next(_serials)) if isinstance(reply, Script) else reply
            for reply in replies
        ]

    def will_repeat(self, script):
        """Queues the same reply, ids and all, for a request with the gate and one without."""
        self.will(script)
        self._replies.append(self._replies[-1])

    def respond(self, handler, body):
        self.requests.append(body)
        reply, protocol = self._replies.pop(0), protocol_of(handler.path)
        try:
            if callable(reply):
                reply(handler)
            elif body.get("stream") or ":stream" in handler.path:
                handler.begin()
                handler.wfile.writelines(event.encode() for event in protocol.stream(reply))
            else:
                send_json(handler, 200, protocol.whole(reply))
        except ConnectionError:
            self.hung_up.set()


def send_json(handler, status, body, headers=()):
    """Compressed, as the hosted providers send it."""
    packed = gzip.compress(json.dumps(body).encode())
    handler.send_response(status)
    framing = {"content-encoding": "gzip", "content-length": str(len(packed))}
    for name, value in ({"content-type": "application/json"} | framing | dict(headers)).items():
        handler.send_header(name, value)
    handler.end_headers()
    handler.wfile.write(packed)


@contextmanager
def serving():
    provider = Provider()
    with http_server(provider.respond) as url:
        provider.origin = url.removesuffix("/v1")
        yield provider
