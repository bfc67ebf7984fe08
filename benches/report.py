"""The figures as Markdown tables, each ratio beside its target. Hosts report nanoseconds."""

from collections.abc import Iterator, Sequence
from statistics import fmean, median

from runner.case import Json

Rows = list[list[str]]

# For each contender, the yardsticks that it is held against and the least speed relative to each.
_SPEED_TARGETS: dict[str, dict[str, float]] = {
    "Python rules": {"re": 30, "Hyperscan": 1},
    "Python scorer": {"re": 20},
    "Node native rules": {"V8": 1},
    "Node wasm rules": {"V8": 1},
    "Node native scorer": {"V8": 1 / 1.5},
    "Node wasm scorer": {"V8": 1 / 1.5},
}
_LEAST_SHARE_OF_HYPERSCAN = 0.2
_MOST_GROWTH = 12
_MOST_HELD = 20
_MOST_START_UP_MS = {"Python": 10, "Node": 25}


def render(workload: Json, hosts: dict[str, Json]) -> Iterator[str]:
    for index, case_set in enumerate(workload["sets"]):
        inputs = case_set["inputs"]
        size = fmean(len(text.encode()) for text in inputs)
        title = f"check_input: {case_set['name']} ({len(inputs)} messages of {size:.0f} bytes)"
        yield _table(title, _messages({host: hosts[host]["messages"][index] for host in hosts}))
    size = len(workload["long"])
    yield _table(f"Long ASCII text ({size} bytes)", _long(size, _by_contender(hosts, "long")))
    hostile = _hostile(workload["hostile"], _by_contender(hosts, "hostile"))
    yield _table("Hostile repeats, at 100 kB and 1 MB", hostile)
    hold_back = _hold_back(workload["sets"], hosts["Python"]["hold_back"])
    yield _table("Characters held of clean replies, pushed one at a time", hold_back)
    start_up = _start_up(_by_contender(hosts, "start_up"))
    yield _table("Import and first check (rules: with loading a compiled policy)", start_up)


def _by_contender(hosts: dict[str, Json], section: str) -> Json:
    return {f"{host} {name}": v for host in hosts for name, v in hosts[host][section].items()}


def _messages(hosts: dict[str, Json]) -> Rows:
    rows = [["", "mean ns", "median ns", "p99 ns", "speed, by the mean"]]
    for host, timings in hosts.items():
        for name, timing in timings.items():
            ratios = [
                _at_least(timings[yardstick]["mean"] / timing["mean"], least, f"x {yardstick}")
                for yardstick, least in _SPEED_TARGETS.get(f"{host} {name}", {}).items()
            ]
            times = (timing["mean"], median(timing["each"]), _p99(timing["each"]))
            rows.append([f"{host} {name}", *(f"{time:,.0f}" for time in times), "; ".join(ratios)])
    return rows


def _long(size: int, times: Json) -> Rows:
    rows = [["", "MB/s", "rate"]]
    for name, time in times.items():
        share = times["Python Hyperscan"] / time
        rate = _at_least(share, _LEAST_SHARE_OF_HYPERSCAN, "x Hyperscan")
        rate = rate if name.endswith("rules") else f"{share:.2f}x Hyperscan"
        rows.append([name, f"{size / time * 1000:,.1f}", rate])
    return rows


def _hostile(repeats: Sequence[Json], times: Json) -> Rows:
    rows = [["", "text", "ms at 1 MB", "growth"]]
    for name, pairs in times.items():
        for repeat, (small, large) in zip(repeats, pairs, strict=True):
            growth = _at_most(large / small, _MOST_GROWTH, "x")
            rows.append([name, repeat["name"], f"{large / 1e6:,.1f}", growth])
    return rows


def _hold_back(sets: Sequence[Json], figures: Sequence[Json]) -> Rows:
    rows = [["", "eager: mean", "p99", "after a sentence, until it leaves: mean", "p99"]]
    for case_set, gates in zip(sets, figures, strict=True):
        for name, held in gates.items():
            eager, lag = held["eager"], held["sentence"]
            cells = (
                [_at_most(fmean(eager), _MOST_HELD, ""), f"{_p99(eager)}"] if eager else ["-"] * 2
            )
            cells += [f"{fmean(lag):.1f}", f"{_p99(lag)}"] if lag else ["-"] * 2
            rows.append([f"{case_set['name']}: {name}", *cells])
    return rows


def _start_up(times: Json) -> Rows:
    return [["", "median ms"]] + [
        [name, _at_most(median(runs) / 1e6, _MOST_START_UP_MS[name.split()[0]], "")]
        for name, runs in times.items()
    ]


def _p99(values: Sequence[float]) -> float:
    return sorted(values)[len(values) * 99 // 100]


def _at_least(value: float, target: float, unit: str) -> str:
    return f"{value:.2f}{unit} ({'meets' if value >= target else 'MISSES'} {target:.2g})"


def _at_most(value: float, target: float, unit: str) -> str:
    return f"{value:.1f}{unit} ({'within' if value <= target else 'OVER'} {target})"


def _table(title: str, rows: Rows) -> str:
    widths = [max(3, *map(len, column)) for column in zip(*rows, strict=True)]
    rows = [rows[0], ["-" * width for width in widths], *rows[1:]]
    lines = ("| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in rows)
    return f"\n## {title}\n\n" + "\n".join(lines)
