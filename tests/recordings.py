"""Media files that the tests make for themselves."""

import av
import numpy as np

RATE = 16_000


def tone(seconds, hertz=440):
    return (0.3 * np.sin(2 * np.pi * hertz * np.arange(int(seconds * RATE)) / RATE)).astype("f4")


def silence(seconds):
    return np.zeros(int(seconds * RATE), "f4")


def melody(seconds):
    """Plucked chords, as hold music."""
    generator = np.random.default_rng(0)
    roots = 220 * 2 ** (generator.choice([0, 2, 4, 5, 7, 9], 2 * seconds) / 12)
    fade = np.exp(-np.linspace(0, 3, RATE // 2), dtype="f4")
    chords = (sum(tone(0.5, root * step) for step in (1, 1.26, 1.5, 2)) for root in roots)
    return np.concatenate([chord * fade / 2 for chord in chords])


def write(path, sound=None, codec="pcm_s16le", greys=(), video_codec="mpeg4", title=None):
    """`sound` is one channel or a pair. The picture is one of `greys` a second."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(path, "w") as out:
        packets = []
        if title:
            out.metadata["title"] = title
        picture = out.add_stream(video_codec, rate=10, width=64, height=48) if greys else None
        if sound is not None:
            channels = np.atleast_2d(np.array(sound, "f4"))
            layout = "mono" if len(channels) == 1 else "stereo"
            stream = out.add_stream(codec, rate=RATE if "pcm" in codec else 48_000, layout=layout)
            frame = av.AudioFrame.from_ndarray(channels, "fltp", layout)
            frame.sample_rate, frame.pts = RATE, 0
            packets += [*stream.encode(frame), *stream.encode(None)]
        for grey in np.repeat(greys, 10):
            packets += picture.encode(av.VideoFrame.from_ndarray(np.full((48, 64, 3), grey, "u1")))
        out.mux(packets + (picture.encode(None) if picture else []))
    return path
