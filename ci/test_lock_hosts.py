"""The lock-file check fails when it should. It needs only the standard library."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).with_name("lock_hosts.py")


def check(*locks: str) -> subprocess.CompletedProcess[str]:
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{number}.lock") for number in range(len(locks))]
        for path, lock in zip(paths, locks, strict=True):
            path.write_text(lock)
        command: list[str | Path] = [sys.executable, SCRIPT, *paths]
        return subprocess.run(command, capture_output=True, text=True, check=False)


class LockHosts(unittest.TestCase):
    def test_public_registries_and_plain_links_pass(self) -> None:
        result = check(
            'source = "registry+https://github.com/rust-lang/crates.io-index"',
            '"resolved": "https://registry.npmjs.org/a/-/a.tgz",\n"url": "https://fund.example/"',
            'source = { registry = "https://pypi.org/simple" }',
        )
        assert result.returncode == 0, result.stdout

    def test_any_other_host_fails_and_is_not_quoted(self) -> None:
        for line in [
            'source = "sparse+https://token@mirror.example/index/"',
            '"resolved": "http://mirror.example/a/-/a.tgz",',
            '"resolved": "https://registry.npmjs.org.mirror.example/a.tgz",',
            'source = { registry = "https://mirror.example/simple" }',
            'sdist = { url = "https://mirror.example/a.tar.gz", size = 1 }',
        ]:
            result = check("", f"version = 1\n{line}")
            assert result.returncode == 1, line
            assert "1.lock:2:" in result.stdout
            assert "mirror" not in result.stdout

    def test_no_lock_file_is_no_pass(self) -> None:
        assert check().returncode != 0
