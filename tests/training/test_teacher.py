import shutil

import numpy as np
import pytest

import emoflow
from emoflow.core.emotions import LABELS
from emoflow.encoder.manifest import ModelFolder
from emoflow.training.encoder.examples import gold_targets
from emoflow.training.encoder.teacher import softened_targets
from emoflow.training.encoder.trainer import train
from emoflow.training.recipe import Data, Teacher, load_recipe
from tests.paths import LABELLED

ANALYSES = list(emoflow.read(LABELLED))


@pytest.fixture
def taught(tiny_recipe):
    def recipe(*overrides):
        teacher = [
            f"teacher.data.train={LABELLED}",
            f"teacher.data.valid={LABELLED}",
            "teacher.data.allow_overlap=true",
            f"teacher.model.base={tiny_recipe.parent / 'base'}",
            "teacher.train.epochs=1",
        ]
        return load_recipe(tiny_recipe, ["train.epochs=1", *teacher, *overrides])

    return recipe


def targets(folder, **settings):
    teacher = Teacher(data=Data(train="", valid=""), **settings)
    return np.concatenate(softened_targets(ANALYSES, ModelFolder.open(folder), teacher))


def test_targets_mix_the_gold_labels_with_the_teachers_probabilities(tiny_model):
    said = [u for a in emoflow.load(tiny_model).analyze(ANALYSES) for u in a.utterances]
    own = targets(tiny_model, weight=1)
    given = [row[LABELS.index(u.emotion)] for row, u in zip(own, said, strict=True)]
    assert np.median(np.abs(np.subtract(given, [u.confidence for u in said]))) < 1e-4

    flat = own**0.25 / (own**0.25).sum(1, keepdims=True)
    gold = np.concatenate([gold_targets(analysis) for analysis in ANALYSES])
    mixed = targets(tiny_model, weight=0.3, temperature=4)
    np.testing.assert_allclose(mixed, 0.7 * gold + 0.3 * flat, atol=0.01)


def test_one_run_trains_the_teacher_and_learns_from_it(taught, tmp_path):
    student = train(taught(), tmp_path / "student")
    alone = train(taught("teacher.weight=0"), tmp_path / "alone")
    assert student.taught_by == ModelFolder.open(tmp_path / "student" / "teacher").name
    assert alone.taught_by is None
    assert student.weights_sha256 != alone.weights_sha256
    assert load_recipe(tmp_path / "student" / "recipe.toml") == taught()

    shutil.copytree(tmp_path / "student" / "teacher", tmp_path / "again" / "teacher")
    with pytest.raises(emoflow.InputError, match="another recipe's teacher"):
        train(taught("teacher.train.epochs=2"), tmp_path / "again")
    assert train(taught(), tmp_path / "again") == student


def test_other_training_data_leaves_the_teachers_data_behind(taught, tmp_path, caplog):
    mine = shutil.copy(LABELLED, tmp_path / "mine.jsonl")
    assert train(taught(f"data.train={mine}"), tmp_path / "out").taught_by is None
    assert "training with no teacher" in caplog.text
