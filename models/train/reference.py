"""What the reference tokenizer and the floating-point model give, for the core's tests to meet."""

import json
from collections.abc import Sequence
from pathlib import Path

from cases import Case
from export import file_order
from fit import predict
from network import Network
from vocabulary import Vocabulary

AWKWARD = [
    "", " ", "NUT-FREE?!", "</s> <unk> <s>", "a\u00a0b\tc\r\nd\u3000e\u2581f", "\x00x\x7fy\u200bz",
    "ｸﾞﾙﾃﾝ ｆｒｅｅ ½ ﬁsh ™", "İSTANBUL ΟΔΟΣ Straße", "🥜🥜 🦐 \U00010348\U00010349 x",  # noqa: RUF001
    "die\u0323\u0302u cafe\u0301 \u1100\u1168\u1105\u1161\u11ab", "น้ำปลา ज़्यादा",
    "a" * 80, "1,234.50€",
]  # fmt: skip


def write(path: Path, network: Network, vocabulary: Vocabulary, cases: Sequence[Case]) -> None:
    cases = [*(Case(text, "input", False) for text in AWKWARD), *cases]
    numbers = {piece: number for number, piece in enumerate(file_order(vocabulary))}
    encoded = vocabulary.encode([case.text for case in cases])
    logits = predict(network, cases, vocabulary).tolist()
    with path.open("w", encoding="utf-8") as file:
        for case, ids, found in zip(cases, encoded, logits, strict=True):
            row = {
                "side": case.side,
                "text": case.text,
                "pieces": [numbers[piece] for piece in ids],
                "logits": [round(logit, 3) for logit in found],
            }
            print(json.dumps(row, ensure_ascii=False, separators=(",", ":")), file=file)
