"""Takes disclosures and emergencies to staff, without making the customer wait."""

from __future__ import annotations

import asyncio
import atexit
import concurrent.futures
import contextvars
import inspect
import logging
import threading
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from ..ffi._types import Context

_log = logging.getLogger("paritygate")

# A check waits this long for `on_handoff`, so that a quick one is done when the check returns.
_GRACE_SECONDS = 0.05
_EXIT_SECONDS = 5.0
_MAX_PENDING = 1000


@dataclass(frozen=True)
class Handoff:
    """A new disclosure or emergency, for staff.

    Attributes:
        category: That of the rule which stopped the text, such as "allergen" or "emergency".
        rule: That rule's id.
        allergens: The ids of all the allergens that the customer must avoid, sorted.
        urgency: "emergency" while a reaction is under way.
        language: The given locale, or else the customer's language if that is plain.
        text: The customer's own words, or the argument of a tool call that was stopped.
        turn: The index of the message, if it came in a list.
        context: What you passed to the check.
    """

    category: str
    rule: str
    allergens: tuple[str, ...]
    urgency: Literal["emergency", "routine"]
    language: str | None
    text: str
    turn: int | None
    context: Context


class Handoffs:
    """Runs `on_handoff` in a thread of its own, and what it returns on the caller's event loop."""

    def __init__(self, on_handoff: Callable[[Handoff], object]) -> None:
        if not callable(on_handoff):
            raise TypeError("on_handoff must be a function of one handoff")
        self.lost = 0
        self._on_handoff = on_handoff
        self._lock = threading.Lock()
        # Each delivery under way, with the time until which a check may wait for it.
        self._pending: dict[concurrent.futures.Future[None], float] = {}

    def send(self, fields: Mapping[str, Any], context: Context | None) -> None:
        """Never raises: whatever happens to the handoff, the verdict stands."""
        done: concurrent.futures.Future[None] = concurrent.futures.Future()
        done.set_running_or_notify_cancel()
        try:
            self._begin(done)
            allergens = tuple(fields["allergens"])
            handoff = Handoff(**{**fields, "allergens": allergens, "context": dict(context or {})})
            arguments = (self._deliver, handoff, _running_loop(), done)
            thread = threading.Thread(
                target=contextvars.copy_context().run, args=arguments, daemon=True
            )
            thread.start()
        except Exception as error:
            self._end(done, error)
        else:
            thread.join(_GRACE_SECONDS)

    def flush(self, timeout: float | None) -> bool:
        return not concurrent.futures.wait(self._pending.copy(), timeout).not_done

    async def flush_async(self, timeout: float | None) -> bool:
        return await _all_done(list(self._pending.copy()), timeout)

    async def let_start(self) -> None:
        """Gives an async `on_handoff` the moment that `send` gives a plain one."""
        now = time.monotonic()
        young = {done: end - now for done, end in self._pending.copy().items() if end > now}
        await _all_done(list(young), max(young.values(), default=0))

    def _deliver(
        self,
        handoff: Handoff,
        loop: asyncio.AbstractEventLoop | None,
        done: concurrent.futures.Future[None],
    ) -> None:
        try:
            result = self._on_handoff(handoff)
            if inspect.isawaitable(result) and loop is not None:
                task = asyncio.run_coroutine_threadsafe(_awaited(result), loop)
                task.add_done_callback(lambda task: self._end(done, _failure(task)))
                return
            if inspect.isawaitable(result):
                asyncio.run(_awaited(result))
        except BaseException as error:
            self._end(done, error)
        else:
            self._end(done, None)

    def _begin(self, done: concurrent.futures.Future[None]) -> None:
        with self._lock:
            if len(self._pending) >= _MAX_PENDING:
                raise OverflowError
            if not self._pending:
                atexit.register(self._flush_at_exit)
            self._pending[done] = time.monotonic() + _GRACE_SECONDS

    def _end(self, done: concurrent.futures.Future[None], error: BaseException | None) -> None:
        with self._lock:
            self.lost += error is not None
            self._pending.pop(done, None)
            if not self._pending:
                atexit.unregister(self._flush_at_exit)
        if error is not None:
            # Only the class is named, since the message may quote the customer.
            _log.error("staff were not told of a handoff: %s", type(error).__name__)
        done.set_result(None)

    def _flush_at_exit(self) -> None:
        if not self.flush(_EXIT_SECONDS):
            _log.error("staff were not told of a handoff: the process ended first")


def _running_loop() -> asyncio.AbstractEventLoop | None:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None


async def _awaited(result: Awaitable[object]) -> None:
    await result


def _failure(task: concurrent.futures.Future[None]) -> BaseException | None:
    return asyncio.CancelledError() if task.cancelled() else task.exception()


async def _all_done(pending: list[concurrent.futures.Future[None]], timeout: float | None) -> bool:
    if not pending:
        return True
    _, left = await asyncio.wait(map(asyncio.wrap_future, pending), timeout=timeout)
    return not left
