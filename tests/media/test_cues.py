import base64
import json

import pytest

import emoflow
from emoflow.chat.client import UnusableError
from emoflow.media import phrasing, rules
from emoflow.media.prosody import Prosody
from tests.recordings import melody, silence, tone, write
from tests.scripted import Raw, cut_off

HEARD = "The pitch is high and rises. There is one short pause."
SEEN = "The speaker leans back. Their brows lift."
LAPPEN, MITTWOCH = "Der Lappen liegt auf dem Eisschrank.", "Das will sie am Mittwoch abgeben."


def record(saved, *turns, id="7"):
    utterances = [{"speaker": "Ana", "text": "You never sent it."} | turn for turn in turns]
    return saved(json.dumps({"id": id, "utterances": utterances}), "talk.jsonl")


def cues(result, kind):
    return [u.get("cues", {}).get(kind) for u in json.loads(result.out)["utterances"]]


@pytest.mark.parametrize(
    ("clip", "text", "reads_as"),
    [
        ("03a01Wa", LAPPEN, ["higher in pitch", "wider in pitch range"]),
        ("03a02Ta", MITTWOCH, ["slower", "narrower in pitch range"]),
        ("03a01Nc", LAPPEN, ["much the same"]),
    ],
)
def test_emodb_against_the_actors_neutral_clip(samples, cli, saved, clip, text, reads_as):
    turns = ({"text": t, "meta": {"audio": c}} for c, t in (("03a01Nc.wav", LAPPEN), (clip, text)))
    result = cli("cues", record(saved, *turns), "--media", samples / "emodb")
    first, second = cues(result, "audio")
    assert result.status == 0
    assert "no earlier turn" in first
    assert "Against" not in first
    assert all(words in second for words in reads_as)


def test_baselines_and_timing():
    usual = Prosody(120, 40, 0, -20, 15, ())
    raised = Prosody(180, 40, 3, -14, 15, (0.5, 1.2))
    turns = [("Ana", 0, usual), ("Bo", 1.5, raised), ("Ana", 6, usual), ("Ana", 8, usual)]
    turns += [("Ana", 10, raised), ("Ana", 12, raised), (None, 14, usual), (None, 16, raised)]
    utterances = [{"speaker": s, "text": "x", "start_s": t, "end_s": t + 2} for s, t, _ in turns]
    measures = {id: turn[2] for id, turn in enumerate(turns, 1)}
    said = dict(
        phrasing.describe_prosody(emoflow.from_record({"utterances": utterances}), measures)
    )
    assert "overlaps" in said[2]
    assert "rises towards the end, and there are 2 pauses of up to 1.2 s" in said[2]
    assert "2.5 s after" in said[3]
    assert "is much higher in pitch and louder." in said[6]
    assert "previous turn, it is much the same" in said[6]
    assert ["Against" in said[id] for id in (1, 2, 3, 7, 8)] == [False, False, True, False, False]


def test_each_fault_is_named_and_the_rest_is_done(cli, saved, tmp_path):
    folder = tmp_path / "clips"
    write(folder / "dia7utt1.wav", silence(1))
    write(folder / "dia7utt3.mp4", greys=[0])
    saved(b"\0junk" * 99, "clips/dia7utt4.mp4")
    write(folder / "season" / "7_5.WAV", melody(2))
    write(tmp_path / "outside.wav", tone(1))
    turns = [{}] * 5 + [{"meta": {"video": "../outside.wav"}}, {"cues": {"audio": "Mine."}}]
    result = cli("cues", record(saved, *turns), "--media", folder, "--modalities", "T+A")
    assert result.status == 1
    unclear = phrasing.UNCLEAR
    assert cues(result, "audio") == [unclear, None, None, None, unclear, None, "Mine."]
    causes = {2: "has no clip 'dia7utt2'", 3: "no audio track", 4: "is damaged", 6: "has no clip"}
    lines = result.err.splitlines()
    assert all(any(f"utterance {n}:" in s and c in s for s in lines) for n, c in causes.items())


def test_times_that_a_recording_lacks(cli, saved, tmp_path):
    path = write(tmp_path / "call.wav", silence(3))
    talk = record(
        saved, {"start_s": 50, "end_s": 52}, {}, {"start_s": 1}, {"start_s": 2, "end_s": 2}
    )
    result = cli("cues", talk, "--media", path)
    assert cues(result, "audio") == [None, None, phrasing.UNCLEAR, phrasing.UNCLEAR]
    assert "starts at 50.0 s" in result.err
    assert "no start_s" in result.err
    assert "no video track" not in result.err
    assert "no video track" in cli("cues", talk, "--media", path, "--modalities", "T+V").err
    assert cli("cues", talk).status == cli("cues", talk, "--media", path, "-o", path).status == 2


