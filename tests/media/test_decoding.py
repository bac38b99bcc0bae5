"""Decoding with PyAV. These tests need no PyTorch."""

import io
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from emoflow import InputError
from emoflow.media import audio, channels, container, frames
from emoflow.media.recordings import is_recording
from tests.recordings import RATE, silence, tone, write


@pytest.mark.parametrize(
    ("ending", "codec"),
    [
        ("wav", "pcm_s16le"),
        ("mp3", "mp3"),
        ("m4a", "aac"),
        ("mp4", "aac"),
        ("mkv", "flac"),
        ("webm", "libopus"),
    ],
)
def test_each_container_is_known_by_its_content_and_keeps_time(tmp_path, ending, codec):
    sound = np.concatenate([silence(1), tone(1), silence(1)])
    path = write(tmp_path / f"call.{ending}", sound, codec).rename(tmp_path / "download")
    assert is_recording(path)
    reader = audio.AudioReader(path)
    levels = [np.abs(reader.read(*times)).mean() for times in ((0, 0.9), (1.1, 1.9), (2.1, 3))]
    assert levels == pytest.approx([0, 0.19, 0], abs=0.02)


@pytest.mark.parametrize(("ending", "codec"), [("wav", "pcm_s16le"), ("mkv", "flac")])
def test_a_title_that_is_not_utf8_does_not_stop_decoding(tmp_path, saved, ending, codec):
    clean = write(tmp_path / f"clean.{ending}", tone(1), codec, title="Cafe call")
    content = clean.read_bytes().replace(b"Cafe call", "Café call".encode("latin-1"))
    assert content != clean.read_bytes()
    path = saved(content, f"latin1.{ending}")
    assert container.read_info(path) == container.read_info(clean)
    assert np.array_equal(audio.AudioReader(path).read(0, 1), audio.AudioReader(clean).read(0, 1))


@pytest.fixture(scope="module")
def ramp(tmp_path_factory):
    sound = np.linspace(0, 1, 25 * RATE, dtype="f4")
    return write(tmp_path_factory.mktemp("ramp") / "ramp.wav", sound, "pcm_f32le"), sound


@settings(max_examples=30)
@given(st.lists(st.tuples(st.integers(0, 49), st.integers(0, 30)), max_size=5))
def test_cuts_in_any_order_are_slices(ramp, cuts):
    reader = audio.AudioReader(ramp[0])
    for start, length in cuts:
        expected = ramp[1][start * RATE // 2 : (start + length) * RATE // 2]
        assert np.array_equal(reader.read(start / 2, (start + length) / 2), expected)


def test_a_cut_past_the_end_says_so_and_spoils_no_other(ramp):
    reader = audio.AudioReader(ramp[0])
    for _ in range(2):
        with pytest.raises(InputError, match=r"starts at 40\.0 s and .* ends at 25\.0 s"):
            reader.read(40, 41)
    assert len(reader.read(1, 2)) == RATE


def test_memory_does_not_follow_the_length(tmp_path):
    path = write(tmp_path / "long.wav", silence(300))
    tracemalloc.start()
    assert len(audio.AudioReader(path).read(298, 299)) == RATE
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 300 * RATE * 4 / 4


def test_too_long_a_recording_is_refused(ramp, monkeypatch):
    monkeypatch.setattr(container, "MAX_DURATION_S", 20)
    with pytest.raises(InputError, match="split it into parts"):
        container.read_info(ramp[0])


def test_frames_come_from_the_stretch(tmp_path):
    path = write(tmp_path / "film.mp4", greys=[0, 60, 120, 180, 240])

    def greys(*stretch):
        files = frames.sample_frames(path, *stretch)
        return [Image.open(io.BytesIO(file)).getpixel((9, 9))[0] for file in files]

    assert greys(1, 4, 3) == pytest.approx([60, 120, 180], abs=6)
    assert greys(4, 99, 1) == pytest.approx([240], abs=6)
    with pytest.raises(InputError, match=r"ends at 5\.0 s"):
        greys(7, 8, 1)


def test_a_playlist_leads_to_no_other_file(tmp_path, saved, monkeypatch):
    write(tmp_path / "secret.wav", tone(1))
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="damaged or is not a recording"):
        audio.AudioReader(saved("ffconcat version 1.0\nfile secret.wav\n", "call.wav")).read(0, 1)


def test_two_tracks_are_told_from_stereo(tmp_path):
    left, right = np.concatenate([tone(2), silence(2)]), np.concatenate([silence(2), tone(2, 300)])

    def tracks(*sound):
        return channels.detect_call_channels(write(tmp_path / "call.wav", sound))

    assert tracks(left + right, left + right) is None
    assert tracks(left + 0.6 * right, 0.6 * left + right) is None
    assert tracks(left + right, silence(4)) is None
    own = tracks(left + 0.1 * right, 0.1 * left + right).has_own_speech(0, 125)
    assert own[:58].all()
    assert not own[66:].any()
