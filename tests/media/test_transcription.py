"""Recordings as input, on the real Whisper, speech detector and speaker model."""

import json
import zipfile

import numpy as np
import pytest

import emoflow
from benchmarks.transcripts import reference, scores
from emoflow.media import audio, voices, whisper
from emoflow.media.rttm import Rttm
from tests.paths import PARCEL
from tests.recordings import melody, silence, tone, write


def test_words_and_speakers_of_one_track(samples):
    path = samples / "two_speaker" / "pyannote_sample.wav"
    (heard,) = emoflow.read(path)
    assert (heard.id, set(heard.speakers)) == ("pyannote_sample", {"Speaker 1", "Speaker 2"})
    error_rate, right_speaker, _ = scores(reference(path.with_suffix(".stm")), heard)
    assert error_rate < 25
    assert right_speaker > 80


def test_a_two_track_call_to_a_report_that_plays(samples, cli, tmp_path, show):
    call = samples / "two_speaker" / "aws_call49_stereo_60s_DERIVED.wav"
    agent, caller = (audio.AudioReader(call, channel).read(0, 9) for channel in (0, 1))
    # Each side echoes the other, and hold music comes first.
    sides = [
        np.concatenate([melody(8), a + 0.05 * b]) for a, b in ((agent, caller), (caller, agent))
    ]
    sides[1][: 8 * audio.SAMPLE_RATE] = 0
    path, report = write(tmp_path / "call.m4a", sides, "aac"), tmp_path / "report.html"
    flags = ("--language", "English", "--speaker-role", "Channel 2=customer")
    assert "a speaker on each channel" in cli("analyze", path, "-o", report, *flags).err

    page = show(report.read_text())
    turns = json.loads(page.text_content("#data"))[0]["turns"]
    (named,) = (turn for turn in turns if "name is" in turn["text"])
    assert (named["speaker"], named["role"]) == ("Channel 2", "customer")
    assert turns[0]["speaker"] == "Channel 1"
    assert turns[0]["startS"] > 7.5
    assert 11.5 < named["startS"] < 13
    page.evaluate("() => { const A = Audio; Audio = function (s) { return window.a = new A(s) } }")
    page.click(f"#turn-{named['id']} .play")
    assert page.inner_text(f"#turn-{named['id']} .play") == "■ Stop"
    page.locator(f"#turn-{named['id']} .play", has_text="Play").wait_for()
    assert page.evaluate("() => a.ended && a.duration > 1 && a.duration < 4")


def test_speakers_from_an_rttm_file(samples, cli, tmp_path):
    whole = samples / "two_speaker" / "pyannote_sample.wav"
    path = write(tmp_path / "start.wav", audio.AudioReader(whole).read(0, 18))
    flags = ("--rttm", whole.with_suffix(".rttm"), "--language", "en-US")
    record = json.loads(cli("convert", path, *flags).out)
    said = {u["speaker"] for u in record["utterances"] if "Texas" in u["text"]}
    assert said == {"speaker91"}
    assert record["utterances"][0]["speaker"] == "speaker90"


def test_silence_and_music_give_no_words(cli, tmp_path):
    write(tmp_path / "calls" / "a.wav", silence(5))
    write(tmp_path / "calls" / "b.mp3", np.concatenate([tone(2), melody(20)]), "mp3")
    result = cli("convert", tmp_path / "calls")
    assert (result.status, result.out, result.err.count("no speech was heard")) == (1, "", 2)


def test_subtitles_notes_are_no_speech():
    words = [" [soft", " music]", " Hello", " (laughs)", " there.", " ♪", " la", " la"]
    kept = whisper._drop_subtitle_notes([{"text": word} for word in words])
    assert "".join(chunk["text"] for chunk in kept) == " Hello there."


def test_what_cannot_be_heard_names_the_cause(cli, tmp_path, saved):
    good = write(tmp_path / "good.wav", tone(1))
    with zipfile.ZipFile(tmp_path / "calls.zip", "w") as archive:
        archive.write(good, "call")
    for arguments, cause in (
        ([write(tmp_path / "mute.mp4", greys=[0])], "has no audio track"),
        ([saved(b"\0\1\2" * 999, "bad.mp3")], "is damaged"),
        ([saved(good.read_bytes()[:20], "cut.wav")], "is damaged"),
        ([tmp_path / "calls.zip"], "this is a recording"),
        ([good, "--rttm", PARCEL], "no SPEAKER line"),
        ([good, "--speakers", "0"], "whole number"),
        ([PARCEL, "--speakers", "2"], "is for a recording"),
    ):
        result = cli("convert", *arguments)
        assert result.status
        assert cause in result.err


def test_text_is_no_recording_whatever_its_name(saved):
    (found,) = emoflow.read(saved("ID3: Hello\nAna: Hi\nID3: Bye", "call.mp3"))
    assert len(found.utterances) == 3


def test_rttm_as_tools_write_it(saved, tmp_path, caplog):
    lines = [";; made by a tool", "SPEAKER other 1 0 9 <NA> <NA> X", "", "SPEKER call 1 0 1"]
    lines += ["speaker\tCall 1 0,5 6 <NA> <NA> A <NA>", "SPEAKER call 1 2 1 <NA> <NA> B"]
    path = saved("\r\n".join([*lines, "SPEAKER call 1 8 1 <NA> <NA> B"]))
    rttm = Rttm(path, tmp_path / "call.wav")
    assert [rttm.speaker(start, start + 0.2) for start in (0, 2.2, 7.5)] == ["A", "A", "B"]
    assert "do not start with SPEAKER: 1 (line 4)" in caplog.text
    with pytest.raises(emoflow.InputError, match="but not third"):
        Rttm(path, tmp_path / "third.wav")
    with pytest.raises(emoflow.InputError, match="line 1: write it as"):
        Rttm(saved("SPEAKER call 1 nan 1 <NA> <NA> A"), tmp_path / "call.wav")


@pytest.mark.parametrize("people", [1, 2, 4])
@pytest.mark.parametrize("is_told", [False, True])
def test_voices_are_grouped_and_a_cough_is_nobody(people, is_told):
    generator = np.random.default_rng(people)
    truth = np.arange(40) % people
    vectors = np.abs(
        generator.normal(size=(people, 256))[truth] + generator.normal(0, 0.4, (40, 256))
    )
    vectors = np.vstack([vectors, np.eye(256)[:1]])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    groups = voices.group_by_speaker(vectors, [3.0] * 40 + [1.2], people if is_told else None)
    assert groups[:40] == truth.tolist()
    assert max(groups) == people - 1


def test_a_wrong_model_or_output_costs_no_transcription(cli, tmp_path):
    path = write(tmp_path / "call.wav", silence(1))
    assert "no such model" in cli("analyze", path, "--model", "absent").err
    assert "check the path" in cli("convert", path, "-o", tmp_path / "absent" / "a.jsonl").err


def test_too_long_a_recording_is_refused_before_transcription(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("emoflow.media.container.MAX_DURATION_S", 1)
    assert "split it into parts" in cli("convert", write(tmp_path / "long.wav", tone(2))).err


def test_a_missing_extra_is_named(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("emoflow.extras.find_spec", lambda name: None)
    assert 'pip install ".[media]"' in cli("convert", write(tmp_path / "a.wav", tone(1))).err
