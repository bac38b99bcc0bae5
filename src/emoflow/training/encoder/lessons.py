"""What a teacher says of each conversation. It is kept on disk, because it takes long to make."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import msgspec
from tqdm import tqdm

from emoflow.core.conversation import Conversation, Label, Triplet
from emoflow.models.names import digest
from emoflow.storage import replacing

LESSONS_FOLDER = "lessons"
_CONVERSATIONS_IN_A_FILE = 500


class Lesson(msgspec.Struct, frozen=True):
    labels: list[Label]
    triplets: list[Triplet]
    probabilities: dict[int, list[float]]
    """Of the teacher's own labels, by the id of each utterance that has text."""


def stored_lessons(
    conversations: Sequence[Conversation],
    teach: Callable[[Sequence[Conversation]], list[Lesson]],
    teacher_name: str,
    folder: Path,
) -> Iterator[Lesson]:
    """A lesson for each conversation. `teach` is called only for those that `folder` lacks."""
    folder.mkdir(parents=True, exist_ok=True)
    with tqdm(desc="running the teacher", total=len(conversations), mininterval=2) as bar:
        for first in range(0, len(conversations), _CONVERSATIONS_IN_A_FILE):
            some = conversations[first : first + _CONVERSATIONS_IN_A_FILE]
            read = [[(u.speaker, u.role, u.text, u.skip) for u in c.utterances] for c in some]
            file = folder / f"{digest(teacher_name, read)[:16]}.msgpack"
            if not file.exists():
                content = msgspec.msgpack.encode(teach(some))
                with replacing(file) as draft:
                    draft.write_bytes(content)
            yield from msgspec.msgpack.decode(file.read_bytes(), type=list[Lesson])
            bar.update(len(some))
