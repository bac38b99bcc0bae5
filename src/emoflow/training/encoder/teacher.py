"""Distillation: a larger model softens the gold emotion labels, and labels what has none."""

import logging
from collections.abc import Iterator, Sequence

from safetensors.torch import load_file
from tqdm import tqdm

from emoflow.core.conversation import Conversation
from emoflow.core.errors import InputError
from emoflow.encoder import base
from emoflow.encoder.manifest import WEIGHTS_FILE, ModelFolder
from emoflow.encoder.model import EncoderModel
from emoflow.encoder.pieces import Vocabulary
from emoflow.training.encoder.network import TorchNetwork
from emoflow.training.encoder.readings import Readings, read_all
from emoflow.training.encoder.targets import Lesson, gold_lesson
from emoflow.training.hardware import choose_device, choose_dtype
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
    """It reads each text once, before any noise is added."""

    def __init__(self, folder: ModelFolder, settings: Teacher) -> None:
        manifest = folder.manifest
        base_folder = base.locate(manifest.base)
        device = choose_device(settings.train.device)
        dtype = choose_dtype(settings.train.precision, device)
        network = TorchNetwork(base_folder, settings.model, manifest.layout, dtype).place(device)
        network.assign(load_file(folder.path / WEIGHTS_FILE))
        self._network, self._settings = network, settings
        self._model = EncoderModel(
            folder.name,
            Vocabulary(base_folder / base.TOKENIZER_FILE),
            network,
            manifest.layout,
            manifest.thresholds,
            labels=settings.model.labels,
        )

    def softened(self, lessons: Sequence[Lesson]) -> list[Lesson]:
        """The lessons, with the teacher's share of each emotion target."""
        readings = self._read([lesson.analysis for lesson in lessons])
        pairs = zip(lessons, readings, strict=True)
        return [self._taught(lesson, own, self._settings.weight) for lesson, own in pairs]

    def labelled(self, conversations: Sequence[Conversation]) -> list[Lesson]:
        """Lessons with the teacher's own emotions, causes and spans."""
        return [
            self._taught(gold_lesson(self._model.decode(*own), self._model.labels), own, 1.0)
            for own in self._read(conversations)
        ]

    def _read(self, conversations: Sequence[Conversation]) -> Iterator[Readings]:
        model = self._model
        readings = read_all(self._network, conversations, model.vocabulary, model.layout)
        yield from tqdm(readings, "the teacher reads", len(conversations), mininterval=2)

    def _taught(self, lesson: Lesson, readings: Readings, share: float) -> Lesson:
        taught = lesson.targets.taught.copy()
        for id, probabilities in readings.by_utterance(self._model.labels).items():
            view = probabilities ** (1 / self._settings.temperature)
            taught[id - 1] = share * view / view.sum()
        return Lesson(lesson.analysis, lesson.targets._replace(taught=taught))
