"""Still pictures from a stretch of video."""

import io
from pathlib import Path

import av
from PIL.Image import Image

from emoflow.media import container

_LONGEST_SIDE = 768


def sampled(path: Path, start_s: float, end_s: float, count: int) -> list[bytes]:
    """JPEGs from the middles of `count` equal parts."""
    with container.opened(path) as source:
        stream = container.moving_picture(source)
        if stream is None:
            raise container.NoTrackError(f"{path} has no video track; give a file with one")
        if stream.codec_context is None or stream.time_base is None:
            raise container.damaged(path)
        origin = (source.start_time or 0) / av.time_base
        length = source.duration / av.time_base if source.duration else None
        if length is not None and start_s >= length:
            raise container.past_the_end(path, start_s, length)
        end_s = min(end_s, length or end_s)
        wanted = [start_s + (end_s - start_s) * (n + 0.5) / count for n in range(count)]
        if start_s:
            source.seek(int((origin + wanted[0]) / stream.time_base), stream=stream)
        found, last = [], None
        for last in source.decode(stream):
            if (last.time or 0) - origin >= wanted[0]:
                found.append(_jpeg(last))
                wanted = [time for time in wanted if time > (last.time or 0) - origin]
                if not wanted:
                    break
        if last is None:
            raise container.damaged(path)
        if not found and length is None and (last.time or 0) - origin < start_s:
            raise container.past_the_end(path, start_s, (last.time or 0) - origin)
        return found or [_jpeg(last)]


def _jpeg(frame: av.VideoFrame) -> bytes:
    picture: Image = frame.to_image().rotate(frame.rotation, expand=True)  # type: ignore[no-untyped-call]
    picture.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=85)
    return file.getvalue()
