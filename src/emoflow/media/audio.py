"""Decode a recording's audio at 16 kHz, one block at a time."""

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

SAMPLE_RATE = 16_000
FRAME_SAMPLES = 512
"""The speech detector gives one probability for this many samples."""
Samples = NDArray[np.float32]

_BLOCK_SAMPLES = 10 * SAMPLE_RATE
_MIN_GAP_S = 0.25


class AudioReader:
    """Reads time ranges from a recording.

    Ranges that are read in order of their start times need only one pass and little memory.
    """

    def __init__(self, path: Path, channel: int | None = None) -> None:
        """If `channel` is None, all channels are mixed into one."""
        self.path, self._channel = path, channel
        self._rewind()

    def _rewind(self) -> None:
        self._blocks = decode_blocks(self.path, stereo=self._channel is not None)
        self._buffer: Samples = np.zeros(0, np.float32)
        self._buffer_start = 0

    def read(self, start_s: float, end_s: float) -> Samples:
        """The samples in a time range.

        The result is shorter if the recording ends early. A start after its end is an InputError.
        """
        start, stop = max(round(start_s * SAMPLE_RATE), 0), max(round(end_s * SAMPLE_RATE), 0)
        if start < self._buffer_start:
            self._rewind()
        parts, end = [self._buffer], self._buffer_start + len(self._buffer)
        while end < stop or end <= start:
            try:
                block = next(self._blocks, None)
            except BaseException:
                self._rewind()
                raise
            if block is None:
                break
            if end <= start:
                parts, self._buffer_start = [], end
            parts.append(block[self._channel or 0])
            end += block.shape[1]
        self._buffer = np.concatenate(parts)
        if end <= start:
            raise container.past_the_end_error(self.path, start_s, end / SAMPLE_RATE)
        self._buffer, self._buffer_start = self._buffer[start - self._buffer_start :], start
        return self._buffer[: max(stop - start, 0)]


def decode_blocks(path: Path, *, stereo: bool = False, warn: bool = False) -> Generator[Samples]:
    """The audio in blocks of ten seconds, each with the shape (channels, samples)."""
    buffer = np.zeros((2 if stereo else 1, 0), np.float32)
    pending, count = [buffer], 0
    with container.open_media(path) as source:
        for piece in _resample(_decode_frames(source, path, warn), path, stereo):
            pending.append(piece)
            count += piece.shape[1]
            while count >= _BLOCK_SAMPLES:
                buffer = np.concatenate(pending, axis=1)
                yield buffer[:, :_BLOCK_SAMPLES]
                pending, count = [buffer[:, _BLOCK_SAMPLES:]], count - _BLOCK_SAMPLES
    if count:
        yield np.concatenate(pending, axis=1)


def _decode_frames(source: InputContainer, path: Path, warn: bool) -> Iterator[av.AudioFrame]:
    """Damaged packets are skipped, as a media player skips them."""
    decoded_frames = damaged_packets = 0
    for packet in source.demux(container.audio_stream(source, path)):
        try:
            frames = packet.decode()
        except av.InvalidDataError:
            damaged_packets += 1
            continue
        decoded_frames += len(frames)
        yield from frames
    if damaged_packets and not decoded_frames:
        raise container.damaged_file_error(path)
    if damaged_packets and warn:
        log.warning(
            "%s: damaged audio packets that were treated as silence: %d", path, damaged_packets
        )


def _resample(frames: Iterable[av.AudioFrame], path: Path, stereo: bool) -> Iterator[Samples]:
    """Resample the frames and fill gaps with silence, so that a sample's index gives its time."""
    layout, channel_count = ("stereo", 2) if stereo else ("mono", 1)
    first_time_s, position_s = None, 0.0
    # The sample rate can change within a file that was made by joining several files.
    for _, same_format in groupby(frames, lambda f: (f.sample_rate, f.layout.name, f.format.name)):
        resampler = av.AudioResampler("fltp", layout, SAMPLE_RATE)
        for frame in same_format:
            if frame.time is not None:
                first_time_s = frame.time if first_time_s is None else first_time_s
                if (gap_s := frame.time - first_time_s - position_s) > _MIN_GAP_S:
                    position_s += gap_s
                    container.check_length(path, position_s)
                    for remaining in range(round(gap_s * SAMPLE_RATE), 0, -_BLOCK_SAMPLES):
                        yield np.zeros((channel_count, min(remaining, _BLOCK_SAMPLES)), np.float32)
            position_s += frame.samples / frame.sample_rate
            container.check_length(path, position_s)
            yield from map(_to_samples, resampler.resample(frame))
        yield from map(_to_samples, resampler.resample(None))


def _to_samples(frame: av.AudioFrame) -> Samples:
    return np.nan_to_num(frame.to_ndarray().astype(np.float32), posinf=1, neginf=-1)


def frame_levels_db(samples: Samples, frame_samples: int) -> Samples:
    """The level of each complete frame along the last axis, in dB relative to full scale."""
    count = samples.shape[-1] // frame_samples
    frames = samples[..., : count * frame_samples].reshape(
        *samples.shape[:-1], count, frame_samples
    )
    levels: Samples = 10 * np.log10(np.square(frames).mean(axis=-1) + np.float32(1e-10))
    return levels


def encode(samples: Samples, format: str) -> bytes:
    """The samples as the bytes of a `wav` or `mp3` file."""
    file = io.BytesIO()
    with av.open(file, "w", format=format) as out:
        codec = {"wav": "pcm_s16le", "mp3": "mp3"}[format]
        stream = out.add_stream(codec, rate=SAMPLE_RATE, layout="mono", bit_rate=24_000)
        assert isinstance(stream, av.AudioStream)
        frame = av.AudioFrame.from_ndarray(samples.clip(-1, 1)[np.newaxis], "fltp", "mono")
        frame.sample_rate = SAMPLE_RATE
        out.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()
