"""Do the themes of real support threads match their topics?

Usage: topics.py [test|tuning] [MODEL]

topics.toml has the topic of each thread. The model analyses only those threads, and the summary
counts the customers' emotions. A thread with several themes counts in the largest.

- coverage: the share of the threads that are in a theme;
- purity: of those, the share that have the most frequent topic of their theme.

Many tiny themes would be pure by chance, so both are also given for the themes that the page shows
first, and the purity also for shuffled topics. The talk corpus trains on most of the threads, so
the others are also scored alone. The last line scores examples/themes.toml.
"""

import random
import sys
import tomllib
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean

from tweets import threads

import emoflow
from emoflow.pipeline.summarizing import parse_summary_options, summarise
from emoflow.summary.themes import Cluster

FIRST_THEMES = 12
SHUFFLES = 200
THEMES_FILE = Path(__file__).parents[1] / "examples" / "themes.toml"
TOPIC_BY_CATEGORY = {
    "Sign-in": "sign-in",
    "Security": "security",
    "Billing": "billing",
    "Delivery": "not received",
    "Price gouging": "price gouging",
    "Software faults": "software fault",
    "Outages": "outage",
    "Hardware": "hardware",
    "Support": "support",
}


def topic_by_id(split: str) -> dict[str, str]:
    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())[split]
    return {id: topic for topic, ids in table.items() for id in ids.split()}


def find_themes(analyses: Sequence[emoflow.Analysis], themes: Path | None) -> list[Cluster]:
    options = parse_summary_options(
        role="customer", speaker=None, by=None, emotion=None, themes=themes, redact=False
    )
    return summarise(analyses, options).clusters


def theme_by_thread(themes: Sequence[Cluster]) -> dict[int, int]:
    """Both by position. The largest theme comes first."""
    found: dict[int, int] = {}
    for position, theme in enumerate(themes):
        for mention in theme.mentions:
            found.setdefault(mention.conversation, position)
    return found


def with_main_topic(themes: Mapping[int, int], topics: Sequence[str]) -> set[int]:
    """The threads that have the most frequent topic of their theme."""
    counts: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for thread, theme in themes.items():
        counts[theme][topics[thread]] += 1
    main_topics = {theme: each.most_common(1)[0][0] for theme, each in counts.items()}
    return {thread for thread, theme in themes.items() if topics[thread] == main_topics[theme]}


def purity(themes: Mapping[int, int], topics: Sequence[str]) -> float:
    return len(with_main_topic(themes, topics)) / len(themes)


def report(analyses: Sequence[emoflow.Analysis], topics: Sequence[str]) -> None:
    with_cause = sum(
        any(t.cause_id and each.utterance(t.emotion_id).role == "customer" for t in each.triplets)
        for each in analyses
    )
    print(f"{len(topics)} threads; the model finds a customer's cause in {with_cause}")
    rng = random.Random(0)
    shuffled = [rng.sample(topics, len(topics)) for _ in range(SHUFFLES)]
    clusters = find_themes(analyses, None)
    for chosen in (clusters, clusters[:FIRST_THEMES]):
        themes = theme_by_thread(chosen)
        by_chance = fmean(purity(themes, each) for each in shuffled)
        print(
            f"{len(chosen)} themes: coverage {len(themes) / len(topics):.0%},"
            f" purity {purity(themes, topics):.0%} ({by_chance:.0%} with shuffled topics)"
        )

    trained = {each.id.removeprefix("twitter-care-") for each in emoflow.read("talk:train")}
    unseen = {position for position, each in enumerate(analyses) if each.id not in trained}
    themes = theme_by_thread(clusters)
    covered = unseen & themes.keys()
    print(
        f"{len(unseen)} threads outside talk:train: coverage {len(covered) / len(unseen):.0%},"
        f" purity {len(covered & with_main_topic(themes, topics)) / len(covered):.0%}"
    )

    categories = [each for each in find_themes(analyses, THEMES_FILE) if each.category]
    placed = {
        (mention.conversation, TOPIC_BY_CATEGORY[each.category])
        for each in categories
        for mention in each.mentions
    }
    right = sum(topics[thread] == topic for thread, topic in placed)
    wanted = sum(topic in TOPIC_BY_CATEGORY.values() for topic in topics)
    print(
        f"{len(categories)} categories: {right} of {len(placed)} placements are right"
        f" ({right / len(placed):.0%}); they are {right / wanted:.0%} of the {wanted} threads"
        " with such a topic"
    )


def main(split: str = "test", model: str = "talk-en") -> None:
    topics = topic_by_id(split)
    analyses = list(emoflow.load(model).analyze(c for c in threads() if c.id in topics))
    report(analyses, [topics[analysis.id] for analysis in analyses])


if __name__ == "__main__":
    main(*sys.argv[1:])
