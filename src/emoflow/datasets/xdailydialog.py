"""XDailyDialog: DailyDialog's emotion labels, with its English text and a Chinese translation."""

import re
from collections.abc import Iterator, Sequence

from emoflow.core.conversation import Analysis, Conversation, Utterance
from emoflow.datasets.overlap import HeldOut
from emoflow.datasets.sources import verified_path

_LABELS = ("neutral", "anger", "disgust", "fear", "joy", "sadness", "surprise")
_NOT_LETTERS = re.compile(r"[\W_]+")
# A shorter line, such as "Thank you very much", can occur in unrelated dialogues.
_MIN_DISTINCTIVE_LETTERS = 30


def dialogues(language: str, held_out: Sequence[Conversation]) -> Iterator[Analysis]:
    """The dialogues in `En` or `Zh`, without the copies of held-out ones. They have no causes.

    The overlap check cannot recognise a translation, so it uses the English text for both
    languages. A few dialogues have more or fewer lines than labels, and are left out.
    """
    overlap = HeldOut(held_out)
    held_out_lines = {
        line for conversation in held_out for line in _distinctive_lines(conversation)
    }
    columns = (_read_lines(name) for name in ("emotion", "text_En", f"text_{language}"))
    for number, (labels, *texts) in enumerate(zip(*columns, strict=True), 1):
        english, dialogue = (_dialogue(str(number), text, labels.split()) for text in texts)
        if not english or not dialogue:
            continue
        if not held_out_lines & _distinctive_lines(english) and not overlap.is_copied_by(english):
            yield dialogue


def _dialogue(id: str, text: str, labels: Sequence[str]) -> Analysis | None:
    lines = [line.strip() for line in text.split("__eou__") if line.strip()]
    if not lines or len(lines) != len(labels):
        return None
    utterances = tuple(
        Utterance(id=turn, speaker="BA"[turn % 2], text=line, emotion=_LABELS[int(label)])
        for turn, (line, label) in enumerate(zip(lines, labels, strict=True), 1)
    )
    return Analysis(id=id, utterances=utterances, triplets=())


def _read_lines(name: str) -> list[str]:
    path = verified_path(f"xdailydialog/dialogues_{name}.txt")
    return path.read_text(encoding="utf-8").rstrip("\n").split("\n")


def _distinctive_lines(conversation: Conversation) -> set[str]:
    """The lines long enough to identify the dialogue, reduced to their letters and digits."""
    lines = (_NOT_LETTERS.sub("", u.text.casefold()) for u in conversation.utterances)
    return {line for line in lines if len(line) >= _MIN_DISTINCTIVE_LETTERS}
