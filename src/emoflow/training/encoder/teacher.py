"""Distillation: a larger model's probabilities, mixed into the gold emotion labels."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from tqdm import tqdm

from emoflow.core.conversation import Analysis
from emoflow.encoder import runtime
from emoflow.encoder.manifest import ModelFolder
from emoflow.encoder.model import EncoderModel
from emoflow.encoder.network import Floats
from emoflow.encoder.windows import windows
from emoflow.training.encoder.examples import gold_targets
from emoflow.training.recipe import Recipe, Teacher, listed

log = logging.getLogger(__name__)


def teacher_recipe(recipe: Recipe) -> Recipe | None:
    """The teacher's own run, if it has a part in this one.

    A teacher that needs data which the student lacks has none, so that replacing `data.train`
    leaves the old data, and its terms, wholly behind.
    """
    teacher = recipe.teacher
    if not teacher or not teacher.weight:
        return None
    given = listed(recipe.data.train) + listed(recipe.data.messages)
    for name in listed(teacher.data.train) + listed(teacher.data.messages):
        if name not in given:
            log.warning("training with no teacher: it learns from %s, and this run does not", name)
            return None
    return Recipe(
        name="teacher",
        terms=recipe.terms,
        languages=recipe.languages,
        seed=recipe.seed,
        data=teacher.data,
        model=teacher.model,
        layout=recipe.layout,
        train=teacher.train,
    )


def softened_targets(
    analyses: Sequence[Analysis], folder: ModelFolder, teacher: Teacher
) -> list[Floats]:
    """As `gold_targets` for each. The teacher reads the text once, before any noise is added."""
    model = runtime.load(folder)
    pool = ThreadPoolExecutor(model.workers)
    try:
        targets = pool.map(lambda analysis: _softened(analysis, model, teacher), analyses)
        return list(tqdm(targets, "the teacher reads", len(analyses), mininterval=2))
    finally:
        pool.shutdown(cancel_futures=True)


def _softened(analysis: Analysis, model: EncoderModel, teacher: Teacher) -> Floats:
    by_id: defaultdict[int, list[Floats]] = defaultdict(list)
    pieces = list(model.vocabulary.pieces(analysis.utterances, model.layout.piece_tokens))
    for window in windows(pieces, model.vocabulary, model.layout):
        emotions = model.network.read(window).emotions
        for index in window.scored:
            by_id[window.pieces[index].utterance.id].append(emotions[index])
    targets = gold_targets(analysis)
    for id, own in by_id.items():
        view = np.mean(own, axis=0) ** (1 / teacher.temperature)
        targets[id - 1] += teacher.weight * (view / view.sum() - targets[id - 1])
    return targets
