import json

import pytest

import emoflow
from emoflow.encoder.manifest import ModelFolder
from emoflow.training.recipe import load_recipe
from emoflow.training.start import inherit_from
from tests.paths import LABELLED, ROOT

FINETUNE = ROOT / "recipes" / "finetune.toml"


@pytest.fixture
def finetune(cli, tmp_path):
    def run(*overrides, recipe=FINETUNE, name="out"):
        settings = [part for override in overrides for part in ("--set", override)]
        return cli("train", recipe, "-o", tmp_path / name, *settings)

    return run


def test_fine_tuning_the_default_model_keeps_its_feelings(finetune, model, tmp_path):
    result = finetune(f"data.train={LABELLED}", "train.epochs=1", "terms=for our team")
    test = json.loads(result.out)["test"]
    assert test["conversations"] == 1
    assert test["before"].keys() == test["after"].keys() >= {"weighted_f1_6", "emotion_f1"}
    manifest = ModelFolder.open(tmp_path / "out").manifest
    assert manifest.started_from == ModelFolder.find("talk-en").name
    assert (manifest.terms, manifest.labels) == ("for our team", model.labels.names)
    assert [part.conversations for part in manifest.trained_on + manifest.chosen_on] == [4, 1]


def test_research_terms_pass_on_to_a_model_that_starts_from_them():
    recipe = load_recipe(FINETUNE, ["terms=for our team"])
    terms = inherit_from(recipe, ModelFolder.find("base-en")).terms
    assert terms.startswith("for research use only")
    assert terms.endswith("; and for our team")


def test_scores_before_and_after_show_what_the_corrections_taught(
    finetune, tiny_model, saved, cli, tmp_path
):
    corrected = saved(LABELLED.read_text().replace('"anger"', '"disgust"'))
    result = finetune(
        f"start_from={tiny_model}",
        *(f"data.{part}={corrected}" for part in ("train", "valid", "test")),
        "data.allow_overlap=true",
        "train.epochs=15",
        "train.head_learning_rate=2e-2",
    )
    test = json.loads(result.out)["test"]
    assert test["before"]["weighted_f1_6"] < 80 < 90 < test["after"]["weighted_f1_6"]
    for when, folder in (("before", tiny_model), ("after", tmp_path / "out")):
        cli("analyze", corrected, "--model", folder, "-o", tmp_path / "found.jsonl")
        result = emoflow.evaluate(corrected, tmp_path / "found.jsonl")
        neutral = result["per_utterance_label"]["neutral"]
        assert test[when].pop("false_alarms") == pytest.approx(100 - neutral["recall"], abs=0.01)
        assert test[when].items() <= result.items()


def test_the_saved_recipe_repeats_the_run(finetune, tiny_model, tiny_recipe, tmp_path):
    finetune(f"start_from={tiny_model}", f"data.train={LABELLED}", "train.epochs=1")
    saved = tmp_path / "out" / "recipe.toml"
    assert load_recipe(saved).model == load_recipe(tiny_recipe).model
    finetune(recipe=saved, name="again")
    first, again = (ModelFolder.open(tmp_path / name).manifest for name in ("out", "again"))
    assert first == again


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("model.lora_rank=2", "leave them out"),
        ("layout.max_cause_before=3", "leave them out"),
        ("start_from=nowhere", "no such model"),
        ("data.valid=0.9", "6 conversations, too few"),
        ("data.valid=1.5", "data.valid"),
        ("rewards.weights.speed=1", "weights has"),
    ],
)
def test_refusals(finetune, tiny_model, override, message):
    result = finetune(f"start_from={tiny_model}", f"data.train={LABELLED}", override)
    assert result.status == 1
    assert message in result.err
