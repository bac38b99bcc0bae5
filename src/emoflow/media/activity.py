"""Find the speech in a recording with Silero's voice activity detector.

Only the speech is given to Whisper, because it invents words for silence and music.
"""

from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import torch

from emoflow.media.audio import FRAME_SAMPLES, SAMPLE_RATE, Samples

# The detector forgets its state between calls, so each call repeats this many earlier samples.
_CONTEXT_SAMPLES = 32 * FRAME_SAMPLES
# A segment must reach this probability at least once. Music can score as speech, but not so high.
_MIN_PEAK_PROBABILITY = 0.9


class SpeechSegment(NamedTuple):
    start_s: float
    end_s: float

    @property
    def seconds(self) -> float:
        return self.end_s - self.start_s


@cache
def _load_silero() -> tuple[Any, Any]:
    """The model, and the function that turns its probabilities into timestamps."""
    # Importing silero_vad sets PyTorch to one thread, so the setting is restored afterwards.
    threads = torch.get_num_threads()
    import silero_vad

    torch.set_num_threads(threads)
    return silero_vad.load_silero_vad(sequence=True), silero_vad.get_speech_timestamps_from_probs


def speech_probabilities(blocks: Iterable[Samples]) -> Samples:
    """The probability of speech in each complete frame of FRAME_SAMPLES samples."""
    model, _ = _load_silero()
    results, buffer = [np.zeros(0, np.float32)], np.zeros(_CONTEXT_SAMPLES, np.float32)
    for block in blocks:
        buffer = np.concatenate([buffer, block])
        usable_length = len(buffer) // FRAME_SAMPLES * FRAME_SAMPLES
        results.append(
            model.audio_forward(buffer[:usable_length], SAMPLE_RATE)[
                _CONTEXT_SAMPLES // FRAME_SAMPLES :
            ]
        )
        buffer = buffer[usable_length - _CONTEXT_SAMPLES :]
    return np.concatenate(results)


def speech_segments(
    probabilities: Samples, *, min_pause_s: float, padding_s: float, max_duration_s: float
) -> list[SpeechSegment]:
    """The parts that contain speech. A pause shorter than `min_pause_s` does not end one."""
    _, find_timestamps = _load_silero()
    timestamps = find_timestamps(
        probabilities.tolist(),
        min_speech_duration_ms=150,
        min_silence_duration_ms=1000 * min_pause_s,
        speech_pad_ms=1000 * padding_s,
        max_speech_duration_s=max_duration_s,
    )
    segments = []
    for timestamp in timestamps:
        start, end = timestamp["start"], timestamp["end"]
        if (
            probabilities[start // FRAME_SAMPLES : end // FRAME_SAMPLES + 1].max()
            >= _MIN_PEAK_PROBABILITY
        ):
            segments.append(SpeechSegment(start / SAMPLE_RATE, end / SAMPLE_RATE))
    return segments
