"""The errors page: the report of a system's predictions, with each error beside its turn."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from emoflow.core.answer import Answer, WordSpan
from emoflow.core.conversation import Analysis, Label, Triplet, build_analysis
from emoflow.core.emotions import NEUTRAL
from emoflow.core.matching import Link, states_of
from emoflow.core.quotes import quote, shorten
from emoflow.core.spans import Span, from_word_range
from emoflow.evaluation.predictions import UNUSABLE, UnusableEntry
from emoflow.evaluation.scoring import ScoredSystem
from emoflow.report import page

_QUOTE_CHARS = 120
_TITLE_BY_KIND = {
    "emotion": "Turns with the wrong emotion",
    "missed": "Gold triplets that were missed",
    "extra": "Predicted triplets that are not in the gold",
    "span": "Right triplets whose cause words differ from the gold",
    **{reason: f"Could not be used: {text}" for reason, text in UNUSABLE.items()},
}


class _Error(NamedTuple):
    kind: str
    """A key of _TITLE_BY_KIND."""
    turn: int | None
    """None if the error belongs to no turn of the conversation."""
    note: str


def to_html(system: ScoredSystem, name: str) -> str:
    predictions = system.predictions
    views = [
        _view(gold, answer, unusable, name, system.has_spans)
        for gold, answer, unusable in zip(
            system.gold, predictions.answers, predictions.unusable_entries, strict=True
        )
    ]
    return page.of_views(views, "errors", errorKinds=_TITLE_BY_KIND)


def _view(
    gold: Analysis, answer: Answer, unusable: list[UnusableEntry], name: str, has_spans: bool
) -> dict[str, Any]:
    labels = answer.emotions or states_of(answer.links, len(gold.utterances))
    links = [link for link in dict.fromkeys(answer.links) if link.is_legal(len(labels))]
    spans = _spans_by_link(gold, answer.spans if has_spans else ())
    triplets = (Triplet(**link._asdict(), span=next(iter(spans[link]), None)) for link in links)
    view = page.view(
        build_analysis(gold, name, (Label(label or NEUTRAL) for label in labels), triplets)
    )
    for turn, label in zip(view["turns"], gold.emotions, strict=True):
        turn["gold"] = label
    if answer.is_missing:
        view["error"] = "the model failed on it, so all its gold triplets are missed"

    errors = [
        *_emotion_errors(gold, labels),
        *_triplet_errors(gold, links, spans if has_spans else None),
        *(_unusable_error(entry, len(labels)) for entry in unusable),
    ]
    notes: defaultdict[int, list[str]] = defaultdict(list)
    for error in errors:
        notes[error.turn or 1].append(error.note)
    return view | {"errors": [error._asdict() for error in errors], "notes": notes}


def _spans_by_link(gold: Analysis, word_spans: Iterable[WordSpan]) -> defaultdict[Link, list[Span]]:
    """Each span covers whole words, because the scorer compares words."""
    spans: defaultdict[Link, list[Span]] = defaultdict(list)
    for link, first, stop in word_spans:
        if link.is_legal(len(gold.utterances)):
            span = from_word_range(gold.utterance(link.cause_id).text, first, stop)
            if span:
                spans[link].append(span)
    return spans


def _emotion_errors(gold: Analysis, labels: Sequence[str]) -> Iterator[_Error]:
    for id, (expected, predicted) in enumerate(zip(gold.emotions, labels, strict=True), 1):
        if expected != predicted:
            yield _Error("emotion", id, f"Gold emotion: {expected}")


def _triplet_errors(
    gold: Analysis, links: list[Link], spans: defaultdict[Link, list[Span]] | None
) -> Iterator[_Error]:
    """`spans` is None if spans are not scored."""
    expected = Answer.of(gold)
    gold_links, predicted_links = dict.fromkeys(expected.links), set(links)
    gold_spans = _spans_by_link(gold, expected.spans)
    for link in gold_links:
        gold_words = _quotes(gold, link, gold_spans[link])
        if link not in predicted_links:
            note = f"Missed: {_describe(link)}"
            yield _Error("missed", link.emotion_id, f"{note}, {gold_words}" if gold_words else note)
        elif spans is not None and gold_words and set(spans[link]) != set(gold_spans[link]):
            words = _quotes(gold, link, spans[link]) or "none"
            note = f"Different words: {words} in turn {link.cause_id}; the gold has {gold_words}"
            yield _Error("span", link.emotion_id, note)
    for link in links:
        if link not in gold_links:
            yield _Error("extra", link.emotion_id, f"Not in the gold: {_describe(link)}")


def _unusable_error(entry: UnusableEntry, turn_count: int) -> _Error:
    turn = entry.emotion_id if 1 <= (entry.emotion_id or 0) <= turn_count else None
    note = f"Could not be used: {shorten(entry.text, _QUOTE_CHARS)} ({UNUSABLE[entry.reason]})"
    return _Error(entry.reason, turn, note)


def _describe(link: Link) -> str:
    return f"{link.emotion} because of turn {link.cause_id}"


def _quotes(gold: Analysis, link: Link, spans: list[Span]) -> str:
    cause = gold.utterance(link.cause_id)
    texts = (" ".join(quote(cause, span, _QUOTE_CHARS).split()) for span in dict.fromkeys(spans))
    return " and ".join(f"“{text}”" for text in texts)
