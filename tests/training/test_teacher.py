import shutil
from unittest.mock import Mock

import numpy as np
import pytest

import emoflow
from emoflow.core.emotions import LABELS
from emoflow.encoder.manifest import ModelFolder
from emoflow.models.labels import SEVEN_LABELS
from emoflow.training.encoder.targets import with_gold_targets
from emoflow.training.encoder.teacher import TrainedTeacher
from emoflow.training.encoder.trainer import train
from emoflow.training.recipe import Data, Teacher, load_recipe, share_of
from tests.paths import LABELLED, PARCEL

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


ITEMS = [with_gold_targets(analysis, SEVEN_LABELS) for analysis in ANALYSES]


@pytest.fixture(params=["in PyTorch", "in int8"])
def teacher_of(request, tmp_path):
    def teacher(folder, **settings):
        if request.param == "in int8":
            own = Teacher(trained=str(folder), **settings)
        else:
            own = Teacher(data=Data(train="", valid=""), **settings)
        return TrainedTeacher(ModelFolder.open(folder), own, tmp_path / "lessons")

    return teacher


def taught_targets(items):
    return np.concatenate([item.targets.from_teacher for item in items])


def test_targets_hold_the_teachers_share_of_its_probabilities(tiny_model, teacher_of):
    said = [u for a in emoflow.load(tiny_model).analyze(ANALYSES) for u in a.utterances]
    own = taught_targets(teacher_of(tiny_model, weight=1).soften(ITEMS))
    given = [row[LABELS.index(u.emotion)] for row, u in zip(own, said, strict=True)]
    assert np.median(np.abs(np.subtract(given, [u.confidence for u in said]))) < 0.01

    flat = own**0.25 / (own**0.25).sum(1, keepdims=True)
    mixed = taught_targets(teacher_of(tiny_model, weight=0.3, temperature=4).soften(ITEMS))
    np.testing.assert_allclose(mixed, 0.3 * flat, atol=0.01)


def test_the_teacher_alone_labels_unlabelled_talk(tiny_model, teacher_of):
    bare = [
        emoflow.from_record({"utterances": [{"speaker": u.speaker, "text": u.text} for u in turns]})
        for turns in (analysis.utterances for analysis in ANALYSES)
    ]
    items = teacher_of(tiny_model, weight=0.3).label(bare)
    assert [item.analysis.emotions for item in items] == [a.emotions for a in ANALYSES]
    assert all(triplet.span for item in items for triplet in item.analysis.triplets)
    for item in items:
        felt = {u.id for u in item.analysis.utterances if u.emotion != "neutral"}
        assert {triplet.emotion_id for triplet in item.analysis.triplets} == felt
    np.testing.assert_allclose(taught_targets(items).sum(1), 1, atol=1e-5)


def test_a_stopped_run_does_not_ask_the_teacher_again(tiny_model, teacher_of, monkeypatch):
    first = teacher_of(tiny_model).label(ANALYSES)
    monkeypatch.setattr(TrainedTeacher, "_teach", asked := Mock(side_effect=RuntimeError))
    again = teacher_of(tiny_model).label(ANALYSES)
    assert [item.analysis for item in again] == [item.analysis for item in first]
    np.testing.assert_array_equal(taught_targets(again), taught_targets(first))
    with pytest.raises(RuntimeError):
        teacher_of(tiny_model).label(ANALYSES[1:])
    asked.assert_called_once()


def test_a_finished_model_teaches_and_passes_on_its_terms(tiny_recipe, tiny_model, tmp_path):
    settings = ["train.epochs=1", 'terms=""', f"data.unlabelled={PARCEL}"]
    recipe = load_recipe(tiny_recipe, [*settings, f"teacher.trained={tiny_model}"])
    student = train(recipe, tmp_path / "student")
    assert (student.taught_by, student.terms) == (
        ModelFolder.open(tiny_model).name,
        "for tests only",
    )
    assert student.trained_on[-1].name == str(PARCEL)
    assert all(path.is_file() for path in (tmp_path / "student").iterdir())


@pytest.mark.parametrize(
    ("setting", "message"),
    [("teacher.trained=talk-en", "other labels"), ("teacher.weight=1", "either `trained` or")],
)
def test_a_teacher_that_cannot_teach_is_refused(tiny_recipe, tmp_path, setting, message):
    with pytest.raises(emoflow.InputError, match=message):
        train(load_recipe(tiny_recipe, [setting]), tmp_path / "out")


def test_a_share_for_one_set_of_one_split_comes_first():
    turns = [{"text": "Hi"}]
    meeting = emoflow.from_record({"source": "a", "meta": {"set": "meet"}, "utterances": turns})
    shares = {"a/meet": 0.0, "meet": 0.2, "a": 0.3}
    found = [share_of(meeting, dict(list(shares.items())[first:]), 1.0) for first in range(4)]
    assert found == [0.0, 0.2, 0.3, 1.0]


def test_unlabelled_talk_reaches_the_weights_and_the_manifest(taught, tmp_path):
    without = train(taught(), tmp_path / "without")
    shutil.copytree(tmp_path / "without" / "teacher", tmp_path / "with" / "teacher")
    student = train(taught(f"data.unlabelled={PARCEL}"), tmp_path / "with")
    assert student.weights_sha256 != without.weights_sha256
    assert student.trained_on[-1].name == str(PARCEL)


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


def test_other_training_data_drops_the_teacher(taught, tmp_path, caplog):
    mine = shutil.copy(LABELLED, tmp_path / "mine.jsonl")
    assert train(taught(f"data.train={mine}"), tmp_path / "out").taught_by is None
    assert "training with no teacher" in caplog.text
