"""Time and memory of `summarize` on 100,000 triplets. Run it on an idle machine.

This is a hard case: every turn is a cause in its full length, and few causes repeat.
"""

import random
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measure import measure_command, write_records

import emoflow
from emoflow.core.emotions import EMOTIONS

SIZES = (10_000, 100_000)
TURNS = 5
MEMORY_TARGET_MB = 2_000


def results(texts: list[str]) -> Iterator[emoflow.Conversation]:
    rng = random.Random(0)
    for start in range(0, len(texts), TURNS):
        turns = list(enumerate(texts[start : start + TURNS], 1))
        utterances = [{"speaker": "AB"[id % 2], "text": text} for id, text in turns]
        triplets = [
            {"emotion_id": id, "cause_id": id, "emotion": rng.choice(EMOTIONS)} for id, _ in turns
        ]
        yield emoflow.from_record({"id": start, "utterances": utterances, "triplets": triplets})


def main(folder: Path) -> None:
    sources = ("xdailydialog-en:train", "goemotions:train", "ecf-natural:train")
    texts = [u.text for name in sources for c in emoflow.read(name) for u in c.utterances]
    assert len(texts) >= max(SIZES)
    for size in SIZES:
        source = write_records(folder / "in.jsonl", results(texts[:size]))
        command = [sys.executable, "-m", "emoflow", "summarize", source, "-o", folder / "s.html"]
        seconds, megabytes = measure_command(command)
        print(
            f"{size:,} triplets: {seconds:.0f} s, {megabytes:.0f} MB"
            f" ({megabytes / MEMORY_TARGET_MB:.0%} of 2 GB)",
            flush=True,
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
