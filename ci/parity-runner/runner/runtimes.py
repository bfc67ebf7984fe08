"""Starts each runtime's driver on the built artifact, and returns its answer."""

import http.client
import json
import os
import shlex
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from .case import CannotRun, Json
from .text import Unit, has_surrogate, utf16_units, well_formed

ROOT = Path(__file__).resolve().parents[3]
BINDINGS = ("python", "node-native", "node-wasm", "workerd")
_DRIVERS = ROOT / "ci" / "parity-runner" / "drivers"
_TIMEOUT_SECONDS = 1800


class NoAnswer(Exception):
    """A runtime is missing, crashed, or did not answer every call."""


@dataclass(frozen=True)
class Runtime:
    name: str
    unit: Unit
    send: Callable[[Json], bytes]
    # What a JavaScript runtime must have loaded, so that no backend stands in for the other.
    backend: str | None = None

    def answer(self, job: Json) -> Json:
        try:
            answer: Json = json.loads(self.send(job))
        except (OSError, http.client.HTTPException, subprocess.TimeoutExpired) as error:
            raise NoAnswer(str(error)) from None
        except ValueError:
            raise NoAnswer("its output is not JSON") from None
        results = answer.get("results") if isinstance(answer, dict) else None
        if not isinstance(results, list) or len(results) != len(job["calls"]):
            raise NoAnswer(f"it did not give one result for each of {len(job['calls'])} calls")
        if self.backend and answer.get("backend") != self.backend:
            raise NoAnswer(f"it did not load the {self.backend} backend")
        return answer


def crate() -> Runtime:
    """The reference. Cargo builds it from the source on every run, so it is never stale."""
    return Runtime("rust", Unit.BYTES, _send_to_crate)


def binding(choice: str, python: str, package: Path) -> Runtime:
    """`choice` is one of `BINDINGS`, or `NAME=COMMAND` for any other JavaScript runtime."""
    name, _, command = choice.partition("=")
    if command:
        return Runtime(name, Unit.UTF16, partial(_send, shlex.split(command)))
    if name == "python":
        # Isolated, so that only what is installed can be imported.
        driver = [python, "-I", str(_DRIVERS / "driver.py")]
        return Runtime(name, Unit.CODE_POINTS, partial(_send, driver))
    if name == "node-native":
        send = partial(_send_to_node, package, "paritygate/native")
        return Runtime(name, Unit.UTF16, send, "native")
    if name == "node-wasm":
        return Runtime(name, Unit.UTF16, partial(_send_to_node, package, "paritygate"), "wasm")
    if name == "workerd":
        return Runtime(name, Unit.UTF16, partial(_send_to_workerd, package), "wasm")
    raise CannotRun(f"--runtime takes {', '.join(BINDINGS)} or NAME=COMMAND")


def _run(command: Sequence[str], stdin: bytes = b"", cwd: Path | None = None) -> bytes:
    done = subprocess.run(
        command, input=stdin, cwd=cwd, capture_output=True, timeout=_TIMEOUT_SECONDS
    )
    if done.returncode != 0:
        complaint = done.stderr.decode(errors="replace").strip()[-1500:]
        raise NoAnswer(f"{Path(command[0]).name} ended with status {done.returncode}\n{complaint}")
    return done.stdout


def _send(command: Sequence[str], job: Json, cwd: Path | None = None) -> bytes:
    return _run(command, json.dumps(job).encode(), cwd)


def _send_to_crate(job: Json) -> bytes:
    profile = os.environ.get("PARITYGATE_PROFILE", "release")
    command = ["cargo", "run", "--quiet", "--package", "paritygate-parity", "--profile", profile]
    job = job | {"calls": [_without_split_pairs(call) for call in job["calls"]]}
    return _run(command, well_formed(json.dumps(job, ensure_ascii=False)).encode(), ROOT)


def _without_split_pairs(call: Json) -> Json:
    """A Rust string cannot hold half a pair, though a Rust scrubber takes UTF-16 units."""
    if "pieces" in call:
        return call | {"pieces": ["".join(call["pieces"])]}
    if "chunks" in call and any(map(has_surrogate, call["chunks"])):
        return call | {"chunks": [list(map(ord, utf16_units(chunk))) for chunk in call["chunks"]]}
    return call


@contextmanager
def _project(package: Path) -> Iterator[Path]:
    """A folder in which the drivers import the package by name, as an application does."""
    with tempfile.TemporaryDirectory(prefix="paritygate-parity-") as folder:
        project = Path(folder)
        ignore = shutil.ignore_patterns("node_modules", "rust")
        shutil.copytree(_DRIVERS, project, ignore=ignore, dirs_exist_ok=True)
        (project / "node_modules").mkdir()
        (project / "node_modules" / "paritygate").symlink_to(package.resolve())
        yield project


def _send_to_node(package: Path, entry_point: str, job: Json) -> bytes:
    with _project(package) as project:
        return _send(["node", "node.js", entry_point], job, project)


def _send_to_workerd(package: Path, job: Json) -> bytes:
    workerd = _run(["node", "-p", "require('workerd').default"], cwd=_DRIVERS).decode().strip()
    with _project(package) as project, tempfile.TemporaryFile() as log:
        # Listening before workerd starts leaves no port to race for and no start-up to wait on.
        with socket.create_server(("127.0.0.1", 0)) as listener:
            host, port = listener.getsockname()
            connection = http.client.HTTPConnection(host, port, timeout=_TIMEOUT_SECONDS)
            command = [workerd, "serve", "worker.capnp", f"--socket-fd=http={listener.fileno()}"]
            server = subprocess.Popen(
                command, cwd=project, pass_fds=[listener.fileno()], stdout=log, stderr=log
            )
        try:
            connection.request("POST", "/", json.dumps(job))
            response = connection.getresponse()
            if response.status != 200:
                raise http.client.HTTPException(f"HTTP status {response.status}")
            return response.read()
        except (OSError, http.client.HTTPException) as error:
            log.seek(0)
            raise NoAnswer(f"{error}\n{log.read(1500).decode(errors='replace')}") from None
        finally:
            connection.close()
            server.kill()
            server.wait()
