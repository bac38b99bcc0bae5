import json

import pytest

import emoflow
from tests.paths import LABELLED, PARCEL
from tests.scripted import asked


def test_the_encoder_keeps_the_labels_and_explains_each(cli, tmp_path):
    out = tmp_path / "out.jsonl"
    assert cli("analyze", LABELLED, "--gold-emotions", "-o", out).status == 0
    for gold, found in zip(emoflow.read(LABELLED), emoflow.read(out), strict=True):
        assert found.emotions == gold.emotions
        felt = {(id, label) for id, label in enumerate(gold.emotions, 1) if label != "neutral"}
        assert {(t.emotion_id, t.emotion) for t in found.triplets} == felt
        assert found.model.endswith("+gold-emotions")
    scores = emoflow.evaluate(LABELLED, out)
    assert 0 < scores["span_exact_match"] < scores["span_token_f1"]
    assert "emotions:given" in scores["signature"]
    assert "answers, exact match" in cli("evaluate", LABELLED, out).out


def test_an_llm_is_told_the_labels_and_cannot_change_them(cli, server, saved):
    server.script = ['\\boxed{[[1,1,"fear"],[1,1,"joy"],[2,1,"sadness"],[3,2,"joy"]]}']
    gold = saved(LABELLED.read_text().splitlines()[0])
    record = json.loads(
        cli("analyze", gold, *server.flags, "--gold-emotions", "--format", "jsonl").out
    )
    assert "[1] anger, [3] joy" in asked(server.requests[0])
    assert [u["emotion"] for u in record["utterances"]] == ["anger", "neutral", "joy"]
    assert [(t["emotion_id"], t["emotion"]) for t in record["triplets"]] == [
        (1, "anger"),
        (3, "joy"),
    ]
    cli("analyze", gold, *server.flags)
    assert "anger" not in asked(server.requests[1])


def test_input_without_emotions_is_refused_before_a_model_loads(cli, monkeypatch):
    monkeypatch.delattr("emoflow.models.families.load")
    result = cli("analyze", PARCEL, "--gold-emotions")
    assert result.status == 1
    assert "gives no emotions" in result.err


@pytest.mark.parametrize(
    ("span", "exact", "token_f1"),
    [([0, 38], 100, 100), ([0, 39], 100, 100), ([0, 19], 50, 86.36), ([40, 50], 50, 50)],
)
def test_answer_scores(saved, span, exact, token_f1):
    """The second question is always right. "I was charged twice" has 4 of the first's 7 words."""
    record = json.loads(LABELLED.read_text().splitlines()[0])
    gold = saved(json.dumps(record), "gold")
    record["triplets"][0] |= {"span": span, "span_text": None}
    scores = emoflow.evaluate(gold, saved(json.dumps(record)))
    assert (scores["span_exact_match"], scores["span_token_f1"]) == (exact, token_f1)
    record["utterances"][1]["emotion"] = "joy"
    assert "span_exact_match" not in emoflow.evaluate(gold, saved(json.dumps(record)))
