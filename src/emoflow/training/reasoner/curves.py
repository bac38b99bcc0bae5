"""A run's log of each update, `metrics.jsonl`, read back as curves. It holds numbers alone."""

import json
import math
import re
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import Any

from emoflow.core.errors import InputError

METRICS_FILE = "metrics.jsonl"

_TITLES = {
    "reward": "reward",
    "entropy": "entropy",
    "completions/mean_length": "answer length, tokens",
    "loss": "loss",
    "clip_ratio/region_mean": "share of tokens clipped",
    "kl": "KL",
    "sampling/rounds": "rounds of sampling",
}
_TERM = re.compile(r"rewards/(.+)/mean")


def read_curves(folder: Path) -> dict[str, dict[int, float]]:
    """Values by measure and step. Those of a rollout are there only at its first update."""
    entries = _entries(folder)
    keys = dict.fromkeys(key for entry in entries for key in entry)
    titles = _TITLES | {key: found[1] for key in keys if (found := _TERM.fullmatch(key))}
    curves = {
        title: {entry["step"]: entry[key] for entry in entries if entry.get(key) is not None}
        for key, title in titles.items()
    }
    if not any(curves.values()):
        raise InputError(f"{folder} has logged no update yet; wait for the first")
    return {title: points for title, points in curves.items() if points}


def reward_by_epoch(folder: Path) -> list[float]:
    """The mean reward of the answers that were sampled in each pass over the prompts."""
    rewards = defaultdict(list)
    for entry in _entries(folder):
        if "reward" in entry:
            rewards[math.ceil(round(entry["epoch"], 6))].append(entry["reward"])
    return [round(fmean(values), 3) for values in rewards.values()]


def _entries(folder: Path) -> list[dict[str, Any]]:
    file = folder / METRICS_FILE
    if not file.is_file():
        raise InputError(f"{file} is missing; give the folder of a run that trains an LLM")
    try:
        # What follows the last line break is a line that a run is still writing.
        entries = [json.loads(line) for line in file.read_bytes().split(b"\n")[:-1]]
        return [entry | {"step": entry["step"]} for entry in entries]
    except (ValueError, TypeError, KeyError):
        raise InputError(f"{file} is not a log that `train` wrote; restore it") from None
