import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from emoflow.core.emotions import EMOTIONS
from emoflow.core.matching import Link
from emoflow.reasoner.answer import completion, parse_answer
from emoflow.reasoner.trace import parse_trace

BOTH = ((3, 2, "anger"), (4, 4, "joy"))
LIST = '[[3, 2, "anger"], [4, 4, "joy"]]'


@pytest.mark.parametrize(
    "text",
    [
        f"\\boxed{{{LIST}}}",
        f"```\n\\ boxed {{\n{LIST}\n}}\n```",
        f"$$\\boxed{{ {LIST} }}$$ I hope that helps!",
        f"\\\\boxed{{{LIST}}}",
        f"\boxed{{{LIST}}}",
        f"\\boxed{{```json\n{LIST}\n```}}",
        '\\boxed{[[3, 2, "anger",], [4, 4, "joy"],]}',
        '\\boxed{[["3", "2", "Anger"], [" 4.", "U4", "happy"]]}',
        "\\boxed{[(3, 2, 'anger'), (4, 4, 'joy')]}",
        "\\boxed{[[[3], [2], “anger”]，[turn 4, #4, joy]]}",
        '\\boxed{\\left[[3,\\ 2, \\text{anger}],\\, [4, 4, \\text{"joy"}]\\right]}',
        '\\boxed{\\begin{array}{l}[3, 2, "anger"] \\\\ [4, 4, "joy"]\\end{array}}',
        '\\boxed{[\n[3, 2, "anger"], // the delay, again\n[4, 4, "joy"] # relief\n]}',
        '\\boxed{[3, 2, "anger"], [4, 4, "joy"], [3, 2, "anger"]}',
        f'First \\boxed{{[[1, 1, "fear"]]}}. No: \\boxed{{{LIST}}}',
        f'Perhaps \\boxed{{[1, 1, "fear"]}}, but \\boxed{{{LIST}}}',
        f"\\boxed{{{LIST}}} is in \\boxed{{}}, as \\boxed{{[[emotion turn,cause turn]]}} asks",
        'Not \\boxed{[1, 1, "fear"]} but\n\\boxed{[3, 2, "anger"]},\n$\\boxed{[4, 4, "joy"]}$',
        f"<think>\\boxed{{[]}}</think>{LIST}",
        f"Turn [3] is cross.\r\n### **ANSWER**\r\n{LIST}",
        f"**Final answer:** {LIST}",
        f"Here:\n```json\n{LIST}\n```\nDone.",
    ],
)
def test_what_llms_write(text):
    assert parse_answer(text).links == BOTH


@pytest.mark.parametrize("text", ["\\boxed{[]}", "\\boxed{ [ ] }", "\\boxed{[[]]}", "Answer: []"])
def test_an_empty_list_is_an_answer(text):
    assert parse_answer(text).links == ()


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Nobody feels a thing.",
        "\\boxed{}",
        '\\boxed{[[emotion turn,cause turn,"emotion"],...]}',
        '\\boxed{[[3, 2, "anger"], [4, 4, "jo',
        '\\boxed{[[3, 2, "anger"], [4, 4, "joy"]}',
        '\\boxed{[[3, 2, "anger"], [4, "joy"]]}',
        '\\boxed{[[3, 2.5, "anger"]]}',
        "\\boxed{[]} or rather \\boxed{[[3, 2]]}",
        "\\boxed{[]} or rather \\boxed{[",
        "<think>\\boxed{[]}</think> I cannot say.",
        "\\boxed{[__import__('os').getpid()]}",
        f'\\boxed{{[[{"9" * 5000}, 1, "joy"]]}}',
    ],
    ids=lambda text: text[:50],
)
def test_anything_else_is_no_answer(text):
    assert parse_answer(text) is None


def test_illegal_triplets_are_kept_for_the_rewards_to_count():
    parsed = parse_answer('\\boxed{[[1, null, "joy"], [-1, 99, "fed up"], [2, 2, "Neutral"]]}')
    assert parsed.links == ((1, 0, "joy"), (-1, 99, "fed up"), (2, 2, "neutral"))


@pytest.mark.parametrize(
    "ending", ["\n\n### ANSWER\n```markdown\n\\boxed{[]}\n```", " $\\boxed{[]}$", "\nAnswer: []"]
)
def test_the_reasoning_stops_before_the_answer(ending):
    assert parse_answer("It is calm [1]." + ending).reasoning == "It is calm [1]."


links = st.lists(
    st.builds(Link, st.integers(1, 99), st.integers(1, 99), st.sampled_from(EMOTIONS)), unique=True
)


@given(links=links, before=st.text(), indent=st.sampled_from([None, 1]))
def test_a_last_box_reads_back_whatever_came_before(links, before, indent):
    assert parse_answer(completion(before, links)).links == tuple(links)
    assert parse_answer(f"{before}\\boxed{{{json.dumps(links, indent=indent)}}}").links == tuple(
        links
    )


PARTS = ["\\boxed{", "}", "{", "[", "]", ",", "1", " ", "\n", '"joy"', "```", "#", "Answer", "\\"]
PARTS += ["## Reappraisal\n", "## Causal attribution\n", "[1]", " is caused by ", "(", "*", ":"]


@given(st.lists(st.sampled_from(PARTS)).map("".join))
def test_no_text_breaks_the_parsers(text):
    parsed = parse_answer(text)
    assert parsed is None or len(parsed.links) <= text.count(",") // 2
    assert len(parse_trace(text, "appraisal", text).turns) <= text.count("[")


@pytest.mark.parametrize("unit", [*PARTS, "[1,1,a", "\\boxed{[1,1,joy]}", "boxed ", "[1] ← [1]"])
def test_a_long_run_of_anything_is_read(unit):
    """At this length, a parser that is worse than linear would not finish."""
    run = unit * (150_000 // len(unit))
    assert parse_answer(f"{run}\n\\boxed{{{LIST}}}").links == BOTH
    parse_answer(run)
    parse_answer(f"\\boxed{{{run}}}")
    parse_trace(f"## Reappraisal\n[1] {run}\n## Causal attribution\n{run}", "appraisal", "")
