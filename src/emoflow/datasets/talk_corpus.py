"""The talk corpus: model-made labels for open sets of real talk, and model-written conversations.

docs/corpus.md describes its files, which lie in `talk/`.
"""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import msgspec

from emoflow.core.conversation import Analysis, Conversation, Triplet, Utterance, content_id
from emoflow.core.emotions import FEELINGS, NEUTRAL, TROUBLE
from emoflow.core.errors import InputError
from emoflow.core.spans import Span
from emoflow.datasets.open_sets import OPEN_SETS
from emoflow.datasets.sources import data_folder

FOLDER = Path(__file__).with_name("talk")
LANGUAGES = ("de", "es", "fr", "pt", "zh")
"""Those of the written conversations, beside English."""
UNSEEN_SET = "casino"
"""It is all in the test split, to show how a model does on a kind of talk that it never saw."""
COMMENTS_SET = "goemotions-fine"
"""It is all in the train split, since single comments are not what a model is tested for."""
WRITTEN = "model-written"

_SPLIT_BY_REMAINDER = ("valid", "test", *["train"] * 6)
_SPLIT_BY_SET = {UNSEEN_SET: "test", COMMENTS_SET: "train"}


class TurnLabel(msgspec.Struct, frozen=True, omit_defaults=True):
    turn: int
    feeling: str | None = None
    causes: tuple[tuple[int, int, int], ...] = ()
    """Each is a turn, and the start and end of the cause's words in it."""
    trouble: bool = False


class RealEntry(msgspec.Struct, frozen=True):
    id: str
    digest: str
    """Of the speakers and text that were labelled."""
    labels: tuple[TurnLabel, ...]


class WrittenEntry(msgspec.Struct, frozen=True):
    id: str
    setting: str
    turns: tuple[tuple[str, str | None, str], ...]
    """Each is a speaker, a role and a text."""
    labels: tuple[TurnLabel, ...]


def load(split: str) -> Iterator[Analysis]:
    """Only the train split has written conversations."""
    yield from real(split)
    if split == "train":
        yield from written("en")


def real(split: str, folder: str = "real") -> Iterator[Analysis]:
    """The folder `second` holds another, independent labelling of the test split."""
    entries = _real_entries(folder)
    for conversation in open_conversations(split):
        if entry := entries.get(conversation.id):
            if entry.digest != content_id(conversation.utterances):
                raise InputError(
                    f"{entry.id} is not the text that was labelled; install emoflow again"
                )
            yield labelled(conversation, entry.labels)


def unlabelled() -> Iterator[Conversation]:
    """The real conversations on the train side that the corpus has no labels for."""
    entries = _real_entries("real")
    return (each for each in open_conversations("train") if each.id not in entries)


def written(language: str) -> Iterator[Analysis]:
    decoder = msgspec.json.Decoder(WrittenEntry)
    for file in sorted((FOLDER / "written" / language).glob("*.jsonl")):
        for entry in decoder.decode_lines(file.read_bytes()):
            utterances = tuple(
                Utterance(id=id, speaker=speaker, role=role, text=text)
                for id, (speaker, role, text) in enumerate(entry.turns, 1)
            )
            meta = {"set": WRITTEN, "setting": entry.setting}
            conversation = Conversation(id=entry.id, utterances=utterances, meta=meta)
            yield labelled(conversation, entry.labels)


def open_conversations(split: str) -> list[Conversation]:
    return _by_split(data_folder())[split]


@lru_cache(maxsize=1)
def _by_split(_data_folder: Path) -> dict[str, list[Conversation]]:
    """Conversations are split by a hash of their group, so adding labels never moves one.

    Reading all the sets takes seconds, and a training run asks for each split more than once.
    """
    found: dict[str, list[Conversation]] = {split: [] for split in _SPLIT_BY_REMAINDER}
    for name, read in OPEN_SETS.items():
        for conversation in read():
            number = int(hashlib.sha256(conversation.meta["group"].encode()).hexdigest(), 16)
            split = _SPLIT_BY_REMAINDER[number % len(_SPLIT_BY_REMAINDER)]
            named = replace(conversation, meta={"set": name, **conversation.meta})
            found[_SPLIT_BY_SET.get(name, split)].append(named)
    return found


def labelled(conversation: Conversation, labels: Sequence[TurnLabel]) -> Analysis:
    """A turn with no label is neutral, and no trouble."""
    by_turn = {label.turn: label for label in labels}
    utterances, triplets = [], []
    for utterance in conversation.utterances:
        label = by_turn.get(utterance.id, TurnLabel(utterance.id))
        if label.feeling is None:
            utterances.append(replace(utterance, emotion=NEUTRAL, extra={TROUBLE: label.trouble}))
            continue
        emotion = FEELINGS[label.feeling]
        utterances.append(replace(utterance, emotion=emotion, feeling=label.feeling))
        triplets += [
            Triplet(emotion_id=label.turn, cause_id=turn, emotion=emotion, span=Span(start, end))
            for turn, start, end in label.causes
        ]
    return Analysis(
        id=conversation.id,
        meta=conversation.meta,
        utterances=tuple(utterances),
        triplets=tuple(triplets),
    )


def _real_entries(folder: str) -> dict[str, RealEntry]:
    decoder = msgspec.json.Decoder(RealEntry)
    files = sorted((FOLDER / folder).glob("*.jsonl"))
    return {entry.id: entry for file in files for entry in decoder.decode_lines(file.read_bytes())}
