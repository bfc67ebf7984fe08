"""An event is written or counted as lost, whatever becomes of the process, the disk or the role."""

import itertools
import json
import select
import signal
import socket
import socketserver
import subprocess
import sys
import threading

import psycopg
import pytest

from paritygate import Gate
from paritygate.audit import JsonLinesSink, PostgresSink
from samples import ORDER
from servers import wait_until

PRELUDE = """
import multiprocessing, os, resource, signal, sys, threading, time
from paritygate import Gate
from paritygate.audit import JsonLinesSink, PostgresSink

def open_sink():
    return PostgresSink(sys.argv[1]) if sys.argv[1:] else JsonLinesSink("audit.jsonl")

sink = open_sink()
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
CHILDREN = {"processes": PROCESSES, "terminated pool": TERMINATED_POOL, "bare forks": BARE_FORKS}
TERMINATED = """
work(400)
signal.raise_signal(signal.SIGTERM)
"""
# uvicorn takes the signal over, and raises it again once it has shut down.
TERMINATED_SERVER = """
import uvicorn

async def app(scope, receive, send):
    await receive()
    await send({"type": "lifespan.startup.complete"})
    signal.raise_signal(signal.SIGTERM)
    await receive()
    work(400)
    await send({"type": "lifespan.shutdown.complete"})

uvicorn.run(app, host="127.0.0.1", port=0, log_level="critical")
"""


def run(script, folder, *arguments):
    command = [sys.executable, "-c", PRELUDE + script, *arguments]
    return subprocess.check_output(command, cwd=folder, text=True, timeout=120)


@pytest.mark.parametrize("script", CHILDREN.values(), ids=CHILDREN)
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


@pytest.mark.parametrize("script", CHILDREN.values(), ids=CHILDREN)
def test_child_processes_write_their_rows(script, postgres, database, tmp_path):
    run(script, tmp_path, postgres.dsn)
    assert database.execute("select count(*) from paritygate_audit").fetchone() == (400,)


@pytest.mark.parametrize("script", [TERMINATED, TERMINATED_SERVER], ids=["bare", "uvicorn"])
def test_sigterm_ends_the_process_once_the_queue_is_written(script, postgres, database, tmp_path):
    for arguments in ([], [postgres.dsn]):
        with pytest.raises(subprocess.CalledProcessError) as ending:
            run(script, tmp_path, *arguments)
        assert ending.value.returncode == -signal.SIGTERM
    assert database.execute("select count(*) from paritygate_audit").fetchone() == (400,)
    assert (tmp_path / "audit.jsonl").read_text().count("no_match") == 400


def test_a_child_that_is_terminated_at_once_ends(tmp_path):
    script = """
for _ in range(50):
    if (child := os.fork()) == 0:
        time.sleep(2)
        os._exit(0)
    os.kill(child, signal.SIGTERM)
    print(os.waitstatus_to_exitcode(os.wait()[1]))
"""
    assert run(script, tmp_path).split() == [str(-signal.SIGTERM)] * 50


@pytest.mark.parametrize("start", ["pass", "gate = Gate(on_event=open_sink())"])
def test_sigterm_ends_a_child_whose_main_thread_it_did_not_wake(
    start, postgres, database, tmp_path
):
    script = f"""
def sleep_through_sigterm():
    global gate
    {start}
    work(100)
    threading.Timer(0.1, lambda: signal.pthread_kill(threading.get_ident(), signal.SIGTERM)).start()
    threading.Event().wait()

child = forking.Process(target=sleep_through_sigterm)
child.start()
child.join(20)
print(child.exitcode)
child.kill()
"""
    for arguments in ([], [postgres.dsn]):
        assert int(run(script, tmp_path, *arguments)) == -signal.SIGTERM
    assert database.execute("select count(*) from paritygate_audit").fetchone() == (100,)
    assert (tmp_path / "audit.jsonl").read_text().count("no_match") == 100


def test_a_grandchilds_sigterm_does_not_end_its_parent(postgres, tmp_path):
    script = """
def handle_sigterm():
    signal.signal(signal.SIGTERM, lambda *_: None)
    signal.raise_signal(signal.SIGTERM)

def outlive_a_child():
    work(1)
    sink.flush()
    forking.Process(target=handle_sigterm).start()
    time.sleep(1)

child = forking.Process(target=outlive_a_child)
child.start()
child.join()
print(child.exitcode)
"""
    assert int(run(script, tmp_path, postgres.dsn)) == 0


def test_the_apps_own_handler_decides_what_sigterm_does(tmp_path):
    script = """
def handle(*arguments):
    print("handled")
    if callable(earlier):
        earlier(*arguments)

earlier = signal.signal(signal.SIGTERM, handle)
signal.raise_signal(signal.SIGTERM)
later = JsonLinesSink("later.jsonl")
signal.raise_signal(signal.SIGTERM)
work(1)
print(sink.flush())
"""
    assert run(script, tmp_path).split() == ["handled", "handled", "True"]


@pytest.mark.parametrize(("role", "may_write"), [("till", True), ("anon", False)])
def test_a_grant_of_insert_suffices_except_for_the_public(postgres, database, role, may_write):
    database.execute(f"create role {role} login; grant insert on paritygate_audit to {role}")
    with PostgresSink(postgres.dsn.replace("postgres@", f"{role}@")) as sink:
        Gate(on_event=sink).check_input(ORDER)
        assert (sink.flush(), sink.written) == (may_write, int(may_write))


@pytest.fixture
def unconfirming_dsn(postgres):
    """Leads to Postgres, but the first connection to commit twice dies before it hears of that."""
    port = psycopg.conninfo.conninfo_to_dict(postgres.dsn)["port"]
    idle_again = b"Z\0\0\0\5I"
    # A connection is idle after it has logged in, and after each commit.
    idles = itertools.count(1)

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", port)) as server:
                while True:
                    source = select.select([self.request, server], [], [])[0][0]
                    data = source.recv(65536)
                    if not data or (data.endswith(idle_again) and next(idles) == 3):
                        return
                    (self.request if source is server else server).sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as relay:
        threading.Thread(target=relay.serve_forever, args=[0.01], daemon=True).start()
        yield postgres.dsn.replace(port, str(relay.server_address[1]))
        relay.shutdown()


def test_a_commit_that_is_not_confirmed_stores_no_row_twice(database, unconfirming_dsn):
    with PostgresSink(unconfirming_dsn) as sink:
        flushed = []
        for _ in range(3):
            Gate(on_event=sink).check_input(ORDER)
            flushed.append(sink.flush())
    assert database.execute("select count(*) from paritygate_audit").fetchone() == (3,)
    assert flushed == [True, False, True]
