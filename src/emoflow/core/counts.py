"""The counts of one conversation. Every metric is a function of their sum over a data set."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import TypeAlias

from emoflow.core.answer import Answer, WordSpan
from emoflow.core.flow import COVERAGE
from emoflow.core.matching import Link, Tally, match, states_of

Counts: TypeAlias = Counter[tuple[str, str, str]]
"""The key is (what is counted, an emotion or ALL, a field of Tally)."""

ALL = "all"
GRAPH_TERMS = ("pair", "shift", "core", "segment")


def count(
    speakers: Sequence[str | None], gold: Answer, predicted: Answer, coverage: float = COVERAGE
) -> Counts:
    """Compare the predicted answer with the gold answer of one conversation."""
    counts: Counts = Counter()
    tallies = match(speakers, gold.links, predicted.links, coverage)
    for term in GRAPH_TERMS:
        _add(counts, term, ALL, tallies[term])

    expected_links, found_links = set(gold.links), set(predicted.links)
    for link in expected_links | found_links:
        _add(
            counts,
            "triplet",
            link.emotion,
            _single_tally(link in expected_links, link in found_links),
        )

    expected_labels, found_labels = (
        answer.emotions or states_of(answer.links, len(speakers)) for answer in (gold, predicted)
    )
    for expected, found in zip(expected_labels, found_labels, strict=True):
        for label in {expected, found}:
            _add(counts, "utterance", label, _single_tally(label == expected, label == found))

    expected_spans, found_spans = set(gold.spans), set(predicted.spans)
    for span in expected_spans | found_spans:
        _add(
            counts,
            "strict",
            span.link.emotion,
            _single_tally(span in expected_spans, span in found_spans),
        )
    _count_overlaps(counts, dict.fromkeys(gold.spans), found_spans)
    return counts


def total(parts: Iterable[Counts]) -> Counts:
    counts: Counts = Counter()
    for part in parts:
        counts.update(part)
    return counts


def tally(counts: Counts, kind: str, labels: Iterable[str] = (ALL,)) -> Tally:
    """The counts of one kind, summed over `labels`."""
    labels = tuple(labels)
    return Tally(*(sum(counts[kind, label, part] for label in labels) for part in Tally._fields))


def _single_tally(in_gold: bool, predicted: bool) -> Tally:
    return Tally(int(in_gold and predicted), int(predicted), int(in_gold))


def _add(counts: Counts, kind: str, label: str, amounts: Tally) -> None:
    for part, amount in zip(Tally._fields, amounts, strict=True):
        counts[kind, label, part] += amount


def _overlap(a: WordSpan, b: WordSpan) -> int:
    return min(a.stop, b.stop) - max(a.first, b.first)


def _count_overlaps(
    counts: Counts, gold: Iterable[WordSpan], predicted: Iterable[WordSpan]
) -> None:
    """SemEval's proportional match, in tokens.

    A gold span's length counts once for each prediction that matches it, and once if none does.
    """
    unmatched = set()
    by_link: defaultdict[Link, list[WordSpan]] = defaultdict(list)
    for span in gold:
        unmatched.add(span)
        by_link[span.link].append(span)
    for span in predicted:
        amounts = Tally(0, span.length, 0)
        overlaps = {g: shared for g in by_link[span.link] if (shared := _overlap(g, span)) > 0}
        if overlaps:
            # The best match is the gold span with the largest share of its tokens covered.
            best = max(overlaps, key=lambda g: (overlaps[g] / g.length, overlaps[g]))
            amounts = Tally(overlaps[best], span.length, best.length)
            unmatched.discard(best)
        _add(counts, "proportional", span.link.emotion, amounts)
    for span in unmatched:
        _add(counts, "proportional", span.link.emotion, Tally(0, 0, span.length))
