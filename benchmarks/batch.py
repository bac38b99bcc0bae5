"""Time and memory of `analyze` at 1,000 and 10,000 conversations, and its rate on Ray.

Usage: batch.py [OUTPUT.jsonl]    Run it on an idle machine. OUTPUT keeps the larger run's records.
"""

import csv
import shutil
import sys
import tempfile
from pathlib import Path

from measure import Cost, analyze_command, cost, dialogues, saved

import emoflow
from emoflow.models.sessions import core_count

SMALL, LARGE = 1_000, 10_000
# Enough to start every worker.
RAY_START = 32 * core_count()


def main(folder: Path) -> None:
    every, out = dialogues(LARGE), folder / "out.jsonl"

    def row(name: str, source: Path, *flags: str) -> Cost:
        seconds, megabytes = found = cost([*analyze_command(source, out), *flags])
        print(f"{name:28}{seconds:8.1f} s{megabytes:7.0f} MB", flush=True)
        return found

    def first(count: int) -> Path:
        return saved(folder / "in.jsonl", every[:count])

    emoflow.load(device="cpu")  # So that no row waits for a download.
    small = row(f"{SMALL:,} as records", first(SMALL))
    plain = out.read_bytes()
    start = row(f"{RAY_START} on Ray", first(RAY_START), "--ray", "local")
    on_ray = row(f"{SMALL:,} on Ray", first(SMALL), "--ray", "local")
    print("Ray's records are the same:", out.read_bytes() == plain)
    large = row(f"{LARGE:,} as records", first(LARGE))
    if len(sys.argv) > 1:
        shutil.copy(out, sys.argv[1])
    print(
        f"{LARGE // SMALL}× the input: {large.seconds / small.seconds:.1f}× the time,"
        f" {large.megabytes / small.megabytes:.2f}× the memory"
    )
    rates = {
        "plain": (LARGE - SMALL) / (large.seconds - small.seconds),
        "Ray": (SMALL - RAY_START) / (on_ray.seconds - start.seconds),
    }
    for name, rate in rates.items():
        hours = 1e6 / rate * core_count() / 3600
        print(f"{name}: {rate:.1f} conversations a second; a million take {hours:.0f} core-hours")

    for count in (LARGE, 10 * LARGE):
        with (folder / "in.csv").open("w", newline="") as file:
            rows = (
                (n, u.speaker, u.text) for n in range(count) for u in every[n % LARGE].utterances
            )
            csv.writer(file).writerows([("chat id", "speaker", "text"), *rows])
        read = cost([sys.executable, "-m", "emoflow", "convert", folder / "in.csv", "-o", out])
        print(f"reading {count:,} as CSV: {read.seconds:.1f} s, {read.megabytes:.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
