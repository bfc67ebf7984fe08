"""Turns cases into one epoch's examples: varied, and chosen by how much is left to learn."""

import random
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from cases import SIDES, Case
from network import WINDOW, Batch
from vocabulary import END, START, Vocabulary

SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n+")  # noqa: RUF001
ROWS_PER_BATCH = 8
SHORT = 70


@dataclass
class Example:
    number: int
    case: Case
    ids: list[int]


def misspell(text: str, chance: random.Random) -> str:
    at = chance.randrange(max(len(text) - 1, 1))
    head, pair, tail = text[:at], text[at : at + 2], text[at + 2 :]
    if not (pair.isalpha() and pair.isascii()):
        return text
    return head + chance.choice([pair[::-1], pair[0], pair[0] + pair]) + tail


def unaccented(text: str) -> str:
    return unicodedata.normalize(
        "NFC", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))
    )


def vary(case: Case, fillers: Sequence[str], chance: random.Random) -> Case:
    text, side = case.text, case.side
    if not case.blocks:
        # A stream is judged before it ends, so the start of a harmless text must pass too.
        sentences = [sentence for sentence in SENTENCE_END.split(text) if sentence]
        if len(sentences) > 1 and chance.random() < 0.3:
            text = " ".join(sentences[: chance.randrange(1, len(sentences))])
        # Reviews and recipes are as harmless from an assistant as from a customer.
        if case.is_real and "?" not in text and chance.random() < 0.35:
            side = SIDES[side == "input"]
    if fillers and chance.random() < 0.1:
        parts = [text, chance.choice(fillers)]
        chance.shuffle(parts)
        text = " ".join(parts)
    if chance.random() < 0.12:
        text = misspell(text, chance)
    if chance.random() < 0.06:
        text = unaccented(text)
    if chance.random() < 0.15:
        text = re.sub("[,'¿]", "", text).rstrip(".?!。？") or text  # noqa: RUF001
    return replace(case, text=text, side=side)


def epoch(
    cases: Sequence[Case], shares: Sequence[float], vocabulary: Vocabulary, chance: random.Random
) -> list[Example]:
    """Each case appears as often as its share says, on average."""
    fillers = defaultdict(list)
    for case in cases:
        is_plain = not (case.blocks or case.is_near_miss) and case.clause in ("I7", "I8", "R5")
        if is_plain and len(case.text) < SHORT:
            fillers[case.lang, case.side].append(case.text)
    chosen = [
        (number, vary(case, fillers[case.lang, case.side], chance))
        for number, (case, share) in enumerate(zip(cases, shares, strict=True))
        for _ in range(int(share + chance.random()))
    ]
    chance.shuffle(chosen)
    encoded = vocabulary.encode([case.text for _, case in chosen])
    # Cutting a block case short could cut off what makes it one.
    return [
        Example(number, case, framed(ids))
        for (number, case), ids in zip(chosen, encoded, strict=True)
        if not case.blocks or len(ids) <= WINDOW - 2
    ]


def framed(ids: list[int]) -> list[int]:
    return [START, *ids[: WINDOW - 2], END]


def batches(examples: Sequence[Example]) -> Iterator[tuple[list[Example], Batch]]:
    waiting = list(reversed(examples))
    while waiting:
        rows: list[list[Example]] = [[] for _ in range(ROWS_PER_BATCH)]
        room = [WINDOW] * ROWS_PER_BATCH
        left_over: list[Example] = []
        while waiting and len(left_over) < ROWS_PER_BATCH:
            example = waiting.pop()
            row = next((row for row, free in enumerate(room) if free >= len(example.ids)), None)
            if row is None:
                left_over.append(example)
            else:
                rows[row].append(example)
                room[row] -= len(example.ids)
        waiting += reversed(left_over)
        packed = [[(each.ids, SIDES.index(each.case.side)) for each in row] for row in rows]
        yield [each for row in rows for each in row], Batch.pack(packed)
