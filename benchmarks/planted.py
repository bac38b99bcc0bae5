"""Does `summarize` find causes that were planted in support chats?

Usage: planted.py [valid|test]

With N planted causes, only the N largest themes are scored:
- recovered: the number of causes that make up more than half of one of those themes;
- purity: the share of those themes' triplets that belong to their theme's main cause;
- coverage: the share of all chats that are in the theme of their own cause.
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
from emoflow.summary.themes import find_clusters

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
    """Chats with gold triplets. The top cause is about four times as common as the rarest."""
    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())[split]
    causes = [
        (name, emotion, wordings)
        for emotion, by_name in table.items()
        for name, wordings in by_name.items()
    ]
    rng = random.Random(0)
    weights = [1 / (3 + rank) for rank in rng.sample(range(len(causes)), len(causes))]
    for number, (name, emotion, wordings) in enumerate(rng.choices(causes, weights, k=count)):
        words = rng.choice(wordings).format(**{k: rng.choice(v) for k, v in SLOTS.items()})
        words = words[0].upper() + words[1:]
        sent = datetime(2026, 1, 1) + timedelta(days=rng.randrange(180))
        customer = {"speaker": rng.choice(NAMES), "role": "customer", "sent_at": sent.isoformat()}
        agent = {"speaker": rng.choice(("Bea", "Max")), "role": "agent"}
        utterances = [
            agent | {"text": "Hello, how can I help?"},
            customer | {"text": f"{words}. {rng.choice(REACTIONS[emotion])}", "emotion": emotion},
            agent | {"text": rng.choice(ANSWERS)},
            customer | {"text": rng.choice(ENDINGS)},
        ]
        triplet = {"emotion_id": 2, "cause_id": 2, "emotion": emotion, "span_text": words}
        meta = {"cause": name, "channel": rng.choice(("chat", "mail", "phone"))}
        record = {"id": number, "meta": meta, "utterances": utterances, "triplets": [triplet]}
        yield emoflow.from_record(record)


def scores(results: Iterable[emoflow.Conversation]) -> dict[str, float]:
    corpus = Corpus(Scope())
    for result in results:
        corpus.add(result)
    planted = [analysis.meta["cause"] for analysis in corpus.analyses]
    clusters = find_clusters(corpus.causes, by_mood=True)
    largest = [cluster.mentions for cluster in clusters[: len(set(planted))]]
    chats_by_cause: dict[str, int] = {}
    matching_triplets = 0
    for theme in largest:
        ((cause, count),) = Counter(planted[m.conversation] for m in theme).most_common(1)
        matching_triplets += count
        if 2 * count > len(theme):
            matching_chats = {m.conversation for m in theme if planted[m.conversation] == cause}
            chats_by_cause.setdefault(cause, len(matching_chats))
    return {
        "planted": len(set(planted)),
        "recovered": len(chats_by_cause),
        "purity": round(matching_triplets / sum(map(len, largest)), 3),
        "coverage": round(sum(chats_by_cause.values()) / len(planted), 3),
    }


if __name__ == "__main__":
    gold = list(chats(sys.argv[1] if len(sys.argv) > 1 else "test"))
    print("from the planted spans", scores(gold))
    print("from base-en", scores(emoflow.load("base-en").analyze(gold)))
