"""What a reviewer can decide, and the record that follows from it."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from emoflow.core import review
from emoflow.core.answer import links_of
from emoflow.core.conversation import Analysis, Conversation, Label, Utterance
from emoflow.core.emotions import matching_feeling
from emoflow.core.errors import InputError, short_repr
from emoflow.core.fields import expect, optional, required
from emoflow.core.record import from_record, to_record
from emoflow.reasoner.answer import completion, parse_answer
from emoflow.traces import history, rules

# The first review of a record stores these fields in `original`, because a review can change them.
_CHANGEABLE_FIELDS = ("triplets", "trace", "review", "error")


def apply_decision(record: Conversation, decision: Mapping[str, Any]) -> Conversation:
    action = required(decision, "action", str)
    if action == "restore":
        return _restore_original(record)
    changed: Conversation
    if isinstance(record, Analysis) and history.has_generated_trace(record):
        if action == "edit" and _new_reasoning(decision) == reasoning_of(record):
            return record
        changed, status = _decide_on_trace(record, action, decision)
    else:
        changed, status = _decide_on_labels(record, action, decision)
    notes = {"version": review.VERSION, "status": status, "at": _now()}
    return replace(changed, review=notes | {"original": original_fields(record)})


def reasoning_of(record: Conversation) -> str:
    """The part of a generated trace that a reviewer may edit."""
    parsed = parse_answer(record.trace["text"])
    return parsed.reasoning if parsed else str(record.trace["text"])


def _new_reasoning(decision: Mapping[str, Any]) -> str:
    return required(decision, "reasoning", str).strip()


def _decide_on_trace(
    gold: Analysis, action: str, decision: Mapping[str, Any]
) -> tuple[Analysis, str]:
    """The changed record and its status."""
    event: history.Event = {"stage": "review", "at": _now()}
    if action == "edit":
        gold = _with_reasoning(gold, _new_reasoning(decision))
        event["outcome"] = status = review.EDITED
    elif action == "regenerate":
        event["outcome"] = status = review.REGENERATE
        event["note"] = optional(decision, "note", str) or ""
    elif action == "accept":
        is_edited = gold.trace["text"] != (original_fields(gold).get("trace") or {}).get("text")
        event["outcome"], status = review.ACCEPTED, review.EDITED if is_edited else review.ACCEPTED
    else:
        raise InputError(f"the action {short_repr(action)} does not apply to a trace")
    return replace(gold, trace=gold.trace | {"history": [*gold.trace["history"], event]}), status


def _with_reasoning(gold: Analysis, reasoning: str) -> Analysis:
    """The answer is always built from the gold triplets, so an edit cannot change it."""
    made_by = gold.trace["made_by"]
    text = completion(reasoning, links_of(gold))
    # The parser skips some stray markup, but an edit is stored exactly as it was typed.
    faults = rules.markup_faults(reasoning, gold) or rules.faults(
        text, gold, made_by["style"], made_by["modalities"]
    )
    # A reviewer need not also correct the entries that an earlier release wrote in its own way.
    outdated = rules.outdated_entry_faults(gold)
    if faults := [fault for fault in faults if fault not in outdated]:
        raise InputError("\n".join(faults))
    return history.with_trace(gold, reasoning, made_by, gold.trace["history"])


def _decide_on_labels(
    record: Conversation, action: str, decision: Mapping[str, Any]
) -> tuple[Conversation, str]:
    """The changed record and its status. A person's labels have no confidences and no scores."""
    fields = to_record(record)
    fields.pop("error", None)
    if action == "label":
        labels = _given_labels(record, decision)
        fields["triplets"] = _given_triplets(required(decision, "triplets", list), fields)
        # The model's trace explains the labels that were there before.
        fields.pop("trace", None)
        status = review.EDITED
    elif action == "accept":
        if not has_labels(record):
            raise InputError("it was not analysed, so there are no labels to accept")
        labels = list(map(_keep_feeling, record.utterances, as_analysis(record).emotions))
        status = review.status(record) or review.ACCEPTED
    else:
        raise InputError(f"the action {short_repr(action)} does not apply to an analysis")
    _replace_labels(fields, record, [label._asdict() for label in labels])
    for triplet in fields.setdefault("triplets", []):
        triplet.pop("confidence", None)
    return from_record(fields), status


