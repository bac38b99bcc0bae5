"""ONNX Runtime sessions, and the cores and GPUs that they may use."""

import os
import sys
from pathlib import Path

import loky
import onnxruntime

from emoflow.core.errors import ModelError, short_repr

THREADS = "EMOFLOW_THREADS"
CPU = "CPUExecutionProvider"

_GPUS = ("CUDAExecutionProvider", "ROCMExecutionProvider", "DmlExecutionProvider")
_LOG_ONLY_FATAL = 4


def session(
    graph: Path | bytes, provider: str = CPU, *, threads: int = 1
) -> onnxruntime.InferenceSession:
    """One thread for each call is best if callers run calls in parallel: no core waits for another.

    A session with more threads must not be inherited by a forked process, which would hang on exit.
    """
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = _LOG_ONLY_FATAL
    options.intra_op_num_threads = threads
    # A thread that spins while it waits makes a call several times slower on a busy machine.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # Every window has another length, so a memory plan would be used once.
    options.enable_mem_pattern = False
    if provider == CPU:
        # The graph is fused already where that pays. Higher levels would also fuse each Add and
        # LayerNormalization into a kernel that is six times slower on a CPU.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    return onnxruntime.InferenceSession(
        graph, options, providers=list(dict.fromkeys([provider, CPU]))
    )


def gpu_provider() -> str | None:
    """The GPU provider that this build of ONNX Runtime offers, if there is one."""
    offered = onnxruntime.get_available_providers()
    return next((gpu for gpu in _GPUS if gpu in offered), None)


def core_count() -> int:
    """The cores that this process may use. A container's CPU quota counts, rounded up."""
    if given := os.environ.get(THREADS):
        if not (given.isdecimal() and int(given)):
            raise ModelError(f"{THREADS} is {short_repr(given)}; give a whole number from 1")
        return int(given)
    return int(loky.cpu_count())


def limit_library_threads() -> None:
    """Lower the threads of NumPy, and of PyTorch if it is loaded, to `core_count`.

    Both start a thread for each of the machine's cores. Under a quota, those wait for each other.
    """
    from threadpoolctl import ThreadpoolController

    cores = core_count()
    if (torch := sys.modules.get("torch")) and torch.get_num_threads() > cores:
        torch.set_num_threads(cores)
    for pool in ThreadpoolController().lib_controllers:
        if pool.num_threads > cores:
            pool.set_num_threads(cores)
