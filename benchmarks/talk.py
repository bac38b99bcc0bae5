"""A model's scores on the talk corpus, for each source. Usage: talk.py valid|test [MODEL]."""

import sys
from collections.abc import Sequence
from dataclasses import replace

from quality import calibration_errors

import emoflow
from emoflow.core import metrics
from emoflow.core.answer import Answer
from emoflow.core.counts import Counts, count, total
from emoflow.core.emotions import EMOTIONS

SHOWN = ("felt_f1", "false_alarms", "weighted_f1_6", "pair_f1", "span_proportional_f1")
Analyses = Sequence[emoflow.Analysis]


def counts_of(gold: Analyses, found: Analyses) -> list[Counts]:
    pairs = zip(gold, found, strict=True)
    return [count(right.speakers, Answer.of(right), Answer.of(given)) for right, given in pairs]


def all_scores(counts: Counts) -> dict[str, float]:
    return metrics.scores(counts) | metrics.turn_scores(counts) | metrics.span_scores(counts)


def scores_of(gold: Analyses, found: Analyses) -> dict[str, float]:
    return all_scores(total(counts_of(gold, found)))


def show(title: str, scores: dict[str, float]) -> None:
    print(f"{title:16}", *(f"{name} {scores[name]:.1f}" for name in SHOWN), sep="  ")


def where_the_emotion_is_right(gold: Analyses, found: Analyses) -> tuple[float, float]:
    """The causes' F1 on those turns, and the share of them that also have the right feeling."""
    kept_gold, kept_found, feelings = [], [], []
    for right, given in zip(gold, found, strict=True):
        turns = zip(right.utterances, given.utterances, strict=True)
        same = {
            a.id: a.feeling == b.feeling for a, b in turns if a.feeling and a.emotion == b.emotion
        }
        feelings += same.values()
        for kept, own in ((kept_gold, right), (kept_found, given)):
            triplets = tuple(triplet for triplet in own.triplets if triplet.emotion_id in same)
            kept.append(replace(own, triplets=triplets))
    return scores_of(kept_gold, kept_found)["pair_f1"], 100 * sum(feelings) / len(feelings)


def main(split: str, name: str = "talk-en") -> None:
    gold = list(emoflow.read(f"talk:{split}"))
    found = list(emoflow.load(name, device="cpu").analyze(gold))
    counts = counts_of(gold, found)
    show("all", all_scores(total(counts)))
    for source in dict.fromkeys(analysis.meta["set"] for analysis in gold):
        own = (each for each, a in zip(counts, gold, strict=True) if a.meta["set"] == source)
        show(source, all_scores(total(own)))
    draws = metrics.bootstrap(counts, all_scores, resamples=1000, seed=0)
    for score in SHOWN[:3]:
        print("95% interval of {}: {:.1f} to {:.1f}".format(score, *metrics.interval(draws[score])))
    for emotion, own in metrics.per_label(total(counts), "utterance", EMOTIONS).items():
        print(f"{emotion:16}", *(f"{key} {value:.0f}" for key, value in own.items()), sep="  ")
    causes, feelings = where_the_emotion_is_right(gold, found)
    print(f"where the emotion is right: causes' F1 {causes:.1f}, right feeling {feelings:.1f}%")
    errors = calibration_errors(gold, found)
    print("calibration error:", *(f"{kind} {error:.1f}" for kind, error in errors.items()))


if __name__ == "__main__":
    main(*sys.argv[1:])
