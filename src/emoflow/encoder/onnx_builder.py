"""A small builder for ONNX graphs."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

from emoflow.encoder.network import Floats

_FUSED = "com.microsoft"
_OPSETS = {"": 17, _FUSED: 1}
# onnx writes its newest version by default, which an older onnxruntime refuses.
_IR_VERSION = 8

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

    def split(self, x: str, count: int) -> list[str]:
        """`count` equal parts of the last axis."""
        name = f"Split{len(self._graph.node)}"
        parts = [f"{name}.{number}" for number in range(count)]
        self._graph.node.append(helper.make_node("Split", [x], parts, name, axis=-1))
        return parts

    def linear(self, x: str, weight: Floats, bias: Floats) -> str:
        """PyTorch's Linear: `weight` is [out, in]."""
        return self.op("Add", self.op("MatMul", x, weight.T), bias)

    def save(self, path: Path, outputs: Mapping[str, str]) -> None:
        """Write the graph, with its weights beside it where the runtime can map them."""
        model = self._finish(outputs)
        onnx.save_model(model, path, save_as_external_data=True, location=f"{path.name}.data")

    def to_bytes(self, outputs: Mapping[str, str]) -> bytes:
        """The graph with its weights, for a session that needs no file."""
        return bytes(self._finish(outputs).SerializeToString())

    def _finish(self, outputs: Mapping[str, str]) -> onnx.ModelProto:
        for name, value in outputs.items():
            self._graph.node.append(helper.make_node("Identity", [value], [name]))
            self._graph.output.append(
                helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None)
            )
        opsets = [helper.make_opsetid(domain, version) for domain, version in _OPSETS.items()]
        return helper.make_model(self._graph, opset_imports=opsets, ir_version=_IR_VERSION)
