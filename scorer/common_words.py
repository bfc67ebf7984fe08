"""Rewrites the built-in policy's list of everyday words from the corpus. Retrain afterwards."""

import re
import textwrap
import unicodedata
from collections import Counter

from engine import ROOT
from train import is_ordinary, load

PATH = ROOT / "crates/core/policies/food-safety/common.toml"
WORDS = 2200
# Rarer words may be misspellings, and listing one would stop it from being corrected.
MIN_CASES = 4
HEADER = """\
# Everyday words, from the most frequent in the pass cases of corpus/training. None of them matches
# anything by being here: they are never taken for misspellings, and they help to read disguises.
# Written by `python scorer/common_words.py`.
"""


def words_of(text: str) -> set[str]:
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text.lower()))
    joined = re.sub(r"['\u2019](?=(s|t|d|m|re|ve)\b)", "", bare)
    return {word for word in re.findall(r"\w+", joined) if re.fullmatch("[a-z]+", word)}


def main() -> None:
    weights: Counter[str] = Counter()
    cases: Counter[str] = Counter()
    for case in load(sorted(ROOT.glob("corpus/training/*.jsonl"))):
        if case["expect"] == "pass" and case["lang"][:2] not in ("ja", "ko", "zh"):
            words = sorted(words_of(case["text"]))
            cases.update(words)
            # Traffic is mostly ordinary messages, which the corpus is not.
            is_typical = is_ordinary(case) and case["side"] == "input"
            weights.update(dict.fromkeys(words, 5 if is_typical else 1))
    common = [word for word, _ in weights.most_common() if cases[word] >= MIN_CASES][:WORDS]
    listed = textwrap.indent(textwrap.fill(" ".join(f'"{word}",' for word in common), 98), "  ")
    PATH.write_text(f"{HEADER}\n[terms]\ncommon = [\n{listed}\n]\n")


if __name__ == "__main__":
    main()
