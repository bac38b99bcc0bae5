import pytest

import emoflow
from emoflow.encoder.windows import windows
from emoflow.models import families
from emoflow.training.encoder.outputs import ConversationOutputs
from emoflow.training.encoder.selection import choose_for_triplets, choose_for_turns
from tests.paths import LABELLED


@pytest.fixture(scope="module")
def tiny(tiny_model):
    return families.load(tiny_model)


def outputs(model, analyses):
    each = (windows(analysis.utterances, model.vocabulary, model.layout) for analysis in analyses)
    return [
        ConversationOutputs(analysis, [(window, model.network.encode(window)) for window in own])
        for analysis, own in zip(analyses, each, strict=True)
    ]


def test_an_emotion_that_the_model_gets_wrong_has_a_lower_threshold(tiny, saved):
    valid = list(emoflow.read(saved(LABELLED.read_text().replace('"anger"', '"disgust"'))))

    def factors(gold):
        return choose_for_triplets(tiny, gold, outputs(tiny, gold), factors=True)[0].factors

    often = factors(valid * 20)
    assert often["disgust"] < 0.8 < 1 < often["joy"]
    assert factors(valid) == {}


def test_a_limit_on_false_alarms_raises_the_threshold_and_holds(data, model):
    valid = [a for a in emoflow.read("talk:valid") if a.meta["set"] == "twitter-care"][:60]
    read = outputs(model, valid)
    loose, free = choose_for_turns(model, valid, read, 1.0)
    limit = 0.6 * free["false_alarms"]
    strict, held = choose_for_turns(model, valid, read, limit / 100)
    assert strict.emotion > loose.emotion
    assert held["false_alarms"] <= limit < free["false_alarms"]
