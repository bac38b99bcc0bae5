import random
import statistics

import pytest
from hypothesis import given
from hypothesis import strategies as st

from emoflow.core.answer import Answer, WordSpan
from emoflow.core.counts import count, total
from emoflow.core.matching import Link
from emoflow.core.metrics import bootstrap, interval, scores, span_scores
from tests import strategies

JOY, FEAR = Link(1, 1, "joy"), Link(2, 1, "fear")


def counted(speakers, gold, predicted):
    return count(speakers, Answer(tuple(gold)), Answer(tuple(predicted)))


def test_counts_are_added_before_any_f1_is_taken():
    both = [JOY, Link(1, 2, "joy"), FEAR]
    found = scores(total([counted("AB", [JOY], [JOY]), counted("AB", both, [])]))
    assert found["weighted_f1_6"] == pytest.approx(50 * 3 / 4)
    assert found["weighted_f1_4"] == pytest.approx(50)
    assert found["pair_f1"] == pytest.approx(40)


def test_utterance_emotions_are_weighted_over_seven_labels():
    gold = Answer((), emotions=("neutral", "neutral", "joy"))
    predicted = Answer((), emotions=("neutral", "joy", "joy"))
    assert scores(count("ABA", gold, predicted))["emotion_f1"] == pytest.approx(200 / 3)


@pytest.mark.parametrize(
    ("gold", "predicted", "strict", "proportional"),
    [
        ([(0, 4)], [(0, 4), (0, 4)], 1, 1),
        ([(0, 4)], [(2, 8)], 0, 2 * 2 / (6 + 4)),
        ([(0, 4)], [(4, 8)], 0, 0),
        # The gold span's length counts once for each prediction that matches it.
        ([(0, 4)], [(0, 2), (2, 4)], 0, 2 * 4 / (4 + 8)),
        # The greater share of a gold span wins over the longer overlap.
        ([(0, 6), (6, 7)], [(3, 7)], 0, 2 * 1 / (4 + 7)),
        # Equal shares: the longer overlap.
        ([(0, 1), (1, 4)], [(0, 4)], 0, 2 * 3 / (4 + 4)),
    ],
)
def test_span_scores(gold, predicted, strict, proportional):
    sides = (Answer((JOY,), tuple(WordSpan(JOY, *span) for span in s)) for s in (gold, predicted))
    found = span_scores(count("A", *sides))
    assert found["span_strict_f1"] == pytest.approx(100 * strict)
    assert found["span_proportional_f1"] == pytest.approx(100 * proportional)


@given(strategies.analyses())
def test_gold_scores_full_marks_against_itself(analysis):
    answer = Answer.of(analysis)
    found = scores(count(analysis.speakers, answer, answer))
    assert found == pytest.approx(dict.fromkeys(found, 100))


@given(st.lists(strategies.scored(), min_size=1, max_size=4))
def test_scores_ignore_order_and_scale(cases):
    parts = [counted(*case) for case in cases]
    found = scores(total(parts))
    assert all(0 <= value <= 100 + 1e-9 for value in found.values())
    assert scores(total(parts[::-1] * 3)) == pytest.approx(found)


def test_the_bootstrap_equals_plain_resampling():
    parts = [counted("AB", [JOY, FEAR], [[], [JOY], [JOY, FEAR]][i % 3]) for i in range(30)]
    generator = random.Random(5)
    draws = [scores(total(generator.choices(parts, k=30)))["pair_f1"] for _ in range(200)]
    cuts = statistics.quantiles(draws, n=1000, method="inclusive")
    assert interval(bootstrap(parts, scores, 200, 5)["pair_f1"]) == pytest.approx(
        (cuts[24], cuts[974])
    )
