"""Measure the gain from fine-tuning on 100 labelled dialogues of a new kind, from RECCON.

Usage: finetune.py [MODEL]

MODEL must not have been trained on RECCON. The default, `talk-en`, was not.
"""

import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

from measure import write_records

import emoflow

RECIPE = Path(__file__).parents[1] / "recipes" / "finetune.toml"


def main(folder: Path, model: str = "talk-en") -> None:
    training_file = write_records(folder / "mine.jsonl", islice(emoflow.read("reccon:train"), 100))
    settings = (f"start_from={model}", f"data.train={training_file}", "data.test=reccon:test")
    command = [sys.executable, "-m", "emoflow", "train", RECIPE, "-o", folder / "model"]
    start = time.perf_counter()
    subprocess.run([*command, *(part for s in settings for part in ("--set", s))], check=True)
    print(f"{(time.perf_counter() - start) / 60:.1f} minutes, scoring included")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), *sys.argv[1:])
