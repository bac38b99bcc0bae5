from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from emoflow.core.moments import MAX_MOMENTS, Moment
from tests.chats import chat, turn

CALM = turn("Bo", "Next item.")


def test_a_clash_leads_and_greetings_are_no_moment():
    moments = chat(
        *(turn(name, "Good morning, everyone!", "joy", 1) for name in "ABCDEF"),
        *[CALM] * 10,
        turn("A", "A banana phone, ha!", "joy", 17),
        turn("B", "Love it", "joy", 17),
        *[CALM] * 10,
        turn("C", "The budget was cut by half."),
        turn("A", "We cannot build it for that.", "frustration", (29, "budget was cut")),
        CALM,
        turn("B", "We will miss the launch.", "worry", 29),
    ).moments
    assert moments == (Moment(29, 32, 29, (4, 18), (30, 32)), Moment(17, 18, 17, None, (17, 18)))


def test_relief_is_its_own_moment_after_the_upset():
    moments = chat(
        turn("Kim", "Still broken!", "frustration", 1),
        turn("Lee", "Try it now."),
        turn("Kim", "Thanks, phew.", "relief", 2),
    ).moments
    assert [(moment.first, moment.last) for moment in moments] == [(1, 1), (2, 3)]


def test_a_calm_conversation_has_none_and_a_feeling_needs_no_cause():
    assert chat(CALM, CALM).moments == ()
    assert chat(CALM, turn("A", "Ugh", "anger")).moments == (Moment(2, 2, None, None, (2,)),)


_TURNS = st.tuples(st.sampled_from(["neutral"] * 4 + ["anger", "joy"]), st.integers(0, 8))


@given(st.lists(_TURNS, min_size=1, max_size=80))
def test_moments_are_few_short_and_apart(drawn):
    analysis = chat(
        *(
            turn("A", "…", label, None if label == "neutral" else max(id - distance, 0))
            for id, (label, distance) in enumerate(drawn, 1)
        )
    )
    moments = sorted(analysis.moments, key=lambda moment: moment.first)
    assert len(moments) <= MAX_MOMENTS
    assert bool(moments) == (set(analysis.emotions) != {"neutral"})
    assert all(before.last < after.first for before, after in pairwise(moments))
    for moment in moments:
        assert moment.first <= moment.emotion_ids[0] <= moment.emotion_ids[-1] == moment.last
        assert moment.last - moment.first < 25
