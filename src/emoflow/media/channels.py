"""Telling a two-track call from plain stereo, and keeping each track free of the other's voice."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from emoflow.media import audio

_STEP = audio.RATE // 10
_APART_DB = 12
_ACTIVE_BELOW_PEAK_DB = 30
# In a call, one side is alone in at least this share of the sound, and each has at least this.
_ALONE, _EACH = 0.6, 0.01
_ECHO_MARGIN_DB = 6


@dataclass(frozen=True)
class Tracks:
    levels: audio.Samples
    """Of both channels, in each tenth of a second."""
    alone: NDArray[np.bool_]

    def is_own(self, channel: int, frames: int) -> NDArray[np.bool_]:
        """For each of the detector's frames, whether it holds more than the other side's echo."""
        lead = self.levels[channel] - self.levels[1 - channel]
        own = lead > np.median(lead[self.alone[1 - channel]]) + _ECHO_MARGIN_DB
        # One odd step among its neighbours is a delayed echo, or a dip between two words.
        own = np.convolve(own, np.ones(5), "same") >= 3
        return own[np.minimum(np.arange(frames) * audio.FRAME // _STEP, len(own) - 1)]


def two_tracks(path: Path) -> Tracks | None:
    """None where both channels carry the same voices, or one is dead."""
    each = [audio.decibels(block, _STEP) for block in audio.blocks(path, stereo=True)]
    levels = np.concatenate(each, axis=1) if each else np.zeros((2, 0), np.float32)
    if levels.shape[1] < 5:
        return None
    louder = levels.max(axis=0)
    active = louder > np.percentile(louder, 99) - _ACTIVE_BELOW_PEAK_DB
    alone = active & (levels - levels[::-1] > _APART_DB)
    shares = alone.sum(axis=1) / active.sum()
    return Tracks(levels, alone) if shares.sum() >= _ALONE and shares.min() >= _EACH else None
