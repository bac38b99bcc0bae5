"""Print the talk corpus's sizes, and how well the two labellings of its test split agree."""

from collections import Counter, defaultdict

from sklearn.metrics import cohen_kappa_score
from talk import scores_of, show

import emoflow
from emoflow.datasets.talk_corpus import LANGUAGES

ENGLISH = ("talk:train", "talk-contrast:train", "talk:valid", "talk:test")
SPLITS = (*ENGLISH, *(f"talk-{code}:train" for code in LANGUAGES))


def show_size(title: str, analyses: list[emoflow.Conversation]) -> None:
    turns = [turn for analysis in analyses for turn in analysis.utterances]
    feelings = sum(bool(turn.feeling) for turn in turns)
    trouble = sum(bool(turn.extra.get("trouble")) for turn in turns)
    print(f"{title:30}{len(analyses):7,}{len(turns):8,}{feelings:7,}{trouble:7,}")


def finest_labels(analyses: list[emoflow.Analysis]) -> list[str]:
    turns = (turn for analysis in analyses for turn in analysis.utterances)
    return [u.feeling or ("trouble" if u.extra["trouble"] else "neutral") for u in turns]


def main() -> None:
    print("conversations, turns, feelings, trouble marks")
    splits = {name: list(emoflow.read(name)) for name in SPLITS}
    for name, analyses in splits.items():
        by_set = defaultdict(list)
        for analysis in analyses:
            by_set[analysis.meta["set"]].append(analysis)
        for title, group in by_set.items():
            show_size(f"{name} {title}", group)
    english = [analysis for name in ENGLISH for analysis in splits[name]]
    show_size("all in English", english)
    print(Counter(finest_labels(english)).most_common())

    first, second = splits["talk:test"], list(emoflow.read("talk-second:test"))
    show("the second labelling against the first", scores_of(first, second))
    emotions = ([e for analysis in group for e in analysis.emotions] for group in (first, second))
    print(f"kappa of the seven labels {cohen_kappa_score(*emotions):.2f}")
    finest = cohen_kappa_score(finest_labels(first), finest_labels(second))
    print(f"kappa of feelings, trouble and neutral {finest:.2f}")


if __name__ == "__main__":
    main()
