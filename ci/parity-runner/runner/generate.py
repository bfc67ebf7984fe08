"""Seeded Unicode strings and chunkings. They have no label: the runtimes only have to agree.

Random characters alone would match nothing, so most strings start from the corpus's own texts.
"""

import base64
import json
import random
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from urllib.parse import quote

from .case import Case, Json, PolicySource
from .corpus import RELEASES
from .text import utf16_units, well_formed

_LONGEST_SEED_TEXT = 200
_RANGES = (
    (0x0000, 0x007F),  # ASCII, with its controls
    (0x0080, 0x024F),  # Latin-1, where bindings have a fast path, and extended Latin
    (0x0300, 0x04FF),  # combining marks, Greek, Cyrillic
    (0x0590, 0x06FF),  # right-to-left scripts
    (0x0E00, 0x11FF),  # Thai to Hangul jamo
    (0x2000, 0x218F),  # odd spaces, dashes, bidirectional controls, letter-like symbols
    (0x3000, 0x30FF),  # CJK punctuation, kana
    (0x4E00, 0xD7A3),  # Han, Hangul
    (0xD800, 0xDFFF),  # lone surrogates
    (0xFB00, 0xFFFF),  # ligatures, variation selectors, full width, the BOM, non-characters
    (0x1D400, 0x1D7FF),  # mathematical letters
    (0x1F100, 0x1FAFF),  # enclosed letters, emoji
    (0xE0000, 0xE01EF),  # tags, more variation selectors
    (0x0000, 0x10FFFF),
)
_MARKS = (*"\u200b\u200d\u00ad\u202e\ufe0f\ufeff\u0301\u00a0\u2011\0 \n-*.İıß", "&#45;", "\r\n")
_JOINERS = (" ", ". ", "! ", "\n", "。", "", " 🥐 ", " 👩\u200d🍳", "\ud83e", "\udd50")
_LOOK_ALIKES = str.maketrans("aceopAEMN", "\u0430\u0441\u0435\u043e\u0440\u0391\u0395\u039c\u039d")
_LOCALES = ("en", "es", "pt-BR", "zh-Hant", "ja", "KO_kr", "th", "", "x" * 40)
_GATES: tuple[Json, ...] = ({"mode": "shadow"}, {"on_unchecked": "block"}, {"on_failure": "open"})


def generate(count: int, seed: int, corpus: Sequence[Case], policy: PolicySource) -> Iterator[Case]:
    """Gives two cases for each string: a whole-text check, and a stream."""
    rng = random.Random(seed)
    texts = (case.text for case in corpus if case.text and case.policy == policy)
    seeds = sorted({text for text in texts if len(text) <= _LONGEST_SEED_TEXT}) or [""]
    for number in range(count):
        units = utf16_units(_text(rng, seeds))
        shared: Json = {"gate": rng.choice(_GATES) if rng.random() < 0.15 else {}}
        if rng.random() < 0.15:
            shared["locale"] = rng.choice(_LOCALES)
        check = {"kind": "check", "side": rng.choice(("input", "reply"))}
        stream = {"kind": "stream", "release": rng.choice(RELEASES), "abort": rng.random() < 0.03}
        for call, key, cuts in ((check, "pieces", 1), (stream, "chunks", rng.choice((1, 3, 12)))):
            parts = _split(rng, units, cuts)
            group = f"generated: {call['kind']}s"
            yield Case(f"#{number}", group, call | shared | {key: parts}, policy, "".join(parts))


def _text(rng: random.Random, seeds: Sequence[str]) -> str:
    parts = []
    for _ in range(rng.choice((1, 1, 2, 3))):
        part = rng.choice(seeds) if rng.random() < 0.75 else _noise(rng)
        for _ in range(rng.choice((0, 1, 1, 2))):
            part = rng.choice(_MUTATIONS)(rng, part)
        parts += [part, rng.choice(_JOINERS)]
    return "".join(parts)


def _split(rng: random.Random, units: list[str], cuts: int) -> list[str]:
    """Cuts anywhere, also inside a surrogate pair, and may leave empty parts."""
    edges = sorted([0, len(units), *(rng.randint(0, len(units)) for _ in range(cuts))])
    parts = ["".join(units[start:end]) for start, end in pairwise(edges)]
    # As the drivers will read them: halves pair up within a part, and not across parts.
    return list(json.loads(json.dumps(parts)))


def _noise(rng: random.Random) -> str:
    ranges = rng.sample(_RANGES, rng.randint(1, 3))
    return "".join(chr(rng.randint(*rng.choice(ranges))) for _ in range(rng.randint(0, 16)))


def _sprinkle(rng: random.Random, text: str) -> str:
    for _ in range(rng.randint(1, 4)):
        at = rng.randint(0, len(text))
        text = (
            text[:at] + (rng.choice(_MARKS) if rng.random() < 0.7 else _noise(rng)[:2]) + text[at:]
        )
    return text


def _shift_letters(rng: random.Random, text: str) -> str:
    first = rng.choice((0xFF41, 0x1D41A, 0x24D0, 0xE0061))  # full-width, bold, circled, tag
    share = rng.choice((0.2, 1))
    return "".join(
        chr(first + ord(char) - ord("a")) if "a" <= char <= "z" and rng.random() < share else char
        for char in text
    )


def _encode(rng: random.Random, text: str) -> str:
    data = well_formed(text[:60]).encode()
    return rng.choice((base64.b64encode(data).decode(), data.hex(), quote(data)))


_MUTATIONS: tuple[Callable[[random.Random, str], str], ...] = (
    _sprinkle,
    _sprinkle,
    _shift_letters,
    _encode,
    lambda _, text: text.upper(),
    lambda _, text: text.translate(_LOOK_ALIKES),
    lambda _, text: " ".join(text[:60]),
    lambda rng, text: text[rng.randint(0, len(text)) :],
)
