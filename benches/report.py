"""The figures as a Markdown table, each ratio beside its target."""

from collections.abc import Iterator

from runner.case import Json
from workload import LONG_BYTES


def render(workload: Json, python: Json, node: Json) -> Iterator[str]:
    count = len(workload["orders"])
    size = sum(len(text.encode()) for text in workload["orders"])
    orders, long = python["orders"], python["long"]
    yield f"\n{count} orders of {size / count:.0f} bytes. Mean ns for one:"
    for host, times in (("Python", orders), ("Node", node["orders"])):
        yield f"  {host}: " + ", ".join(f"{name} {ns / count:,.0f}" for name, ns in times.items())

    yield "\n| | Ratio | Target |\n|---|---|---|"
    yield _at_least("Python, orders: speed over `re`", orders["re"] / orders["gate"], 20)
    yield _at_least("Python, long clean text: speed over `re`", long["re"] / long["gate"], 20)
    yield _at_most("The same with a regex rule: time over none", long["regex"] / long["gate"], 2)
    privacy = orders["privacy"] / orders["gate"]
    yield _at_most("Orders with `privacy`: time over none", privacy, 1.3)
    for kind, most in (("hostile", 1), ("conversations", 3)):
        name, ns = max(python[kind].items(), key=lambda pair: pair[1])
        ratio = ns / LONG_BYTES / (orders["re"] / size)
        yield _at_most(f"Worst, {name[:60]}: cost a byte over `re` on orders", ratio, most)
    for backend, most in (("native", 2), ("wasm", 3)):
        ratio = node["orders"][backend] / node["orders"]["V8"]
        yield _at_most(f"Node {backend}, orders: time over V8", ratio, most)
    starts = node["starts"]
    for name, most in (("native", 1), ("wasm", 1), ("wasm with a policy", 2)):
        added = starts[name] / starts["bare"] - 1
        yield _at_most(f"What {name} adds to a bare Node start, in starts", added, most)
    yield f"\nPython's peak memory grew by {python['memory_growth_kib']} KiB over the checks."


def _at_least(name: str, value: float, target: float) -> str:
    return f"| {name} | {value:.2f} | {target} or more{'' if value >= target else ': MISSED'} |"


def _at_most(name: str, value: float, target: float) -> str:
    return f"| {name} | {value:.2f} | {target} or less{'' if value <= target else ': MISSED'} |"
