"""Load a model folder onto ONNX Runtime."""

import logging
import os
import threading
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from emoflow.core.errors import ModelError, first_line, shown
from emoflow.encoder.base import TOKENIZER_FILE
from emoflow.encoder.cache import LINK_GRAPH, READ_GRAPH, prepared
from emoflow.encoder.labels import LabelSet
from emoflow.encoder.manifest import ModelFolder
from emoflow.encoder.model import EncoderModel
from emoflow.encoder.network import Floats, Links, Reading
from emoflow.encoder.pieces import Vocabulary
from emoflow.encoder.windows import Window

log = logging.getLogger(__name__)

THREADS = "EMOFLOW_THREADS"

_CPU = "CPUExecutionProvider"
_GPUS = ("CUDAExecutionProvider", "ROCMExecutionProvider", "DmlExecutionProvider")
# Each busy worker holds about 40 MB, and past this many the one decoding thread is the limit.
_MAX_WORKERS = 16
_ONLY_FATAL = 4


class OnnxNetwork:
    def __init__(self, folder: Path, provider: str = _CPU) -> None:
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
    onnxruntime.disable_telemetry_events()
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


def core_count() -> int:
    """The cores that this process may use."""
    if given := os.environ.get(THREADS):
        if not (given.isdecimal() and int(given)):
            raise ModelError(f"{THREADS} is {shown(given)}; give a whole number from 1")
        return int(given)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _on_gpu(model: ModelFolder) -> OnnxNetwork | None:
    offered = onnxruntime.get_available_providers()
    provider = next((gpu for gpu in _GPUS if gpu in offered), None)
    if provider is None:
        return None
    network = OnnxNetwork(prepared(model, "fp32"), provider)
    if network.provider != provider:
        # A GPU build of ONNX Runtime offers its provider even where there is no GPU.
        log.warning("%s could not start, so the model runs on the CPU", provider)
        return None
    return network


def session(path: Path, provider: str = _CPU) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = _ONLY_FATAL
    # One thread a call and one call a core: cores never wait for each other within a window.
    options.intra_op_num_threads = 1
    # Every window has another length, so a memory plan would be used once.
    options.enable_mem_pattern = False
    if provider == _CPU:
        # The graph is fused already where that pays. Higher levels would also fuse each Add and
        # LayerNormalization into a kernel that is six times slower on a CPU.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    return onnxruntime.InferenceSession(
        path, options, providers=list(dict.fromkeys([provider, _CPU]))
    )
