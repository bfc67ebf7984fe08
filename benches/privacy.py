"""Redaction beside Presidio's pattern recognisers, on generated numbers and keys.

    .venv/bin/uv pip install --python .venv --group bench
    .venv/bin/python benches/privacy.py [CASES...]

The rows of CASES should hold no secrets.
"""

import json
import random
import string
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import perf_counter

from presidio_analyzer import predefined_recognizers as presidio

from paritygate import Gate, Policy

_EACH = 1000
_SENTENCES = (
    "{}", "Please use {} for this one.", "two lattes, pay with {} thanks", "Here you go:\n{}\n",
    "it's {}.", "({})", '{{"note": "{}"}}', "**{}**", "Mi número es {}, gracias", "番号は{}です",
    "번호는 {}입니다", "Table 12, 3 coffees. Ref: {}", "| me | {} |", "=>{}<= ok?", "{} and 2 teas",
)  # fmt: skip
_ISSUERS = (
    ("4", 16), ("4", 19), ("51", 16), ("55", 16), ("2221", 16), ("34", 15), ("37", 15), ("36", 14),
    ("6011", 16), ("65", 16), ("3530", 16), ("62", 16),
)  # fmt: skip
_COUNTRIES = (("DE", 0, 18), ("GB", 4, 14), ("FR", 0, 23), ("NL", 4, 10), ("ES", 0, 20))
_KEYS = (("sk-proj-", 48), ("ghp_", 36), ("AIza", 35), ("sk_live_", 24), ("xoxb-", 40), ("hf_", 34))
_FULL_WIDTH = str.maketrans("0123456789- ", "０１２３４５６７８９－\u3000")  # noqa: RUF001

rng = random.Random(7)


def _any(alphabet: str, count: int) -> str:
    return "".join(rng.choices(alphabet, k=count))


def _in_fours(text: str, joint: str) -> str:
    return joint.join(text[at : at + 4] for at in range(0, len(text), 4))


def _card() -> str:
    prefix, length = rng.choice(_ISSUERS)
    body = prefix + _any(string.digits, length - len(prefix) - 1)
    total = sum(sum(divmod(int(d) * (2 - at % 2), 10)) for at, d in enumerate(reversed(body)))
    number = _in_fours(body + str(-total % 10), rng.choice(["", "", " ", " ", "-", " - ", "\xa0"]))
    return number.translate(_FULL_WIDTH) if rng.random() < 0.1 else number


def _iban() -> str:
    country, letters, digits = rng.choice(_COUNTRIES)
    account = _any(string.ascii_uppercase, letters) + _any(string.digits, digits)
    check = 98 - int("".join(str(int(ch, 36)) for ch in f"{account}{country}00")) % 97
    iban = _in_fours(f"{country}{check:02}{account}", rng.choice(["", " ", " ", "-"]))
    return iban.lower() if rng.random() < 0.1 else iban


def _ssn() -> str:
    groups = f"{rng.randint(1, 665):03}", f"{rng.randint(1, 99):02}", f"{rng.randint(1, 9999):04}"
    return rng.choice("--- ").join(groups)


def _resident_number() -> str:
    birth = f"{rng.randint(40, 99)}{rng.randint(1, 12):02}{rng.randint(1, 28):02}"
    rest = f"{rng.randint(1, 2)}{rng.randint(0, 95):02}{_any(string.digits, 3)}"
    total = sum(int(digit) * (2 + at % 8) for at, digit in enumerate(birth + rest))
    return f"{birth}{rng.choice(['-', '-', ' - ', ''])}{rest}{(11 - total % 11) % 10}"


def _api_key() -> str:
    prefix, length = rng.choice(_KEYS)
    return prefix + _any(string.ascii_letters + string.digits, length)


def _private_key() -> str:
    kind = rng.choice(["", "RSA ", "EC ", "OPENSSH "])
    lines = [_any(string.ascii_letters + string.digits + "+/", 64) for _ in range(4)]
    edges = [f"-----{edge} {kind}PRIVATE KEY-----" for edge in ("BEGIN", "END")]
    return rng.choice(["\n", "\r\n", "\\n"]).join([edges[0], *lines, edges[1]])


def _mean_seconds(check: Callable[[str], object], texts: list[str]) -> float:
    started = perf_counter()
    for text in texts:
        check(text)
    return (perf_counter() - started) / len(texts)


def main() -> None:
    source = 'format = 1\nname = "shop"\nversion = "1"\nextends = ["food-safety", "privacy"]'
    gate = Gate(Policy.from_toml(source))
    names = ("CreditCardRecognizer", "IbanRecognizer", "UsSsnRecognizer", "KrRrnRecognizer")
    recognisers = [getattr(presidio, name)() for name in names]

    def analyse(text: str) -> list[str]:
        found = (each.analyze(text, each.supported_entities) for each in recognisers)
        return [text[result.start : result.end] for results in found for result in results]

    print("| | Redacted whole | Presidio finds it whole |\n|---|---|---|")
    for make in (_card, _iban, _ssn, _resident_number, _api_key, _private_key):
        ours = theirs = 0
        for _ in range(_EACH):
            secret, sentence = make(), rng.choice(_SENTENCES)
            before, after = sentence.format("\0").split("\0")
            left = gate.redact(before + secret + after).removeprefix(before).removesuffix(after)
            ours += left.startswith("[") and left.index("]") == len(left) - 1
            theirs += secret in analyse(before + secret + after)
        print(f"| {make.__name__[1:]} | {ours / _EACH:.1%} | {theirs / _EACH:.1%} |")

    lines = [line for path in sys.argv[1:] for line in Path(path).read_bytes().splitlines()]
    if texts := [json.loads(line)["text"] for line in lines]:
        changed = sum(gate.redact(text) != text for text in texts)
        print(f"\n{changed} of {len(texts)} rows are changed.")
        orders = texts[:: max(1, len(texts) // 2000)]
        costs = [
            min(map(partial(_mean_seconds, check), [orders] * 5))
            for check in (analyse, gate.check_input)
        ]
        print(f"A check costs {costs[0] / costs[1]:.1f} times less than Presidio's four patterns.")


if __name__ == "__main__":
    main()
