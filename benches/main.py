"""The command line of benches/run."""

import argparse
import json
import os
import platform
import subprocess
import sys
import tempfile
from pathlib import Path

import host
import report
import workload
from paritygate import Gate, Policy
from runner.case import CannotRun, Json

_HERE = Path(__file__).resolve().parent


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="benches/run",
        description="Times every binding beside keyword regexes, then the core under criterion.",
    )
    add = parser.add_argument
    add(
        "files", type=Path, nargs="*", metavar="CASES", help="timed beside the project's own corpus"
    )
    add("--input-source", metavar="NAME", help="of the inputs in CASES, only those of this source")
    add(
        "--yardstick",
        type=Path,
        default=_HERE / "yardstick.json",
        metavar="FILE",
        help="JSON with the `patterns` to compare with [default: benches/yardstick.json]",
    )
    add("--quick", action="store_true", help="few rounds, for a rough figure")
    add("--no-build", action="store_true", help="time the bindings as they were last built")
    add("--no-criterion", action="store_true", help="leave out the core's own benchmarks")
    return parser.parse_args()


def _workload(options: argparse.Namespace, folder: Path) -> Json:
    try:
        patterns = json.loads(options.yardstick.read_bytes())["patterns"]
    except (OSError, ValueError, LookupError, TypeError):
        raise CannotRun(f"{options.yardstick} is not a JSON file with `patterns`") from None
    given = [workload.case_file(path, options.input_source) for path in options.files]
    own = workload.own_corpus(_HERE.parent / "corpus" / "training")
    rules_only = folder / "rules-only.bin"
    rules_only.write_bytes(Policy.from_toml(workload.RULES_ONLY).to_bytes())
    return {
        "rounds": 3 if options.quick else 21,
        "patterns": patterns,
        "rules_only": str(rules_only),
        "first_check": workload.FIRST_CHECK,
        "sets": given + own,
        "long": next(filter(None, map(workload.long_ascii, given + own))),
        "hostile": workload.hostile(),
    }


def _heading(options: argparse.Namespace) -> str:
    node = subprocess.check_output(["node", "--version"], text=True).strip()
    stages = " and ".join(Gate().check_input("One latte").checked)
    return (
        f"{platform.machine()}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}; "
        f"Python {platform.python_version()}, Node {node}; yardstick {options.yardstick.name}.\n"
        f'"rules" has `scorer = false`. "scorer" is {Gate().policy.id}, which ran {stages}.'
    )


def main() -> None:
    options = _options()
    with tempfile.TemporaryDirectory(prefix="paritygate-bench-") as folder:
        texts = _workload(options, Path(folder))
        file = Path(folder, "workload.json")
        file.write_text(json.dumps(texts))
        print(_heading(options), flush=True)
        node = json.loads(subprocess.check_output(["node", _HERE / "host.js", file]))
        print(*report.render(texts, {"Python": host.measure(texts), "Node": node}), sep="\n")
        if not options.no_criterion:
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
