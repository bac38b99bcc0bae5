"""A model's name as records give it: `name@digest+precision`."""

import hashlib
import re

import msgspec

from emoflow.core.emotions import FINE_LABELS, LABELS

_PRECISION = re.compile(r"(?<=@[0-9a-f]{6})\+(?:int8|bf16|fp32)")


def digest(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()


def name_with_digest(name: str, *settings: object, labels: tuple[str, ...] = LABELS) -> str:
    """`name@digest`, where the digest covers all that decides the model's answers."""
    # The two usual label sets are left out, so that older models keep their names.
    if labels not in (LABELS, FINE_LABELS):
        settings = (*settings, labels)
    return f"{name}@{digest(*settings)[:6]}"


def with_precision(name: str, precision: str) -> str:
    return f"{name}+{precision}"


def without_precision(name: str) -> str:
    """The name that is the same on every device. Version 0.1.0 wrote only this."""
    return _PRECISION.sub("", name)
