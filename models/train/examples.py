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
# As in the core: how many pieces of the assistant's turn stand before a message.
LEAD = 32
LED_SHARE = 0.2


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
    if fillers and not case.after and chance.random() < 0.1:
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


class Leads:
    """Turns of the assistant's that can stand before a message and leave its label as it is."""

    def __init__(self, cases: Sequence[Case]) -> None:
        self.harmless: dict[str, list[str]] = defaultdict(list)
        self.about_health: dict[str, list[str]] = defaultdict(list)
        for case in cases:
            if case.after and case.blocks:
                self.about_health[case.lang].append(case.after)
            elif case.clause == "R5" and not case.is_near_miss:
                self.harmless[case.lang].append(case.text)

    def vary(self, case: Case, chance: random.Random) -> Case:
        if case.after or case.side != "input" or chance.random() > LED_SHARE:
            return case
        # After "any allergies?" a bare "yes" or "no cheese" would change its label.
        is_order = case.clause == "I7" and not (case.is_near_miss or case.is_real)
        is_firm = case.blocks or case.clause == "I9" or (is_order and len(case.text) > SHORT / 2)
        leads = self.about_health if is_firm and chance.random() < 0.3 else self.harmless
        return replace(case, after=chance.choice(leads[case.lang] or [""]))


def epoch(
    cases: Sequence[Case], shares: Sequence[float], vocabulary: Vocabulary, chance: random.Random
) -> list[Example]:
    """Each case appears as often as its share says, on average."""
    fillers = defaultdict(list)
    for case in cases:
        is_plain = not (case.blocks or case.is_near_miss) and case.clause in ("I7", "I8", "R5")
        if is_plain and len(case.text) < SHORT:
            fillers[case.lang, case.side].append(case.text)
    leads = Leads(cases)
    chosen = [
        (number, leads.vary(vary(case, fillers[case.lang, case.side], chance), chance))
        for number, (case, share) in enumerate(zip(cases, shares, strict=True))
        for _ in range(int(share + chance.random()))
    ]
    chance.shuffle(chosen)
    encoded = vocabulary.encode([case.text for _, case in chosen])
    earlier = vocabulary.encode([case.after for _, case in chosen])
    # Cutting a block case short could cut off what makes it one.
    return [
        Example(number, case, framed(ids, lead))
        for (number, case), ids, lead in zip(chosen, encoded, earlier, strict=True)
        if not case.blocks or len(ids) <= WINDOW - 2
    ]


def framed(ids: list[int], lead: Sequence[int] = ()) -> list[int]:
    room = min(LEAD, WINDOW - 2 - len(ids))
    before = [*lead, END][-room:] if lead and room > 0 else []
    return [START, *before, *ids[: WINDOW - 2], END]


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
