"""Load a model folder onto ONNX Runtime."""

import logging
import threading
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from emoflow.core.errors import ModelError, first_line
from emoflow.encoder.base import TOKENIZER_FILE
from emoflow.encoder.cache import LINK_GRAPH, READ_GRAPH, prepared
from emoflow.encoder.manifest import ModelFolder
from emoflow.encoder.model import EncoderModel
from emoflow.encoder.network import Floats, Links, Reading
from emoflow.encoder.pieces import Vocabulary
from emoflow.encoder.windows import Window
from emoflow.models.labels import LabelSet
from emoflow.models.sessions import CPU, core_count, gpu_provider, session

log = logging.getLogger(__name__)

# Each busy worker holds about 40 MB, and past this many the one decoding thread is the limit.
_MAX_WORKERS = 16


class OnnxNetwork:
    def __init__(self, folder: Path, provider: str = CPU) -> None:
        try:
            self.vocabulary = Vocabulary(folder / TOKENIZER_FILE)
            self._read = session(folder / READ_GRAPH, provider)
            self._link = session(folder / LINK_GRAPH)
        except Exception as error:  # Neither library has a base class for its errors.
            raise ModelError(
                f"{folder} could not be loaded ({first_line(error)});"
                " delete that folder to have it rebuilt"
            ) from error
        self.provider: str = self._read.get_providers()[0]
        # Callers on many threads, as in the service, take turns: each busy one holds its memory.
        self._turns = threading.Semaphore(core_count())

    def read(self, window: Window) -> Reading:
        with self._turns:
            inputs = {"ids": window.ids, "pooling": window.pooling()}
            return Reading(*self._read.run(None, inputs))

    def link(self, as_emotion: Floats, as_cause: Floats, relations: NDArray[np.int64]) -> Links:
        inputs = {"as_emotion": as_emotion, "as_cause": as_cause, "relations": relations}
        return Links(*self._link.run(None, inputs))


def load(model: ModelFolder, *, use_gpu: bool = True) -> EncoderModel:
    """The unquantised graph on a GPU where ONNX Runtime offers one, else int8 on every core."""
    network = _on_gpu(model) if use_gpu else None
    workers = 1 if network else min(core_count(), _MAX_WORKERS)
    network = network or OnnxNetwork(prepared(model, "int8"))
    return EncoderModel(
        name=model.name,
        vocabulary=network.vocabulary,
        network=network,
        layout=model.manifest.layout,
        thresholds=model.manifest.thresholds,
        workers=workers,
        languages=model.manifest.languages,
        labels=LabelSet(model.manifest.labels),
    )


def _on_gpu(model: ModelFolder) -> OnnxNetwork | None:
    provider = gpu_provider()
    if provider is None:
        return None
    network = OnnxNetwork(prepared(model, "fp32"), provider)
    if network.provider != provider:
        # A GPU build of ONNX Runtime offers its provider even where there is no GPU.
        log.warning("%s could not start, so the model runs on the CPU", provider)
        return None
    return network
