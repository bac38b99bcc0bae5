"""Test whether ECFlow's rewards help the encoder: a second stage on base-en, scored on valid."""

import json
import statistics
import subprocess
import sys
import tempfile
from itertools import islice
from pathlib import Path

from measure import write_records
from quality import run_and_score

import emoflow
from emoflow.core.rewards import WEIGHTS

RECIPE = Path(__file__).parents[1] / "recipes" / "flow.toml"
VALID = "ecf-natural:valid"
SEEDS = (1, 2, 3)
CONVERSATIONS = 300
SCORES = ("weighted_f1_6", "shift_f1", "core_f1", "segment_f1")
FLOW_TERMS = ("shift", "stable", "core", "segment")
REWARDS = {
    "triplet rewards": {term: w for term, w in WEIGHTS.items() if term not in FLOW_TERMS},
    "all nine": WEIGHTS,
}


def train_second_stage(folder: Path, data: Path, seed: int, weights: dict[str, float]) -> str:
    table = ", ".join(f"{term}={weight}" for term, weight in weights.items())
    settings = (f"seed={seed}", f"data.train={data}", f"rewards.weights={{{table}}}")
    command = [sys.executable, "-m", "emoflow", "train", RECIPE, "-o", folder]
    command += [part for setting in settings for part in ("--set", setting)]
    return json.loads(subprocess.check_output(command))["model"]


def show(title: str, runs: list[dict[str, float]]) -> None:
    print(title)
    for name in SCORES:
        values = [run[name] for run in runs]
        print(f"  {name:16}{statistics.fmean(values):6.1f}   of {values}", flush=True)


def main(folder: Path) -> None:
    data = write_records(
        folder / "train.jsonl", islice(emoflow.read("ecf-natural:train"), CONVERSATIONS)
    )
    show("no second stage", [run_and_score(VALID, "base-en", folder)])
    for title, weights in REWARDS.items():
        models = (
            train_second_stage(folder / f"{title} {seed}", data, seed, weights) for seed in SEEDS
        )
        show(title, [run_and_score(VALID, model, folder) for model in models])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
