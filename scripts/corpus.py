"""Add to the talk corpus. docs/corpus.md gives the line forms that this reads.

corpus.py sheet SPLIT SET COUNT      print real conversations that have no labels yet
corpus.py real ANSWERS.txt           check their labels, and store them
corpus.py written LANGUAGE-NAME.txt  check written conversations, and store them
"""

import re
import sys
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import msgspec

from emoflow.core.conversation import content_id
from emoflow.core.emotions import FEELINGS
from emoflow.core.errors import InputError, error_context
from emoflow.core.spans import locate
from emoflow.datasets import talk_corpus
from emoflow.datasets.talk_corpus import RealEntry, TurnLabel, WrittenEntry

ROLES = {"c": "customer", "a": "agent", None: None}
TURN = re.compile(r"(\d+) ([^:]+?)(?:/([ca]))?: (.+?)(?: \|\| (.+))?")
NUMBERED = re.compile(r"(\d+) (.+)")


def turn_label(turn: int, written: str, texts: Sequence[str]) -> TurnLabel:
    """From `t`, or from a feeling and its causes: `worry <2 the card was blocked`."""
    if written == "t":
        return TurnLabel(turn, trouble=True)
    feeling, *causes = written.split(" <")
    if feeling not in FEELINGS:
        raise InputError(f"{feeling!r} is no feeling; use t, or one of {', '.join(FEELINGS)}")
    places = []
    for cause in causes:
        number, words = numbered(cause, last=turn)
        span = locate(texts[number - 1], words)
        if span is None:
            raise InputError(f"{words!r} is not in turn {number}; quote it exactly")
        places.append((number, *span))
    return TurnLabel(turn, feeling, tuple(places))


def numbered(part: str, last: int) -> tuple[int, str]:
    found = NUMBERED.fullmatch(part.strip())
    if not found or not 1 <= int(found[1]) <= last:
        raise InputError(f"{part!r} must start with the number of a turn, from 1 to {last}")
    return int(found[1]), found[2]


def real_entries(lines: Sequence[str]) -> Iterator[RealEntry]:
    splits = ("train", "valid", "test")
    known = {c.id: c for split in splits for c in talk_corpus.open_conversations(split)}
    for line in lines:
        id, *parts = line.removeprefix("#").split(" || ")
        with error_context(id):
            if id not in known:
                raise InputError("there is no such conversation; copy its id from the sheet")
            texts = [utterance.text for utterance in known[id].utterances]
            labels = [turn_label(*numbered(part, len(texts)), texts) for part in parts]
        yield RealEntry(id, content_id(known[id].utterances), tuple(labels))


def written_entries(name: str, lines: Sequence[str]) -> Iterator[WrittenEntry]:
    before, *blocks = ("\n" + "\n".join(lines)).split("\n## ")
    if before:
        raise InputError("the file must start with a line such as `## parcel, live chat`")
    for number, block in enumerate(blocks, 1):
        setting, *rows = block.split("\n")
        turns, labels = [], []
        for turn, row in enumerate(rows, 1):
            with error_context(f"conversation {number}, turn {turn}"):
                found = TURN.fullmatch(row)
                if not found or int(found[1]) != turn:
                    raise InputError(f"write it as `{turn} Name: text`")
                turns.append((found[2], ROLES[found[3]], found[4].replace("\\n", "\n")))
                if found[5]:
                    labels.append(turn_label(turn, found[5], [text for *_, text in turns]))
        yield WrittenEntry(f"{name}-{number}", setting, tuple(turns), tuple(labels))


def print_sheet(split: str, name: str, count: str) -> None:
    done = {analysis.id for analysis in talk_corpus.real(split)}
    conversations = talk_corpus.open_conversations(split)
    left = (c for c in conversations if c.meta["set"] == name and c.id not in done)
    for conversation in islice(left, int(count)):
        print(f"#{conversation.id}")
        for utterance in conversation.utterances:
            print(f"{utterance.id} {utterance.speaker}: {utterance.text}")


def store(kind: str, path: Path) -> None:
    lines = [line.strip() for line in path.read_text(encoding="utf-8").splitlines() if line.strip()]
    folder = talk_corpus.FOLDER / kind
    if kind == "written":
        folder /= path.stem.partition("-")[0]
    entries = list(real_entries(lines) if kind == "real" else written_entries(path.stem, lines))
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / f"{path.stem}.jsonl").open("xb") as file:
        file.write(msgspec.json.Encoder().encode_lines(entries))
    print(f"stored {len(entries)} conversations in {file.name}")


if __name__ == "__main__":
    try:
        match sys.argv[1:]:
            case ["sheet", split, name, count]:
                print_sheet(split, name, count)
            case ["real" | "written" as kind, path]:
                store(kind, Path(path))
            case _:
                sys.exit(__doc__)
    except (InputError, OSError) as error:
        sys.exit(str(error))
