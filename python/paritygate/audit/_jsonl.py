"""The JSON Lines sink."""

import json
import os
from pathlib import Path
from typing import TextIO

from ..ffi._types import Event
from ._queue import PartlyWritten, QueuedSink


class JsonLinesSink(QueuedSink):
    """Appends one event a line to a file, or to an open stream such as `sys.stdout`.

    The file is opened for each batch, so it can be rotated, and processes can share it.
    """

    _is_quick = True

    def __init__(
        self, destination: str | os.PathLike[str] | TextIO, *, max_queued: int = 10_000
    ) -> None:
        self._destination: Path | TextIO
        # Whether the last line is unfinished, so that the next would be lost with it.
        self._is_torn = False
        if isinstance(destination, str | os.PathLike):
            self._destination = Path(destination).absolute()
            # A wrong path fails now, at start-up, and not as a count of lost events.
            self._destination.open("ab").close()
            self._is_torn = _ends_mid_line(self._destination)
        else:
            self._destination = destination
        super().__init__(max_queued, batch_size=500, interval=0.05)

    def _write(self, batch: list[Event]) -> None:
        lines = "".join(json.dumps(event, separators=(",", ":")) + "\n" for event in batch)
        if isinstance(self._destination, Path):
            self._append(self._destination, lines.encode())
        else:
            start, self._is_torn = "\n" * self._is_torn, True
            self._destination.write(start + lines)
            self._destination.flush()
        self._is_torn = False

    def _append(self, path: Path, lines: bytes) -> None:
        start = b"\n" * (self._is_torn and _ends_mid_line(path))
        data, done = start + lines, 0
        with path.open("ab", buffering=0) as file:
            try:
                while done < len(data):
                    done += file.write(data[done:])
            except OSError as error:
                self._is_torn = True
                raise PartlyWritten(error, data.count(b"\n", len(start), done)) from None

    def _release(self) -> None:
        """A stream is the caller's to close."""


def _ends_mid_line(path: Path) -> bool:
    try:
        if path.stat().st_size == 0:
            return False
        with path.open("rb") as file:
            file.seek(-1, os.SEEK_END)
            return file.read(1) != b"\n"
    except OSError:
        # It was rotated away, or may only be appended to.
        return False
