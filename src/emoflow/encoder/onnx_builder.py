"""A small vocabulary for writing an ONNX graph in code."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

from emoflow.encoder.network import Floats

_FUSED = "com.microsoft"
_OPSETS = {"": 17, _FUSED: 1}
# onnx writes its newest version by default, which an older onnxruntime refuses.
_IR_VERSION = 8
# x86 CPUs without VNNI add two byte products in 16 bits, which overflows with larger weights.
_LARGEST_WEIGHT = 64

Shape = Sequence[int | str]


class Graph:
    """Nodes are added by calls that take and return the names of values."""

    def __init__(self) -> None:
        self._graph = helper.make_graph([], "emoflow", [], [])

    def input(self, name: str, element: int, shape: Shape) -> str:
        self._graph.input.append(helper.make_tensor_value_info(name, element, shape))
        return name

    def constant(self, value: NDArray[Any]) -> str:
        name = f"constant{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(value, name))
        return name

    def op(self, kind: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        """Add one node. Arrays among its inputs become constants."""
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        output = f"{kind}{len(self._graph.node)}"
        self._graph.node.append(helper.make_node(kind, names, [output], output, **attributes))
        return output

    def fused(self, kind: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        """Add one of ONNX Runtime's own operators."""
        return self.op(kind, *inputs, domain=_FUSED, **attributes)

    def linear(self, x: str, weight: Floats, bias: Floats) -> str:
        """PyTorch's Linear: `weight` is [out, in]."""
        return self.op("Add", self.op("MatMul", x, weight.T), bias)

    def linear_int8(self, x: str, weight: Floats, bias: Floats) -> str:
        """The same in int8: a scale for each output's weights, and one for `x` at each call."""
        scale = np.maximum(np.abs(weight).max(axis=1), 1e-12) / np.float32(_LARGEST_WEIGHT)
        quantised = np.rint(weight.T / scale).astype(np.int8)
        zero = np.zeros(len(scale), dtype=np.int8)
        return self.fused("DynamicQuantizeMatMul", x, quantised, scale, zero, bias)

    def save(self, path: Path, outputs: Mapping[str, str]) -> None:
        """Write the graph, with its weights beside it where the runtime can map them."""
        for name, value in outputs.items():
            self._graph.node.append(helper.make_node("Identity", [value], [name]))
            self._graph.output.append(
                helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None)
            )
        opsets = [helper.make_opsetid(domain, version) for domain, version in _OPSETS.items()]
        model = helper.make_model(self._graph, opset_imports=opsets, ir_version=_IR_VERSION)
        onnx.save_model(model, path, save_as_external_data=True, location=f"{path.name}.data")
