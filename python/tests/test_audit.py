import hashlib
import hmac
import io
import json
import subprocess
import sys
import threading
import uuid

import psycopg
import pytest
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import InMemoryMetricReader
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from psycopg.rows import dict_row

from paritygate import Gate
from paritygate.audit import JsonLinesSink, OpenTelemetrySink, PostgresSink
from samples import ORDER, QUESTION, completion
from servers import wait_until


def test_every_decision_gives_one_event_without_the_text(gate, events):
    request_id = uuid.uuid4()
    gate.check_input(ORDER, context={"agent": "barista", "request_id": request_id})
    gate.check_input(QUESTION)
    passed, blocked = events
    assert passed["context"] == {"agent": "barista", "request_id": str(request_id)}
    assert (passed["schema"], passed["runtime"], passed["text_hash"]) == (1, "python", None)
    assert (passed["decision"], blocked["decision"]) == ("no_match", "block")
    assert blocked["rules"]
    assert "scone" not in json.dumps(events)


def test_a_text_has_one_keyed_hash_however_it_is_checked(events):
    gate = Gate(on_event=events.append, hash_key="key")
    gate.check_reply("Un café.")
    list(gate.scrub(["Un ca", "fé."]))
    list(gate.filter_sse(completion("Un ca", "fé.")))
    expected = hmac.new(b"key", "Un café.".encode(), hashlib.sha256).hexdigest()
    assert [event["text_hash"] for event in events] == [expected] * 3


def test_a_sink_that_raises_changes_no_verdict_and_is_counted():
    gate = Gate(on_event=lambda _: 1 / 0)
    assert gate.check_input(QUESTION) == Gate().check_input(QUESTION)
    assert "".join(gate.scrub([ORDER])) == ORDER
    assert gate.events_lost == 2


def test_an_async_sink_is_refused_since_nothing_would_await_it():
    async def sink(event):
        pass

    with pytest.raises(TypeError, match="async"):
        Gate(on_event=sink)


def decisions(path):
    return [json.loads(line)["decision"] for line in path.read_text().splitlines()]


def test_json_lines_are_appended(tmp_path):
    path = tmp_path / "audit.jsonl"
    for text in (ORDER, QUESTION):
        with JsonLinesSink(path) as sink:
            Gate(on_event=sink).check_input(text)
    assert decisions(path) == ["no_match", "block"]
    with pytest.raises(FileNotFoundError):
        JsonLinesSink(tmp_path / "missing/audit.jsonl")


def test_a_stalled_sink_delays_no_check_and_counts_its_losses():
    resume = threading.Event()

    class Stalled(io.StringIO):
        def write(self, text):
            resume.wait()
            return super().write(text)

    sink = JsonLinesSink(stream := Stalled(), max_queued=10)
    gate = Gate(on_event=sink)
    for _ in range(25):
        gate.check_input(ORDER)
    assert not sink.flush(timeout=0.01)
    resume.set()
    assert sink.flush()
    assert (sink.written, sink.lost, stream.getvalue().count("\n")) == (10, 15, 10)


def test_events_are_written_once_across_a_fork_and_at_exit(tmp_path):
    script = f"""
import os, sys
from paritygate import Gate
from paritygate.audit import JsonLinesSink
gate = Gate(on_event=JsonLinesSink("audit.jsonl"))
gate.check_input({ORDER!r})
if os.fork() == 0:
    gate.check_input({QUESTION!r})
    sys.exit()
os.wait()
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True, timeout=60)
    assert sorted(decisions(tmp_path / "audit.jsonl")) == ["block", "no_match"]


def test_opentelemetry_gets_spans_and_counters():
    spans, metrics, tracing = InMemorySpanExporter(), InMemoryMetricReader(), TracerProvider()
    tracing.add_span_processor(SimpleSpanProcessor(spans))
    gate = Gate(on_event=OpenTelemetrySink(tracing, MeterProvider([metrics])), hash_key=b"key")
    with tracing.get_tracer("app").start_as_current_span("request") as request:
        for text in (QUESTION, ORDER, ORDER):
            gate.check_input(text)

    span = spans.get_finished_spans()[0]
    assert span.parent.span_id == request.get_span_context().span_id
    assert span.attributes["rail.decision"] == "block"
    assert {"rail.name", "rail.version", "rail.latency_ms", "input.hash"} <= set(span.attributes)
    [counter] = metrics.get_metrics_data().resource_metrics[0].scope_metrics[0].metrics
    counts = {point.attributes["rail.decision"]: point.value for point in counter.data.data_points}
    assert counts == {"block": 1, "no_match": 2}


def query(postgres, statement):
    with psycopg.connect(postgres.dsn, row_factory=dict_row) as connection:
        return connection.execute(statement).fetchall()


@pytest.fixture
def sink(postgres):
    with PostgresSink(postgres.dsn, batch_size=50, interval=60) as sink:
        sink.create_table()
        query(postgres, "delete from paritygate_audit returning 1")
        yield sink


def test_postgres_stores_every_field_of_an_event(postgres, sink, gate, events):
    gate.check_input(QUESTION, context={"request_id": "'); drop table x; --\0"})
    sink(events[0])
    assert sink.flush()
    [row] = query(postgres, "select * from paritygate_audit")
    expected = events[0] | {"context": {"request_id": "'); drop table x; --\ufffd"}}
    assert row | {"time": None} == expected | {"time": None, "policy_stale_seconds": None}


def test_postgres_gets_full_batches_without_a_flush(postgres, sink):
    gate = Gate(on_event=sink)
    for _ in range(120):
        gate.check_input(ORDER)
    wait_until(lambda: sink.written == 100)
    assert sink.flush()
    sizes = query(postgres, "select count(*) from paritygate_audit group by xmin::text order by 1")
    assert [size["count"] for size in sizes] == [20, 50, 50]


def test_checks_go_on_while_postgres_is_down_and_rows_resume_afterwards(postgres, sink):
    gate = Gate(on_event=sink)
    gate.check_input(ORDER)
    assert sink.flush()
    postgres.stop()
    try:
        assert gate.check_input(QUESTION).blocked
        assert not sink.flush()
        assert sink.lost == 1
    finally:
        postgres.start()
    gate.check_input(ORDER)
    assert sink.flush()
    assert query(postgres, "select count(*) from paritygate_audit") == [{"count": 2}]


def test_a_dead_connection_costs_no_events(postgres, sink):
    for _ in range(2):
        Gate(on_event=sink).check_input(ORDER)
        assert sink.flush()
        postgres.stop()
        postgres.start()
    assert (sink.written, sink.lost) == (2, 0)
