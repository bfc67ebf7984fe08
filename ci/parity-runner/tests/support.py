"""Runs ci/parity as a user does, also on damaged copies of the built artifacts."""

import json
import shutil
import subprocess
import sysconfig
import venv
from dataclasses import dataclass
from pathlib import Path

import paritygate

ROOT = Path(__file__).resolve().parents[3]
BATTERY = ROOT / "parity-corpus" / "battery.jsonl"


@dataclass
class Run:
    status: int
    output: str

    @property
    def last_line(self) -> str:
        return self.output.splitlines()[-1]


def parity(*arguments: object, root: Path = ROOT) -> Run:
    command = [root / "ci" / "parity", "--generated", "0", *map(str, arguments)]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    return Run(done.returncode, done.stdout)


def write_cases(folder: Path, *rows: object) -> Path:
    file = folder / "cases.jsonl"
    file.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return file


def copy_package(folder: Path) -> Path:
    package = folder / "package"
    shutil.copytree(ROOT / "js" / "dist", package / "js" / "dist")
    shutil.copy(ROOT / "package.json", package)
    return package


def empty_python(folder: Path) -> Path:
    venv.create(folder / "venv", symlinks=True)
    return folder / "venv" / "bin" / "python"


def copy_wheel(folder: Path) -> tuple[Path, Path]:
    """Returns an interpreter with its own copy of the installed wheel, and that copy's binary."""
    python = empty_python(folder)
    packages = sysconfig.get_path("purelib", vars={"base": str(folder / "venv")})
    copy = shutil.copytree(Path(paritygate.__file__).parent, Path(packages, "paritygate"))
    return python, next(copy.glob("_native*.so"))


def patch(file: Path, old: bytes, new: bytes) -> None:
    data = file.read_bytes()
    assert old in data
    assert len(old) == len(new)
    file.write_bytes(data.replace(old, new))
