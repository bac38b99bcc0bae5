"""Measure how one utterance was spoken: pitch, loudness, speech rate and pauses."""

from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from swift_f0 import SwiftF0

from emoflow.media import activity
from emoflow.media.audio import SAMPLE_RATE, Samples

_MIN_VOICED_CONFIDENCE = 0.5
_MIN_VOICED_S = 0.15
_MIN_ABOVE_NOISE_DB = 10
_SPEECH_BELOW_PEAK_DB = 30
_MIN_PAUSE_S = 0.4
_MIN_LETTERS_FOR_RATE = 12


class Prosody(NamedTuple):
    pitch_hz: float
    range_hz: float
    """The distance between the 10th and the 90th percentile of the pitch."""
    movement: float
    """The change in pitch from the first third of the utterance to the last, in semitones."""
    loudness_db: float
    rate: float | None
    """Letters per second, not counting pauses. None if the utterance is too short to tell."""
    pauses_s: tuple[float, ...]


@cache
def _load_pitch_detector() -> Any:
    return SwiftF0(threads=1)


def measure_prosody(samples: Samples, text: str) -> Prosody | None:
    """None if there is too little voiced sound, or if it is not clearly louder than the noise."""
    probabilities = activity.speech_probabilities([samples])
    segments = activity.speech_segments(
        probabilities, min_pause_s=_MIN_PAUSE_S, padding_s=0, max_duration_s=float("inf")
    )
    if not segments:
        return None
    track = _load_pitch_detector().detect(samples, SAMPLE_RATE)
    times, levels = track.timestamps, track.loudness_db
    is_speech = np.any([(start <= times) & (times < end) for start, end in segments], axis=0)
    is_voiced = is_speech & (track.confidence >= _MIN_VOICED_CONFIDENCE)
    step_s = times[1] - times[0]
    if is_voiced.sum() * step_s < _MIN_VOICED_S:
        return None
    loudness = float(np.median(levels[is_voiced]))
    # The noise level can be estimated only if some of the audio is not speech.
    if (~is_speech).sum() >= 5 and loudness - np.percentile(levels, 5) < _MIN_ABOVE_NOISE_DB:
        return None

    pitch = track.pitch_hz[is_voiced]
    low, middle, high = np.percentile(pitch, [10, 50, 90]).tolist()
    first, _, last = map(np.median, np.array_split(pitch, 3))
    pauses = tuple(after.start_s - before.end_s for before, after in pairwise(segments))
    loud_times = times[is_speech & (levels > levels[is_speech].max() - _SPEECH_BELOW_PEAK_DB)]
    seconds = float(loud_times[-1] - loud_times[0]) - sum(pauses)
    letters = sum(map(str.isalnum, text))
    rate = letters / seconds if letters >= _MIN_LETTERS_FOR_RATE and seconds > 0.5 else None
    return Prosody(middle, high - low, semitones(last, first), loudness, rate, pauses)


def semitones(pitch_hz: float, from_hz: float) -> float:
    return float(12 * np.log2(pitch_hz / from_hz))
