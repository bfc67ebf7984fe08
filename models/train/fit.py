"""The training loop."""

import random
import time
from collections.abc import Sequence

import cases as labels
import torch
from cases import CLAUSES, SIDES, Case
from examples import Example, batches, epoch, framed
from network import EMERGENCY, OUTPUTS, Network
from torch import Tensor
from torch.nn import functional
from vocabulary import Vocabulary

LEARNING_RATE = 2e-4
# Lower layers learn more slowly, which keeps the languages that training never sees aligned.
LOWEST_LAYER_RATE = 0.35
WARM_UP = 0.05
SMOOTHING = 0.01
# After the first epoch, a case that it already gets right is seen with this chance.
KNOWN_SHARE = 0.3
KNOWN_LOSS = 0.08
FIRST_REAL_SHARE = 0.6
# Emulated, it is several times slower than plain floats.
HAS_BFLOAT16 = bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def optimizer_for(network: Network) -> torch.optim.Optimizer:
    depth = len(network.layers)
    stages = [[network.positions, *network.norm.parameters()]]
    stages += [list(layer.parameters()) for layer in network.layers]
    groups = [
        {"params": stage, "peak": LEARNING_RATE * LOWEST_LAYER_RATE ** (1 - number / depth)}
        for number, stage in enumerate(stages)
    ]
    groups.append({"params": [network.sides, *network.head.parameters()], "peak": 1e-3})
    return torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.01, fused=True)


def losses(logits: Tensor, cases: Sequence[Case]) -> tuple[Tensor, Tensor]:
    """Each case's loss on blocking, and the mean loss on its clause."""
    sides = torch.tensor([SIDES.index(case.side) for case in cases])
    wanted = torch.tensor([abs(case.blocks - SMOOTHING) for case in cases])
    own = logits.gather(1, sides[:, None])[:, 0]
    blocking = functional.binary_cross_entropy_with_logits(own, wanted, reduction="none")
    known = [case.clause in CLAUSES and not case.is_real for case in cases]
    clauses = [CLAUSES.index(c.clause) if k else -100 for c, k in zip(cases, known, strict=True)]
    clause = functional.cross_entropy(logits[:, OUTPUTS:], torch.tensor(clauses), reduction="sum")
    urgent = torch.tensor([float(case.clause == labels.EMERGENCY) for case in cases])
    asked = torch.tensor([float(c.side == "input" and c.clause in CLAUSES) for c in cases])
    emergency = functional.binary_cross_entropy_with_logits(logits[:, EMERGENCY], urgent, asked)
    return blocking, 0.3 * clause / len(cases) + 0.5 * emergency


def fit(
    network: Network, cases: Sequence[Case], vocabulary: Vocabulary, epochs: int, seed: int
) -> None:
    chance = random.Random(seed)
    optimizer = optimizer_for(network)
    shares = [FIRST_REAL_SHARE if case.is_real else 1.0 for case in cases]
    for number in range(epochs):
        steps = list(batches(epoch(cases, shares, vocabulary, chance)))
        shares = [1.0 if share < 1 and number == 0 else min(share * 2, 1.0) for share in shares]
        for step, (examples, batch) in enumerate(steps):
            progress = (number + (step + 1) / len(steps)) / epochs
            for group in optimizer.param_groups:
                group["lr"] = group["peak"] * min(
                    progress / WARM_UP, (1 - progress) / (1 - WARM_UP)
                )
            with torch.autocast("cpu", torch.bfloat16, enabled=HAS_BFLOAT16):
                logits = network(batch)
            blocking, others = losses(logits, [example.case for example in examples])
            (blocking.mean() + others).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
            optimizer.step()
            optimizer.zero_grad()
            for example, loss in zip(examples, blocking.tolist(), strict=True):
                known = KNOWN_SHARE / 2 if example.case.is_real else KNOWN_SHARE
                shares[example.number] = known if loss < KNOWN_LOSS else 1.0
            if step % 100 == 0:
                spent = time.process_time()
                print(f"epoch {number + 1}, step {step} of {len(steps)}, {spent:.0f} s", flush=True)


def predict(network: Network, cases: Sequence[Case], vocabulary: Vocabulary) -> Tensor:
    """The logits of each case's first window, in the arithmetic of the caller's autocast."""
    encoded = vocabulary.encode([case.text for case in cases])
    examples = [Example(n, case, framed(encoded[n])) for n, case in enumerate(cases)]
    logits = torch.zeros(len(cases), OUTPUTS)
    with torch.no_grad():
        for members, batch in batches(examples):
            logits[[example.number for example in members]] = network(batch)[:, :OUTPUTS]
    return logits
