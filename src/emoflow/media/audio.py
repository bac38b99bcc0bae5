"""A recording's sound at 16 kHz, a piece at a time."""

import io
import logging
from collections.abc import Generator, Iterable, Iterator
from itertools import groupby
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from emoflow.media import container

log = logging.getLogger(__name__)

RATE = 16_000
FRAME = 512
"""The number of samples that the speech detector judges at a time."""
Samples = NDArray[np.float32]

_BLOCK = 10 * RATE
_GAP_S = 0.25


class Tape:
    """Cuts from a recording. In order of their starts, they cost one pass and little memory."""

    def __init__(self, path: Path, channel: int | None = None) -> None:
        """With no channel, all are mixed."""
        self.path, self._channel = path, channel
        self._rewind()

    def _rewind(self) -> None:
        self._blocks = blocks(self.path, stereo=self._channel is not None)
        self._held: Samples = np.zeros(0, np.float32)
        self._first = 0

    def cut(self, start_s: float, end_s: float) -> Samples:
        """As much of it as the recording has. One that starts past the end is refused."""
        start, stop = max(round(start_s * RATE), 0), max(round(end_s * RATE), 0)
        if start < self._first:
            self._rewind()
        parts, end = [self._held], self._first + len(self._held)
        while end < stop or end <= start:
            try:
                block = next(self._blocks, None)
            except BaseException:
                self._rewind()
                raise
            if block is None:
                break
            if end <= start:
                parts, self._first = [], end
            parts.append(block[self._channel or 0])
            end += block.shape[1]
        self._held = np.concatenate(parts)
        if end <= start:
            raise container.past_the_end(self.path, start_s, end / RATE)
        self._held, self._first = self._held[start - self._first :], start
        return self._held[: max(stop - start, 0)]


def blocks(path: Path, *, stereo: bool = False, warn: bool = False) -> Generator[Samples]:
    """Channels by samples, ten seconds at a time."""
    held = np.zeros((1 + stereo, 0), np.float32)
    pending, count = [held], 0
    with container.opened(path) as source:
        for piece in _on_time(_decoded(source, path, warn), path, stereo):
            pending.append(piece)
            count += piece.shape[1]
            while count >= _BLOCK:
                held = np.concatenate(pending, axis=1)
                yield held[:, :_BLOCK]
                pending, count = [held[:, _BLOCK:]], count - _BLOCK
    if count:
        yield np.concatenate(pending, axis=1)


def _decoded(source: InputContainer, path: Path, warn: bool) -> Iterator[av.AudioFrame]:
    """A damaged packet is passed over, as a player would."""
    good = bad = 0
    for packet in source.demux(container.sound(source, path)):
        try:
            frames = packet.decode()
        except av.InvalidDataError:
            bad += 1
            continue
        good += len(frames)
        yield from frames
    if bad and not good:
        raise container.damaged(path)
    if bad and warn:
        log.warning("%s: damaged packets of sound, taken for silence: %d", path, bad)


def _on_time(frames: Iterable[av.AudioFrame], path: Path, stereo: bool) -> Iterator[Samples]:
    """Resampled, with silence in any gap, so that a sample's place tells its time."""
    layout, origin, heard_s = "stereo" if stereo else "mono", None, 0.0
    # Files that were joined end to end may change their rate midway.
    for _, run in groupby(frames, lambda f: (f.sample_rate, f.layout.name, f.format.name)):
        resampler = av.AudioResampler("fltp", layout, RATE)
        for frame in run:
            if frame.time is not None:
                origin = frame.time if origin is None else origin
                if (gap := frame.time - origin - heard_s) > _GAP_S:
                    heard_s += gap
                    container.check_length(path, heard_s)
                    for left in range(round(gap * RATE), 0, -_BLOCK):
                        yield np.zeros((1 + stereo, min(left, _BLOCK)), np.float32)
            heard_s += frame.samples / frame.sample_rate
            container.check_length(path, heard_s)
            yield from map(_samples, resampler.resample(frame))
        yield from map(_samples, resampler.resample(None))


def _samples(frame: av.AudioFrame) -> Samples:
    return np.nan_to_num(frame.to_ndarray().astype(np.float32), posinf=1, neginf=-1)


def decibels(samples: Samples, frame: int) -> Samples:
    """The level of each whole frame along the last axis, where full scale is 0."""
    count = samples.shape[-1] // frame
    frames = samples[..., : count * frame].reshape(*samples.shape[:-1], count, frame)
    levels: Samples = 10 * np.log10(np.square(frames).mean(axis=-1) + np.float32(1e-10))
    return levels


def encoded(samples: Samples, format: str) -> bytes:
    """As a `wav` or an `mp3` file."""
    file = io.BytesIO()
    with av.open(file, "w", format=format) as out:
        codec = {"wav": "pcm_s16le", "mp3": "mp3"}[format]
        stream = out.add_stream(codec, rate=RATE, layout="mono", bit_rate=24_000)
        assert isinstance(stream, av.AudioStream)
        frame = av.AudioFrame.from_ndarray(samples.clip(-1, 1)[np.newaxis], "fltp", "mono")
        frame.sample_rate = RATE
        out.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()
