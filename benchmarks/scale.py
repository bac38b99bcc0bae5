"""How time and memory grow with one conversation's length. Run it on an idle machine.

Usage: scale.py [MODEL]
"""

import os
import sys
import tempfile
from pathlib import Path

from measure import analyze_command, measure_command, one_conversation, write_records

import emoflow
from emoflow.models.families import DEFAULT_MODEL

SIZES = (2_000, 20_000)
MEMORY_TARGET_MB = 1_500


def main(folder: Path, model: str = DEFAULT_MODEL) -> None:
    def run_and_print(name: str, conversation: emoflow.Conversation) -> float:
        source = write_records(folder / "in.jsonl", [conversation])
        seconds, megabytes = measure_command(analyze_command(source, folder / "out.jsonl", model))
        share = megabytes / MEMORY_TARGET_MB
        print(f"{name:36}{seconds:7.1f} s{megabytes:7.0f} MB{share:6.0%} of 1.5 GB")
        return seconds

    emoflow.load(model, device="cpu")  # Download the model before the timing starts.
    os.environ["EMOFLOW_CACHE"] = str(folder / "cache")
    run_and_print("first run, 10 utterances", one_conversation(10))
    startup_s = run_and_print("10 utterances", one_conversation(10))
    text = " ".join(u.text for u in one_conversation(1_000).utterances)[:26_000]
    long_message = emoflow.from_record({"utterances": [{"text": text}]})
    run_and_print(f"1 utterance of {len(text):,} characters", long_message)
    small, large = (
        run_and_print(f"{size:,} utterances", one_conversation(size)) - startup_s for size in SIZES
    )
    print(
        f"without start-up, {SIZES[1] // SIZES[0]}× the length takes {large / small:.1f}× the time"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), *sys.argv[1:])
