"""Distillation: a larger model softens the gold emotion labels, and labels what has none."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch

from emoflow.core.conversation import Analysis, Conversation, build_analysis
from emoflow.core.errors import InputError
from emoflow.core.gold_emotions import given_label
from emoflow.encoder import base, runtime
from emoflow.encoder.loading import CAUSE_THRESHOLD
from emoflow.encoder.manifest import ModelFolder, Thresholds
from emoflow.encoder.model import EncoderModel
from emoflow.encoder.pieces import Vocabulary
from emoflow.encoder.windows import Window, windows
from emoflow.training.encoder.calibration import with_temperature
from emoflow.training.encoder.lessons import Lesson, stored_lessons
from emoflow.training.encoder.network import TorchNetwork
from emoflow.training.encoder.outputs import ConversationOutputs, encode_all
from emoflow.training.encoder.targets import TrainingItem, with_gold_targets
from emoflow.training.hardware import choose_device, choose_dtype
from emoflow.training.recipe import Recipe, Teacher, as_tuple

log = logging.getLogger(__name__)


def finished_teacher(recipe: Recipe) -> ModelFolder | None:
    """The model that `teacher.trained` names, if the recipe has that key."""
    if not recipe.teacher or not recipe.teacher.trained:
        return None
    folder = ModelFolder.find(recipe.teacher.trained)
    if folder.labels != recipe.model.labels:
        raise InputError(
            f"{recipe.teacher.trained} has other labels than this model;"
            " change model.feelings, or choose another teacher"
        )
    return folder


def teacher_recipe(recipe: Recipe) -> Recipe | None:
    """The recipe that trains the teacher, or None if this run trains no teacher.

    A teacher is not used if it trains on data that the student does not. A user who replaces
    `data.train` then gets a model that is free of the old data and of its terms.
    """
    teacher = recipe.teacher
    if not teacher or not teacher.data or not teacher.weight:
        return None
    given = as_tuple(recipe.data.train) + as_tuple(recipe.data.messages)
    for name in as_tuple(teacher.data.train) + as_tuple(teacher.data.messages):
        if name not in given:
            log.warning("training with no teacher: it learns from %s, and this run does not", name)
            return None
    if teacher.model.feelings != recipe.model.feelings:
        raise InputError("teacher.model.feelings differs from model.feelings; make them the same")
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


class TrainedTeacher:
    """It sees each text once, before any noise is added."""

    def __init__(self, folder: ModelFolder, settings: Teacher, lessons_folder: Path) -> None:
        self._settings, self._lessons_folder = settings, lessons_folder
        device = choose_device(settings.train.device)
        if settings.trained and device.type == "cpu":
            # In int8 it is at least twice as fast, and `analyze` uses the same cached graph.
            self._model = runtime.load(folder, use_gpu=False)
        else:
            self._model = _in_pytorch(folder, device, settings.train.precision)

    def soften(self, items: Sequence[TrainingItem]) -> list[TrainingItem]:
        """The items, with the teacher's probabilities mixed into each emotion target."""
        if not (share := self._settings.weight):
            return list(items)
        lessons = self._lessons([item.analysis for item in items])
        pairs = zip(items, lessons, strict=True)
        return [self._with_teacher_targets(item, lesson, share) for item, lesson in pairs]

    def label(self, conversations: Sequence[Conversation]) -> list[TrainingItem]:
        """Training items with the teacher's own emotions, causes and spans."""
        items = []
        for conversation, lesson in zip(conversations, self._lessons(conversations), strict=True):
            found = build_analysis(conversation, self._model.name, lesson.labels, lesson.triplets)
            item = with_gold_targets(found, self._model.labels)
            items.append(self._with_teacher_targets(item, lesson, 1.0))
        return items

    def _lessons(self, conversations: Sequence[Conversation]) -> Iterator[Lesson]:
        return stored_lessons(conversations, self._teach, self._model.name, self._lessons_folder)

    def _teach(self, conversations: Sequence[Conversation]) -> list[Lesson]:
        model, lessons = self._model, []
        # Each emotion keeps its likeliest cause, or the student would learn that some have none.
        of_causes = replace(model, gold_emotions=True, thresholds=Thresholds(CAUSE_THRESHOLD))
        for outputs in self._encode(conversations):
            felt = model.decode(*outputs)
            own = ((_with_labels_of(felt, window), output) for window, output in outputs.windows)
            found = of_causes.decode(felt, own)
            labels = [given_label(utterance) for utterance in found.utterances]
            by_id = {id: row.tolist() for id, row in outputs.by_utterance(model.labels).items()}
            lessons.append(Lesson(labels, list(found.triplets), by_id))
        return lessons

    def _encode(self, conversations: Sequence[Conversation]) -> Iterable[ConversationOutputs]:
        model = self._model
        if isinstance(model.network, TorchNetwork):
            return encode_all(model.network, conversations, model.vocabulary, model.layout)
        with ThreadPoolExecutor(model.workers) as pool:
            return list(pool.map(partial(_encode_one, model), conversations))

    def _with_teacher_targets(
        self, item: TrainingItem, lesson: Lesson, share: float
    ) -> TrainingItem:
        taught = item.targets.from_teacher.copy()
        for id, row in lesson.probabilities.items():
            probabilities = np.array(row, dtype=np.float32)
            taught[id - 1] = share * with_temperature(probabilities, self._settings.temperature)
        return TrainingItem(item.analysis, item.targets._replace(from_teacher=taught))


def _in_pytorch(folder: ModelFolder, device: torch.device, precision: str) -> EncoderModel:
    manifest = folder.manifest
    base_folder = base.locate(manifest.base)
    dtype = choose_dtype(precision, device)
    network = TorchNetwork.load(folder, base_folder, dtype).to_device(device)
    vocabulary = Vocabulary(base_folder / base.TOKENIZER_FILE, folder.backbone)
    return EncoderModel(
        folder.name, vocabulary, network, manifest.layout, manifest.thresholds, labels=folder.labels
    )


def _with_labels_of(analysis: Analysis, window: Window) -> Window:
    pieces = [replace(p, utterance=analysis.utterance(p.utterance.id)) for p in window.pieces]
    return replace(window, pieces=pieces)


def _encode_one(model: EncoderModel, conversation: Conversation) -> ConversationOutputs:
    own = windows(conversation.utterances, model.vocabulary, model.layout)
    return ConversationOutputs(conversation, [(each, model.network.encode(each)) for each in own])
