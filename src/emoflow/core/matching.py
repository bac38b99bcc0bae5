"""How predicted triplets match gold ones in one conversation. Rewards and metrics share this."""

from collections.abc import Hashable, Iterable, Sequence
from collections.abc import Set as AbstractSet
from typing import NamedTuple

from emoflow.core.emotions import EMOTIONS, NEUTRAL
from emoflow.core.flow import COVERAGE, Flow, build_flow


class Link(NamedTuple):
    """A triplet without a span. It is not validated, because an LLM's answer can be invalid."""

    emotion_id: int
    cause_id: int
    emotion: str

    def is_legal(self, utterance_count: int) -> bool:
        ids = (self.emotion_id, self.cause_id)
        return self.emotion in EMOTIONS and all(1 <= id <= utterance_count for id in ids)


class Tally(NamedTuple):
    hits: int
    predicted: int
    gold: int

    @classmethod
    def of(cls, gold: AbstractSet[Hashable], predicted: AbstractSet[Hashable]) -> "Tally":
        return cls(len(gold & predicted), len(predicted), len(gold))

    @property
    def precision(self) -> float:
        return self.hits / self.predicted if self.predicted else 0.0

    @property
    def recall(self) -> float:
        return self.hits / self.gold if self.gold else 0.0

    @property
    def f1(self) -> float:
        """1 if there is nothing to find and nothing was predicted."""
        return 2 * self.hits / (self.predicted + self.gold) if self.predicted + self.gold else 1.0


def states_of(links: Sequence[Link], utterance_count: int) -> list[str]:
    """Each utterance's emotion in its first legal link, or neutral if it has none."""
    emotion_by_id = {
        link.emotion_id: link.emotion for link in reversed(links) if link.is_legal(utterance_count)
    }
    return [emotion_by_id.get(id, NEUTRAL) for id in range(1, utterance_count + 1)]


def flow_of(
    speakers: Sequence[str | None], links: Sequence[Link], coverage: float = COVERAGE
) -> Flow:
    """The graph of section 3.6.1 of the ECFlow paper. Rewards, metrics and traces all use it."""
    pairs = [(link.emotion_id, link.cause_id) for link in links if link.is_legal(len(speakers))]
    return build_flow(speakers, states_of(links, len(speakers)), pairs, coverage)


def match(
    speakers: Sequence[str | None],
    gold: Sequence[Link],
    predicted: Sequence[Link],
    coverage: float = COVERAGE,
) -> dict[str, Tally]:
    """The tally of each of the nine reward terms.

    An illegal link is a false positive in the five triplet terms, and is left out of the graph.
    """
    expected, found = (_sets_by_term(speakers, links, coverage) for links in (gold, predicted))
    illegal = _triplet_sets([link for link in predicted if not link.is_legal(len(speakers))])
    tallies = {term: Tally.of(expected[term], found[term]) for term in expected}
    for term, wrong in illegal.items():
        tallies[term] = tallies[term]._replace(predicted=len(found[term]) + len(wrong))
    return tallies


def _triplet_sets(links: Sequence[Link]) -> dict[str, set[Hashable]]:
    return {
        "exact": set(links),
        "pair": {(link.emotion_id, link.cause_id) for link in links},
        "emotion": {(link.emotion_id, link.emotion) for link in links},
        "emotion_detection": {link.emotion_id for link in links},
        "cause_detection": {link.cause_id for link in links},
    }


def _sets_by_term(
    speakers: Sequence[str | None], links: Iterable[Link], coverage: float
) -> dict[str, set[Hashable]]:
    legal = [link for link in links if link.is_legal(len(speakers))]
    flow = flow_of(speakers, legal, coverage)
    return _triplet_sets(legal) | {
        "shift": {(edge.from_id, edge.to_id) for edge in flow.shifts},
        "stable": {(edge.from_id, edge.to_id) for edge in flow.stable},
        "core": set(flow.core_events),
        "segment": set(flow.segments),
    }
