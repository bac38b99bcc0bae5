"""Where someone speaks, by Silero's detector. Whisper invents words for all else."""

from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import torch

from emoflow.media.audio import FRAME, RATE, Samples

# The detector starts each call with no memory, so it is given this much of what came before.
_LEAD_IN = 32 * FRAME
# The start of a tune can pass for speech, but never as surely as a word does.
_SURE = 0.9


class Stretch(NamedTuple):
    start_s: float
    end_s: float

    @property
    def seconds(self) -> float:
        return self.end_s - self.start_s


@cache
def _silero() -> tuple[Any, Any]:
    # Its import cuts PyTorch down to one thread.
    threads = torch.get_num_threads()
    import silero_vad

    torch.set_num_threads(threads)
    return silero_vad.load_silero_vad(sequence=True), silero_vad.get_speech_timestamps_from_probs


def probabilities(blocks: Iterable[Samples]) -> Samples:
    """Of speech, in each whole frame."""
    found, held = [np.zeros(0, np.float32)], np.zeros(_LEAD_IN, np.float32)
    for block in blocks:
        held = np.concatenate([held, block])
        whole = len(held) // FRAME * FRAME
        found.append(_silero()[0].audio_forward(held[:whole], RATE)[_LEAD_IN // FRAME :])
        held = held[whole - _LEAD_IN :]
    return np.concatenate(found)


def stretches(speech: Samples, *, pause_s: float, pad_s: float, longest_s: float) -> list[Stretch]:
    """A shorter silence than `pause_s` ends no stretch."""
    found = _silero()[1](
        speech.tolist(),
        min_speech_duration_ms=150,
        min_silence_duration_ms=1000 * pause_s,
        speech_pad_ms=1000 * pad_s,
        max_speech_duration_s=longest_s,
    )
    return [
        Stretch(each["start"] / RATE, each["end"] / RATE)
        for each in found
        if speech[each["start"] // FRAME : each["end"] // FRAME + 1].max() >= _SURE
    ]
