"""Time and memory of `analyze` for 1,000 and 10,000 conversations, with and without Ray.

Usage: batch.py [MODEL] [OUTPUT.jsonl]

Run it on an idle machine. If OUTPUT is given, the larger run's records are saved there.
"""

import csv
import shutil
import sys
import tempfile
from pathlib import Path

from measure import Cost, analyze_command, dialogues, measure_command, write_records

import emoflow
from emoflow.models.families import DEFAULT_MODEL
from emoflow.models.sessions import core_count

SMALL, LARGE = 1_000, 10_000
# A run of this size starts every worker, so its time is taken as Ray's start-up time.
RAY_STARTUP_SIZE = 32 * core_count()


def main(folder: Path, model: str = DEFAULT_MODEL, saved: str = "") -> None:
    conversations, out = dialogues(LARGE), folder / "out.jsonl"

    def run_and_print(name: str, source: Path, *flags: str) -> Cost:
        seconds, megabytes = result = measure_command(
            [*analyze_command(source, out, model), *flags]
        )
        print(f"{name:28}{seconds:8.1f} s{megabytes:7.0f} MB", flush=True)
        return result

    def write_first(count: int) -> Path:
        return write_records(folder / "in.jsonl", conversations[:count])

    emoflow.load(model, device="cpu")  # Download the model before the timing starts.
    small = run_and_print(f"{SMALL:,} as records", write_first(SMALL))
    plain_output = out.read_bytes()
    ray_startup = run_and_print(
        f"{RAY_STARTUP_SIZE} on Ray", write_first(RAY_STARTUP_SIZE), "--ray", "local"
    )
    on_ray = run_and_print(f"{SMALL:,} on Ray", write_first(SMALL), "--ray", "local")
    print("Ray's records are the same:", out.read_bytes() == plain_output)
    large = run_and_print(f"{LARGE:,} as records", write_first(LARGE))
    if saved:
        shutil.copy(out, saved)
    print(
        f"{LARGE // SMALL}× the input: {large.seconds / small.seconds:.1f}× the time,"
        f" {large.megabytes / small.megabytes:.2f}× the memory"
    )
    rates = {
        "plain": (LARGE - SMALL) / (large.seconds - small.seconds),
        "Ray": (SMALL - RAY_STARTUP_SIZE) / (on_ray.seconds - ray_startup.seconds),
    }
    for name, rate in rates.items():
        hours = 1e6 / rate * core_count() / 3600
        print(f"{name}: {rate:.1f} conversations per second; a million take {hours:.0f} core-hours")

    for count in (LARGE, 10 * LARGE):
        with (folder / "in.csv").open("w", newline="") as file:
            rows = (
                (n, u.speaker, u.text)
                for n in range(count)
                for u in conversations[n % LARGE].utterances
            )
            csv.writer(file).writerows([("chat id", "speaker", "text"), *rows])
        read = measure_command(
            [sys.executable, "-m", "emoflow", "convert", folder / "in.csv", "-o", out]
        )
        print(f"reading {count:,} as CSV: {read.seconds:.1f} s, {read.megabytes:.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), *sys.argv[1:])
