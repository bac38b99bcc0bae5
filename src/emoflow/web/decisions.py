"""What a reviewer can decide, and the record that follows from it."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from emoflow.core import review
from emoflow.core.answer import links_of
from emoflow.core.conversation import Analysis, Conversation, Label, Utterance
from emoflow.core.emotions import FEELINGS
from emoflow.core.errors import InputError, short_repr
from emoflow.core.fields import expect, optional, required
from emoflow.core.record import from_record, to_record
from emoflow.reasoner.answer import completion
from emoflow.traces import history, rules

# What a review may change in a record, and so what it keeps of the original.
_CHANGED = ("triplets", "trace", "review", "error")


def decided(record: Conversation, decision: Mapping[str, Any]) -> Conversation:
    action = required(decision, "action", str)
    if action == "restore":
        return _restored(record)
    changed: Conversation
    if isinstance(record, Analysis) and history.has_generated_trace(record):
        changed, status = _of_trace(record, action, decision)
    else:
        changed, status = _of_labels(record, action, decision)
    notes = {"version": review.VERSION, "status": status, "at": _now()}
    return replace(changed, review=notes | {"original": _original(record)})


def _of_trace(gold: Analysis, action: str, decision: Mapping[str, Any]) -> tuple[Analysis, str]:
    """The answer is always made from the gold triplets, so no edit can reach them."""
    event: history.Event = {"stage": "review", "at": _now()}
    if action == "edit":
        reasoning, made_by = required(decision, "reasoning", str).strip(), gold.trace["made_by"]
        text = completion(reasoning, links_of(gold))
        if faults := rules.faults(text, gold, made_by["style"], made_by["modalities"]):
            raise InputError("\n".join(faults))
        gold = history.with_trace(gold, reasoning, made_by, gold.trace["history"])
        event["outcome"] = status = review.EDITED
    elif action == "regenerate":
        event["outcome"] = status = review.REGENERATE
        event["note"] = optional(decision, "note", str) or ""
    elif action == "accept":
        is_edited = gold.trace["text"] != (_original(gold).get("trace") or {}).get("text")
        event["outcome"], status = review.ACCEPTED, review.EDITED if is_edited else review.ACCEPTED
    else:
        raise InputError(
            f"{short_repr(action)} cannot be done to a trace, whose triplets are locked"
        )
    return replace(gold, trace=gold.trace | {"history": [*gold.trace["history"], event]}), status


def _of_labels(
    record: Conversation, action: str, decision: Mapping[str, Any]
) -> tuple[Conversation, str]:
    """Gold has no confidences, and a model's trace does not explain labels that were changed."""
    if action not in ("accept", "label"):
        raise InputError(f"{short_repr(action)} cannot be done to an analysis")
    fields = to_record(record)
    fields.pop("error", None)
    status = review.status(record) or review.ACCEPTED
    if action == "label":
        emotions = required(decision, "emotions", list)
        fields["triplets"] = _triplets(required(decision, "triplets", list), fields)
        fields.pop("trace", None)
        status = review.EDITED
    else:
        emotions = list(as_analysis(record).emotions)
    if len(emotions) != len(record.utterances):
        raise InputError("give one emotion for each turn")
    for utterance, emotion in zip(fields["utterances"], emotions, strict=True):
        utterance["emotion"] = expect(emotion, str, "an emotion")
    for triplet in fields.setdefault("triplets", []):
        triplet.pop("confidence", None)
    return _without_scores(from_record(fields)), status


def _without_scores(record: Conversation) -> Conversation:
    """A feeling stays only while it belongs to the turn's emotion."""
    utterances = tuple(
        u.with_label(Label(u.emotion, feeling=u.feeling if _agrees(u) else None))
        for u in record.utterances
    )
    return replace(record, utterances=utterances)


def _agrees(utterance: Utterance) -> bool:
    return FEELINGS.get(utterance.feeling or "") == utterance.emotion


def _triplets(given: list[Any], fields: Mapping[str, Any]) -> list[Any]:
    """A pair that was there before keeps the keys that the page knows nothing of."""
    before = {(t["emotion_id"], t["cause_id"]): t for t in fields.get("triplets", ())}
    triplets = []
    for item in given:
        item = expect(item, dict, "a triplet")
        pair = required(item, "emotion_id", int), optional(item, "cause_id", int)
        own = {key: item.get(key) for key in ("emotion_id", "cause_id", "emotion", "span")}
        triplets.append(before.get(pair, {}) | own | {"span_text": None})
    return triplets


def as_analysis(record: Conversation) -> Analysis:
    """One with no labels yet starts with no triplets."""
    if isinstance(record, Analysis):
        return record
    return Analysis(id=record.id, source=record.source, utterances=record.utterances, triplets=())


def _original(record: Conversation) -> dict[str, Any]:
    if review.status(record) and isinstance(record.review.get("original"), dict):
        return dict(record.review["original"])
    fields = to_record(record)
    labels = [{key: u[key] for key in Label._fields if key in u} for u in fields["utterances"]]
    return {"labels": labels} | {key: fields[key] for key in _CHANGED if key in fields}


def _restored(record: Conversation) -> Conversation:
    original = _original(record)
    fields = {key: value for key, value in to_record(record).items() if key not in _CHANGED}
    for utterance, label in zip(fields["utterances"], original.pop("labels"), strict=True):
        utterance |= {"emotion": None, "confidence": None} | label
    return from_record(fields | original)


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
