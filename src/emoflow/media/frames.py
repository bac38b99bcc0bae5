"""Take still pictures from a time range of a video."""

import io
import math
from pathlib import Path

import av
from PIL.Image import Image

from emoflow.media import container

_MAX_SIDE_PIXELS = 768


def sample_frames(
    path: Path, start_s: float, end_s: float, count: int, max_per_second: float | None = None
) -> list[bytes]:
    """Split the range into `count` equal parts, and return the middle frame of each as a JPEG.

    With `max_per_second`, a short range is split into fewer parts.
    """
    with container.open_media(path) as source:
        stream = container.video_stream(source)
        if stream is None:
            raise container.NoTrackError(f"{path} has no video track; give a file with one")
        if stream.codec_context is None or stream.time_base is None:
            raise container.damaged_file_error(path)
        file_start_s = (source.start_time or 0) / av.time_base
        duration_s = source.duration / av.time_base if source.duration else None
        if duration_s is not None and start_s >= duration_s:
            raise container.past_the_end_error(path, start_s, duration_s)
        end_s = min(end_s, duration_s or end_s)
        wanted_times = _middle_times(start_s, end_s, count, max_per_second)
        if start_s:
            source.seek(int((file_start_s + wanted_times[0]) / stream.time_base), stream=stream)
        pictures, frame, frame_s = [], None, 0.0
        for frame in source.decode(stream):
            frame_s = (frame.time or 0) - file_start_s
            if frame_s >= wanted_times[0]:
                pictures.append(_to_jpeg(frame))
                wanted_times = [time for time in wanted_times if time > frame_s]
                if not wanted_times:
                    break
        if frame is None:
            raise container.damaged_file_error(path)
        if not pictures and duration_s is None and frame_s < start_s:
            raise container.past_the_end_error(path, start_s, frame_s)
        return pictures or [_to_jpeg(frame)]


def _middle_times(
    start_s: float, end_s: float, count: int, max_per_second: float | None
) -> list[float]:
    if max_per_second:
        count = max(min(count, math.ceil((end_s - start_s) * max_per_second)), 1)
    return [start_s + (end_s - start_s) * (n + 0.5) / count for n in range(count)]


def _to_jpeg(frame: av.VideoFrame) -> bytes:
    picture: Image = frame.to_image().rotate(frame.rotation, expand=True)  # type: ignore[no-untyped-call]
    picture.thumbnail((_MAX_SIDE_PIXELS, _MAX_SIDE_PIXELS))
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=85)
    return file.getvalue()
