"""A release's model folders give the answers that they gave, and can be trained further."""

import json
from pathlib import Path

import pytest

import emoflow
from tests.released.stored import lost, read_lines

pytestmark = pytest.mark.usefixtures("release")

LABELLED = "input/labelled.jsonl"


@pytest.mark.parametrize("family", ["encoder", "reasoner", "twostep"])
def test_a_model_folder_gives_the_same_answers(family):
    model = emoflow.load(f"models/{family}", device="cpu", spans=None)
    found = [emoflow.to_record(result) for result in model.analyze(emoflow.read(LABELLED))]
    stored = read_lines(f"models/{family}-answers.jsonl")
    assert any(record["triplets"] for record in stored)
    for record in stored:
        assert model.name.startswith(record.pop("model"))
        for item in (*record["utterances"], *record["triplets"]):
            if "confidence" in item:
                # Another kind of CPU rounds int8 differently.
                item["confidence"] = pytest.approx(item["confidence"], abs=0.05)
    assert lost(stored, found) == []


def test_an_encoder_can_be_fine_tuned_on_reviewed_records(cli):
    settings = [
        "start_from=models/encoder",
        "data.train=reviewed-llm-analyses.jsonl",
        "train.epochs=1",
    ]
    result = cli("train", "recipes/finetune.toml", "-o", "tuned", *(f"--set={s}" for s in settings))
    assert result.status == 0, result.err
    manifest = json.loads(Path("tuned/manifest.json").read_bytes())
    assert manifest["started_from"].startswith(
        read_lines("models/encoder-answers.jsonl")[0]["model"]
    )

    # One epoch from random weights would know none of the labels.
    assert cli("analyze", LABELLED, "--model", "tuned", "-o", "tuned.jsonl").status == 0
    assert emoflow.evaluate(LABELLED, "tuned.jsonl")["emotion_f1"] > 80
