"""Each way to install the package, tried in a fresh environment outside the checkout."""

import os
import subprocess
import sys

import pytest

from servers import ROOT

pytestmark = pytest.mark.full

FIRST_USE = """
import importlib.resources, sys
import paritygate, paritygate.asgi, paritygate.audit
assert paritygate.__file__.startswith(sys.prefix)
assert paritygate.Gate().check_input("I'm celiac").response == paritygate.SAFE_RESPONSE
assert not paritygate.Gate().check_input("A latte, please").blocked
assert "create table" in paritygate.audit.PostgresSink.table_sql()
assert (importlib.resources.files("paritygate") / "py.typed").is_file()
"""


def wheel(_):
    [built] = (ROOT / "dist/python").glob("*-cp310-abi3-*.whl")
    return built


def sdist(folder):
    subprocess.run(
        [sys.executable, "-m", "maturin", "sdist", "--out", folder], cwd=ROOT, check=True
    )
    [built] = folder.glob("*.tar.gz")
    return built


def git_url(_):
    """pip clones the last commit, so uncommitted changes are not tested."""
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, sdist, git_url])
def test_an_install_runs_a_check(source, tmp_path):
    python = tmp_path / "venv/bin/python"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", python.parents[1]], check=True)
    # The builds share compiled dependencies. Cargo cannot tell one copy of our own crates from
    # another, so those are removed first, and the checkout's build folder is left alone.
    env = os.environ | {
        "CARGO_TARGET_DIR": str(ROOT / "target/python-packages"),
        "MATURIN_PEP517_ARGS": "--profile dev",
    }
    clean = ["cargo", "clean", "--quiet", "--package", "paritygate", "--package", "paritygate-py"]
    subprocess.run(clean, cwd=ROOT, env=env, check=True)
    install = [sys.executable, "-m", "pip", "--python", python, "install", "-q", source(tmp_path)]
    subprocess.run(install, cwd=tmp_path, env=env, check=True)
    subprocess.run([python, "-c", FIRST_USE], cwd=tmp_path, check=True)