def _replace_labels(
    fields: dict[str, Any], record: Conversation, labels: list[dict[str, Any]]
) -> None:
    """An older record may have a user's own `feeling` or `scores`. That is no label, and stays."""
    for written, utterance, label in zip(
        fields["utterances"], record.utterances, labels, strict=True
    ):
        for key in Label._fields:
            if label.get(key) is not None:
                written[key] = label[key]
            elif key not in utterance.extra:
                written.pop(key, None)


def _given_labels(record: Conversation, decision: Mapping[str, Any]) -> list[Label]:
    emotions = [expect(each, str, "an emotion") for each in required(decision, "emotions", list)]
    feelings = optional(decision, "feelings", list)
    if len(emotions) != len(record.utterances):
        raise InputError("give one emotion for each turn")
    if feelings is None:
        return list(map(_keep_feeling, record.utterances, emotions))
    if len(feelings) != len(emotions):
        raise InputError("give one feeling, or null, for each turn")
    labels = []
    for utterance, emotion, feeling in zip(record.utterances, emotions, feelings, strict=True):
        if feeling in (None, utterance.feeling):
            labels.append(_keep_feeling(utterance, emotion) if feeling else Label(emotion))
        elif matching_feeling(expect(feeling, str, "a feeling"), emotion):
            labels.append(Label(emotion, feeling=feeling))
        else:
            raise InputError(f"{short_repr(feeling)} is not a feeling of {short_repr(emotion)}")
    return labels


def _keep_feeling(utterance: Utterance, emotion: str) -> Label:
    """`emotion`, with the utterance's feeling if that belongs to this emotion."""
    return Label(emotion, feeling=matching_feeling(utterance.feeling, emotion))


def _given_triplets(given: list[Any], fields: Mapping[str, Any]) -> list[Any]:
    """A pair of turns that had a triplet before keeps the keys that the page does not know."""
    before = {(t["emotion_id"], t["cause_id"]): t for t in fields.get("triplets", ())}
    triplets = []
    for item in given:
        item = expect(item, dict, "a triplet")
        pair = required(item, "emotion_id", int), optional(item, "cause_id", int)
        new = {key: item.get(key) for key in ("emotion_id", "cause_id", "emotion", "span")}
        triplets.append(before.get(pair, {}) | new | {"span_text": None})
    return triplets


def has_labels(record: Conversation) -> bool:
    """False if its analysis failed, or if neither a model nor a person has labelled it."""
    if isinstance(record, Analysis):
        return True
    return not record.error and any(utterance.emotion for utterance in record.utterances)


def as_analysis(record: Conversation) -> Analysis:
    """A conversation that was not analysed starts with no triplets."""
    if isinstance(record, Analysis):
        return record
    return Analysis(id=record.id, source=record.source, utterances=record.utterances, triplets=())


def original_fields(record: Conversation) -> dict[str, Any]:
    """The labels and the changeable fields as they were before the first review."""
    if review.status(record) and isinstance(record.review.get("original"), dict):
        return dict(record.review["original"])
    fields = to_record(record)
    labels = [{key: u[key] for key in Label._fields if key in u} for u in fields["utterances"]]
    return {"labels": labels} | {key: fields[key] for key in _CHANGEABLE_FIELDS if key in fields}


def _restore_original(record: Conversation) -> Conversation:
    original = original_fields(record)
    fields = {k: value for k, value in to_record(record).items() if k not in _CHANGEABLE_FIELDS}
    _replace_labels(fields, record, original.pop("labels"))
    return from_record(fields | original)


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
