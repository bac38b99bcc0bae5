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
from emoflow.training.encoder.calibration import with_temperature
from emoflow.training.encoder.network import TorchNetwork
from emoflow.training.encoder.outputs import ConversationOutputs, encode_all
from emoflow.training.encoder.targets import TrainingItem, with_gold_targets
from emoflow.training.hardware import choose_device, choose_dtype
from emoflow.training.recipe import Recipe, Teacher, as_tuple

log = logging.getLogger(__name__)


def teacher_recipe(recipe: Recipe) -> Recipe | None:
    """The recipe that trains the teacher, or None if this run uses no teacher.

    A teacher is not used if it trains on data that the student does not. A user who replaces
    `data.train` then gets a model that is free of the old data and of its terms.
    """
    teacher = recipe.teacher
    if not teacher or not teacher.weight:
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

    def __init__(self, folder: ModelFolder, settings: Teacher) -> None:
        manifest = folder.manifest
        base_folder = base.locate(manifest.base)
        device = choose_device(settings.train.device)
        dtype = choose_dtype(settings.train.precision, device)
        network = TorchNetwork(
            base_folder, folder.backbone, settings.model, manifest.layout, dtype
        ).to_device(device)
        network.load_weights(load_file(folder.path / WEIGHTS_FILE))
        self._network, self._settings = network, settings
        self._model = EncoderModel(
            folder.name,
            Vocabulary(base_folder / base.TOKENIZER_FILE, folder.backbone),
            network,
            manifest.layout,
            manifest.thresholds,
            labels=folder.labels,
        )

    def soften(self, items: Sequence[TrainingItem]) -> list[TrainingItem]:
        """The items, with the teacher's probabilities mixed into each emotion target."""
        outputs = self._encode([item.analysis for item in items])
        pairs = zip(items, outputs, strict=True)
        return [self._with_teacher_targets(item, own, self._settings.weight) for item, own in pairs]

    def label(self, conversations: Sequence[Conversation]) -> list[TrainingItem]:
        """Training items with the teacher's own emotions, causes and spans."""
        return [
            self._with_teacher_targets(
                with_gold_targets(self._model.decode(*own), self._model.labels), own, 1.0
            )
            for own in self._encode(conversations)
        ]

    def _encode(self, conversations: Sequence[Conversation]) -> Iterator[ConversationOutputs]:
        model = self._model
        outputs = encode_all(self._network, conversations, model.vocabulary, model.layout)
        yield from tqdm(outputs, "running the teacher", len(conversations), mininterval=2)

    def _with_teacher_targets(
        self, item: TrainingItem, outputs: ConversationOutputs, share: float
    ) -> TrainingItem:
        taught = item.targets.from_teacher.copy()
        for id, probabilities in outputs.by_utterance(self._model.labels).items():
            taught[id - 1] = share * with_temperature(probabilities, self._settings.temperature)
        return TrainingItem(item.analysis, item.targets._replace(from_teacher=taught))
