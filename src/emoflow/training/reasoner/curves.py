"""Read a training run's `metrics.jsonl` as curves. The file holds only numbers, never text."""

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
_REWARD_TERM_KEY = re.compile(r"rewards/(.+)/mean")


def read_curves(folder: Path) -> dict[str, dict[int, float]]:
    """Each metric's values by step. A rollout's metrics are logged only at its first update."""
    entries = _read_entries(folder)
    keys = dict.fromkeys(key for entry in entries for key in entry)
    titles = _TITLES | {key: match[1] for key in keys if (match := _REWARD_TERM_KEY.fullmatch(key))}
    curves = {
        title: {entry["step"]: entry[key] for entry in entries if entry.get(key) is not None}
        for key, title in titles.items()
    }
    if not any(curves.values()):
        raise InputError(f"{folder} has logged no update yet; try again after the first one")
    return {title: points for title, points in curves.items() if points}


def reward_by_epoch(folder: Path) -> list[float]:
    """The mean reward of the answers sampled in each epoch."""
    rewards = defaultdict(list)
    for entry in _read_entries(folder):
        if "reward" in entry:
            rewards[math.ceil(round(entry["epoch"], 6))].append(entry["reward"])
    return [round(fmean(values), 3) for values in rewards.values()]


def _read_entries(folder: Path) -> list[dict[str, Any]]:
    file = folder / METRICS_FILE
    if not file.is_file():
        raise InputError(f"{file} is missing; give the folder of a run that trains an LLM")
    try:
        # Skip the text after the last line break, because a running job may still be writing it.
        entries = [json.loads(line) for line in file.read_bytes().split(b"\n")[:-1]]
        return [entry | {"step": entry["step"]} for entry in entries]
    except (ValueError, TypeError, KeyError):
        raise InputError(f"{file} is not a log that `train` wrote; restore it") from None