def test_served_models_from_the_request_to_the_reasoner(cli, saved, tmp_path, server):
    film = write(tmp_path / "film.mp4", tone(4), "aac", greys=[0, 80, 160, 240])
    turns = [{"text": "Is it here?", "start_s": 0, "end_s": 1}, {"start_s": 2, "end_s": 4}]
    talk, out = record(saved, *turns), tmp_path / "cues.jsonl"
    server.script = [HEARD, "Ana speaks fast. She is loud.", HEARD, Raw(429), SEEN]
    flags = [f"--{k}-{f}" for k in ("audio", "video") for f in (f"model={server.url}", f"llm={k}")]
    command = ("cues", talk, "--media", film, *flags, "--concurrency", 1)
    assert cli(*command, "-o", out).status == 0
    _, heard, again, *_, seen = (body["messages"][-1]["content"] for body in server.requests)
    wav = base64.b64decode(heard[0]["input_audio"]["data"])
    assert (wav[:4], len(wav)) == (b"RIFF", pytest.approx(2 * 2 * 16_000, abs=200))
    assert heard[1]["text"].endswith("Is it here?\n\nThe current turn:\nAna: You never sent it.")
    assert "it named someone" in again[-1]["text"]
    assert [part["type"] for part in seen] == ["image_url"] * 6 + ["text"]
    count = len(server.requests)
    assert cues(cli(*command), "video") == [SEEN, SEEN]
    assert len(server.requests) == count

    server.script = ["\\boxed{[]}"]
    for modalities, expected in (("T", []), ("T+A", [HEARD]), ("T+A+V", [HEARD, SEEN])):
        cli("analyze", out, *server.flags, "--modalities", modalities)
        assert [cue for cue in (HEARD, SEEN) if cue in str(server.requests[-1])] == expected
    assert "reads the words only" in cli("analyze", out).err
    cli("analyze", out, *server.flags, "--media", film, "-o", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert (page.count(SEEN), page.count('"mp3":')) == (2, 2)


@pytest.mark.parametrize(
    ("preset", "model", "frames", "has_first_turn", "key"),
    [
        (("--preset", "ecflow"), "gemini-2.5-pro", 3, True, "Bearer own"),
        (("--video-llm", "mine"), "mine", 6, False, "Bearer general"),
    ],
)
def test_the_papers_preset(
    cli, saved, tmp_path, server, monkeypatch, preset, model, frames, has_first_turn, key
):
    monkeypatch.setenv("OPENAI_API_KEY", "general")
    monkeypatch.setenv("EMOFLOW_VIDEO_API_KEY", "own")
    film = write(tmp_path / "film.mp4", greys=[0, 80, 160, 240])
    earlier = [{"text": f"Turn {n}.", "cues": {"video": SEEN}} for n in range(12)]
    talk = record(saved, *earlier, {"start_s": 1, "end_s": 4})
    server.script = [SEEN]
    flags = ("--modalities", "T+V", "--video-model", server.url, *preset)
    assert cli("cues", talk, "--media", film, *flags).status == 0
    (body,) = server.requests
    *pictures, text = body["messages"][-1]["content"]
    assert (body["model"], len(pictures)) == (model, frames)
    assert ("Turn 0." in text["text"], server.headers[0]["Authorization"]) == (has_first_turn, key)


def test_a_thinking_model_with_its_own_parameters(cli, saved, tmp_path, server):
    def answer(body):
        if "max_tokens" in body:
            return Raw(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens'.")
        if "temperature" in body:
            return Raw(400, "`temperature` is deprecated for this model.")
        if body["max_completion_tokens"] <= 2048:
            return cut_off("<think>Ana")
        return f"<think>Ana sounds angry.</think>\n\n{HEARD}"

    server.script = answer
    command = ("cues", record(saved, {"start_s": 0}), "--modalities", "T+A", "--audio-llm", "a")
    command += ("--media", write(tmp_path / "a.mp4", tone(1), "aac"), "--audio-model", server.url)
    assert "raise --max-tokens" in cli(*command).err
    assert cues(cli(*command, "--max-tokens", 4000), "audio") == [HEARD]


def test_a_refusal_and_the_keys(cli, saved, tmp_path, server, monkeypatch):
    film = write(tmp_path / "film.mp4", tone(1), "aac", greys=[0])
    monkeypatch.setenv("OPENAI_API_KEY", "general")
    monkeypatch.setenv("EMOFLOW_VIDEO_API_KEY", "own")
    server.script = [Raw(400, "You never sent it"), SEEN]
    flags = ["--audio-model", server.url, "--video-model", f"{server.url}/"]
    flags += ["--audio-llm", "a", "--video-llm", "v"]
    result = cli("cues", record(saved, {"start_s": 0}), "--media", film, *flags)
    assert (result.status, cues(result, "video")) == (1, [SEEN])
    assert "check that the model takes audio" in result.err
    assert "never sent" not in result.err
    assert [each["Authorization"] for each in server.headers] == ["Bearer none", "Bearer own"]


@pytest.mark.parametrize(
    ("kind", "cue", "fault"),
    [
        ("audio", "The pitch rose. The speaker's voice isn't steady.", None),
        ("video", "The speaker's skin tone reddens. The man nods.", None),
        ("audio", "The pitch is high.", "two to five"),
        ("audio", "It is loud. " * 6, "two to five"),
        ("audio", "It is loud.\n\nIt is fast.", "one short paragraph"),
        ("audio", "The word 'never' is stressed. It is loud.", "quoted"),
        ("audio", "They stress you never sent it. It is loud.", "quoted"),
        ("audio", "Rose's voice shakes. It is loud.", "named"),
        ("audio", "The speaker frowns. It is loud.", "only be seen"),
        ("video", "The speaker shouts. They lean in.", "only be heard"),
        ("video", "The speaker is trying to leave. They lean in.", "motives"),
    ],
)
def test_the_rules(kind, cue, fault):
    arguments = (cue, kind, "You never sent it!", rules.name_words(["rose", "Speaker 2", None]))
    if fault is None:
        assert rules.check_cue(*arguments) == cue
    else:
        with pytest.raises(UnusableError, match=fault):
            rules.check_cue(*arguments)


def test_the_local_video_model_on_a_real_clip(samples, cli, saved, monkeypatch):
    monkeypatch.setattr("emoflow.media.describers._LOCAL_FRAME_COUNT", 1)
    talk = record(saved, {"meta": {"video": "dia65_utt9.mp4"}})
    result = cli("cues", talk, "--media", samples / "video", "--modalities", "T+V")
    assert result.status == 0
    assert any(word in cues(result, "video")[0] for word in ("woman", "She ", "her "))
    assert cues(result, "video_by") == ["SmolVLM-256M-Instruct"]
