"""The command line of ci/parity."""

import argparse
import base64
import gc
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from . import corpus, report, runtimes
from .case import CannotRun, Case, Json, PolicySource
from .files import case_files, read_policy
from .generate import generate
from .judge import Judge, Outcome
from .runtimes import ROOT, NoAnswer, Runtime


def main(argv: Sequence[str]) -> int:
    options = _parser().parse_args(argv)
    # A run makes millions of objects and no cycles. Collecting would take most of its time.
    gc.disable()
    try:
        bindings = [
            runtimes.binding(choice, options.python, options.package)
            for choice in options.runtime or runtimes.BINDINGS
        ]
        return _run(_cases(options), bindings, options.model, options.list)
    except CannotRun as error:
        print(f"ci/parity: {error}", file=sys.stderr)
    except NoAnswer as error:
        print(f"ci/parity: the crate gave no answer: {error}", file=sys.stderr)
    return 2


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="ci/parity",
        description="Replays cases through the crate and the built bindings, and compares them.",
        epilog="Exit status: 0 all agree, 1 a difference or a missing binding, 2 wrong use.",
    )
    add = parser.add_argument
    add("--policy", type=Path, metavar="FILE", help="TOML or compiled [default: food-safety]")
    add("--model", type=Path, metavar="FILE", help="gives every case's gate this model")
    add(
        "--corpus",
        type=Path,
        nargs="+",
        action="extend",
        metavar="PATH",
        help="JSON Lines or CSV files, or folders of them [default: parity-corpus]",
    )
    add("--ignore-labels", action="store_true", help="only compare the runtimes with each other")
    add("--generated", type=_count, default=20_000, metavar="N", help="strings [default: 20000]")
    add("--seed", type=int, default=1, metavar="N", help="for the generated strings [default: 1]")
    add(
        "--runtime",
        action="append",
        metavar="NAME[=COMMAND]",
        help=f"compare only these with the crate: {', '.join(runtimes.BINDINGS)}, or your own",
    )
    add(
        "--python",
        default=str(ROOT / ".venv" / "bin" / "python"),
        metavar="PROGRAM",
        help="an interpreter that has the wheel installed [default: the one in .venv]",
    )
    add(
        "--package",
        type=Path,
        default=ROOT,
        metavar="FOLDER",
        help="the npm package, such as node_modules/paritygate [default: this checkout]",
    )
    add("--list", type=_count, default=5, metavar="N", help="differences to show [default: 5]")
    return parser


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError("it must be a whole number, 0 or more")
    return int(text)


def _cases(options: argparse.Namespace) -> list[Case]:
    policy = read_policy(options.policy) if options.policy else PolicySource()
    is_custom = options.policy or options.model
    labels_hold = not options.ignore_labels and bool(options.corpus or not is_custom)
    if not labels_hold:
        print("Labels are not checked, except in cases that bring their own policy.")
    cases = list(corpus.policy_cases(policy, "policy id and bytes"))
    for path in options.corpus or [ROOT / "parity-corpus"]:
        for file in case_files(path):
            name = file.relative_to(path if path.is_dir() else path.parent).with_suffix("")
            cases += corpus.load(file, str(name), policy, labels_hold)
    if options.generated:
        print(f"{options.generated} generated strings, seed {options.seed}.")
    return cases + list(generate(options.generated, options.seed, cases, policy))


def _with_model(job: Json, model: Path | None) -> Json:
    """Without `model`, the cases that ask for one get the project's."""
    for call in job["calls"] if model else []:
        call["gate"]["model"] = True
    if not any(call["gate"].get("model") for call in job["calls"]):
        return job
    path = model or ROOT / "models" / "food-safety.bin"
    try:
        return job | {"model": base64.b64encode(path.read_bytes()).decode()}
    except OSError as error:
        raise CannotRun(f"cannot read {path}: {error.strerror}") from None


def _job(cases: Sequence[Case], crate: Runtime) -> Json:
    numbers = {source: n for n, source in enumerate(dict.fromkeys(case.policy for case in cases))}
    policies = [source.to_json() for source in numbers]
    precompiled = [number for source, number in numbers.items() if source.precompiled]
    requests = [
        {"kind": "policy", "gate": {"policy": number}} for number in range(len(precompiled))
    ]
    sources = [policies[number] for number in precompiled]
    compiled = crate.answer({"format": 1, "policies": sources, "calls": requests})["results"]
    for number, result in zip(precompiled, compiled, strict=True):
        if "error" in result:
            place = f", line {result['line']}" if result["line"] else ""
            raise CannotRun(f"the policy does not load{place}: {result['message']}")
        policies[number] = {"base64": result["compiled"]}
    calls = [
        case.call | {"gate": case.call["gate"] | {"policy": numbers[case.policy]}} for case in cases
    ]
    return {"format": 1, "policies": policies, "calls": calls}


def _run(cases: Sequence[Case], bindings: Sequence[Runtime], model: Path | None, limit: int) -> int:
    crate = runtimes.crate()
    job = _with_model(_job(cases, crate), model)
    outcomes = []
    with ThreadPoolExecutor(max_workers=2) as pool:
        answers = [pool.submit(runtime.answer, job) for runtime in (crate, *bindings)]
        judge = Judge(cases, answers[0].result())
        for runtime in (crate, *bindings):
            try:
                outcomes.append(judge.judge(runtime, answers.pop(0).result()))
            except NoAnswer as error:
                outcomes.append(Outcome(runtime.name, no_answer=str(error)))

    print(report.table(cases, outcomes, len(judge.safe_response)), end="\n\n")
    for paragraph in report.details(cases, outcomes, limit):
        print(paragraph)
    if failed := [outcome.runtime for outcome in outcomes if not outcome.passed]:
        print(f"\nFAILED: {', '.join(failed)}")
        return 1
    print(f"Passed: {len(outcomes)} runtimes agree on {len(cases)} calls.")
    return 0
