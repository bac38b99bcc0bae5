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


def counts_of(gold: Analyses, predicted: Analyses) -> list[Counts]:
    pairs = zip(gold, predicted, strict=True)
    return [
        count(expected.speakers, Answer.of(expected), Answer.of(prediction))
        for expected, prediction in pairs
    ]


def all_scores(counts: Counts) -> dict[str, float]:
    return metrics.scores(counts) | metrics.turn_scores(counts) | metrics.span_scores(counts)


def scores_of(gold: Analyses, predicted: Analyses) -> dict[str, float]:
    return all_scores(total(counts_of(gold, predicted)))


def show(title: str, scores: dict[str, float]) -> None:
    print(f"{title:16}", *(f"{name} {scores[name]:.1f}" for name in SHOWN), sep="  ")


def where_the_emotion_is_right(gold: Analyses, predicted: Analyses) -> tuple[float, float]:
    """On turns with the right emotion: the causes' F1, and the percentage of right feelings."""
    kept_gold, kept_predicted, feelings = [], [], []
    for expected, prediction in zip(gold, predicted, strict=True):
        turns = zip(expected.utterances, prediction.utterances, strict=True)
        same = {
            a.id: a.feeling == b.feeling for a, b in turns if a.feeling and a.emotion == b.emotion
        }
        feelings += same.values()
        for kept, analysis in ((kept_gold, expected), (kept_predicted, prediction)):
            triplets = tuple(triplet for triplet in analysis.triplets if triplet.emotion_id in same)
            kept.append(replace(analysis, triplets=triplets))
    return scores_of(kept_gold, kept_predicted)["pair_f1"], 100 * sum(feelings) / len(feelings)


def main(split: str, name: str = "talk-en") -> None:
    gold = list(emoflow.read(f"talk:{split}"))
    predicted = list(emoflow.load(name, device="cpu").analyze(gold))
    counts = counts_of(gold, predicted)
    show("all", all_scores(total(counts)))
    for source in dict.fromkeys(analysis.meta["set"] for analysis in gold):
        in_source = (c for c, a in zip(counts, gold, strict=True) if a.meta["set"] == source)
        show(source, all_scores(total(in_source)))
    draws = metrics.bootstrap(counts, all_scores, resamples=1000, seed=0)
    for score in SHOWN[:3]:
        print("95% interval of {}: {:.1f} to {:.1f}".format(score, *metrics.interval(draws[score])))
    for emotion, values in metrics.per_label(total(counts), "utterance", EMOTIONS).items():
        print(f"{emotion:16}", *(f"{key} {value:.0f}" for key, value in values.items()), sep="  ")
    causes, feelings = where_the_emotion_is_right(gold, predicted)
    print(f"where the emotion is right: causes' F1 {causes:.1f}, right feeling {feelings:.1f}%")
    errors = calibration_errors(gold, predicted)
    print("calibration error:", *(f"{kind} {error:.1f}" for kind, error in errors.items()))


if __name__ == "__main__":
    main(*sys.argv[1:])
