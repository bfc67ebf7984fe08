"""An event is written or counted as lost, whatever becomes of the process, the disk or the role."""

import json
import subprocess
import sys

import psycopg
import pytest

from paritygate import Gate
from paritygate.audit import JsonLinesSink, PostgresSink
from samples import ORDER
from servers import wait_until

PRELUDE = """
import multiprocessing, os, resource, signal, sys
from paritygate import Gate
from paritygate.audit import JsonLinesSink, PostgresSink

sink = PostgresSink(sys.argv[1]) if sys.argv[1:] else JsonLinesSink("audit.jsonl")
gate = Gate(on_event=sink)
forking = multiprocessing.get_context("fork")

def work(count):
    for _ in range(count):
        gate.check_input("A latte")
"""
PROCESSES = """
children = [forking.Process(target=work, args=[100]) for _ in range(4)]
[child.start() for child in children]
[child.join() for child in children]
"""
TERMINATED_POOL = """
with forking.Pool(4) as pool:
    pool.map(work, [100] * 4)
"""
BARE_FORKS = """
for _ in range(4):
    if os.fork() == 0:
        work(100)
        os._exit(0)
[os.wait() for _ in range(4)]
"""


def run(script, folder, *arguments):
    command = [sys.executable, "-c", PRELUDE + script, *arguments]
    return subprocess.check_output(command, cwd=folder, text=True, timeout=120)


@pytest.mark.parametrize("script", [PROCESSES, TERMINATED_POOL, BARE_FORKS])
def test_children_that_run_no_exit_hook_write_their_lines(script, tmp_path):
    run(script, tmp_path)
    lines = (tmp_path / "audit.jsonl").read_text().splitlines()
    assert [json.loads(line)["decision"] for line in lines] == ["no_match"] * 400


def test_a_short_write_costs_one_line(tmp_path):
    script = """
work(1)
sink.flush()
room = os.path.getsize("audit.jsonl") * 5 // 2
limits = resource.getrlimit(resource.RLIMIT_FSIZE)
resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
work(2)
print(sink.flush())
resource.setrlimit(resource.RLIMIT_FSIZE, limits)
work(1)
print(sink.flush(), sink.written, sink.lost)
"""
    assert run(script, tmp_path).split() == ["False", "True", "3", "1"]
    lines = (tmp_path / "audit.jsonl").read_text().splitlines()
    assert [line.endswith("null}") for line in lines] == [True, True, False, True]


def test_a_line_that_an_earlier_process_tore_does_not_take_the_next(tmp_path):
    path = tmp_path / "audit.jsonl"
    path.write_text('{"schema":1,"ti')
    with JsonLinesSink(path) as sink:
        Gate(on_event=sink).check_input(ORDER)
    assert json.loads(path.read_text().splitlines()[1])["decision"] == "no_match"


def test_flush_reports_a_write_that_failed_before_it(tmp_path):
    with (tmp_path / "audit.jsonl").open("w") as stream:
        sink = JsonLinesSink(stream)
    Gate(on_event=sink).check_input(ORDER)
    wait_until(lambda: sink.lost == 1)
    assert (sink.flush(), sink.flush()) == (False, True)


@pytest.fixture
def database(postgres):
    PostgresSink(postgres.dsn).create_table()
    with psycopg.connect(postgres.dsn, autocommit=True) as connection:
        connection.execute("delete from paritygate_audit")
        yield connection


def test_child_processes_write_their_rows(postgres, database, tmp_path):
    run(PROCESSES, tmp_path, postgres.dsn)
    assert database.execute("select count(*) from paritygate_audit").fetchone() == (400,)


@pytest.mark.parametrize(("role", "may_write"), [("till", True), ("anon", False)])
def test_a_grant_of_insert_suffices_except_for_the_public(postgres, database, role, may_write):
    database.execute(f"create role {role} login; grant insert on paritygate_audit to {role}")
    with PostgresSink(postgres.dsn.replace("postgres@", f"{role}@")) as sink:
        Gate(on_event=sink).check_input(ORDER)
        assert (sink.flush(), sink.written) == (may_write, int(may_write))
