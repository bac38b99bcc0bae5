import pytest

from emoflow.core.trace import Attribution, Trace
from emoflow.reasoner.answer import parse_answer
from emoflow.reasoner.trace import parse_trace
from tests.answers import APPRAISAL


def parsed(text, style="appraisal"):
    return parse_trace(parse_answer(text).reasoning, style, text)


def test_the_three_parts():
    trace = parsed(APPRAISAL)
    assert trace.macro == "Scene: a customer chases a parcel\nRelations: Lee serves Kim"
    assert [(t.id, t.emotion, t.change) for t in trace.turns] == [
        (1, "neutral", "MAINTENANCE"),
        (2, "sadness", "SHIFT"),
        (3, "anger", "SHIFT"),
    ]
    assert trace.causes == (Attribution(3, 2, "the parcel was misrouted again"),)
    assert Trace.of(trace.to_record()) == trace
    assert parsed(APPRAISAL.replace("\n", "\r\n")).turns == trace.turns


def test_other_spellings_of_the_form():
    trace = parsed("""
### EXPLANATION
**1. Macro-Contextual Appraisal (Global):**
An office.
##### - Sequential Reappraisal (Utterance-by-Utterance)
- **[1] Ana**: "My SHIFT is over. Emotion: joy"
  - **Previous State & Shift**: none, so **MAINTENANCE**
  - **Emotion Label**: `Neutral`
[2] **Bo** (Angry): Change: shift. Bo must stay on.
3) Causal Attribution
Emotion at [2] is caused by [1] and [2] because Ana leaves [1] work undone.
\\boxed{[]}""")
    assert trace.macro == "An office."
    assert [(t.emotion, t.change) for t in trace.turns] == [
        ("neutral", "MAINTENANCE"),
        ("anger", "SHIFT"),
    ]
    assert trace.causes == tuple(Attribution(2, id, "Ana leaves [1] work undone") for id in (1, 2))


@pytest.mark.parametrize("style", ["appraisal", "free"])
def test_reasoning_with_no_form_is_kept_whole(style):
    trace = parsed("Kim waited.\nKim is cross.\n\\boxed{[]}", style)
    assert (trace.macro, trace.turns) == ("Kim waited.\nKim is cross.", ())


@pytest.mark.parametrize(
    "value",
    [None, "mine", {"text": "x"}, {"version": 1, "style": "free", "text": "", "turns": [3]}],
)
def test_a_trace_of_someone_elses_is_left_alone(value):
    assert Trace.of(value) is None
