"""Repair text that another program decoded with the wrong encoding before it saved the file."""

from typing import Any

from emoflow.core import limits


def repair_strings(value: Any) -> Any:
    """A copy of a JSON value in which `CafÃ©` is `Café`, and C1 controls are Windows punctuation.

    Call this before any text is stripped: a garbled character can end in one that Python takes for
    a space.
    """
    if isinstance(value, dict):
        return {key: repair_strings(item) for key, item in value.items()}
    if isinstance(value, list):
        return [repair_strings(item) for item in value]
    if not isinstance(value, str) or value.isascii() or len(value) > limits.UTTERANCE_CHARS:
        return value
    import ftfy

    return ftfy.fix_encoding(value)
