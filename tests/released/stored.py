"""What the script that pins a release shares with the tests of its files."""

import json
from pathlib import Path

from emoflow.training import recipe as encoder
from emoflow.training.reasoner import recipe as reasoner
from emoflow.training.recipe_file import read_fields
from emoflow.training.twostep import recipe as twostep

FOLDER_MARK = "<folder>"
RECORDING = "input/call.wav"
# The arguments of each stopped `analyze`. That of "llm" also names a server.
RUNS = {
    "default": ["input/tickets.csv", "input/labelled.jsonl"],
    "encoder": ["input/tickets.csv", "input/labelled.jsonl", "--model", "models/encoder"],
    "recording": [RECORDING, "input/labelled.jsonl", "--model", "models/encoder"],
    "gold": ["input/labelled.jsonl", "--model", "models/encoder", "--gold-emotions"],
    "llm": ["input/labelled.jsonl"],
}


def read_lines(path):
    return [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines()]


def load_recipe(path, overrides=()):
    family = read_fields(path).get("family")
    return {"reasoner": reasoner, "twostep": twostep}.get(family, encoder).load_recipe(
        path, overrides
    )


def lost(stored, found, place=""):
    """Where `found` lacks or changes something of `stored`. It may have more keys."""
    if isinstance(stored, dict) and isinstance(found, dict):
        missing = [f"{place}/{key}: missing" for key in stored if key not in found]
        shared = [key for key in stored if key in found]
    elif isinstance(stored, list) and isinstance(found, list) and len(stored) == len(found):
        missing, shared = [], range(len(stored))
    else:
        return [] if stored == found else [f"{place}: {stored!r} became {found!r}"]
    return missing + [f for key in shared for f in lost(stored[key], found[key], f"{place}/{key}")]
