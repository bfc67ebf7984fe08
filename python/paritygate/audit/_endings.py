"""Hooks for the two common endings of a process that `atexit` does not see."""

import os
import signal
import threading
from collections.abc import Callable
from types import FrameType
from typing import NoReturn

_MARK = "_writes_audit_events"


def before_sigterm(hook: Callable[[], None]) -> None:
    """Runs `hook`, then whatever the signal would have done.

    A handler of the app's own is wrapped too, since uvicorn's ends by raising the signal again.
    """
    previous = signal.getsignal(signal.SIGTERM)
    can_wrap = previous == signal.SIG_DFL or (callable(previous) and not hasattr(previous, _MARK))
    if not can_wrap or threading.current_thread() is not threading.main_thread():
        return

    def handle(number: int, frame: FrameType | None) -> None:
        try:
            hook()
        finally:
            if callable(previous):
                previous(number, frame)
            # Under a later handler that calls on to this one, the default would not have run.
            elif signal.getsignal(number) is handle:
                signal.signal(number, signal.SIG_DFL)
                signal.raise_signal(number)

    setattr(handle, _MARK, True)
    signal.signal(signal.SIGTERM, handle)


def before_os_exit(hook: Callable[[], None]) -> None:
    """For a forked child, which must end with `os._exit`. Python has no hook for that."""
    os_exit = os._exit
    if hasattr(os_exit, _MARK):
        return

    def leave(status: int) -> NoReturn:
        try:
            hook()
        finally:
            os_exit(status)

    setattr(leave, _MARK, True)
    os._exit = leave
