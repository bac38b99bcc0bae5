"""The seven labels, the other spellings that data sets give them, and the finer feelings."""

from emoflow.core.errors import InputError, short_repr

NEUTRAL = "neutral"
EMOTIONS = ("anger", "disgust", "fear", "joy", "sadness", "surprise")
NEGATIVE = ("anger", "disgust", "fear", "sadness")
LABELS = (NEUTRAL, *EMOTIONS)

FEELINGS = {
    "frustration": "anger",
    "anger": "anger",
    "disgust": "disgust",
    "worry": "fear",
    "fear": "fear",
    "disappointment": "sadness",
    "sadness": "sadness",
    "gratitude": "joy",
    "relief": "joy",
    "joy": "joy",
    "confusion": "surprise",
    "surprise": "surprise",
}
"""Each feeling of docs/labelling.md, with its emotion."""
TROUBLE = "trouble"
"""In gold labels, the mark of a neutral turn that says something is going wrong."""
FINE_LABELS = (NEUTRAL, TROUBLE, *FEELINGS)

_SPELLINGS = {label: label for label in LABELS} | {
    "angry": "anger",
    "disgusted": "disgust",
    "excited": "joy",
    "happines": "joy",
    "happiness": "joy",
    "happy": "joy",
    "sad": "sadness",
    "surprised": "surprise",
}


def matching_feeling(feeling: str | None, emotion: str) -> str | None:
    """The feeling, unless it belongs to another emotion, as it can after a label is corrected."""
    return feeling if FEELINGS.get(feeling or "") == emotion else None


def find_label(name: str) -> str | None:
    """The label for `name`, in any known spelling. None if there is none."""
    return _SPELLINGS.get(name.strip().lower())


def parse_label(name: str) -> str:
    """The label for `name`, in any known spelling. Raises InputError if there is none."""
    label = find_label(name)
    if label is None:
        raise InputError(f"{short_repr(name)} is not an emotion; use one of {', '.join(LABELS)}")
    return label
