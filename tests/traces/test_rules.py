import pytest
from hypothesis import given
from hypothesis import strategies as st

import emoflow
from emoflow.core.answer import Answer, links_of
from emoflow.core.matching import flow_of
from emoflow.core.trace import Trace
from emoflow.traces.rules import faults
from emoflow.traces.template import write_from_template
from tests import answers, strategies
from tests.traces.parcel import APPRAISAL, BOX, GOLD

ANALYSIS = emoflow.from_record(GOLD)
THOUGHT = "Lee regrets the news"


def found(old, new, style="appraisal", modalities="T+A"):
    assert old in APPRAISAL
    return faults(APPRAISAL.replace(old, new, 1), ANALYSIS, style, modalities)


@pytest.mark.parametrize(
    "thought",
    [
        THOUGHT,
        'Lee says "sorry it went … wrong depot!" and Kim is “Loud and fast”',
        'This is "sadness", since Kim expected an answer worth gold',
    ],
)
def test_a_sound_trace_passes(thought):
    assert found(THOUGHT, thought) == []


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("]]}", "", "does not end in a boxed list"),
        ('3,2,"anger"', '3,1,"anger"', "not the gold triplets"),
        ('3,2,"anger"', '3,9,"anger"', "does not exist"),
        ('3,2,"anger"', '3,2,"rage"', "does not exist"),
        ("## Macro appraisal", "## Background", "needs these sections"),
        ("[2] Lee", "Lee", "one entry for each turn"),
        ("[2] Lee", "[1] Lee", "one entry for each turn"),
        ("Emotion: sadness", "Emotion: neutral", "entry [2] must have the emotion sadness"),
        ("MAINTENANCE of", "SHIFT from", "entry [1] must be MAINTENANCE of neutral"),
        ("SHIFT from neutral", "SHIFT from joy", "entry [2] must be SHIFT from neutral"),
        ("- [3] is caused by [2]", "None", "attribution lacks [3] caused by [2]"),
        ("by [2]: the", "by [2] and [1]: the", "must not have [3] caused by [1]"),
        (": the parcel was misrouted again", "", "gives no reason for [3] caused by [2]"),
        (THOUGHT, 'Lee says "I feel awful"', "entry [2] quotes words that are not"),
        ("Lee serves Kim", "see [4]", "turns that do not exist: 4"),
        (THOUGHT, "the gold label is sadness", "lets slip"),
        (THOUGHT, "to match the Ground Truth", "lets slip"),
        (THOUGHT, "as the provided triplets show", "lets slip"),
    ],
)
def test_each_rule_finds_its_fault_and_no_other(old, new, fault):
    (only,) = found(old, new)
    assert fault in only


def test_a_cue_may_be_quoted_only_where_the_prompt_carries_it():
    assert found(THOUGHT, '"loud and fast"', modalities="T")


def test_a_free_trace_is_checked_on_its_answer_alone():
    assert found("## Reappraisal", '"Unsaid" gold labels', "free") == []
    assert found('3,2,"anger"', '3,1,"anger"', "free")
    assert faults(BOX, ANALYSIS, "free", "T")


def test_an_emotion_with_no_triplet_is_neutral_as_in_the_rewards():
    gold = emoflow.from_record(answers.GOLD)
    assert faults(answers.APPRAISAL, gold, "appraisal", "T") == [
        "entry [2] must have the emotion neutral",
        "entry [2] must be MAINTENANCE of neutral",
    ]


def shift_reward(gold, trace):
    """The reward of an answer that gives each turn the emotion that the trace gives it."""
    links = [(turn.id, turn.id, turn.emotion) for turn in trace.turns if turn.emotion != "neutral"]
    return emoflow.reward_terms(gold.speakers, Answer.of(gold).links, links)["shift"]


AWKWARD = [
    '"',
    "[9]",
    "SHIFT",
    "Emotion: joy",
    "ground truth",
    "\\boxed{",
    "(joy)",
    "…",
    "\n",
    "**",
]
awkward = st.lists(st.sampled_from([*AWKWARD, " ", "a", "</think>", "is caused by"])).map("".join)


@given(gold=strategies.analyses(), style=st.sampled_from(["appraisal", "free"]))
def test_the_template_passes_on_any_labels(gold, style):
    assert faults(write_from_template(gold, style, "T+A+V"), gold, style, "T+A+V") == []


@given(name=awkward, text=awkward)
def test_the_template_passes_on_any_words(name, text):
    turns = [turn | {"speaker": name, "text": text} for turn in GOLD["utterances"]]
    gold = emoflow.from_record(GOLD | {"utterances": turns})
    assert faults(write_from_template(gold, "appraisal", "T"), gold, "appraisal", "T") == []


def test_the_template_passes_on_all_of_ecf_train(data, cli, tmp_path):
    result = cli("traces", "ecf:train", "-o", tmp_path / "out.jsonl", "--teacher", "template")
    records = list(emoflow.read(tmp_path / "out.jsonl"))
    assert (result.status, len(records)) == (0, 1001)
    assert all(record.trace["templated"] for record in records)
    later_turns = 0
    for record in records:
        trace = Trace.of(record.trace)
        assert shift_reward(record, trace) == 1
        flow = flow_of(record.speakers, links_of(record))
        for edges, change in ((flow.shifts, "SHIFT"), (flow.stable, "MAINTENANCE")):
            assert all(trace.turns[edge.to_id - 1].change == change for edge in edges)
            later_turns += len(edges)
    assert later_turns == 7200
