"""Test one behaviour of a model at a time, as CheckList does. Usage: behaviour.py [MODEL]."""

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


def fill_template(template: str) -> Iterator[str]:
    """Every text that the template gives, with each combination of its slots' values."""
    slots = re.findall(r"\{(\w+)\}", template)
    for values in product(*(SUITE["slots"][slot] for slot in slots)):
        yield template.format(**dict(zip(slots, values, strict=True)))


def texts_of(test: dict[str, Any]) -> list[str]:
    texts = [text for template in test["texts"] for text in fill_template(template)]
    if not test.get("is_long"):
        return texts
    facts = SUITE["long"]["facts"]
    places = (0, len(facts) // 2, len(facts))
    return [" ".join([*facts[:place], text, *facts[place:]]) for text in texts for place in places]


def emotions(model: emoflow.Analyzer, texts: list[str]) -> list[str]:
    """The emotion of each text, as a reply to one of the openings.

    The turns have no roles, so the model must decide from the words.
    """
    openings = SUITE["openings"]
    turns = ([("A", openings[n % len(openings)]), ("B", text)] for n, text in enumerate(texts))
    records = ({"utterances": [{"speaker": s, "text": t} for s, t in pair]} for pair in turns)
    return [analysis.emotions[-1] for analysis in model.analyze(map(emoflow.from_record, records))]


def passed(model: emoflow.Analyzer, test: dict[str, Any]) -> list[bool]:
    return [emotion in test["expect"] for emotion in emotions(model, texts_of(test))]


def changed(model: emoflow.Analyzer, swap: dict[str, Any]) -> list[bool]:
    """For each text, whether its label differs from the most common label of its template."""
    outcomes = []
    for template in swap["texts"]:
        labels = [emotions(model, [text])[0] for text in fill_template(template)]
        ((most_common, _),) = Counter(labels).most_common(1)
        outcomes += [label != most_common for label in labels]
    return outcomes


def main(name: str = "talk-en") -> None:
    model = emoflow.load(name)
    for test in SUITE["tests"]:
        outcomes = passed(model, test)
        print(f"{test['name']}: {sum(outcomes)} of {len(outcomes)} pass")
    for swap in SUITE["swaps"]:
        outcomes = changed(model, swap)
        print(f"with a different {swap['slot']}: {sum(outcomes)} of {len(outcomes)} labels change")


if __name__ == "__main__":
    main(*sys.argv[1:])
