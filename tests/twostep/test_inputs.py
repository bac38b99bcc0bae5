"""Windows over a conversation, and the way from their scores back to an utterance's words."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import emoflow
from emoflow.core.spans import Span
from emoflow.encoder.backbones.roberta import ROBERTA
from emoflow.encoder.pieces import Vocabulary
from emoflow.training.twostep import examples
from emoflow.twostep.answers import Answers, Cause, answers
from emoflow.twostep.inputs import ConversationTokens
from emoflow.twostep.manifest import ClassifierLayout, ExtractorLayout, Thresholds

WORDS = st.lists(st.sampled_from(["late", "parcel", "naïve", "不", "don't", "3.50"]), max_size=6)


@pytest.fixture(scope="module")
def vocabulary(tiny_recipe):
    return Vocabulary(next(tiny_recipe.parent.rglob("tokenizer.json")), ROBERTA)


def conversation(texts, **more):
    return emoflow.from_record({"utterances": [{"text": text} for text in texts], **more})


def certain(example):
    """The scores of a model that has learnt the example by heart."""
    scores = np.full((1 + len(example.pair.second), 2), -30.0, dtype=np.float32)
    first, last = example.answers[0]
    scores[first, 0] = scores[last, 1] = 0
    return example.pair, scores


@settings(max_examples=40)
@given(st.lists(WORDS, min_size=1, max_size=40), st.data())
def test_a_gold_span_survives_the_windows(vocabulary, turns, data):
    texts = [" ".join(words) for words in turns] + ["late again"]
    cause = data.draw(st.sampled_from([n for n, text in enumerate(texts, 1) if text]))
    span = data.draw(st.sampled_from(emoflow.core.spans.words(texts[cause - 1])))
    triplet = {"emotion_id": len(texts), "cause_id": cause, "emotion": "anger", "span": [*span]}
    gold = conversation(texts, triplets=[triplet])
    layout = ExtractorLayout(max_tokens=96, reach_tokens=5000)
    windows = list(examples.for_extractor([gold], vocabulary, layout))
    assert all(len(w.pair.first) + len(w.pair.second) <= 96 - 4 for w in windows)
    best = answers(ConversationTokens(gold, vocabulary), map(certain, windows)).causes[0]
    assert (best.utterance_id, best.span) == (cause, span)


def test_what_each_setting_lets_a_step_read(vocabulary):
    tokens = ConversationTokens(conversation(["the parcel is late"] * 200), vocabulary)
    own = tokens.token_ranges[100]

    def read(**settings):
        pairs = list(tokens.for_extractor(100, "anger", ExtractorLayout(**settings)))
        return pairs[0].start, pairs[-1].start + len(pairs[-1].second)

    assert read(reach_tokens=10**6) == (0, len(tokens.ids))
    assert read(context="past", reach_tokens=10**6) == (0, own.stop)
    assert read(reach_tokens=20) == (own.start - 20, own.stop + 20)
    assert tokens.for_classifier(100, ClassifierLayout(context=False)).second == []
    pair = tokens.for_classifier(100, ClassifierLayout())
    assert len(pair.first) + len(pair.second) == 512 - 4
    assert pair.start < own.start < own.stop < pair.start + len(pair.second)


def test_an_emotion_with_no_cause_is_learnt_only_with_that_option(vocabulary):
    record = {"utterances": [{"text": "late again", "emotion": "anger"}], "triplets": []}
    gold = [emoflow.from_record(record)]
    assert list(examples.for_extractor(gold, vocabulary, ExtractorLayout())) == []
    (example,) = examples.for_extractor(gold, vocabulary, ExtractorLayout(no_cause=True))
    assert example.answers == [examples.NO_ANSWER]


@pytest.mark.parametrize(
    ("max_causes", "thresholds", "expected"),
    [
        (1, Thresholds(), [1]),
        (3, Thresholds(further_cause=0.5), [1, 3]),
        (3, Thresholds(further_cause=0.1), [1, 3, 2]),
        (3, Thresholds(no_cause=0.1), []),
    ],
)
def test_several_causes_or_none(max_causes, thresholds, expected):
    causes = [Cause(id, Span(0, 1), p) for id, p in ((1, 0.4), (2, 0.1), (3, 0.3))]
    assert [c.utterance_id for c in Answers(causes, 0.2).choose(max_causes, thresholds)] == expected


def test_the_question_that_trained_folders_expect(vocabulary):
    tokens = ConversationTokens(conversation(["late again"]), vocabulary)
    (pair,) = tokens.for_extractor(1, "anger", ExtractorLayout())
    after = vocabulary.ids('" What is the cause of their anger?')
    assert pair.first == [*vocabulary.ids('Someone says "'), *tokens.ids, *after]
