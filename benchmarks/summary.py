"""Time and memory of `summarize` on 100,000 triplets. Run it on an idle machine.

It is a hard case: every turn is a cause, whole, and few are said twice.
"""

import random
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measure import cost, saved

import emoflow
from emoflow.core.emotions import EMOTIONS

SIZES = (10_000, 100_000)
TURNS = 5
MEMORY_TARGET_MB = 2_000


def results(texts: list[str]) -> Iterator[emoflow.Conversation]:
    dice = random.Random(0)
    for start in range(0, len(texts), TURNS):
        own = list(enumerate(texts[start : start + TURNS], 1))
        utterances = [{"speaker": "AB"[id % 2], "text": text} for id, text in own]
        triplets = [
            {"emotion_id": id, "cause_id": id, "emotion": dice.choice(EMOTIONS)} for id, _ in own
        ]
        yield emoflow.from_record({"id": start, "utterances": utterances, "triplets": triplets})


def main(folder: Path) -> None:
    sources = ("xdailydialog-en:train", "goemotions:train", "ecf-natural:train")
    texts = [u.text for name in sources for c in emoflow.read(name) for u in c.utterances]
    assert len(texts) >= max(SIZES)
    for size in SIZES:
        source = saved(folder / "in.jsonl", results(texts[:size]))
        command = [sys.executable, "-m", "emoflow", "summarize", source, "-o", folder / "s.html"]
        seconds, megabytes = cost(command)
        print(
            f"{size:,} triplets: {seconds:.0f} s, {megabytes:.0f} MB"
            f" ({megabytes / MEMORY_TARGET_MB:.0%} of 2 GB)",
            flush=True,
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
