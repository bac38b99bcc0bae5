import numpy as np
import pytest

import emoflow
from emoflow.training.encoder.calibration import temperature
from emoflow.training.encoder.trainer import train
from emoflow.training.recipe import load_recipe
from tests.paths import LABELLED


@pytest.mark.parametrize("sharpened", [0.7, 1, 2.5])
def test_the_temperature_undoes_overconfidence(sharpened):
    generator = np.random.default_rng(0)
    true = generator.dirichlet([1] * 4, 5000)
    labels = generator.multinomial(1, true) > 0
    given = true**sharpened / (true**sharpened).sum(1, keepdims=True)
    assert temperature(given, labels) == pytest.approx(sharpened, rel=0.08)


def test_a_model_that_is_often_wrong_on_valid_becomes_less_sure(
    tiny_recipe, tiny_model, saved, tmp_path
):
    valid = saved(LABELLED.read_text().replace('"anger"', '"fear"').replace('"joy"', '"disgust"'))

    def mean_confidence(calibrate):
        overrides = [f"start_from={tiny_model}", f"data.valid={valid}", "train.epochs=1"]
        overrides += ["train.learning_rate=1e-6", "train.head_learning_rate=1e-6"]
        folder = tmp_path / calibrate
        train(load_recipe(tiny_recipe, [*overrides, f"train.calibrate={calibrate}"]), folder)
        analyses = emoflow.load(folder).analyze(emoflow.read(LABELLED))
        return np.mean([u.confidence for analysis in analyses for u in analysis.utterances])

    assert mean_confidence("true") < mean_confidence("false") - 0.1
