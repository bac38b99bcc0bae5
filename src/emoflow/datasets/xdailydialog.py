"""XDailyDialog: DailyDialog's emotion labels over its English lines and their Chinese versions."""

import re
from collections.abc import Iterator, Sequence

from emoflow.core.conversation import Analysis, Conversation, Utterance
from emoflow.datasets.overlap import HeldOut
from emoflow.datasets.sources import verified_path

_LABELS = ("neutral", "anger", "disgust", "fear", "joy", "sadness", "surprise")
_NOT_LETTERS = re.compile(r"[\W_]+")
# Shorter lines, such as "Thank you very much", are in dialogues that have nothing else in common.
_TELLING_LETTERS = 30


def dialogues(language: str, held_out: Sequence[Conversation]) -> Iterator[Analysis]:
    """The dialogues in `En` or `Zh`, with no causes, but for copies of the held-out ones.

    A translation is a copy that the overlap check cannot see, so the English decides for both.
    The few dialogues with another number of lines than labels are left out.
    """
    copies, taken = HeldOut(held_out), {line for c in held_out for line in _telling(c)}
    columns = (_lines(name) for name in ("emotion", "text_En", f"text_{language}"))
    for number, (labels, *texts) in enumerate(zip(*columns, strict=True), 1):
        english, own = (_dialogue(str(number), text, labels.split()) for text in texts)
        if english and own and not (taken & _telling(english) or copies.is_copied_by(english)):
            yield own


def _dialogue(id: str, text: str, labels: Sequence[str]) -> Analysis | None:
    lines = [line.strip() for line in text.split("__eou__") if line.strip()]
    if not lines or len(lines) != len(labels):
        return None
    utterances = tuple(
        Utterance(id=turn, speaker="BA"[turn % 2], text=line, emotion=_LABELS[int(label)])
        for turn, (line, label) in enumerate(zip(lines, labels, strict=True), 1)
    )
    return Analysis(id=id, utterances=utterances, triplets=())


def _lines(name: str) -> list[str]:
    path = verified_path(f"xdailydialog/dialogues_{name}.txt")
    return path.read_text(encoding="utf-8").rstrip("\n").split("\n")


def _telling(conversation: Conversation) -> set[str]:
    """Its longer lines, as bare letters."""
    lines = (_NOT_LETTERS.sub("", u.text.casefold()) for u in conversation.utterances)
    return {line for line in lines if len(line) >= _TELLING_LETTERS}
