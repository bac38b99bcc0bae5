"""A model on a Ray cluster, as an Analyzer. Only the driver needs the input and the output."""

import logging
import os
import pickle
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

import pyarrow

from emoflow.batch.ray_session import connected
from emoflow.core.conversation import Conversation
from emoflow.core.errors import ModelError
from emoflow.core.failure import Result
from emoflow.models import families
from emoflow.models.names import without_precision
from emoflow.models.sessions import THREADS
from emoflow.warnings_capture import capture_warnings, is_not_captured

log = logging.getLogger(__name__)

# A killed worker loses one batch. Larger batches would leave cores idle at the end of a run.
_BATCH_CONVERSATIONS = 32


@dataclass(frozen=True)
class Cluster:
    address: str
    name: str
    """The name of the model that the driver loaded. Every worker must load the same one."""
    load_options: Mapping[str, Any]
    """The arguments of `families.load`, by name."""
    workers: int | None = None

    def analyze(self, conversations: Iterable[Conversation]) -> Iterator[Result]:
        with connected(self.address) as ray:
            cores = int(ray.cluster_resources().get("CPU", 0))
            if not 0 < (workers := self.workers or cores) <= cores:
                raise ModelError(
                    f"the cluster has {cores} cores, and each worker needs one;"
                    " add nodes, or lower --workers"
                )
            log.info("Ray workers: %d", workers)
            batches = [ray.put(batch) for batch in _batches(iter(conversations))]
            done = ray.data.from_arrow_refs(batches).map_batches(
                _Worker,
                fn_constructor_args=(self.name, self.load_options),
                batch_size=None,
                batch_format="pyarrow",
                compute=ray.data.ActorPoolStrategy(size=min(workers, len(batches))),
                num_cpus=1,
            )
            warned = set()
            for batch in done.iter_batches(batch_size=None, batch_format="pyarrow"):
                for packed in batch["pickled"].to_pylist():
                    results, warnings, error = pickle.loads(packed)
                    if error:
                        raise ModelError(f"on a Ray worker: {error}")
                    for warning in warnings:
                        # Each batch of a source would repeat it, with another conversation's id.
                        if (source := warning.partition(": conversation ")[0]) not in warned:
                            warned.add(source)
                            log.warning("%s", warning)
                    yield from results


class _Worker:
    def __init__(self, name: str, load_options: Mapping[str, Any]) -> None:
        os.environ[THREADS] = "1"
        handler = logging.StreamHandler()
        handler.addFilter(is_not_captured)
        logging.getLogger("emoflow").addHandler(handler)
        # A worker that raised here would be started again, with the reason lost in Ray's logs.
        self._error = None
        try:
            self._model = families.load(**load_options)
        except ModelError as error:
            self._error = str(error)
        else:
            # The driver may have a GPU that the workers lack.
            if without_precision(self._model.name) != without_precision(name):
                self._error = f"the model is {self._model.name}, not {name}; install the same"

    def __call__(self, batch: pyarrow.Table) -> pyarrow.Table:
        given = (c for packed in batch["pickled"].to_pylist() for c in pickle.loads(packed))
        with capture_warnings() as warnings:
            results = [] if self._error else list(self._model.analyze(given))
        return _as_table((results, warnings, self._error))


def _batches(conversations: Iterator[Conversation]) -> Iterator[pyarrow.Table]:
    while batch := list(islice(conversations, _BATCH_CONVERSATIONS)):
        yield _as_table(batch)


def _as_table(value: object) -> pyarrow.Table:
    return pyarrow.table({"pickled": pyarrow.array([pickle.dumps(value)], pyarrow.large_binary())})
