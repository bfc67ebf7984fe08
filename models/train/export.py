"""Writes the file that crates/core/src/engine/model/ reads."""

import hashlib
import struct
import sys
import unicodedata
from collections.abc import Iterator, Sequence

import torch
from network import OUTPUTS, WINDOW, Layer, Network
from torch import Tensor, nn
from vocabulary import END, SCORE_STEPS, SPECIAL_COUNT, START, UNKNOWN, Vocabulary

HEADER = b"PGMODEL\0" + struct.pack("<I", 1)
# What the reference tokenizer takes off the lowest score, for a character that is no piece.
UNKNOWN_PENALTY = 10


def integers(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}i", *values)


def text(value: str) -> bytes:
    return integers(len(value.encode())) + value.encode()


def floats(*tensors: Tensor) -> bytes:
    return b"".join(tensor.detach().numpy().astype("<f4").tobytes() for tensor in tensors)


def characters() -> Iterator[str]:
    return (chr(code) for code in range(sys.maxunicode + 1) if not 0xD800 <= code <= 0xDFFF)


def compositions() -> str:
    """Each base and mark that NFC joins, and the result."""
    triples = []
    for whole in characters():
        parts = unicodedata.normalize("NFD", whole)
        pair = unicodedata.normalize("NFC", parts[:-1]) + parts[-1]
        if len(pair) == 2 and unicodedata.normalize("NFC", pair) == whole:
            triples.append(pair + whole)
    return "".join(sorted(triples))


def replacements(vocabulary: Vocabulary) -> dict[str, str]:
    normalize = vocabulary.tokenizer.normalizer.normalize_str
    normal = {old: normalize(old) for old in characters()}
    spaced = {old: "".join(" " if c.isspace() else c for c in new) for old, new in normal.items()}
    return {old: new for old, new in spaced.items() if old != new}


def file_order(vocabulary: Vocabulary) -> list[int]:
    """The pieces as the file numbers them: the special ones, and then by their bytes."""
    ordinary = range(SPECIAL_COUNT, len(vocabulary.pieces))
    return [START, END, UNKNOWN, *sorted(ordinary, key=lambda piece: vocabulary.pieces[piece][0])]


def tokenizer(vocabulary: Vocabulary) -> bytes:
    changed = replacements(vocabulary)
    lowest = min(score for _, score in vocabulary.pieces)
    pieces = [("", lowest - UNKNOWN_PENALTY)] * 3
    pieces += [vocabulary.pieces[piece] for piece in file_order(vocabulary)[3:]]
    texts = [compositions(), "".join(changed), "\n".join(changed.values())]
    texts.append("\n".join(piece for piece, _ in pieces))
    scores = struct.pack(f"<{len(pieces)}h", *(round(score * SCORE_STEPS) for _, score in pieces))
    return b"".join(map(text, texts)) + scores


def linear(layer: nn.Linear) -> bytes:
    weights = layer.weight.detach()
    scales = weights.abs().amax(1) / 127
    codes = ((weights / scales[:, None]).round() + 128).to(torch.uint8)
    blocks = codes.unflatten(0, (-1, 16)).unflatten(2, (-1, 4)).transpose(1, 2)
    return blocks.numpy().tobytes() + floats(scales, layer.bias)


def encoder_layer(layer: Layer) -> bytes:
    attention = linear(layer.attend) + linear(layer.mix) + floats(*layer.mix_norm.parameters())
    return attention + linear(layer.up) + linear(layer.down) + floats(*layer.down_norm.parameters())


def body(network: Network, vocabulary: Vocabulary) -> bytes:
    """All but the thresholds, which are found by running this."""
    order = file_order(vocabulary)
    layers = [layer for layer in network.layers if isinstance(layer, Layer)]
    low, high = network.codes[order].unflatten(1, (-1, 2, 16)).unbind(2)
    sections = [
        tokenizer(vocabulary),
        integers(layers[0].up.in_features, layers[0].up.out_features, len(layers), WINDOW),
        (low | high << 4).numpy().tobytes(),
        floats(network.scales[order], network.positions, network.sides, *network.norm.parameters()),
        *map(encoder_layer, layers),
        floats(network.head.weight[:OUTPUTS], network.head.bias[:OUTPUTS]),
    ]
    return b"".join(sections)


def pack(sections: bytes, thresholds: Sequence[int]) -> bytes:
    """`thresholds` are flag and block for inputs, the same for replies, and emergency."""
    content = HEADER + integers(*thresholds) + sections
    return content + hashlib.sha256(content).digest()
