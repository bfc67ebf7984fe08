"""The floating-point model: the base's first layers, mean pooling and a linear head."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from cases import CLAUSES
from torch import Tensor, nn
from torch.nn import functional

WINDOW = 96
HEADS = 12
EPSILON = 1e-12
# The head's rows. The clauses after them only help it to learn, and are not shipped.
INPUT, REPLY, EMERGENCY, OUTPUTS = 0, 1, 2, 3

BASE_NAMES = {
    "mix": "attention.output.dense",
    "mix_norm": "attention.output.LayerNorm",
    "up": "intermediate.dense",
    "down": "output.dense",
    "down_norm": "output.LayerNorm",
}


@dataclass
class Batch:
    """Texts packed end to end into rows of one window, so that next to nothing is padding."""

    pieces: Tensor
    positions: Tensor
    # The text that each piece belongs to. Padding belongs to one past the last.
    owners: Tensor
    sides: Tensor

    @staticmethod
    def pack(rows: Sequence[Sequence[tuple[list[int], int]]]) -> "Batch":
        count = sum(map(len, rows))
        cells, sides = [], list[int]()
        for row in rows:
            filled = []
            for ids, side in row:
                filled += [(piece, position, len(sides)) for position, piece in enumerate(ids)]
                sides.append(side)
            cells.append(filled + [(0, 0, count)] * (WINDOW - len(filled)))
        pieces, positions, owners = torch.tensor(cells).unbind(-1)
        return Batch(pieces, positions, owners, torch.tensor([*sides, 0]))


def four_bits(rows: Tensor) -> tuple[Tensor, Tensor]:
    """Codes from 0 to 15, and the scale for each row that loses least."""
    spread = rows.square().mean(1, keepdim=True).sqrt()
    scales = torch.stack([spread * step for step in (0.3, 0.34, 0.38, 0.44, 0.52, 0.65)])

    def codes(scale: Tensor) -> Tensor:
        return (rows / scale + 7.5).round().clamp(0, 15)

    errors = torch.stack([((codes(s) - 7.5) * s - rows).square().sum(1) for s in scales])
    best = scales[errors.argmin(0), torch.arange(len(rows))]
    return codes(best).to(torch.uint8), best


class Layer(nn.Module):
    def __init__(self, width: int, inner: int) -> None:
        super().__init__()
        self.attend = nn.Linear(width, 3 * width)
        self.mix = nn.Linear(width, width)
        self.mix_norm = nn.LayerNorm(width, EPSILON)
        self.up = nn.Linear(width, inner)
        self.down = nn.Linear(inner, width)
        self.down_norm = nn.LayerNorm(width, EPSILON)

    def forward(self, state: Tensor, mask: Tensor) -> Tensor:
        query, key, value = self.attend(state).unflatten(-1, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        # Spelt out, because PyTorch's fused attention trains three times as slowly on a CPU.
        scores = (query * query.shape[-1] ** -0.5) @ key.mT
        mixed = (scores + mask.to(scores.dtype)).softmax(-1) @ value
        state = self.mix_norm(state + self.mix(mixed.transpose(1, 2).flatten(2)))
        result: Tensor = self.down_norm(state + self.down(functional.gelu(self.up(state))))
        return result


class Network(nn.Module):
    codes: Tensor
    scales: Tensor

    def __init__(self, base: dict[str, Tensor], rows: Sequence[int], depth: int) -> None:
        """The embeddings are cut to four bits first and frozen, so it learns with what it ships."""
        super().__init__()
        words = base["embeddings.word_embeddings.weight"][list(rows)]
        centre = words.mean(0)
        codes, scales = four_bits(words - centre)
        self.register_buffer("codes", codes)
        self.register_buffer("scales", scales)
        inner, width = base["encoder.layer.0.intermediate.dense.weight"].shape
        shared = centre + base["embeddings.token_type_embeddings.weight"][0]
        positions = base["embeddings.position_embeddings.weight"][:WINDOW] + shared
        self.positions = nn.Parameter(positions)
        self.sides = nn.Parameter(torch.randn(2, width) * 0.005)
        self.norm = nn.LayerNorm(width, EPSILON)
        self.layers = nn.ModuleList(Layer(width, inner) for _ in range(depth))
        self.head = nn.Linear(width, OUTPUTS + len(CLAUSES))
        start = {}
        for kind in ("weight", "bias"):
            start[f"norm.{kind}"] = base[f"embeddings.LayerNorm.{kind}"]
            for number in range(depth):
                ours, theirs = f"layers.{number}", f"encoder.layer.{number}"
                parts = [f"{theirs}.attention.self.{p}.{kind}" for p in ("query", "key", "value")]
                start[f"{ours}.attend.{kind}"] = torch.cat([base[part] for part in parts])
                for short, name in BASE_NAMES.items():
                    start[f"{ours}.{short}.{kind}"] = base[f"{theirs}.{name}.{kind}"]
        self.load_state_dict(start, strict=False)

    def forward(self, batch: Batch) -> Tensor:
        words = (self.codes[batch.pieces] - 7.5) * self.scales[batch.pieces]
        places = functional.embedding(batch.positions, self.positions)
        state = self.norm(
            words + places + functional.embedding(batch.sides[batch.owners], self.sides)
        )
        mask = (batch.owners[:, :, None] != batch.owners[:, None, :])[:, None] * -1e4
        for layer in self.layers:
            state = layer(state, mask)
        with torch.autocast("cpu", enabled=False):
            members = functional.one_hot(batch.owners.flatten(), len(batch.sides)).T[:-1].float()
            pooled = members @ state.flatten(0, 1).float() / members.sum(1, keepdim=True)
            logits: Tensor = self.head(pooled)
        return logits
