"""Short labelled conversations, written one turn a line."""

import emoflow
from emoflow.core.emotions import FEELINGS, LABELS

ROLES = {"Kim": "customer", "Ada": "customer", "Lee": "agent"}


def turn(speaker, text, label="neutral", cause=None, **more):
    """`label` is an emotion or a feeling. `cause` is a turn's id, or that id and its words."""
    fields = {"speaker": speaker, "role": ROLES.get(speaker), "text": text, "cause": cause}
    feeling = {} if label in LABELS else {"feeling": label}
    return fields | {"emotion": FEELINGS.get(label, label)} | feeling | more


def scores(**given):
    return dict.fromkeys(LABELS, 0.0) | {"neutral": 1 - sum(given.values())} | given


def chat(*turns, **fields):
    utterances, triplets = [dict(each) for each in turns], []
    for id, utterance in enumerate(utterances, 1):
        if cause := utterance.pop("cause"):
            cause_id, words = (cause, None) if isinstance(cause, int) else cause
            link = {"emotion_id": id, "cause_id": cause_id, "emotion": utterance["emotion"]}
            triplets.append(link | {"span_text": words})
    return emoflow.from_record({"utterances": utterances, "triplets": triplets, **fields})
