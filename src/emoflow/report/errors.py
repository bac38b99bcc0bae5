"""The report's view of predictions, with the gold's labels and each miss beside the turns."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from emoflow.core.answer import Answer
from emoflow.core.conversation import Analysis, Label, Triplet, build_analysis
from emoflow.core.emotions import NEUTRAL
from emoflow.core.matching import Link, states_of
from emoflow.core.spans import from_word_range
from emoflow.evaluation.scoring import ScoredSystem
from emoflow.report import page

_QUOTED_CHARS = 80


def to_html(system: ScoredSystem, name: str) -> str:
    """The conversations with the most misses come first."""
    views = [
        _view(gold, answer, name, system.has_spans)
        for gold, answer in zip(system.gold, system.predictions.answers, strict=True)
    ]
    views.sort(key=lambda view: -sum(map(len, view["notes"].values())))
    return page.of_views(views, "errors")


def _view(gold: Analysis, answer: Answer, name: str, has_spans: bool) -> dict[str, Any]:
    labels = answer.emotions or states_of(answer.links, len(gold.utterances))
    links = [link for link in dict.fromkeys(answer.links) if link.is_legal(len(labels))]
    spans = {
        span.link: from_word_range(gold.utterance(span.link.cause_id).text, span.first, span.stop)
        for span in reversed(answer.spans)
        if has_spans and span.link in links
    }
    triplets = (Triplet(**link._asdict(), span=spans.get(link)) for link in links)
    view = page.view(
        build_analysis(gold, name, (Label(label or NEUTRAL) for label in labels), triplets)
    )
    for turn, label in zip(view["turns"], gold.emotions, strict=True):
        turn["gold"] = label
    failure = {"error": "the model failed on it, so all its gold is missed"}
    return view | {"notes": _misses(gold, labels, links)} | (failure if answer.is_missing else {})


def _misses(gold: Analysis, labels: Sequence[str], links: list[Link]) -> dict[int, list[str]]:
    notes: defaultdict[int, list[str]] = defaultdict(list)
    for id, (right, given) in enumerate(zip(gold.emotions, labels, strict=True), 1):
        if right != given:
            notes[id].append(f"Gold emotion: {right}")
    expected = {
        Link(t.emotion_id, t.cause_id, t.emotion): _quoted(t.span_text)
        for t in gold.triplets
        if t.cause_id is not None
    }
    for link, words in expected.items():
        if link not in links:
            notes[link.emotion_id].append(f"Missed: {_said(link)}{words}")
    for link in links:
        if link not in expected:
            notes[link.emotion_id].append(f"Not in the gold: {_said(link)}")
    return notes


def _said(link: Link) -> str:
    return f"{link.emotion} because of turn {link.cause_id}"


def _quoted(words: str | None) -> str:
    if not words:
        return ""
    line = " ".join(words.split())
    return f", “{line[:_QUOTED_CHARS]}{'…' * (len(line) > _QUOTED_CHARS)}”"
