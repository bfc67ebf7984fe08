"""Prunes the base model's 250,000 pieces, and builds the reference tokenizer for what is left."""

import json
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from tokenizers import Tokenizer, models, normalizers
from wordfreq import get_frequency_dict, top_n_list

START, END, UNKNOWN = 0, 2, 3
SPECIAL_COUNT = 4
# Scores are rounded to whole steps, so that sums of them are exact in any arithmetic.
SCORE_STEPS = 1024
WORDS_PER_LANGUAGE = 30_000
# How much each language's everyday words count. `sh` is Croatian and Serbian.
LANGUAGES = {
    "en": 4.0,
    **dict.fromkeys(["de", "es", "fr", "it", "ja", "ko", "pt", "zh"], 1.5),
    **dict.fromkeys(["ar", "cs", "el", "hi", "id", "nl", "pl", "ru", "sv", "tr", "vi"], 1.0),
    **dict.fromkeys(["bg", "da", "fi", "hu", "lt", "lv", "nb", "ro", "sh", "sk", "sl"], 0.3),
    **dict.fromkeys(["bn", "fa", "fil", "he", "ms", "uk", "ur"], 0.15),
}
# wordfreq has no Thai, Estonian, Irish or Maltese, and no traditional Chinese. The likeliest
# pieces of these scripts stand in.
SCRIPT_QUOTAS = {"THAI": 2200, "LATIN": 5000, "CJK": 3500}
CHARACTER_QUOTA = 5500


@dataclass
class Vocabulary:
    pieces: list[tuple[str, float]]
    # Each piece's row in the base model's embeddings.
    rows: list[int]
    tokenizer: Tokenizer

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        """Piece ids, without the start and the end."""
        found = self.tokenizer.encode_batch_fast(list(texts), add_special_tokens=False)
        return [encoding.ids for encoding in found]


def restrict(base_json: str, rows: Sequence[int]) -> Vocabulary:
    """The base tokenizer with only these pieces, reading everything in lower case."""
    config = json.loads(base_json)
    every = config["model"]["vocab"]
    pieces = [(every[row][0], round(every[row][1] * SCORE_STEPS) / SCORE_STEPS) for row in rows]
    # With no added tokens, a customer who types `</s>` gets no special treatment.
    config |= {"added_tokens": [], "padding": None, "truncation": None, "post_processor": None}
    tokenizer = Tokenizer.from_str(json.dumps(config))
    # A space keeps the special pieces from matching any word.
    named = [(f" {text}", score) for text, score in pieces[:SPECIAL_COUNT]] + pieces[SPECIAL_COUNT:]
    tokenizer.model = models.Unigram(named, UNKNOWN, byte_fallback=False)
    steps = [normalizers.NFC(), tokenizer.normalizer, normalizers.Lowercase()]
    tokenizer.normalizer = normalizers.Sequence(steps)
    return Vocabulary(named, list(rows), tokenizer)


def script_of(piece: str) -> str:
    return unicodedata.name(piece[-1], "NONE").split()[0]


def prune(base_json: str, texts: Sequence[str], size: int) -> Vocabulary:
    """Keeps the pieces that the training texts and everyday words of many languages use most."""
    every = json.loads(base_json)["model"]["vocab"][:-1]
    lower = restrict(
        base_json, [row for row, (text, _) in enumerate(every) if text == text.lower()]
    )
    worth: dict[int, float] = dict.fromkeys(range(len(lower.pieces)), 0.0)
    for language, weight in LANGUAGES.items():
        words = top_n_list(language, WORDS_PER_LANGUAGE)
        frequencies = get_frequency_dict(language)
        # Rare words carry the meaning, so frequency is flattened.
        shares = [frequencies[word] ** 0.7 for word in words]
        scale = weight / sum(shares)
        # wordfreq folds the final sigma, and these scripts put no space before most words.
        spelt = [word[:-1] + "ς" if word.endswith("σ") else word for word in words]  # noqa: RUF001
        lead = "。" if language in ("ja", "zh") else ""
        for ids, share in zip(lower.encode([lead + word for word in spelt]), shares, strict=True):
            for piece in ids:
                worth[piece] += share * scale
    for piece, count in Counter(piece for ids in lower.encode(texts) for piece in ids).items():
        worth[piece] += count * 2e-5

    # Pieces are listed from the likeliest down.
    ordinary = range(SPECIAL_COUNT, len(lower.pieces))
    needed = [*range(SPECIAL_COUNT)]
    needed += [piece for piece in ordinary if len(lower.pieces[piece][0]) == 1][:CHARACTER_QUOTA]
    for script, quota in SCRIPT_QUOTAS.items():
        needed += [p for p in ordinary if script_of(lower.pieces[p][0]) == script][:quota]
    ranked = dict.fromkeys([*needed, *sorted(worth, key=lambda piece: -worth[piece])])
    return restrict(base_json, [lower.rows[piece] for piece in sorted([*ranked][:size])])
