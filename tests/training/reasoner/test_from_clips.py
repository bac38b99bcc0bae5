"""The script that joins cues, traces, SFT and GRPO. A scripted server plays every hosted model."""

import json
import runpy

import pytest

import emoflow
from emoflow.traces.template import write_from_template
from tests.paths import LABELLED, RECIPES
from tests.recordings import tone, write
from tests.scripted import Raw, asked

HEARD = "The pitch is high. There is one pause."
SEEN = "The speaker leans back. Their brows lift."
CHECKS = """invalid_indices_found label_violations_found ungrounded_claims_found
cross_turn_inconsistency_found""".split()
PASS = {"verdict": "PASS", "summary": "Fine.", "errors": [], "spans_to_fix": []}
PASS["checks"] = {"triplets_match_gold": True} | dict.fromkeys(CHECKS, False)
FEW_STEPS = """sft.epochs=1 prompt.max_answer_tokens=8 grpo.epochs=1 grpo.group_size=2
grpo.micro_batch_size=2""".split()

main = runpy.run_path(str(RECIPES / "reasoner" / "from_clips.py"))["main"]


def write_clips(folder, conversations):
    for conversation in conversations:
        for utterance in conversation.utterances:
            name = f"dia{conversation.id}utt{utterance.id}.mp4"
            write(folder / name, tone(0.3, 200 + 50 * utterance.id), "aac", greys=[90])


def hosted_models(conversations):
    def answer(body):
        if body["model"] == "teacher":
            gold = next(c for c in conversations if c.utterances[0].text in asked(body))
            return write_from_template(gold, "appraisal", "T")
        replies = {"gpt-audio": HEARD, "gemini-2.5-pro": SEEN, "verifier": json.dumps(PASS)}
        return replies[body["model"]]

    return answer


def flags_for(server):
    return [
        f"--cues=--preset ecflow --audio-model {server.url} --video-model {server.url}",
        f"--traces=--teacher {server.url} --llm teacher --verifier-llm verifier",
    ]


@pytest.fixture
def from_clips(server, saved, tmp_path, cli):
    """`cli` is here to remove the log handler that the commands leave behind."""
    gold = saved("".join(LABELLED.read_text().splitlines(True)[-2:]), "gold.jsonl")
    conversations = list(emoflow.read(gold))
    write_clips(tmp_path / "clips", conversations)
    server.script = hosted_models(conversations)

    def run(*flags):
        places = ["--clips", tmp_path / "clips", "--train", gold, "--valid", gold]
        given = [RECIPES / "smoke" / "from-clips.toml", *places, "-o", tmp_path / "run"]
        return main([*map(str, given), *flags_for(server), *map(str, flags)])

    return run


def test_from_clips_to_a_score(from_clips, server, tmp_path, capsys):
    pytest.importorskip("trl")
    settings = [f"--set={setting}" for setting in FEW_STEPS]
    assert from_clips("--test", tmp_path / "gold.jsonl", *settings) == 0
    for record in emoflow.read(tmp_path / "run" / "traces.jsonl"):
        assert {(u.cues["audio"], u.cues["video"]) for u in record.utterances} == {(HEARD, SEEN)}
        assert record.trace["history"][-1]["outcome"] == "PASS"
    assert SEEN in asked(server.requests[-1])
    scores = json.loads((tmp_path / "run" / "model" / "scores.json").read_text())
    assert "weighted_f1_6" in scores["valid"].keys() & scores["test"].keys()
    assert len(scores["reward_by_epoch"]) == 1
    assert "traces.jsonl" in (tmp_path / "run" / "model" / "sft" / "recipe.toml").read_text()

    capsys.readouterr()
    assert from_clips("--prepare-only") == 0
    assert "cues for" not in capsys.readouterr().err


def test_a_gap_stops_the_run_unless_it_is_allowed(from_clips, server, tmp_path):
    (tmp_path / "clips" / "diahoursutt2.mp4").unlink()
    with pytest.raises(SystemExit, match=r"train\.jsonl has gaps"):
        from_clips("--prepare-only")
    assert "teacher" not in {body["model"] for body in server.requests}
    assert from_clips("--prepare-only", "--allow-gaps") == 0
    assert not (tmp_path / "run" / "model").exists()
    assert sum(body["model"] == "gpt-audio" for body in server.requests) == 4

    # A step that writes nothing is no gap, even though an earlier output is there.
    server.script = [Raw(401)]
    with pytest.raises(SystemExit, match=r"^1$"):
        from_clips("--prepare-only", "--allow-gaps", f"--traces=--teacher {server.url} --llm other")


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--traces=", "needs a teacher"),
        ("--traces=--teacher template --llm any", "^2$"),
        ("--set=prompt.modalities=T", "reads only text"),
        ("--set=grpo.epsilon=1", "unknown field"),
    ],
)
def test_a_wrong_call_is_refused_before_any_request(from_clips, server, flag, message):
    with pytest.raises(SystemExit, match=message):
        from_clips(flag)
    assert server.requests == []
