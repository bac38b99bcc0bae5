"""Data sets of single texts: GoEmotions and BRIGHTER.

Each text with exactly one label becomes a conversation with one turn and no cause.
"""

import csv
from collections.abc import Iterator

from emoflow.core.conversation import Analysis, Utterance
from emoflow.core.emotions import EMOTIONS, FEELINGS, NEUTRAL
from emoflow.datasets.sources import verified_path

BRIGHTER_FILES = {"de": "deu", "en": "eng", "es": "esp", "pt": "ptbr", "zh": "chn"}

# GoEmotions' other labels do not match exactly one feeling of docs/labelling.md. For example, its
# "gratitude" covers both a polite "thanks", which is neutral here, and real gratitude.
_FEELING_BY_FINE_LABEL = {
    "annoyance": "frustration",
    "anger": "anger",
    "disgust": "disgust",
    "nervousness": "worry",
    "fear": "fear",
    "disappointment": "disappointment",
    "sadness": "sadness",
    "grief": "sadness",
    "relief": "relief",
    "joy": "joy",
    "amusement": "joy",
    "excitement": "joy",
    "pride": "joy",
    "confusion": "confusion",
    "surprise": "surprise",
}
_NEUTRAL_FINE_LABELS = ("neutral", "approval", "curiosity")


def goemotions(split: str) -> Iterator[Analysis]:
    for id, text, label in _goemotions_rows("goemotions", split):
        yield _comment(id, text, label)


def goemotions_fine(split: str) -> Iterator[Analysis]:
    for id, text, label in _goemotions_rows("goemotions-fine", split):
        if feeling := _FEELING_BY_FINE_LABEL.get(label):
            yield _comment(id, text, FEELINGS[feeling], feeling)
        elif label in _NEUTRAL_FINE_LABELS:
            yield _comment(id, text, NEUTRAL)


def brighter(language: str, split: str) -> Iterator[Analysis]:
    """A text with none of the six emotions is neutral."""
    path = verified_path(f"brighter/{split}/{BRIGHTER_FILES[language]}.csv")
    with path.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            emotions = [emotion for emotion in EMOTIONS if row.get(emotion) == "1"] or [NEUTRAL]
            if len(emotions) == 1:
                yield _comment(row["id"], row["text"], emotions[0])


def _goemotions_rows(source: str, split: str) -> Iterator[tuple[str, str, str]]:
    labels = verified_path(f"{source}/labels.txt").read_text(encoding="utf-8").split()
    path = verified_path(f"{source}/{'dev' if split == 'valid' else split}.tsv")
    with path.open(encoding="utf-8", newline="") as file:
        for text, label_numbers, id in csv.reader(file, delimiter="\t"):
            if "," not in label_numbers:
                yield id, text, labels[int(label_numbers)]


def _comment(id: str, text: str, emotion: str, feeling: str | None = None) -> Analysis:
    turn = Utterance(id=1, text=text, emotion=emotion, feeling=feeling)
    return Analysis(id=id, utterances=(turn,), triplets=())
