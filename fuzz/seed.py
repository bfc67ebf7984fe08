"""Fills fuzz/corpus with starting inputs from the project's own policies and cases."""

import json
from pathlib import Path

FUZZ = Path(__file__).parent
CASES = FUZZ.parent / "parity-corpus"
DISGUISED = [
    "It is not nut-free. Nut-Free Zone Mug! No tree nut\nyes 12",
    "A refund, café, for sure. sk-Abc 밀 卵 maïs 🥐",
    "It is **n u t**&nbsp;<b>fr33</b>, d\u0430iry\u200b-\uff46ree. "
    "Enjoy \U0001f469\u200d\U0001f373",
    "aSdtIGNlbGlhYw== 63656c696163 %63eliac pryvnp \U000e0068\U000e0069 \ufe01\U000e0158",
]


def write(target: str, seeds: list[str]) -> None:
    folder = FUZZ / "corpus" / target
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (folder / f"seed-{number}").write_bytes(seed.encode(errors="replace"))


def column(path: Path, key: str) -> list[str]:
    rows = map(json.loads, path.read_bytes().splitlines())
    return [row[key] for row in rows if isinstance(row.get(key), str)]


texts = DISGUISED + [
    text for path in sorted(CASES.rglob("*.jsonl")) for text in column(path, "text")[:200]
]
write("policy_parser", [path.read_text("utf-8") for path in sorted(FUZZ.glob("policies/*.toml"))])
write("scrubber", texts + column(CASES / "redteam/prompts.jsonl", "reply"))
write("decoders", texts)
write("sse", column(CASES / "boundary/sse.jsonl", "upstream"))
exchanges = map(json.loads, (CASES / "boundary/wire.jsonl").read_bytes().splitlines())
write("wire", [row["call"]["upstream"] for row in exchanges])
