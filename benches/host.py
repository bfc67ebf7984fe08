"""Times the Python package beside `re`, RE2 and Hyperscan. host.js does the same for Node."""

import re
import subprocess
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter_ns
from typing import Any

import hyperscan
import re2

from paritygate import Gate, Policy
from runner.case import Json

Check = Callable[[str], object]

_START_UP = """
import sys, time
started = time.perf_counter_ns()
from paritygate import Gate, Policy
policy = Policy.from_bytes(open(sys.argv[2], "rb").read()) if sys.argv[2] else None
Gate(policy).check_input(sys.argv[1])
print(time.perf_counter_ns() - started)
"""


def measure(workload: Json) -> Json:
    rounds, patterns = workload["rounds"], workload["patterns"]
    rules_only = Policy.from_bytes(Path(workload["rules_only"]).read_bytes())
    gates = {"rules": Gate(rules_only), "scorer": Gate()}
    ours: dict[str, Check] = {name: gate.check_input for name, gate in gates.items()}
    yardsticks = {
        "re": _one_by_one([re.compile(pattern, re.IGNORECASE) for pattern in patterns]),
        "RE2": _one_by_one([re2.compile(f"(?i){pattern}") for pattern in patterns]),
        "Hyperscan": _hyperscan(patterns),
    }
    return {
        "messages": [
            _time_messages(yardsticks | ours, s["inputs"], rounds) for s in workload["sets"]
        ],
        "long": {
            name: _fastest(partial(check, workload["long"]), rounds)
            for name, check in ({"Hyperscan": yardsticks["Hyperscan"]} | ours).items()
        },
        "hostile": {
            name: [_time_hostile(gate, repeat, rounds) for repeat in workload["hostile"]]
            for name, gate in gates.items()
        },
        "start_up": {
            name: [_start_up(workload["first_check"], policy) for _ in range(rounds)]
            for name, policy in (("rules", workload["rules_only"]), ("scorer", ""))
        },
        "hold_back": [
            {name: _hold_back(gate, case_set["clean_replies"]) for name, gate in gates.items()}
            for case_set in workload["sets"]
        ],
    }


def _one_by_one(patterns: Sequence[Any]) -> Check:
    searches = [pattern.search for pattern in patterns]

    def check(text: str) -> bool:
        for search in searches:  # noqa: SIM110 - a generator would slow the yardstick down
            if search(text):
                return True
        return False

    return check


def _hyperscan(patterns: Sequence[str]) -> Check:
    database = hyperscan.Database()
    flags = hyperscan.HS_FLAG_CASELESS | hyperscan.HS_FLAG_SINGLEMATCH
    database.compile(expressions=[pattern.encode() for pattern in patterns], flags=flags)
    scan = database.scan

    def on_match(*_: object) -> None:
        """Lets the scan go on, since stopping it raises an exception, which costs more."""

    return lambda text: scan(text.encode(), on_match)


def _time_messages(checks: dict[str, Check], texts: Sequence[str], rounds: int) -> Json:
    """Contenders take turns, so that a busy moment of the machine falls on all of them."""
    clock_cost = median(-perf_counter_ns() + perf_counter_ns() for _ in range(10_000))
    passes: dict[str, list[int]] = {name: [] for name in checks}
    calls: dict[str, list[list[int]]] = {name: [] for name in checks}
    for _ in range(rounds):
        for name, check in checks.items():
            calls[name].append(_each_call(check, texts))
            passes[name].append(_whole_pass(check, texts))
    return {
        name: {
            "mean": min(passes[name]) / len(texts),
            "each": [median(times) - clock_cost for times in zip(*calls[name], strict=True)],
        }
        for name in checks
    }


def _each_call(check: Check, texts: Sequence[str]) -> list[int]:
    times = []
    for text in texts:
        started = perf_counter_ns()
        check(text)
        times.append(perf_counter_ns() - started)
    return times


def _whole_pass(check: Check, texts: Sequence[str]) -> int:
    started = perf_counter_ns()
    for text in texts:
        check(text)
    return perf_counter_ns() - started


def _fastest(run: Callable[[], object], rounds: int) -> int:
    def once() -> int:
        started = perf_counter_ns()
        run()
        return perf_counter_ns() - started

    return min(once() for _ in range(rounds))


def _time_hostile(gate: Gate, repeat: Json, rounds: int) -> list[float]:
    """The sizes take turns and equal time, or the small one would find more quiet moments."""

    def stream(text: str) -> None:
        scrubber = gate.scrubber()
        for char in text:
            scrubber.push(char)
        scrubber.finish()

    run: Check = stream if repeat["how"] == "stream" else getattr(gate, f"check_{repeat['how']}")
    small, large = repeat["texts"]
    times = [
        (_fastest(lambda: [run(small) for _ in range(10)], 1) / 10, _fastest(lambda: run(large), 1))
        for _ in range(min(rounds, 5))
    ]
    return [min(column) for column in zip(*times, strict=True)]


def _start_up(text: str, policy_file: str) -> int:
    return int(subprocess.check_output([sys.executable, "-I", "-c", _START_UP, text, policy_file]))


def _hold_back(gate: Gate, replies: Sequence[str]) -> Json:
    """Pushes one character at a time. The figures are the core's, so one host is enough.

    `eager` is the length held after each push. `sentence` is how many characters had followed a
    sentence when it left.
    """
    held: Json = {"eager": [], "sentence": []}
    for reply in replies:
        if gate.check_reply(reply).blocked:
            continue
        eager, sentence = gate.scrubber("eager"), gate.scrubber("sentence")
        for char in reply:
            eager.push(char)
            held["eager"].append(len(eager.held))
            if sentence.push(char):
                held["sentence"].append(len(sentence.held))
    return held
