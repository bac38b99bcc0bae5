"""Does `summarize` find causes that were planted in support chats?

Usage: planted.py [valid|test]

A cause is recovered if one of the leading themes, as many as there are causes, is mostly of it.
Purity is the share of those themes' triplets that are of their theme's cause. Coverage is the
share of all planted chats that lie in the theme of their own cause.
"""

import random
import sys
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from pathlib import Path

import emoflow
from emoflow.summary.corpus import Corpus, Scope
from emoflow.summary.themes import themes

CHATS = 600
SLOTS = {
    "n": range(2, 40),
    "day": ("Monday", "Tuesday", "Friday", "Saturday"),
    "thing": ("lamp", "kettle", "mirror", "teapot", "monitor"),
}
REACTIONS = {
    "anger": ("This is outrageous!", "I am furious!", "I have had enough of you people!"),
    "disgust": ("That is disgusting.", "It makes me feel sick."),
    "sadness": ("I am so sad.", "I could cry.", "What a pity."),
    "fear": ("I am really scared.", "I am so worried."),
    "joy": ("That is wonderful!", "I am so happy!", "Thank you so much!"),
}
ANSWERS = ("Let me check that for you.", "I have made a note of it.", "I will pass that on.")
ENDINGS = ("Thank you!", "Okay.", "Great, thanks.", "Bye.")
NAMES = ("Omar", "Priya", "Lena", "Tom", "Yuki", "Sara", "Ivan", "Zoe")


def chats(split: str, count: int = CHATS) -> Iterator[emoflow.Conversation]:
    """With gold triplets. The commonest cause is about four times as common as the rarest."""
    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())[split]
    causes = [(name, felt, own) for felt, named in table.items() for name, own in named.items()]
    dice = random.Random(0)
    weights = [1 / (3 + rank) for rank in dice.sample(range(len(causes)), len(causes))]
    for number, (name, felt, wordings) in enumerate(dice.choices(causes, weights, k=count)):
        words = dice.choice(wordings).format(**{k: dice.choice(v) for k, v in SLOTS.items()})
        words = words[0].upper() + words[1:]
        sent = datetime(2026, 1, 1) + timedelta(days=dice.randrange(180))
        customer = {"speaker": dice.choice(NAMES), "role": "customer", "sent_at": sent.isoformat()}
        agent = {"speaker": dice.choice(("Bea", "Max")), "role": "agent"}
        utterances = [
            agent | {"text": "Hello, how can I help?"},
            customer | {"text": f"{words}. {dice.choice(REACTIONS[felt])}", "emotion": felt},
            agent | {"text": dice.choice(ANSWERS)},
            customer | {"text": dice.choice(ENDINGS)},
        ]
        triplet = {"emotion_id": 2, "cause_id": 2, "emotion": felt, "span_text": words}
        meta = {"cause": name, "channel": dice.choice(("chat", "mail", "phone"))}
        record = {"id": number, "meta": meta, "utterances": utterances, "triplets": [triplet]}
        yield emoflow.from_record(record)


def scores(results: Iterable[emoflow.Conversation]) -> dict[str, float]:
    corpus = Corpus(Scope())
    for result in results:
        corpus.add(result)
    planted = [analysis.meta["cause"] for analysis in corpus.analyses]
    leading = themes(corpus.causes, by_mood=True)[: len(set(planted))]
    found: dict[str, int] = {}
    right = 0
    for theme in leading:
        ((cause, count),) = Counter(planted[m.conversation] for m in theme).most_common(1)
        right += count
        if 2 * count > len(theme):
            own = {m.conversation for m in theme if planted[m.conversation] == cause}
            found.setdefault(cause, len(own))
    return {
        "planted": len(set(planted)),
        "recovered": len(found),
        "purity": round(right / sum(map(len, leading)), 3),
        "coverage": round(sum(found.values()) / len(planted), 3),
    }


if __name__ == "__main__":
    gold = list(chats(sys.argv[1] if len(sys.argv) > 1 else "test"))
    print("from the planted spans", scores(gold))
    print("from base-en", scores(emoflow.load("base-en").analyze(gold)))
