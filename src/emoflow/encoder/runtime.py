"""Load a model folder onto ONNX Runtime."""

import logging
import threading
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from emoflow.core.errors import ModelError, first_line
from emoflow.encoder.backbones.backbone import Backbone
from emoflow.encoder.base import TOKENIZER_FILE
from emoflow.encoder.cache import ENCODER_GRAPH, PAIR_GRAPH, cached_graphs
from emoflow.encoder.manifest import ModelFolder
from emoflow.encoder.model import EncoderModel
from emoflow.encoder.network import EncoderOutput, Floats, PairScores
from emoflow.encoder.pieces import Vocabulary
from emoflow.encoder.windows import Window
from emoflow.models.names import with_precision
from emoflow.models.sessions import CPU, core_count, gpu_provider, session

log = logging.getLogger(__name__)

# Each busy worker needs about 40 MB. With more workers, the one decoding thread limits the speed.
_MAX_WORKERS = 16
# A window is too little work for more threads.
_MAX_THREADS_FOR_A_WINDOW = 4


class OnnxNetwork:
    def __init__(
        self, folder: Path, backbone: Backbone, provider: str = CPU, *, threads: int = 1
    ) -> None:
        try:
            self.vocabulary = Vocabulary(folder / TOKENIZER_FILE, backbone)
            self._encoder = session(folder / ENCODER_GRAPH, provider, threads=threads)
            self._pair_head = session(folder / PAIR_GRAPH)
        except Exception as error:  # Neither library has a base class for its errors.
            raise ModelError(
                f"{folder} could not be loaded ({first_line(error)});"
                " delete that folder to have it rebuilt"
            ) from error
        self.provider: str = self._encoder.get_providers()[0]
        # The service calls from many threads. Running only what the cores can take bounds memory.
        self._free_cores = threading.Semaphore(max(core_count() // threads, 1))

    def encode(self, window: Window) -> EncoderOutput:
        with self._free_cores:
            inputs = {"ids": window.ids, "pooling": window.pooling()}
            return EncoderOutput(*self._encoder.run(None, inputs))

    def score_pairs(
        self, as_emotion: Floats, as_cause: Floats, relations: NDArray[np.int64]
    ) -> PairScores:
        inputs = {"as_emotion": as_emotion, "as_cause": as_cause, "relations": relations}
        return PairScores(*self._pair_head.run(None, inputs))


def load(model: ModelFolder, *, use_gpu: bool = True, low_latency: bool = False) -> EncoderModel:
    """The unquantised graph on a GPU where ONNX Runtime offers one, else int8 on every core."""
    network = _on_gpu(model) if use_gpu else None
    threads = min(core_count(), _MAX_THREADS_FOR_A_WINDOW) if low_latency else 1
    workers = 1 if network else min(core_count() // threads, _MAX_WORKERS)
    name = with_precision(model.name, "fp32" if network else "int8")
    network = network or OnnxNetwork(cached_graphs(model, "int8"), model.backbone, threads=threads)
    return EncoderModel(
        name=name,
        vocabulary=network.vocabulary,
        network=network,
        layout=model.manifest.layout,
        thresholds=model.manifest.thresholds,
        workers=workers,
        languages=model.manifest.languages,
        labels=model.labels,
    )


def _on_gpu(model: ModelFolder) -> OnnxNetwork | None:
    provider = gpu_provider()
    if provider is None:
        return None
    network = OnnxNetwork(cached_graphs(model, "fp32"), model.backbone, provider)
    if network.provider != provider:
        # A GPU build of ONNX Runtime offers its provider even where there is no GPU.
        log.warning("%s could not start, so the model runs on the CPU", provider)
        return None
    return network
