"""Fails if a lock file downloads from anywhere but a public registry.

A package manager behind a mirror writes the mirror's address, which nobody else can reach.
"""

import re
import sys
from pathlib import Path

PUBLIC = (
    "registry+https://github.com/rust-lang/crates.io-index",
    "https://registry.npmjs.org/",
    "https://pypi.org/",
    "https://files.pythonhosted.org/",
)
# These keys name a download. Others, such as npm's `funding`, only link to a page.
DOWNLOAD = re.compile(r'\b(?:source|resolved|registry|url(?= =))"? ?[:=] "([^"]*://[^"]*)"')


def private_lines(lock: str) -> list[int]:
    return [
        number
        for number, line in enumerate(lock.splitlines(), 1)
        if any(not address.startswith(PUBLIC) for address in DOWNLOAD.findall(line))
    ]


def main(paths: list[str]) -> int:
    if not paths:
        sys.exit("usage: lock_hosts.py LOCK_FILE...")
    # The address is left out, since a mirror's can hold a token.
    faults = [
        f"{path}:{line}: this is not a public registry"
        for path in paths
        for line in private_lines(Path(path).read_text(encoding="utf-8"))
    ]
    print("\n".join(faults) or f"{len(paths)} lock files name only public registries")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
