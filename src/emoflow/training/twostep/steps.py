"""What differs between the two steps: examples, loss, and the score that picks the best epoch."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import product, starmap
from typing import Any, NamedTuple

import torch
from torch import Tensor

from emoflow.core.answer import Answer
from emoflow.core.conversation import Analysis, Label, build_analysis
from emoflow.core.counts import Counts, count, total
from emoflow.core.emotions import LABELS
from emoflow.core.metrics import answer_scores, scores, span_scores
from emoflow.core.question_answering import count_answers
from emoflow.training.data import Sets
from emoflow.training.twostep import examples
from emoflow.training.twostep.recipe import Classifier, Extractor
from emoflow.twostep.answers import Answers
from emoflow.twostep.manifest import Thresholds
from emoflow.twostep.model import PredictedLabel, classify, find_answers, triplets
from emoflow.twostep.network import Network

_GRID = [step / 10 for step in range(1, 11)]


class Objective(NamedTuple):
    examples: Sequence[Any]
    loss: Callable[[Sequence[Any]], Tensor]
    valid_score: Callable[[], float]
    score_name: str


def classifier_objective(network: Network, settings: Classifier, sets: Sets) -> Objective:
    labelled = list(examples.for_classifier(sets.train.analyses, network.vocabulary, settings))
    weights = class_weights([e.label for e in labelled]) if settings.class_weights else None

    def loss(batch: Sequence[examples.ClassifierExample]) -> Tensor:
        found = torch.stack(network.emotion_scores([example.pair for example in batch]))
        labels = torch.tensor([example.label for example in batch], device=found.device)
        return torch.nn.functional.nll_loss(
            found, labels, None if weights is None else weights.to(found.device)
        )

    def valid_score() -> float:
        valid = sets.valid.analyses
        found = [
            build_analysis(a, "", starmap(Label, classify(network, a, settings, LABELS)), ())
            for a in valid
        ]
        return scores(_counts(valid, found))["emotion_f1"]

    return Objective(labelled, loss, valid_score, "weighted F1")


def class_weights(labels: Sequence[int]) -> Tensor:
    """Inverse to each label's count, so that all labels weigh the same in sum."""
    counts = Counter(labels)
    return torch.tensor(
        [len(labels) / len(LABELS) / max(counts[label], 1) for label in range(len(LABELS))]
    )


def extractor_objective(network: Network, settings: Extractor, sets: Sets) -> Objective:
    def loss(batch: Sequence[examples.ExtractorExample]) -> Tensor:
        found = network.answer_scores([example.pair for example in batch])
        each = [
            -(rows[first, 0] + rows[last, 1]) / 2
            for rows, example in zip(found, batch, strict=True)
            for first, last in example.answers
        ]
        return torch.stack(each).mean()

    def valid_score() -> float:
        valid = sets.valid.analyses
        emotions = [gold_labels(analysis) for analysis in valid]
        found = [find_answers(network, a, a.emotions, settings) for a in valid]
        return valid_scores(valid, emotions, found, 1, Thresholds())["span_token_f1"]

    asked = examples.for_extractor(sets.train.analyses, network.vocabulary, settings)
    return Objective(list(asked), loss, valid_score, "token F1")


def gold_labels(analysis: Analysis) -> list[PredictedLabel]:
    return [(emotion, None) for emotion in analysis.emotions]


def choose_thresholds(
    gold: Sequence[Analysis],
    emotions: Sequence[list[PredictedLabel]],
    found: Sequence[Mapping[int, Answers]],
    settings: Extractor,
) -> Thresholds:
    """The thresholds with the best 6 Avg. On a tie, those closest to the paper's method win."""
    further = _GRID if settings.max_causes > 1 else [1.0]
    no_cause = _GRID if settings.no_cause else [1.0]
    candidates = [Thresholds(*pair) for pair in product(further[::-1], no_cause[::-1])]
    return max(
        candidates,
        key=lambda t: valid_scores(gold, emotions, found, settings.max_causes, t)["weighted_f1_6"],
    )


def valid_scores(
    gold: Sequence[Analysis],
    emotions: Sequence[list[PredictedLabel]],
    found: Sequence[Mapping[int, Answers]],
    max_causes: int,
    thresholds: Thresholds,
) -> dict[str, float]:
    predicted = [
        build_analysis(
            analysis, "", starmap(Label, own), triplets(own, answers, max_causes, thresholds)
        )
        for analysis, own, answers in zip(gold, emotions, found, strict=True)
    ]
    return all_scores(gold, predicted)


def all_scores(gold: Sequence[Analysis], predicted: Sequence[Analysis]) -> dict[str, float]:
    counts = _counts(gold, predicted)
    return scores(counts) | span_scores(counts) | answer_scores(counts)


def _counts(gold: Sequence[Analysis], predicted: Sequence[Analysis]) -> Counts:
    pairs = ((a, Answer.of(a), Answer.of(p)) for a, p in zip(gold, predicted, strict=True))
    return total(
        count(a.speakers, right, given) + count_answers(a, right, given)
        for a, right, given in pairs
    )
