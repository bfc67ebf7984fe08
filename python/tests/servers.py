"""Real servers on free loopback ports, started and stopped by the tests."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

ROOT = Path(__file__).parents[2]


def program(name):
    services = ROOT / os.environ.get("PARITYGATE_TOOLS", ".tools") / "services/bin"
    found = shutil.which(name) or shutil.which(name, path=services)
    assert found, f"{name} is missing; run `ci/steps/services setup`"
    return found


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Postgres:
    def __init__(self):
        self._folder = tempfile.mkdtemp(prefix="paritygate-postgres-")
        # Postgres refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(self._folder, self._user)
        self._port = free_port()
        self.dsn = f"postgresql://postgres@127.0.0.1:{self._port}/postgres"
        self._run("initdb", "--username=postgres", "--auth=trust", "--no-sync", "--encoding=UTF8")
        self.start()

    def _run(self, name, *arguments):
        command = [program(name), "-D", "data", *arguments]
        subprocess.run(
            command, cwd=self._folder, user=self._user, check=True, stdout=subprocess.DEVNULL
        )

    def start(self):
        options = f"-h 127.0.0.1 -p {self._port} -k '' -F"
        self._run("pg_ctl", "--wait", "--log=log", "-o", options, "start")

    def stop(self):
        self._run("pg_ctl", "--wait", "--mode=fast", "stop")

    def close(self):
        self.stop()
        shutil.rmtree(self._folder)


class Redis:
    def __init__(self):
        port = free_port()
        self.url = f"redis://127.0.0.1:{port}"
        command = [
            program("redis-server"),
            "--bind",
            "127.0.0.1",
            "--port",
            str(port),
            "--save",
            "",
        ]
        self._process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        wait_until(lambda: is_listening(port))

    def close(self):
        self._process.terminate()
        self._process.wait()


@contextmanager
def http_server(respond):
    """Calls `respond(handler, json_body)` for each POST, and yields the base URL."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            respond(self, json.loads(self.rfile.read(int(self.headers["content-length"]))))

        def begin(self, status=200, content_type="text/event-stream", length=None):
            self.send_response(status)
            self.send_header("content-type", content_type)
            if length is not None:
                self.send_header("content-length", str(length))
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()


@contextmanager
def asgi_server(app, **options):
    import uvicorn

    port = free_port()
    server = uvicorn.Server(uvicorn.Config(app, "127.0.0.1", port, log_level="critical", **options))
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    wait_until(lambda: server.started)
    try:
        yield f"http://127.0.0.1:{port}"
    finally:
        server.should_exit = True
        thread.join()
