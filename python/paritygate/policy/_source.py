"""Reads a signed policy from a file or a URL, within limits of size and time."""

import os
import threading
from concurrent.futures import Future, wait
from contextlib import closing
from time import monotonic
from typing import BinaryIO
from urllib.error import HTTPError
from urllib.request import Request, urlopen

# Past what the core takes, which then refuses it by name.
_MAX_BYTES = 3 << 20
_VALIDATORS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}

Source = str | os.PathLike[str]
Conditions = dict[str, str]


def read(source: Source, conditions: Conditions, timeout: float) -> tuple[bytes | None, Conditions]:
    """The bytes, or None if they are unchanged, and the conditions of the next request."""
    # A socket's time-out starts again with every byte, and a network disk has none.
    result: Future[tuple[bytes | None, Conditions]] = Future()

    def work() -> None:
        try:
            result.set_result(_read(source, conditions, timeout))
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=work, name="paritygate-policy-read", daemon=True).start()
    if not wait([result], timeout).done:
        raise TimeoutError(f"the policy's source gave no answer in {timeout} s")
    return result.result()


def _read(
    source: Source, conditions: Conditions, timeout: float
) -> tuple[bytes | None, Conditions]:
    deadline = monotonic() + timeout
    if not (isinstance(source, str) and source.startswith(("http://", "https://"))):
        with open(source, "rb") as file:
            return _at_most(file, deadline), {}
    try:
        response = urlopen(Request(source, headers=conditions), timeout=timeout)
    except HTTPError as error:
        with closing(error):
            if error.code == 304 and conditions:
                return None, conditions
            raise
    with response:
        headers = response.headers
        following = {ask: headers[name] for name, ask in _VALIDATORS.items() if name in headers}
        return _at_most(response, deadline), following


def _at_most(stream: BinaryIO, deadline: float) -> bytes:
    data = bytearray()
    while len(data) < _MAX_BYTES and monotonic() < deadline and (chunk := stream.read(4096)):
        data += chunk
    return bytes(data)
