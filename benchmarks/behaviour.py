"""Tests of single behaviours, in the manner of CheckList. Usage: behaviour.py [MODEL]."""

import re
import sys
import tomllib
from collections import Counter
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import emoflow

SUITE = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def filled(template: str) -> Iterator[str]:
    slots = re.findall(r"\{(\w+)\}", template)
    for values in product(*(SUITE["slots"][slot] for slot in slots)):
        yield template.format(**dict(zip(slots, values, strict=True)))


def texts_of(test: dict[str, Any]) -> list[str]:
    texts = [text for template in test["texts"] for text in filled(template)]
    if not test.get("is_long"):
        return texts
    facts = SUITE["long"]["facts"]
    places = (0, len(facts) // 2, len(facts))
    return [" ".join([*facts[:place], text, *facts[place:]]) for text in texts for place in places]


def emotions(model: emoflow.Analyzer, texts: list[str]) -> list[str]:
    """Of each text, after the openings in turn. No turn has a role, so the words must decide."""
    openings = SUITE["openings"]
    turns = ([("A", openings[n % len(openings)]), ("B", text)] for n, text in enumerate(texts))
    records = ({"utterances": [{"speaker": s, "text": t} for s, t in own]} for own in turns)
    return [found.emotions[-1] for found in model.analyze(map(emoflow.from_record, records))]


def passed(model: emoflow.Analyzer, test: dict[str, Any]) -> list[bool]:
    return [emotion in test["expect"] for emotion in emotions(model, texts_of(test))]


def changed(model: emoflow.Analyzer, swap: dict[str, Any]) -> list[bool]:
    """For each case, whether its label differs from the commonest one of its template."""
    outcomes = []
    for template in swap["texts"]:
        labels = [emotions(model, [text])[0] for text in filled(template)]
        ((usual, _),) = Counter(labels).most_common(1)
        outcomes += [label != usual for label in labels]
    return outcomes


def main(name: str = "talk-en") -> None:
    model = emoflow.load(name)
    for test in SUITE["tests"]:
        outcomes = passed(model, test)
        print(f"{test['name']}: {sum(outcomes)} of {len(outcomes)} pass")
    for swap in SUITE["swaps"]:
        outcomes = changed(model, swap)
        print(f"another {swap['slot']}: {sum(outcomes)} of {len(outcomes)} labels change")


if __name__ == "__main__":
    main(*sys.argv[1:])
