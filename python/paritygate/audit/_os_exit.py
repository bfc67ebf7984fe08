"""A hook for `os._exit`, which `atexit` does not see."""

import os
from collections.abc import Callable
from typing import NoReturn

_MARK = "_writes_audit_events"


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
