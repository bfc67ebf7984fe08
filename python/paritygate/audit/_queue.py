"""A bounded queue of events, and the thread that writes them in batches."""

from __future__ import annotations

import atexit
import logging
import os
import sys
import threading
import weakref
from abc import ABC, abstractmethod
from collections import deque
from itertools import islice
from typing import TYPE_CHECKING

from ..ffi._types import Event
from ._os_exit import before_os_exit
from ._sigterm import before_sigterm

if TYPE_CHECKING:
    from typing_extensions import Self

_log = logging.getLogger("paritygate")
_open_sinks: weakref.WeakSet[QueuedSink] = weakref.WeakSet()
_was_forked = False
# A shutdown must not wait long for a database that is down.
_LAST_WRITE_SECONDS = 2.0


class PartlyWritten(Exception):
    """A write failed after the first `count` events of its batch."""

    def __init__(self, cause: OSError, count: int) -> None:
        super().__init__(cause)
        self.count = count


class QueuedSink(ABC):
    """Calling the sink only enqueues. A batch that cannot be written is counted in `lost`.

    A child process may be killed without warning, and one that got SIGTERM is about to end. There,
    a sink whose writes are quick makes them in the call, and any other starts each write at once.
    """

    _is_quick = False

    def __init__(self, max_queued: int, batch_size: int, interval: float) -> None:
        if max_queued < 1 or batch_size < 1:
            raise ValueError("max_queued and batch_size must be at least 1")
        self._max_queued = max_queued
        self._batch_size = min(batch_size, max_queued)
        self._interval = interval
        self._closed = False
        self._start_afresh()
        _open_sinks.add(self)
        in_child = _is_child_process()
        # A quick sink in a child writes in the call, so SIGTERM finds nothing queued.
        if not (in_child and self._is_quick):
            before_sigterm(_hurry_all, in_child=in_child)

    def _start_afresh(self) -> None:
        """Also runs in a forked child, which has no writer and must not repeat queued rows."""
        self.written = 0
        self.lost = 0
        self._changed = threading.Condition()
        # A batch stays in the queue until it is settled, so the bound covers it too.
        self._queue: deque[Event] = deque()
        self._settled = 0
        self._flush_through = 0
        self._writer: threading.Thread | None = None
        self._failing = False
        self._lost_at_flush = 0
        self._is_hurried = _is_child_process()

    @abstractmethod
    def _write(self, batch: list[Event]) -> None: ...

    @abstractmethod
    def _release(self) -> None:
        """Closes the file or connection. The writer is idle."""

    def __call__(self, event: Event) -> None:
        with self._changed:
            if self._closed or len(self._queue) >= self._max_queued:
                self.lost += 1
                return
            if self._is_hurried and self._is_quick and not self._queue:
                self._count(1, self._try_write([event]))
                return
            self._queue.append(event)
            if self._writer is None:
                writer = threading.Thread(target=self._write_batches, name="audit", daemon=True)
                writer.start()
                self._writer = writer
                if _is_child_process():
                    before_sigterm(_hurry_all, in_child=True)
                    before_os_exit(_hurry_all)
            if len(self._queue) in (1, self._batch_size):
                self._changed.notify_all()

    def flush(self, timeout: float = 5.0) -> bool:
        """Waits for the queued events. True if every event since the last flush was written."""
        with self._changed:
            self._flush_through = target = self._settled + len(self._queue)
            self._changed.notify_all()
            in_time = self._changed.wait_for(lambda: self._settled >= target, timeout)
            lost_before, self._lost_at_flush = self._lost_at_flush, self.lost
            return in_time and self.lost == lost_before

    def close(self, timeout: float = 5.0) -> None:
        """Writes what is queued and stops. It also runs when the interpreter exits."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        if self._writer is None:
            self._release()
        else:
            self._writer.join(timeout)
        self._report_unwritten()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _hurry(self) -> None:
        """Writes what is queued, and stays open for the requests that a server still finishes."""
        with self._changed:
            self._is_hurried = True
            self._changed.notify_all()
            target = self._settled + len(self._queue)
            if not self._changed.wait_for(lambda: self._settled >= target, _LAST_WRITE_SECONDS):
                self._report_unwritten()

    def _report_unwritten(self) -> None:
        if unwritten := len(self._queue):
            _log.warning("%s is ending with %d events unwritten", type(self).__name__, unwritten)

    def _write_batches(self) -> None:
        while batch := self._next_batch():
            written = self._try_write(batch)
            with self._changed:
                for _ in batch:
                    self._queue.popleft()
                self._settled += len(batch)
                self._count(len(batch), written)
                self._changed.notify_all()
        self._release()

    def _next_batch(self) -> list[Event]:
        """Empty only once the sink is closed and drained."""
        with self._changed:
            self._changed.wait_for(lambda: self._queue or self._closed)
            self._changed.wait_for(self._is_batch_due, self._interval)
            return list(islice(self._queue, self._batch_size))

    def _is_batch_due(self) -> bool:
        is_full = len(self._queue) >= self._batch_size
        return is_full or self._is_hurried or self._closed or self._settled < self._flush_through

    def _try_write(self, batch: list[Event]) -> int:
        """Returns how many were written."""
        try:
            self._write(batch)
        except Exception as error:
            if not self._failing:
                _log.warning("%s is losing events: %s", type(self).__name__, error)
            self._failing = True
            return error.count if isinstance(error, PartlyWritten) else 0
        self._failing = False
        return len(batch)

    def _count(self, tried: int, written: int) -> None:
        self.written += written
        self.lost += tried - written


@atexit.register
def _close_all() -> None:
    for sink in list(_open_sinks):
        sink.close()


def _hurry_all() -> None:
    for sink in list(_open_sinks):
        sink._hurry()


def _is_child_process() -> bool:
    multiprocessing = sys.modules.get("multiprocessing")
    return _was_forked or bool(multiprocessing and multiprocessing.parent_process())


def _restart_all() -> None:
    global _was_forked
    _was_forked = True
    for sink in list(_open_sinks):
        sink._start_afresh()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_restart_all)
