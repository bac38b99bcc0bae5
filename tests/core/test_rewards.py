import pytest
from hypothesis import given

from emoflow import InputError, reward_terms, total_reward
from tests import strategies

GOLD = [(2, 1, "anger"), (2, 2, "anger"), (3, 1, "joy")]


def test_each_term_of_a_partly_right_answer():
    terms = reward_terms("ABAB", GOLD, [(2, 1, "anger"), (3, 1, "fear")])
    assert terms == pytest.approx(
        {
            "exact": 2 / 5,
            "pair": 4 / 5,
            "emotion": 1 / 2,
            "emotion_detection": 1,
            "cause_detection": 2 / 3,
            "shift": 1,
            "stable": 1,
            "core": 2 / 3,
            "segment": 1 / 2,
        }
    )
    expected = 0.4 + 0.35 * 0.8 + 0.25 / 2 + 0.1 + 0.1 * 2 / 3 + 0.2 + 0.1 + 0.1 + 0.15 / 2
    assert total_reward(terms) == pytest.approx(expected)


def test_an_unparsed_answer_scores_nothing_even_where_gold_is_empty():
    assert total_reward(reward_terms("AB", [], None)) == 0
    assert total_reward(reward_terms("AB", [], [])) == pytest.approx(2.4)


@pytest.mark.parametrize(
    "illegal", [(9, 1, "joy"), (4, 0, "joy"), (4, 4, "hope"), (2, 1, "neutral")]
)
def test_an_illegal_triplet_is_a_false_positive_outside_the_graph(illegal):
    terms = reward_terms("ABAB", GOLD, [illegal, *GOLD])
    assert terms["exact"] == terms["pair"] == pytest.approx(6 / 7)
    assert terms["shift"] == terms["stable"] == terms["core"] == terms["segment"] == 1


def test_the_first_of_two_labels_is_the_state():
    joy, fear = (1, 1, "joy"), (1, 1, "fear")
    assert reward_terms("A", [joy], [joy, fear])["segment"] == 1
    assert reward_terms("A", [joy], [fear, joy])["segment"] == 0


def test_own_weights():
    terms = reward_terms("ABAB", GOLD, GOLD)
    assert total_reward(terms, {"exact": 2, "core": 0.5}) == 2.5
    with pytest.raises(InputError, match="'exakt' is not a reward term"):
        total_reward(terms, {"exakt": 1})


@given(strategies.scored())
def test_rewards_are_bounded_symmetric_and_blind_to_repeats(case):
    speakers, gold, predicted = case
    terms = reward_terms(speakers, gold, predicted)
    assert all(0 <= value <= 1 for value in terms.values())
    assert terms == reward_terms(speakers, predicted, gold)
    assert terms == reward_terms(speakers, gold, predicted * 2)
    assert total_reward(reward_terms(speakers, gold, gold)) == pytest.approx(2.4)
