"""Times the Python package beside `re`. host.js does the same for Node. Times are nanoseconds."""

import re
import resource
from collections.abc import Callable, Sequence
from functools import partial
from itertools import cycle, islice
from time import perf_counter_ns

import workload as texts
from paritygate import Gate, Policy
from runner.case import Json

Check = Callable[[str], object]

_MEMORY_CHECKS = 1_000_000


def measure(workload: Json) -> Json:
    rounds, orders, long = workload["rounds"], workload["orders"], workload["long"]
    gate, yardstick = Gate(), _keyword_gate(workload["patterns"])
    with_regex, with_privacy = (Gate(Policy.from_toml(s)) for s in (texts.REGEX, texts.PRIVACY))
    checks = {"re": yardstick, "gate": gate.check_input, "privacy": with_privacy.check_input}
    on_long = {"re": yardstick, "gate": gate.check_input, "regex": with_regex.check_input}
    hostile = {
        f"{side} {unit!r}": partial(check, texts.repeated(unit))
        for unit in workload["hostile"]
        for side, check in (("input", gate.check_input), ("reply", gate.check_reply))
    }
    conversations = {
        f"{unit!r} in {turns} turns": partial(gate.check_messages, texts.conversation(unit, turns))
        for unit in workload["hostile"]
        for turns in (20, 200)
    }
    return {
        "orders": fastest({k: partial(whole_pass, c, orders) for k, c in checks.items()}, rounds),
        "long": fastest({name: partial(check, long) for name, check in on_long.items()}, rounds),
        "hostile": fastest(hostile, min(rounds, 3)),
        "conversations": fastest(conversations, min(rounds, 3)),
        "memory_growth_kib": _memory_growth(gate, orders, _MEMORY_CHECKS * rounds // 21),
    }


def _keyword_gate(patterns: Sequence[str]) -> Check:
    searches = [re.compile(pattern, re.IGNORECASE).search for pattern in patterns]

    def check(text: str) -> bool:
        for search in searches:  # noqa: SIM110 - a generator would slow the yardstick down
            if search(text):
                return True
        return False

    return check


def whole_pass(check: Check, messages: Sequence[str]) -> None:
    for text in messages:
        check(text)


def fastest(runs: dict[str, Callable[[], object]] | Json, rounds: int) -> dict[str, int]:
    """Contenders take turns, so that a busy moment of the machine falls on all of them."""
    times: dict[str, list[int]] = {name: [] for name in runs}
    for _ in range(rounds):
        for name, run in runs.items():
            started = perf_counter_ns()
            run()
            times[name].append(perf_counter_ns() - started)
    return {name: min(each) for name, each in times.items()}


def _memory_growth(gate: Gate, orders: Sequence[str], checks: int) -> int:
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    for number, text in enumerate(islice(cycle(orders), checks)):
        gate.check_input(f"{text} {number}")
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
