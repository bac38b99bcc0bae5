"""Detect a call with one speaker on each channel, and find the echo of the other channel."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from emoflow.media import audio

_STEP_SAMPLES = audio.SAMPLE_RATE // 10
# A channel speaks alone while it is this much louder than the other channel.
_ALONE_MARGIN_DB = 12
# Audio that is further below the peak than this counts as silence.
_ACTIVE_BELOW_PEAK_DB = 30
# In a call, one channel speaks alone for most of the active time, and each does for some of it.
_MIN_ALONE_SHARE = 0.6
_MIN_ALONE_SHARE_PER_CHANNEL = 0.01
_ECHO_MARGIN_DB = 6


@dataclass(frozen=True)
class CallChannels:
    levels: audio.Samples
    """The level of each channel in each tenth of a second, in dB."""
    alone: NDArray[np.bool_]
    """Whether each channel speaks alone in each tenth of a second."""

    def has_own_speech(self, channel: int, frame_count: int) -> NDArray[np.bool_]:
        """For each frame of the speech detector, whether the channel has more than an echo."""
        difference_db = self.levels[channel] - self.levels[1 - channel]
        echo_db = np.median(difference_db[self.alone[1 - channel]])
        is_above_echo = difference_db > echo_db + _ECHO_MARGIN_DB
        # Take the majority of five steps. One step that differs is a late echo or a short pause.
        is_above_echo = np.convolve(is_above_echo, np.ones(5), "same") >= 3
        steps = np.arange(frame_count) * audio.FRAME_SAMPLES // _STEP_SAMPLES
        return is_above_echo[np.minimum(steps, len(is_above_echo) - 1)]


def detect_call_channels(path: Path) -> CallChannels | None:
    """None if both channels carry the same voices, or if one channel is silent."""
    block_levels = [
        audio.frame_levels_db(block, _STEP_SAMPLES)
        for block in audio.decode_blocks(path, stereo=True)
    ]
    levels = np.concatenate(block_levels, axis=1) if block_levels else np.zeros((2, 0), np.float32)
    if levels.shape[1] < 5:
        return None
    louder = levels.max(axis=0)
    active = louder > np.percentile(louder, 99) - _ACTIVE_BELOW_PEAK_DB
    alone = active & (levels - levels[::-1] > _ALONE_MARGIN_DB)
    shares = alone.sum(axis=1) / active.sum()
    if shares.sum() < _MIN_ALONE_SHARE or shares.min() < _MIN_ALONE_SHARE_PER_CHANNEL:
        return None
    return CallChannels(levels, alone)
