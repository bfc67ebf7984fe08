"""A hook for SIGTERM, which `atexit` does not see. The process must still end as it would have."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from types import FrameType

_REPEAT_SECONDS = 0.1
_forking = threading.local()


class _SigtermHandler:
    """Runs a hook, then whatever the signal would have done."""

    def __init__(
        self,
        hook: Callable[[], None],
        previous: Callable[[int, FrameType | None], object] | None,
    ) -> None:
        self._hook = hook
        self.previous = previous
        self.has_begun = False

    def __call__(self, number: int, frame: FrameType | None) -> None:
        self.has_begun = True
        try:
            self._hook()
        finally:
            if self.previous:
                self.previous(number, frame)
            # Under a later handler that calls on to this one, the default would not have run.
            elif signal.getsignal(number) is self:
                signal.signal(number, signal.SIG_DFL)
                signal.raise_signal(number)


def before_sigterm(hook: Callable[[], None], *, in_child: bool) -> None:
    """The app's own handler is wrapped too, since uvicorn's ends by raising the signal again."""
    previous = signal.getsignal(signal.SIGTERM)
    is_main_thread = threading.current_thread() is threading.main_thread()
    if not is_main_thread or isinstance(previous, _SigtermHandler):
        return
    if callable(previous):
        signal.signal(signal.SIGTERM, _SigtermHandler(hook, previous))
    elif previous == signal.SIG_DFL:
        handler = _SigtermHandler(hook, None)
        if in_child and sys.platform != "win32":
            _Repeater.start(handler)
        signal.signal(signal.SIGTERM, handler)


class _Repeater:
    """Sends SIGTERM again until the handler begins.

    Python runs no handler for a signal that lands just as the main thread waits for a lock.
    `Pool.terminate` times it that way, sends it once, and then waits for the worker for ever.
    """

    wakeup_fd: int | None = None

    @classmethod
    def start(cls, handler: _SigtermHandler) -> None:
        reader, writer = os.pipe()
        os.set_blocking(writer, False)
        if cls._take_wakeup_fd(writer):
            threading.Thread(target=cls._repeat, args=[reader, handler], daemon=True).start()
        else:
            os.close(reader)
            os.close(writer)

    @classmethod
    def _take_wakeup_fd(cls, writer: int) -> bool:
        """An event loop that has it keeps it, and is woken by it."""
        if (taken := signal.set_wakeup_fd(writer)) != -1:
            signal.set_wakeup_fd(taken)
            return False
        cls.wakeup_fd = writer
        return True

    @staticmethod
    def _repeat(reader: int, handler: _SigtermHandler) -> None:
        while numbers := os.read(reader, 256):
            is_ours = signal.getsignal(signal.SIGTERM) is handler
            if is_ours and signal.SIGTERM in numbers:
                time.sleep(_REPEAT_SECONDS)
                if not handler.has_begun:
                    os.kill(os.getpid(), signal.SIGTERM)

    @classmethod
    def leave_to_parent(cls) -> None:
        """Otherwise a child's SIGTERM would be repeated to its parent."""
        if cls.wakeup_fd is not None and (taken := signal.set_wakeup_fd(-1)) != cls.wakeup_fd:
            signal.set_wakeup_fd(taken)
        cls.wakeup_fd = None


def _hold_sigterm() -> None:
    """Python forgets a handled signal that reaches a child in its first moments."""
    _forking.mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])


def _release_sigterm() -> None:
    signal.pthread_sigmask(signal.SIG_SETMASK, _forking.mask)


def _unhook_child() -> None:
    """A new child has nothing to write, so SIGTERM does there what it would without a sink."""
    handler = signal.getsignal(signal.SIGTERM)
    if isinstance(handler, _SigtermHandler):
        signal.signal(signal.SIGTERM, handler.previous or signal.SIG_DFL)
    _Repeater.leave_to_parent()
    _release_sigterm()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_hold_sigterm, after_in_parent=_release_sigterm, after_in_child=_unhook_child
    )
