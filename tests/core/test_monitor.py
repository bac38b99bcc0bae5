"""Alerts, shifts and triage for turns that arrive one at a time."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from emoflow import Analysis, Triplet, Utterance
from emoflow.core.emotions import LABELS
from emoflow.core.monitor import MAX_SPEAKERS, Monitor


def turn(id, speaker, upset=0.0, text="Some words.", role=None):
    scores = dict.fromkeys(LABELS, 0.0) | {"anger": upset, "neutral": 1 - upset}
    emotion = "anger" if upset >= 0.4 else "neutral"
    return Utterance(id=id, speaker=speaker, text=text, role=role, emotion=emotion, scores=scores)


def numbered(script):
    return [turn(id, *each) for id, each in enumerate(script, 1)]


def followed(turns, threshold=0.6):
    monitor = Monitor(threshold)
    return monitor, [monitor.add(each, (), each.role) for each in turns]


ANGRY, CALM, FIXED = ("Kim", 0.9), ("Kim", 0.0), ("Kim", 0.0, "It works now.")
AGENT, CUSTOMER = ("Lee", 0.9, "So sorry!", "agent"), ("Kim", 0.0, "Hello.", "customer")


@pytest.mark.parametrize(
    ("script", "alerted"),
    [
        ([CALM, ("Kim", 0.59), ("Kim", 0.6)], [3]),
        ([ANGRY, ANGRY, CALM, ANGRY], [1]),
        ([ANGRY, FIXED, ANGRY], [1, 3]),
        ([ANGRY, *[CALM] * 4, ANGRY], [1]),
        ([ANGRY, *[CALM] * 5, ANGRY], [1, 7]),
        ([ANGRY, *[("Lee", 0.0, "It works now.")] * 9, ANGRY], [1]),
        ([ANGRY, ("Zoe", 0.9)], [1, 2]),
        ([AGENT, AGENT], []),
        ([AGENT, ("Lee", 0.9)], []),
        ([AGENT, ANGRY], [2]),
        ([CUSTOMER, ("Lee", 0.9), ANGRY], [3]),
    ],
)
def test_an_episode_has_one_alert_and_an_agent_has_none(script, alerted):
    _, answers = followed(numbered(script))
    assert [alert.utterance_id for _, alert in answers if alert] == alerted


@pytest.mark.parametrize(
    ("confidence_by_cause", "reason"),
    [
        ({1: 0.3, 2: 0.9}, (1, "words of 1")),
        ({1: 0.3, 3: 0.5}, (3, "words of 3")),
        ({2: 0.9}, (2, "words of 2")),
        ({}, (3, "Not again!")),
    ],
)
def test_the_reason_is_in_the_speakers_own_words_if_it_can_be(confidence_by_cause, reason):
    monitor, _ = followed(numbered([CALM, ("Lee", 0.0)]))
    triplets = [
        Triplet(
            emotion_id=3, cause_id=id, emotion="anger", span_text=f"words of {id}", confidence=c
        )
        for id, c in confidence_by_cause.items()
    ]
    _, alert = monitor.add(turn(3, "Kim", 0.8, "Not again!"), triplets, None)
    assert (alert.speaker, alert.emotion, alert.upset, alert.reason) == (
        "Kim",
        "anger",
        0.8,
        reason,
    )


_TURNS = st.tuples(
    st.sampled_from(["Kim", "Zoe", "Lee"]),
    st.sampled_from([0.0, 0.2, 0.5, 0.7, 1.0]),
    st.sampled_from(["Some words.", "It works now."]),
)


@given(st.lists(_TURNS, min_size=1, max_size=20), st.booleans())
def test_shifts_and_triage_equal_those_of_the_whole_conversation(script, has_roles):
    roles = {"Kim": "customer", "Zoe": "customer", "Lee": "agent"} if has_roles else {}
    turns = numbered([(*each, roles.get(each[0])) for each in script])
    monitor, answers = followed(turns)
    whole = Analysis(id="c", utterances=tuple(turns), triplets=())
    assert {shift for shift, _ in answers if shift} == set(whole.flow.shifts)
    assert (monitor.status.score, monitor.status.ending) == (
        whole.triage.score,
        whole.triage.ending,
    )


def test_the_worst_conversation_ranks_first():
    scripts = [[ANGRY, ANGRY], [ANGRY], [("Kim", 0.5)], [ANGRY, ANGRY, FIXED], [CALM]]
    ranks = [followed(numbered(script))[0].status.rank for script in scripts]
    assert ranks == sorted(set(ranks))


def test_the_longest_silent_speaker_is_forgotten():
    crowd = [(f"guest {number}", 0.0) for number in range(MAX_SPEAKERS)]
    assert followed(numbered([ANGRY, *crowd[1:]]))[0].status.alerting
    assert not followed(numbered([ANGRY, *crowd]))[0].status.alerting
