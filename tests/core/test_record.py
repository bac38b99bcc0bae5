import json
import re
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from emoflow import Analysis, InputError, from_record, to_record
from emoflow.core import limits
from emoflow.core.emotions import LABELS
from tests import strategies

TURN = {"text": "It broke again"}
CAUSE = {"emotion_id": 1, "cause_id": 1, "emotion": "anger"}

# Stored by schema 1. Every later release must read all of it.
SCHEMA_1 = {
    "schema": 1,
    "id": "T-7",
    "source": "desk.csv",
    "model": "base-en@000000",
    "meta": {"queue": "billing"},
    "utterances": [
        {
            "id": 1,
            "speaker": "Una",
            "text": "Hello 😀 there",
            "emotion": "neutral",
            "confidence": 0.5,
            "role": "customer",
            "start_s": 0,
            "end_s": 1.5,
            "sent_at": "2026-03-01T09:00:00",
            "cues": {"audio": "calm"},
            "meta": {"row": 2},
            "mine": [1],
        },
        {"id": 2, "speaker": "Una", "text": "Ugh", "emotion": "anger"},
    ],
    "triplets": [
        {"emotion_id": 2, "cause_id": 1, "emotion": "anger", "span": [8, 13], "span_text": "there"},
        {"emotion_id": 2, "cause_id": None, "emotion": "anger", "confidence": 0.25, "by": "me"},
    ],
    "flow": {
        "shifts": [{"from_id": 1, "to_id": 2, "from": "neutral", "to": "anger"}],
        "core_events": [1],
        "segments": [{"first": 2, "last": 2, "emotion": "anger"}],
    },
    "trace": {"text": "because"},
    "review": {"done": True},
    "ours": None,
}
DERIVED = {
    "triage": {
        "score": 0.2,
        "first_id": 2,
        "peak_id": 2,
        "ending": "upset",
        "reason": {"cause_id": 1, "span_text": "there"},
    },
    "moments": [{"first": 1, "last": 2, "cause_id": 1, "span": [8, 13], "emotion_ids": [2]}],
}


def test_a_schema_1_record_survives_whole():
    assert to_record(from_record(SCHEMA_1)) == SCHEMA_1 | DERIVED


SCORES = dict.fromkeys(LABELS, 0.0) | {"neutral": 0.25, "anger": 0.5, "sadness": 0.25}


def test_feeling_and_scores_are_read_and_give_the_upset():
    turn = {"id": 1, "speaker": None, **TURN, "feeling": "frustration", "scores": SCORES}
    conversation = from_record({"utterances": [turn]})
    (utterance,) = conversation.utterances
    assert (utterance.feeling, utterance.upset, utterance.extra) == ("frustration", 0.75, {})
    assert to_record(conversation)["utterances"] == [turn]


@pytest.mark.parametrize(("emotion", "upset"), [("fear", 1), ("surprise", 0), (None, 0)])
def test_without_scores_the_upset_follows_the_label(emotion, upset):
    assert from_record({"utterances": [TURN | {"emotion": emotion}]}).utterance(1).upset == upset


@pytest.mark.parametrize(
    "own",
    [
        {"feeling": "meh", "scores": [4, 5]},
        {"feeling": ["joy"], "scores": {"csat": 1}},
        {"feeling": None, "scores": SCORES | {"anger": 50}},
    ],
)
def test_a_users_own_values_under_those_keys_survive(own):
    conversation = from_record({"utterances": [TURN | own]})
    assert (conversation.utterance(1).feeling, conversation.utterance(1).scores) == (None, None)
    assert to_record(conversation)["utterances"][0].items() >= own.items()


def test_derived_fields_are_never_read_back():
    stale = {
        "flow": "stale",
        "triage": DERIVED["triage"] | {"score": 1, "ending": "calm"},
        "moments": [{"first": 2, "last": 2, "cause_id": None}],
    }
    assert to_record(from_record(SCHEMA_1 | stale)) == SCHEMA_1 | DERIVED


@pytest.mark.parametrize("key", DERIVED)
@pytest.mark.parametrize("own", ["P1", None, 0, {}, {"score": 5}, ["funny"], [{"first": 1}]])
def test_a_users_own_triage_or_moments_survive(key, own):
    assert to_record(from_record(SCHEMA_1 | {key: own})) == SCHEMA_1 | DERIVED | {key: own}
    unlabelled = {"utterances": [TURN], key: own}
    assert to_record(from_record(unlabelled))[key] == own


@given(strategies.analyses())
def test_round_trip(analysis):
    assert from_record(json.loads(json.dumps(to_record(analysis)))) == analysis


def test_absent_triplets_are_not_empty_ones():
    plain = from_record({"utterances": [TURN]})
    assert not isinstance(plain, Analysis)
    assert to_record(plain)["utterances"] == [{"id": 1, "speaker": None, **TURN}]
    assert "triplets" not in to_record(plain)
    assert from_record({"utterances": [TURN], "triplets": []}).triplets == ()


def test_ids_are_kept_as_strings_or_made_from_content():
    assert from_record({"id": 0, "utterances": [TURN]}).id == "0"
    assert from_record({"utterances": [TURN]}).id == "aaf8bcf33173"


def test_a_span_may_be_given_by_its_words_alone():
    record = {"utterances": [TURN], "triplets": [CAUSE | {"span_text": "broke"}]}
    assert from_record(record).triplets[0].span == (3, 8)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"schema": 2}, "reads schema 1, not 2"),
        ({"utterances": []}, "no utterances"),
        ({"utterances": ["hi"]}, "utterance 1: it is a string; make it an object"),
        ({"utterances": [{"text": None}]}, 'utterance 1: "text" is null; make it a string'),
        ({"utterances": [TURN | {"id": 0}]}, "utterance 1 has id 0"),
        ({"utterances": [TURN | {"emotion": "glee"}]}, "'glee' is not an emotion"),
        ({"utterances": [TURN | {"confidence": 80}]}, "from 0 to 1"),
        ({"utterances": [TURN | {"end_s": float("inf")}]}, "finite"),
        ({"triplets": [CAUSE | {"cause_id": 2}]}, "there is no utterance 2"),
        ({"triplets": [CAUSE | {"cause_id": True}]}, "whole number"),
        ({"triplets": [CAUSE | {"emotion": "neutral"}]}, "a cause is given for 'neutral'"),
        ({"triplets": [CAUSE | {"span": [3, 99]}]}, "not within the 14 characters"),
        (
            {"triplets": [CAUSE | {"span": [0, 2], "span_text": "No"}]},
            "does not match its span_text",
        ),
        ({"triplets": [], "error": "timed out"}, 'both "error" and "triplets"'),
        ({"utterances": [{"text": "x" * (limits.UTTERANCE_CHARS + 1)}]}, "over the limit"),
        (
            {"utterances": [{"text": "x" * limits.UTTERANCE_CHARS}] * 21},
            "in a conversation is over",
        ),
        ({"utterances": [TURN] * (limits.UTTERANCES + 1)}, "100,001 utterances"),
    ],
)
def test_refusals(change, message):
    with pytest.raises(InputError, match=re.escape(message)):
        from_record({"utterances": [TURN]} | change)


@given(st.data(), strategies.json_values)
def test_any_value_anywhere_is_refused_or_survives(data, value):
    record = json.loads(json.dumps(SCHEMA_1))
    part = data.draw(st.sampled_from([record, record["utterances"][0], record["triplets"][0]]))
    part[data.draw(st.sampled_from(sorted(part)))] = value
    with suppress(InputError):
        read = from_record(record)
        assert to_record(from_record(to_record(read))) == to_record(read)
