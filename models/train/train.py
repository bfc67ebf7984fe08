"""Rebuilds the model from the project's cases, and from any case files given."""

import argparse
import hashlib
import random
from pathlib import Path

import export
import reference
import thresholds
import torch
from cases import ROOT, load, project_files, split
from fit import fit
from huggingface_hub import snapshot_download
from network import Network
from safetensors.torch import load_file, save_file
from vocabulary import prune, restrict

BASE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
SEED = 0


def options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("cases", nargs="*", type=Path, help="more cases, as JSON Lines")
    add("--out", type=Path, default=ROOT / "models/food-safety.bin", help="the model file to write")
    add("--layers", type=int, default=6, choices=range(1, 13), metavar="N", help="default: 6")
    add("--pieces", type=int, default=60_000, metavar="N", help="at most 65535; default: 60000")
    add("--epochs", type=int, default=4, metavar="N", help="default: 4")
    add("--threads", type=int, default=1, metavar="N", help="default: 1")
    add(
        "--weights",
        type=Path,
        metavar="FILE",
        help="keeps the trained weights here; if the file exists, only thresholds are set again",
    )
    add(
        "--reference-cases",
        type=int,
        default=100,
        metavar="N",
        help="how many held-out cases go into the .reference.jsonl beside the model; default: 100",
    )
    arguments = parser.parse_args()
    if not 4 <= arguments.pieces <= 0xFFFF or arguments.epochs < 1:
        parser.error("--pieces must be from 4 to 65535, and --epochs at least 1")
    return arguments


def main() -> None:
    arguments = options()
    training, held = split(load([*project_files(), *arguments.cases]))
    torch.set_num_threads(arguments.threads)
    torch.manual_seed(SEED)
    files = ["model.safetensors", "tokenizer.json"]
    folder = Path(snapshot_download(BASE, revision=REVISION, allow_patterns=files))
    base, base_json = load_file(folder / files[0]), (folder / files[1]).read_text("utf-8")

    if arguments.weights and arguments.weights.exists():
        weights = load_file(arguments.weights)
        vocabulary = restrict(base_json, weights.pop("rows").tolist())
        network = Network(base, vocabulary.rows, arguments.layers)
        network.load_state_dict(weights)
    else:
        vocabulary = prune(base_json, [case.text for case in training], arguments.pieces)
        network = Network(base, vocabulary.rows, arguments.layers)
        fit(network, training, vocabulary, arguments.epochs, SEED)
        if arguments.weights:
            rows = torch.tensor(vocabulary.rows)
            save_file({"rows": rows, **network.state_dict()}, arguments.weights)

    sections = export.body(network, vocabulary)
    packed = export.pack(sections, thresholds.choose(sections, held))
    arguments.out.write_bytes(packed)
    own = [case for case in held if not case.is_real]
    sample = random.Random(SEED).sample(own, min(arguments.reference_cases, len(own)))
    reference.write(arguments.out.with_suffix(".reference.jsonl"), network, vocabulary, sample)
    print(f"\n{arguments.out}: {len(packed)} bytes, sha256:{hashlib.sha256(packed).hexdigest()}")


if __name__ == "__main__":
    main()
