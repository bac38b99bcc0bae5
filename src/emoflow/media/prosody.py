"""Measuring how one utterance was spoken."""

from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from swift_f0 import SwiftF0

from emoflow.media import activity
from emoflow.media.audio import RATE, Samples

_VOICED = 0.5
_LEAST_VOICED_S = 0.15
_LEAST_OVER_NOISE_DB = 10
_SPEECH_BELOW_PEAK_DB = 30
_PAUSE_S = 0.4
_LEAST_LETTERS = 12


class Prosody(NamedTuple):
    pitch_hz: float
    range_hz: float
    """From the 10th percentile to the 90th."""
    movement: float
    """In semitones, from the first third to the last."""
    loudness_db: float
    rate: float | None
    """Letters a second, pauses left out. None where there are too few to tell."""
    pauses_s: tuple[float, ...]


@cache
def _detector() -> Any:
    return SwiftF0(threads=1)


def measured(samples: Samples, text: str) -> Prosody | None:
    """None where no voice stands clear of the noise for long enough."""
    speech = activity.probabilities([samples])
    spoken = activity.stretches(speech, pause_s=_PAUSE_S, pad_s=0, longest_s=float("inf"))
    if not spoken:
        return None
    track = _detector().detect(samples, RATE)
    times, levels = track.timestamps, track.loudness_db
    inside = np.any([(start <= times) & (times < end) for start, end in spoken], axis=0)
    voiced, step = inside & (track.confidence >= _VOICED), times[1] - times[0]
    if voiced.sum() * step < _LEAST_VOICED_S:
        return None
    loudness = float(np.median(levels[voiced]))
    # A cut that is speech from end to end shows nothing of the noise.
    if (~inside).sum() >= 5 and loudness - np.percentile(levels, 5) < _LEAST_OVER_NOISE_DB:
        return None

    pitch = track.pitch_hz[voiced]
    low, middle, high = np.percentile(pitch, [10, 50, 90]).tolist()
    first, _, last = map(np.median, np.array_split(pitch, 3))
    pauses = tuple(after.start_s - before.end_s for before, after in pairwise(spoken))
    loud = times[inside & (levels > levels[inside].max() - _SPEECH_BELOW_PEAK_DB)]
    seconds, letters = float(loud[-1] - loud[0]) - sum(pauses), sum(map(str.isalnum, text))
    rate = letters / seconds if letters >= _LEAST_LETTERS and seconds > 0.5 else None
    return Prosody(middle, high - low, semitones(last, first), loudness, rate, pauses)


def semitones(pitch_hz: float, from_hz: float) -> float:
    return float(12 * np.log2(pitch_hz / from_hz))
