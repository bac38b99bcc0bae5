"""How well a model finds the upset customers in MAIA's support chats, which people labelled.

MAIA is used only for reporting. No model is trained or selected on it.
Usage: maia.py [MODEL] [english|original]
"""

import json
import sys
from collections.abc import Iterator
from typing import NamedTuple

from sklearn.metrics import average_precision_score

import emoflow
from emoflow.core.emotions import NEGATIVE
from emoflow.datasets.sources import sources, verified_path

UPSET = {3, 5, 6}
"""MAIA's labels for disappointment, frustration and anger."""
UNCLEAR = {4, 7}
"""Confusion and anxiety. A turn with one of these labels and no upset label is left out."""


class Turn(NamedTuple):
    file: str
    utterance: emoflow.Utterance
    is_upset: bool


def turns(model: emoflow.Analyzer, text: str) -> Iterator[Turn]:
    for file in sources()["maia"].files:
        chats = json.loads(verified_path(file.name).read_bytes())
        conversations = [conversation(chat, text) for chat in chats]
        for chat, analysis in zip(chats, model.analyze(conversations), strict=True):
            for turn, utterance in zip(chat["turns"], analysis.utterances, strict=True):
                labels = set(turn["Emotion"])
                if labels & UPSET or not labels & UNCLEAR:
                    yield Turn(file.name, utterance, bool(labels & UPSET))


def labelled_chats() -> list[tuple[emoflow.Conversation, list[set[int]]]]:
    """Each chat in English, with people's labels for each turn. An agent's turn has none."""
    return [
        (
            conversation(chat, "english"),
            [set(t["Emotion"]) if t["floor"] == "inbound" else set() for t in chat["turns"]],
        )
        for file in sources()["maia"].files
        for chat in json.loads(verified_path(file.name).read_bytes())
    ]


def conversation(chat: dict, text: str) -> emoflow.Conversation:
    """Customers wrote German or Portuguese, and agents English. MAIA has translations of both."""
    utterances = []
    for turn in chat["turns"]:
        role = "customer" if turn["floor"] == "inbound" else "agent"
        is_translation = (role == "customer") == (text == "english")
        words = " ".join(turn["text_mt" if is_translation else "text_src"])
        utterances.append({"speaker": role, "role": role, "text": words})
    return emoflow.from_record({"utterances": utterances})


def average_precision(labelled_turns: list[Turn]) -> float:
    scores = [turn.utterance.upset for turn in labelled_turns]
    return 100 * average_precision_score([turn.is_upset for turn in labelled_turns], scores)


def share_called_upset(labelled_turns: list[Turn]) -> float:
    called_upset = sum(turn.utterance.emotion in NEGATIVE for turn in labelled_turns)
    return 100 * called_upset / len(labelled_turns)


def main(name: str = "talk-en", text: str = "english") -> None:
    labelled_turns = list(turns(emoflow.load(name), text))
    customers = [turn for turn in labelled_turns if turn.utterance.role == "customer"]
    agents = [
        turn for turn in labelled_turns if turn.utterance.role == "agent" and not turn.is_upset
    ]
    upset = [turn for turn in customers if turn.is_upset]
    calm = [turn for turn in customers if not turn.is_upset]
    print(f"{len(customers)} customers' turns, {len(upset)} of them upset")
    print(f"average precision {average_precision(customers):.1f}")
    for language in ("de", "pt"):
        in_language = [turn for turn in customers if turn.file.startswith(f"maia/{language}")]
        print(f"  of customers who wrote {language} {average_precision(in_language):.1f}")
    print(f"upset customers' turns called upset {share_called_upset(upset):.1f}%")
    print(f"calm customers' turns called upset {share_called_upset(calm):.1f}%")
    print(f"calm agents' turns called upset {share_called_upset(agents):.1f}%")


if __name__ == "__main__":
    main(*sys.argv[1:])
