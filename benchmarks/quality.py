"""Score a research model by running `emoflow analyze`. Usage: quality.py valid|test [MODEL]."""

import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from measure import analyze_command, write_records

import emoflow
from emoflow.encoder.manifest import ModelFolder

SUPPORT = Path(__file__).parent / "support.jsonl"
SCORES = (
    "weighted_f1_6",
    "weighted_f1_4",
    "pair_f1",
    "emotion_f1",
    "shift_f1",
    "core_f1",
    "segment_f1",
    "span_strict_f1",
    "span_proportional_f1",
)


def unpunctuated(gold: emoflow.Analysis) -> emoflow.Analysis:
    """Lower case with no punctuation, as some speech recognisers write. Spans are dropped."""
    words = (re.findall(r"\w+(?:['’]\w+)*", u.text.lower()) for u in gold.utterances)
    return replace(
        gold,
        utterances=tuple(
            replace(u, text=" ".join(turn_words))
            for u, turn_words in zip(gold.utterances, words, strict=True)
        ),
        triplets=tuple(replace(triplet, span=None, span_text=None) for triplet in gold.triplets),
    )


def calibration_error(outcomes: list[tuple[float, bool]]) -> float:
    """The mean gap between confidence and accuracy over ten bins, in percentage points."""
    gaps: defaultdict[int, float] = defaultdict(float)
    for confidence, is_right in outcomes:
        gaps[min(int(10 * confidence), 9)] += confidence - is_right
    return 100 * sum(map(abs, gaps.values())) / len(outcomes)


def calibration_errors(
    gold: Iterable[emoflow.Analysis], predicted: Iterable[emoflow.Analysis]
) -> dict[str, float]:
    labels, emotional, triplets = [], [], []
    for expected, prediction in zip(gold, predicted, strict=True):
        turns = list(zip(prediction.utterances, expected.emotions, strict=True))
        emotional += [(u.confidence, u.emotion == e) for u, e in turns if u.emotion != "neutral"]
        labels += [(u.confidence, u.emotion == emotion) for u, emotion in turns]
        links = {(t.emotion_id, t.cause_id, t.emotion) for t in expected.triplets}
        triplets += [
            (t.confidence, (t.emotion_id, t.cause_id, t.emotion) in links)
            for t in prediction.triplets
        ]
    kinds = {"labels": labels, "labels other than neutral": emotional, "triplets": triplets}
    return {kind: calibration_error(outcomes) for kind, outcomes in kinds.items()}


def run_and_score(gold: str | Path, model: str, folder: Path) -> dict[str, Any]:
    output = folder / "out.jsonl"
    subprocess.run([*analyze_command(gold, output), "--model", model], check=True)
    errors = calibration_errors(emoflow.read(gold), emoflow.read(output))
    return emoflow.evaluate(gold, output) | {"calibration": errors}


def show(title: str, scores: dict[str, Any]) -> None:
    low, high = scores["intervals"]["weighted_f1_6"]
    labels = scores["per_utterance_label"]
    print(f"\n{title}")
    print(*(f"  {name} {scores[name]:.1f}" for name in SCORES if name in scores), sep="")
    print(f"  6 Avg's 95% interval {low:.1f} to {high:.1f}")
    print(*(f"  {name} {row['f1']:.1f}" for name, row in scores["per_emotion"].items()), sep="")
    print(f"  neutral utterances given an emotion {100 - labels['neutral']['recall']:.0f}%")
    print(f"  angry utterances found {labels['anger']['recall']:.0f}%")
    print("  calibration error:", *(f"{k} {v:.1f}" for k, v in scores["calibration"].items()))


def main(folder: Path, split: str, model: str = "base-en") -> None:
    natural = f"ecf-natural:{split}"
    sets: dict[str, str | Path] = {
        "ECF": f"ecf:{split}",
        "ECF in natural spelling": natural,
        "ECF in lower case, no punctuation": write_records(
            folder / "lower.jsonl", map(unpunctuated, emoflow.read(natural))
        ),
        "RECCON": f"reccon:{split}",
    }
    if "zh" in ModelFolder.find(model).manifest.languages:
        sets["MECAD"] = f"mecad:{split}"
    if split == "test":
        sets["Support and workplace talk, model-labelled"] = SUPPORT
    for title, gold in sets.items():
        show(title, run_and_score(gold, model, folder))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), *sys.argv[1:])
