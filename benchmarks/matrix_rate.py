"""Measure the machine's rate of int8 matrix multiplication, with no quantising or scaling."""

import time
from concurrent.futures import ThreadPoolExecutor

import emoflow.models  # noqa: F401  # It turns off ONNX Runtime's telemetry, so it comes first.

# isort: split
import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

# Rows, inner size and columns: the encoder's three shapes for a full window, and a large square.
_SHAPES = ((512, 768, 2304), (512, 768, 3072), (512, 3072, 768), (2048, 2048, 2048))
_SECONDS = 1.5


def operations_per_second(cores: int) -> float:
    """The rate of the fastest shape, with one multiplication running on each core."""
    with ThreadPoolExecutor(cores) as pool:
        return max(sum(pool.map(_rate_on_one_core, [shape] * cores)) for shape in _SHAPES)


def _rate_on_one_core(shape: tuple[int, int, int]) -> float:
    rows, inner, columns = shape
    generator = np.random.default_rng(0)
    weights = generator.integers(-64, 64, (inner, columns), dtype=np.int8)
    graph = helper.make_graph(
        [helper.make_node("MatMulInteger", ["x", "w"], ["y"])],
        "product",
        [helper.make_tensor_value_info("x", TensorProto.UINT8, [rows, inner])],
        [helper.make_tensor_value_info("y", TensorProto.INT32, [rows, columns])],
        [numpy_helper.from_array(weights, "w")],
    )
    model = helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 17)])
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    inputs = {"x": generator.integers(0, 256, (rows, inner), dtype=np.uint8)}
    session.run(None, inputs)
    start, calls = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - start) < _SECONDS:
        session.run(None, inputs)
        calls += 1
    return 2 * rows * inner * columns * calls / elapsed
