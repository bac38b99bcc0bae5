"""A person's corrections in an output that a new run is about to replace."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from emoflow.core import review
from emoflow.core.conversation import Analysis, Conversation, Label, content_id
from emoflow.core.errors import InputError
from emoflow.core.record import from_record
from emoflow.traces import history

_MATCH_KEYS: tuple[Callable[[Conversation], Hashable], ...] = (
    lambda each: (content_id(each.utterances), each.id, each.source),
    lambda each: (content_id(each.utterances), each.id),
    lambda each: content_id(each.utterances),
)
"""The closest match comes first. A file may have been moved, and its rows numbered anew."""


def find_reviewed(output: Path, conversations: Sequence[Conversation]) -> dict[int, Analysis]:
    """The approved records of `output` whose text is unchanged, by their conversation's index."""
    unmatched = [record for record in _reviewed_records(output) if record]
    found: dict[int, Analysis] = {}
    for key in _MATCH_KEYS:
        if not unmatched:
            break
        by_key: defaultdict[Hashable, list[Analysis]] = defaultdict(list)
        for record in reversed(unmatched):
            by_key[key(record)].append(record)
        for index, conversation in enumerate(conversations):
            if index not in found and (candidates := by_key.get(key(conversation))):
                found[index] = _with_new_details(candidates.pop(), conversation)
        unmatched = [record for rest in by_key.values() for record in reversed(rest)]
    return found


def count_lost_reviews(old: Path, new: Path) -> int:
    """How many reviews of `old` are not in `new`. Each is a file or a folder of shards."""
    return _count_lost_approvals(old, new) + _count_lost_requests(old, new)


def _count_lost_approvals(old: Path, new: Path) -> int:
    earlier = list(_reviewed_records(old))
    if not earlier:
        return 0
    lost = Counter(map(_decision, filter(None, earlier)))
    lost -= Counter(map(_decision, filter(None, _reviewed_records(new))))
    return lost.total() + earlier.count(None)


def _count_lost_requests(old: Path, new: Path) -> int:
    """A request for a new trace is not lost while it is in the history of a trace."""
    lost = set(_requests_for_traces(old))
    return len(lost.difference(_requests_for_traces(new))) if lost else 0


def _requests_for_traces(path: Path) -> Iterator[tuple[str, str]]:
    for record in _records_containing(f'"{review.REGENERATE}"', path):
        if record and history.has_generated_trace(record):
            for event in record.trace["history"]:
                if event.get("outcome") == review.REGENERATE:
                    yield record.id, json.dumps(event, sort_keys=True)


def _reviewed_records(path: Path) -> Iterator[Analysis | None]:
    """None stands for a line that seems to hold a review, but that this version cannot use."""
    for record in _records_containing('"review":', path):
        if isinstance(record, Analysis) and review.is_approved(record):
            yield record
        elif record is None or (record.review and not review.status(record)):
            yield None


def _records_containing(text: str, path: Path) -> Iterator[Conversation | None]:
    """Only lines with `text` are parsed, to save time. None stands for a damaged one."""
    for file in sorted(path.iterdir()) if path.is_dir() else [path]:
        if not file.is_file():
            continue
        with file.open(encoding="utf-8-sig", errors="replace") as lines:
            for line in lines:
                if line.lstrip().startswith("{") and text in line:
                    yield _parse_or_none(line)


def _parse_or_none(line: str) -> Conversation | None:
    try:
        return from_record(json.loads(line))
    except (ValueError, RecursionError, InputError):
        return None


def _with_new_details(reviewed: Analysis, conversation: Conversation) -> Analysis:
    """The labels are the reviewer's. Ids, roles, times and columns are those of the new input."""
    utterances = tuple(
        replace(new, extra={**old.extra, **new.extra}).with_label(
            Label(old.emotion, old.confidence, old.feeling, old.scores)
        )
        for old, new in zip(reviewed.utterances, conversation.utterances, strict=True)
    )
    return replace(
        reviewed,
        id=conversation.id,
        source=conversation.source,
        meta=conversation.meta,
        extra={**reviewed.extra, **conversation.extra},
        utterances=utterances,
    )


def _decision(record: Analysis) -> str:
    triplets = [(t.emotion_id, t.cause_id, t.emotion, t.span) for t in record.triplets]
    labels = (record.emotions, [utterance.feeling for utterance in record.utterances])
    parts = (content_id(record.utterances), labels, triplets, record.trace, record.review)
    return json.dumps(parts, sort_keys=True)
