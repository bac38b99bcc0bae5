"""Read a file of predictions, and match each one to its gold conversation."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from emoflow.core.answer import Answer, WordSpan
from emoflow.core.conversation import Analysis, Conversation
from emoflow.core.emotions import NEUTRAL, find_label
from emoflow.core.errors import InputError, error_context, short_list, short_repr
from emoflow.core.fields import optional
from emoflow.core.gold_emotions import GOLD_EMOTIONS_SUFFIX
from emoflow.core.matching import Link
from emoflow.core.spans import locate, to_word_range
from emoflow.core.trace import Trace
from emoflow.datasets import splits
from emoflow.formats import files, reading
from emoflow.formats.benchmarks import semeval
from emoflow.formats.document import Document
from emoflow.formats.options import ReadOptions

UNUSABLE = {
    "malformed": "not an [id_emotion, cause] pair; left out",
    "neutral": "labelled neutral; left out",
    "no_cause": "the cause has no utterance id; left out",
    "unknown_label": "not one of the six emotions; a false positive",
    "id_out_of_range": "no such utterance; a false positive",
    "failed": "the model failed on a conversation; all its gold triplets count as missed",
    "bad_span": "an empty span, or words not in the cause; the pair counts without it",
    "dropped": "an LLM's triplet with an unknown label or turn; `analyze` left it out",
}


class _Entry(NamedTuple):
    """One conversation's predictions as the file gives them. A submission may omit the text."""

    id: str
    conversation: Conversation | None
    pairs: list[Any] | None = None


class UnusableEntry(NamedTuple):
    reason: str
    """A key of UNUSABLE."""
    text: str
    """The entry as the file gives it, or the model's error."""
    emotion_id: int | None = None


@dataclass
class Predictions:
    answers: list[Answer] = field(default_factory=list)
    """One for each gold conversation, in order."""
    unusable_entries: list[list[UnusableEntry]] = field(default_factory=list)
    """One list for each gold conversation, in order."""
    not_in_gold: int = 0
    with_different_text: int = 0
    """The number of conversations whose text differs from the gold, so spans are not comparable."""
    were_given_emotions: bool = False
    """Whether any came from `analyze --gold-emotions`."""

    @property
    def unusable(self) -> Counter[str]:
        """The number of unusable entries for each reason."""
        return Counter(entry.reason for entries in self.unusable_entries for entry in entries)


def read_predictions(name: str, gold: Sequence[Analysis]) -> Predictions:
    by_id: defaultdict[str, list[_Entry]] = defaultdict(list)
    for entry in _read_entries(name):
        by_id[entry.id].append(entry)
    predictions = Predictions(not_in_gold=sum(map(len, by_id.values())) - len(gold))
    repeats = Counter(expected.id for expected in gold)
    with error_context(name):
        if missing := [id for id in repeats if id not in by_id]:
            raise InputError(
                "there is no prediction for conversation"
                f" {short_list([short_repr(id) for id in missing])};"
                " every gold conversation needs one, even an empty one"
            )
        for expected in gold:
            with error_context(f"conversation {short_repr(expected.id)}"):
                entry = _matching_entry(by_id[expected.id], expected, repeats[expected.id] > 1)
                predictions.with_different_text += not _same_tokens(entry.conversation, expected)
                model = entry.conversation and entry.conversation.model
                predictions.were_given_emotions |= str(model).endswith(GOLD_EMOTIONS_SUFFIX)
                unusable: list[UnusableEntry] = []
                predictions.answers.append(_to_answer(entry, expected, unusable))
                predictions.unusable_entries.append(unusable)
    return predictions


def _read_entries(name: str) -> Iterator[_Entry]:
    if splits.is_split(name):
        return (_Entry(conversation.id, conversation) for conversation in splits.load(name))
    opened = files.open_path(name, ReadOptions())
    if isinstance(opened, Document):
        with error_context(opened.name):
            if semeval.recognises(opened):
                return iter(list(_submission_entries(opened)))
    return (_Entry(conversation.id, conversation) for conversation in reading.read_opened(opened))


