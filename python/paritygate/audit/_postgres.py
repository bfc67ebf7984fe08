"""The Postgres sink."""

from __future__ import annotations

import json
from importlib.resources import files
from typing import TYPE_CHECKING

from ..ffi._types import Event
from ._queue import QueuedSink

if TYPE_CHECKING:
    import psycopg

_INSERT = """
    insert into paritygate_audit
    select * from jsonb_populate_recordset(null::paritygate_audit, %s::jsonb)
"""


class PostgresSink(QueuedSink):
    """Writes events to the table `paritygate_audit` in batches. Needs `paritygate[postgres]`.

    It connects on the first batch and again after a failure, so the service starts and runs
    while the database is down. A batch goes out when it is full or `interval` seconds old.
    """

    def __init__(
        self,
        dsn: str,
        *,
        max_queued: int = 10_000,
        batch_size: int = 500,
        interval: float = 1.0,
    ) -> None:
        import psycopg

        try:
            given = psycopg.conninfo.conninfo_to_dict(dsn)
        except psycopg.ProgrammingError:
            # Its message would quote the password.
            raise ValueError("dsn is not a Postgres URL or connection string") from None
        self._dsn = psycopg.conninfo.make_conninfo(
            "", **{"connect_timeout": 5, "tcp_user_timeout": 10_000, **given}
        )
        super().__init__(max_queued, batch_size, interval)

    @staticmethod
    def table_sql() -> str:
        """The table's definition, for your migration tool."""
        return files(__package__).joinpath("audit.sql").read_text("utf-8")

    def create_table(self) -> None:
        """Creates the table unless it exists. Unlike the sink itself, this blocks and raises."""
        with self._connect() as connection:
            connection.execute(self.table_sql().encode())

    def _start_afresh(self) -> None:
        super()._start_afresh()
        self._connection: psycopg.Connection | None = None

    def _connect(self) -> psycopg.Connection:
        import psycopg

        # No prepared statements, which transaction poolers such as Supabase's cannot keep.
        return psycopg.connect(self._dsn, prepare_threshold=None)

    def _write(self, batch: list[Event]) -> None:
        try:
            # A commit that fails is not tried again: it may have happened all the same.
            self._insert(json.dumps([_storable(event) for event in batch])).commit()
        except Exception:
            self._release()
            raise

    def _insert(self, rows: str) -> psycopg.Connection:
        """Returns the connection whose open transaction holds the rows."""
        import psycopg

        if self._connection is not None:
            try:
                return self._connection.execute(_INSERT, [rows]).connection
            except psycopg.OperationalError:
                # A restart, or a frozen Lambda, leaves a dead connection: try a fresh one.
                self._release()
        self._connection = self._connect()
        return self._connection.execute(_INSERT, [rows]).connection

    def _release(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None


def _storable(event: Event) -> Event:
    """Postgres refuses NUL, and one in a request id must not cost the whole batch."""
    context = {
        key.replace("\0", "\ufffd"): value.replace("\0", "\ufffd")
        for key, value in event["context"].items()
    }
    return event | {"context": context}
