"""The command line of benches/run."""

import argparse
import json
import os
import platform
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import host
import report
import workload
from paritygate import Gate
from runner.case import CannotRun, Json

_HERE = Path(__file__).resolve().parent


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="benches/run",
        description="Times every binding beside keyword regexes, then the core alone.",
    )
    add = parser.add_argument
    add("files", type=Path, nargs="*", metavar="CASES", help="[default: the corpus's orders]")
    add("--source", metavar="NAME", help="of the rows in CASES, only those of this source")
    add(
        "--yardstick",
        type=Path,
        default=_HERE / "yardstick.json",
        metavar="FILE",
        help="JSON with the `patterns` to compare with [default: benches/yardstick.json]",
    )
    add("--quick", action="store_true", help="few rounds, for a rough figure")
    add("--no-build", action="store_true", help="time the bindings as they were last built")
    add("--no-core", action="store_true", help="leave out the core's own benchmarks")
    return parser.parse_args()


def _workload(options: argparse.Namespace) -> Json:
    try:
        patterns = json.loads(options.yardstick.read_bytes())["patterns"]
    except (OSError, ValueError, LookupError, TypeError):
        raise CannotRun(f"{options.yardstick} is not a JSON file with `patterns`") from None
    # The yardstick stops at its first hit, so a long text must have none.
    keywords = re.compile("|".join(patterns), re.IGNORECASE | re.DOTALL)
    own = [_HERE.parent / "corpus" / "training" / "en-ordinary.jsonl"]
    rows, gate = workload.rows_of(options.files or own, options.source), Gate()
    orders = [row["text"] for row in rows if row.get("side") != "reply"]
    replies = [row["text"] for row in rows if row.get("side") == "reply"]
    return {
        "rounds": 1 if options.quick else 21,
        "patterns": patterns,
        "own_policy": workload.OWN_POLICY,
        "orders": orders,
        "sets": [{"name": "orders", "inputs": orders, "clean_replies": replies}],
        "long": workload.long_text(
            orders, lambda text: not (gate.check_input(text).blocked or keywords.search(text))
        ),
        "hostile": json.loads((_HERE / "hostile.json").read_bytes()),
    }


def _heading(options: argparse.Namespace) -> str:
    node = subprocess.check_output(["node", "--version"], text=True).strip()
    return (
        f"{platform.machine()}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}; "
        f"Python {platform.python_version()}, Node {node}; yardstick {options.yardstick.name}.\n"
        f"Policy {Gate().policy.id}."
    )


def main() -> None:
    options = _options()
    with tempfile.TemporaryDirectory(prefix="paritygate-bench-") as folder:
        texts = _workload(options)
        file = Path(folder, "workload.json")
        file.write_text(json.dumps(texts))
        print(_heading(options), flush=True)
        node = json.loads(subprocess.check_output(["node", _HERE / "host.js", file]))
        print(*report.render(texts, host.measure(texts), node), sep="\n")
        if not options.no_core:
            print("\n## The core, under criterion\n", flush=True)
            command = ["cargo", "bench", "--quiet", "--package", "paritygate-benches", "--"]
            command += ["--quick"] if options.quick else []
            environment = os.environ | {"PARITYGATE_WORKLOAD": str(file)}
            subprocess.run(command, cwd=_HERE, env=environment, check=True)


if __name__ == "__main__":
    try:
        main()
    except CannotRun as error:
        print(f"benches/run: {error}", file=sys.stderr)
        sys.exit(2)
