from collections import Counter
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from emoflow import InputError, from_record
from emoflow.core.flow import build_flow, core_events
from emoflow.core.matching import Link, states_of
from tests import strategies


def flow_of(speakers, links):
    return build_flow(speakers, states_of(links, len(speakers)), [link[:2] for link in links])


def test_the_graph_of_ecf_conversation_172():
    triplets = [
        (5, 4, "anger"),
        (5, 5, "anger"),
        (7, 7, "sadness"),
        (9, 9, "joy"),
        (10, 9, "disgust"),
    ]
    flow = flow_of("JMPRJPRCOP", [Link(*triplet) for triplet in triplets])
    assert [edge[:2] for edge in flow.shifts] == [(1, 5), (4, 7), (6, 10)]
    assert [edge[:2] for edge in flow.stable] == [(3, 6)]
    assert flow.core_events == (9, 4, 5)
    assert flow.segments == ((5, 5, "anger"), (7, 7, "sadness"), (9, 9, "joy"), (10, 10, "disgust"))


def test_a_segment_runs_over_other_speakers_turns():
    flow = build_flow("ABAAA", ["joy", "anger", "joy", "neutral", "joy"], [])
    assert flow.segments == ((1, 3, "joy"), (2, 2, "anger"), (5, 5, "joy"))


def test_unknown_speakers_make_no_shifts():
    flow = build_flow([None, None, None], ["joy", "joy", "anger"], [])
    assert (flow.shifts, flow.stable, len(flow.segments)) == ((), (), 3)


@pytest.mark.parametrize(
    ("edges", "coverage", "needed"), [(10, 0.7, 7), (100, 0.07, 7), (10, 0.1, 1)]
)
def test_coverage_is_exact(edges, coverage, needed):
    assert core_events([(i, i) for i in range(edges)], coverage) == tuple(range(needed))


@pytest.mark.parametrize("coverage", [0, 1.1, float("nan")])
def test_coverage_must_be_a_share(coverage):
    with pytest.raises(InputError, match="coverage"):
        core_events([], coverage)


def test_users_see_shifts_from_labels_that_have_no_cause():
    turns = [{"speaker": "A", "text": "x", "emotion": label} for label in ("neutral", "joy")]
    flow = from_record({"utterances": turns, "triplets": []}).flow
    assert flow.shifts == ((1, 2, "neutral", "joy"),)


@given(strategies.scored())
def test_each_turn_after_a_speakers_first_is_one_edge(case):
    speakers, links, _ = case
    flow = flow_of(speakers, links)
    followers = [i for i, who in enumerate(speakers, 1) if who and who in speakers[: i - 1]]
    assert sorted(edge.to_id for edge in flow.shifts + flow.stable) == followers
    for edge in flow.shifts + flow.stable:
        between = speakers[edge.from_id - 1 : edge.to_id]
        assert between[0] == between[-1] not in between[1:-1]


@given(strategies.scored())
def test_segments_are_the_emotional_turns_less_their_stable_edges(case):
    speakers, links, _ = case
    flow = flow_of(speakers, links)
    held = sum(edge.to_emotion != "neutral" for edge in flow.stable)
    assert len(flow.segments) == len({link.emotion_id for link in links}) - held


@given(strategies.links(6), st.integers(1, 10))
def test_no_fewer_events_would_cover(links, tenths):
    pairs = {link[:2] for link in links}
    degrees = Counter(cause for _, cause in pairs)
    events = core_events([link[:2] for link in links], tenths / 10)

    def covers(causes):
        return 10 * sum(degrees[cause] for cause in causes) >= tenths * len(pairs)

    assert covers(events)
    assert not events or not any(map(covers, combinations(degrees, len(events) - 1)))
