"""The labelled conversations that a recipe names."""

import hashlib
import json
import logging
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeVar

from emoflow.core.conversation import Analysis, Conversation, content_id
from emoflow.core.errors import InputError
from emoflow.datasets import splits
from emoflow.datasets.overlap import HeldOut
from emoflow.datasets.sources import data_folder
from emoflow.formats.options import ReadOptions
from emoflow.models.manifest import TrainingSet
from emoflow.training.recipe import Data, as_tuple, share_of

log = logging.getLogger(__name__)

C = TypeVar("C", bound=Conversation)


class Labelled(NamedTuple):
    analyses: list[Analysis]
    described: tuple[TrainingSet, ...]
    """What the manifest says of each set."""


class Sets(NamedTuple):
    train: Labelled
    messages: Labelled
    valid: Labelled
    unlabelled: list[Conversation]
    """For a teacher to label."""
    unlabelled_described: tuple[TrainingSet, ...]


class Splits(NamedTuple):
    """Conversations by the name of their set."""

    train: dict[str, list[Analysis]]
    valid: dict[str, list[Analysis]]
    test: dict[str, list[Analysis]]


def load_splits(data: Data) -> Splits:
    """The three splits as the recipe names them, or cut from `train` where it gives a share."""
    present = (
        str(path) for name in data.train_if_present if (path := data_folder() / name).exists()
    )
    train = _load((*as_tuple(data.train), *present), data)
    # Split by a hash of the text, so correcting labels or sorting a file moves no conversation.
    left = sorted((a for found in train.values() for a in found), key=_text_hash)
    size, aside = len(left), []
    for title, given in (("test", data.test), ("valid", data.valid)):
        if isinstance(given, float):
            count = max(round(given * size), 1)
            aside.append({f"the {title} share": left[:count]})
            left = left[count:]
        else:
            aside.append(_load(given, data))
    if not left:
        raise InputError(
            f"data.train has {size} conversations, too few to set some aside; label more of them"
        )
    kept = set(map(id, left))
    train = {name: [a for a in found if id(a) in kept] for name, found in train.items()}
    return Splits(train, valid=aside[1], test=aside[0])


def _text_hash(analysis: Analysis) -> str:
    return content_id(analysis.utterances)


def load_data(data: Data, *, with_unlabelled: bool = False) -> Sets:
    """The recipe's conversations. A training conversation that copies a held-out one is dropped."""
    (train, valid, test), messages = load_splits(data), _load(data.messages, data)
    names = as_tuple(data.unlabelled) if with_unlabelled else ()
    # The teacher's time is not spent on conversations that no epoch draws.
    unlabelled = {
        name: [each for each in splits.load(name) if share_of(each, data.shares, 1.0)]
        for name in names
    }
    if not data.allow_overlap:
        held_out = _held_out(Splits(train, valid, test), data)
        train, messages = (
            {name: _without_copies(name, found, held_out) for name, found in named.items()}
            for named in (train, messages)
        )
        unlabelled = {
            name: _without_copies(name, found, held_out) for name, found in unlabelled.items()
        }
    if not any(train.values()):
        raise InputError(
            "all of data.train copies valid or test conversations; keep some apart for"
            " data.valid, or allow this with --set data.allow_overlap=true"
        )
    for_teacher = [conversation for found in unlabelled.values() for conversation in found]
    return Sets(_join(train), _join(messages), _join(valid), for_teacher, _describe(unlabelled))


def _held_out(given: Splits, data: Data) -> HeldOut:
    sets = given.valid | given.test
    others = dict.fromkeys(other for name in given.train | sets for other in splits.held_out(name))
    sets |= _load(tuple(name for name in others if name not in sets), data)
    return HeldOut(analysis for analyses in sets.values() for analysis in analyses)


def _load(names: str | tuple[str, ...], data: Data) -> dict[str, list[Analysis]]:
    options = ReadOptions(labels=data.labels or {})
    return {name: splits.labelled(splits.load(name, options)) for name in as_tuple(names)}


def _without_copies(name: str, analyses: Sequence[C], held_out: HeldOut) -> list[C]:
    kept = [analysis for analysis in analyses if not held_out.is_copied_by(analysis)]
    if dropped := len(analyses) - len(kept):
        log.warning("%s: left out copies of valid or test conversations: %d", name, dropped)
    return kept


def _join(sets: Mapping[str, Sequence[Analysis]]) -> Labelled:
    return Labelled([a for analyses in sets.values() for a in analyses], _describe(sets))


def _describe(sets: Mapping[str, Sequence[Conversation]]) -> tuple[TrainingSet, ...]:
    return tuple(TrainingSet(name, len(found), _digest(found)) for name, found in sets.items())


def _digest(conversations: Sequence[Conversation]) -> str:
    digest = hashlib.sha256()
    for conversation in conversations:
        utterances = conversation.utterances
        turns = [(u.speaker, u.text, u.feeling or u.emotion) for u in utterances]
        links = conversation.triplets if isinstance(conversation, Analysis) else ()
        triplets = [(t.emotion_id, t.cause_id, t.emotion, t.span) for t in links]
        digest.update(json.dumps([turns, triplets]).encode())
    return digest.hexdigest()
