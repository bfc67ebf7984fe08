"""Keeps a signed policy up to date, and keeps the last good one when it cannot."""

import logging
import os
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Generic, TypeVar

from .._native import Policy
from . import _source

T = TypeVar("T")

_log = logging.getLogger("paritygate")


class PolicyRefresher(Generic[T]):
    """Polls a file or URL for what `paritygate policy sign` wrote.

    It raises if neither the source nor the cache gives a good policy at the start, and never later.

    Args:
        build: Makes what `current` holds from each new policy: `Gate`, or a function that makes a
            gate with your options, or a client around one.
        cache: A file in which the last good policy outlasts a restart.
        interval: Seconds between polls.
        timeout: Seconds that one may take.
    """

    __module__ = "paritygate"

    def __init__(
        self,
        source: _source.Source,
        public_keys: Sequence[str | bytes],
        build: Callable[[Policy], T],
        *,
        cache: _source.Source | None = None,
        interval: float = 60.0,
        timeout: float = 10.0,
    ) -> None:
        if not (interval > 0 and timeout > 0):
            raise ValueError("interval and timeout must be above 0")
        self.last_error: Exception | None = None
        self._source, self._keys, self._build = source, public_keys, build
        self._cache = None if cache is None else Path(cache)
        self._interval, self._timeout = interval, timeout
        self._policy: Policy | None = None
        self._signed = b""
        self._conditions: _source.Conditions = {}
        self._confirmed = 0.0
        self._lock, self._closed, self._pid = threading.Lock(), threading.Event(), os.getpid()
        if self._cache:
            # A missing or damaged cache only leaves the source to start from.
            with suppress(OSError, ValueError):
                self._confirmed = self._cache.stat().st_mtime
                self._adopt(self._cache.read_bytes())
        self.refresh()
        if self._policy is None and self.last_error:
            raise self.last_error
        self._start()

    @property
    def current(self) -> T:
        """Read it once for each turn, so that the turn ends on the policy that it began with."""
        if self._pid != os.getpid():
            # A forked child has no threads, and may have the lock as it was held.
            self._lock, self._closed, self._pid = threading.Lock(), threading.Event(), os.getpid()
            self._start()
        return self._current

    def refresh(self) -> bool:
        """Polls now. False means that the last good policy stays, and `last_error` says why."""
        with self._lock:
            try:
                signed, conditions = _source.read(self._source, self._conditions, self._timeout)
                if signed is not None and (signed != self._signed or self._policy is None):
                    self._adopt(signed)
                self._conditions, self._confirmed = conditions, time.time()
                self._confirm(self._confirmed + 2 * self._interval + self._timeout)
                self.last_error = None
            except Exception as error:
                if self._policy and not self.last_error:
                    _log.warning("the policy was not refreshed, and the last one stays: %s", error)
                self._confirm(0)
                self.last_error = error
                return False
            self._save()
            return True

    def close(self) -> None:
        """Stops polling. `current` goes on working, and grows stale."""
        self._closed.set()

    def _adopt(self, signed: bytes) -> None:
        policy = Policy._from_signed_update(signed, self._keys, self._policy)
        self._current = self._build(policy)
        self._policy, self._signed = policy, signed

    def _confirm(self, trusted_until: float) -> None:
        if self._policy:
            self._policy._confirm(int(self._confirmed * 1000), int(trusted_until * 1000))

    def _save(self) -> None:
        """The file's time is when the policy was last confirmed."""
        if self._cache:
            draft = self._cache.with_name(f"{self._cache.name}.{os.getpid()}")
            try:
                draft.write_bytes(self._signed)
                draft.replace(self._cache)
            except OSError as error:
                _log.warning("the policy was not cached, and will not outlast a restart: %s", error)

    def _start(self) -> None:
        def poll(closed: threading.Event) -> None:
            while not closed.wait(self._interval):
                self.refresh()

        name = "paritygate-policy"
        threading.Thread(target=poll, args=(self._closed,), name=name, daemon=True).start()
