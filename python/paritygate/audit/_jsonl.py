"""The JSON Lines sink."""

import json
import os
from pathlib import Path
from typing import TextIO

from ..ffi._types import Event
from ._queue import QueuedSink


class JsonLinesSink(QueuedSink):
    """Appends one event a line to a file, or to an open stream such as `sys.stdout`.

    The file is opened for each batch, so it can be rotated, and processes can share it.
    """

    def __init__(
        self, destination: str | os.PathLike[str] | TextIO, *, max_queued: int = 10_000
    ) -> None:
        self._destination: Path | TextIO
        if isinstance(destination, str | os.PathLike):
            self._destination = Path(destination).absolute()
            # A wrong path fails now, at start-up, and not as a count of lost events.
            self._destination.open("ab").close()
        else:
            self._destination = destination
        super().__init__(max_queued, batch_size=500, interval=0.05)

    def _write(self, batch: list[Event]) -> None:
        lines = "".join(json.dumps(event, separators=(",", ":")) + "\n" for event in batch)
        if isinstance(self._destination, Path):
            with self._destination.open("ab") as file:
                file.write(lines.encode())
        else:
            self._destination.write(lines)
            self._destination.flush()

    def _release(self) -> None:
        """A stream is the caller's to close."""