def _submission_entries(document: Document) -> Iterator[_Entry]:
    for id, fields in semeval.entries(document):
        with error_context(f"conversation {short_repr(id)}"):
            conversation = semeval.unlabelled(id, fields) if fields.get(semeval.TURNS) else None
            yield _Entry(id, conversation, optional(fields, semeval.PAIRS, list))


def _matching_entry(entries: list[_Entry], gold: Analysis, id_is_shared: bool) -> _Entry:
    """The source is compared only if the id repeats, as the two files often differ in it."""
    if id_is_shared or len(entries) > 1:
        entries = [e for e in entries if e.conversation and e.conversation.source == gold.source]
    if len(entries) != 1:
        raise InputError(
            "its id occurs more than once, and the source does not tell which; make ids unique"
        )
    return entries[0]


def _same_tokens(predicted: Conversation | None, gold: Analysis) -> bool:
    if predicted is None:
        return True
    if len(predicted.utterances) != len(gold.utterances):
        raise InputError(
            f"it has {len(predicted.utterances)} utterances and the gold has"
            f" {len(gold.utterances)}; predict on the gold's own conversations"
        )
    pairs = zip(predicted.utterances, gold.utterances, strict=True)
    return all(given.text.split() == expected.text.split() for given, expected in pairs)


def _to_answer(entry: _Entry, gold: Analysis, unusable: list[UnusableEntry]) -> Answer:
    if isinstance(entry.conversation, Analysis):
        unusable += _dropped_triplets(entry.conversation)
        return Answer.of(entry.conversation)
    if entry.conversation and entry.conversation.error is not None:
        unusable.append(UnusableEntry("failed", str(entry.conversation.error)))
        return Answer.missing(len(gold.utterances))
    if entry.pairs is None:
        raise InputError("it has no triplets; analyse it again, or give [] for none")
    links, spans = [], []
    for pair in entry.pairs:
        link, span, problem = _read_pair(pair, gold)
        if link:
            links.append(link)
        if span:
            spans.append(span)
        if problem:
            text = json.dumps(pair, ensure_ascii=False)
            unusable.append(UnusableEntry(problem, text, link.emotion_id if link else None))
    labels = [u.emotion for u in entry.conversation.utterances] if entry.conversation else []
    emotions = tuple(label or NEUTRAL for label in labels) if any(labels) else None
    return Answer(tuple(links), tuple(spans), emotions)


def _dropped_triplets(analysis: Analysis) -> list[UnusableEntry]:
    dropped = analysis.trace.get("unusable") if Trace.of(analysis.trace) else None
    if not isinstance(dropped, list):
        return []
    return [UnusableEntry("dropped", json.dumps(each, ensure_ascii=False)) for each in dropped]


def _read_pair(pair: object, gold: Analysis) -> tuple[Link | None, WordSpan | None, str | None]:
    """The parts of a submitted pair that can be scored, and its problem as a key of UNUSABLE."""
    match pair:
        case [left, right] if emotion := semeval.parse_emotion(left):
            label, cause = find_label(emotion[1]), semeval.parse_cause(right)
        case _:
            return None, None, "malformed"
    if label == NEUTRAL:
        return None, None, "neutral"
    if cause is None:
        return None, None, "no_cause"
    link = Link(emotion[0], cause.id, label or emotion[1])
    if label is None:
        return link, None, "unknown_label"
    legal = link.is_legal(len(gold.utterances))
    problem = None if legal else "id_out_of_range"
    words = cause.word_range
    if cause.quote and legal:
        text = gold.utterance(cause.id).text
        span = locate(text, cause.quote)
        words = to_word_range(text, span) if span else (0, 0)
    if words and words[0] >= words[1]:
        return link, None, problem or "bad_span"
    return link, WordSpan(link, *words) if words else None, problem
