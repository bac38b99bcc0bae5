"""Linear layers in int8.

All activations of one call share one scale, so outliers cost precision. There are two kinds: a few
channels are always large after LayerNormalization, and a few tokens are huge after Gelu. Both are
scaled down before the matrix product, in a way that changes nothing in exact arithmetic.
"""

import numpy as np

from emoflow.encoder.network import Floats
from emoflow.encoder.onnx_builder import Graph

# x86 CPUs without VNNI add two byte products in 16 bits, which overflows with larger weights.
_LARGEST_WEIGHT = 64
_MIN_RANGE = np.float32(1e-6)


def linear(g: Graph, x: str, weight: Floats, bias: Floats) -> str:
    """As `Graph.linear`, with a scale for each output's weights."""
    scale = np.maximum(np.abs(weight).max(axis=1), _MIN_RANGE) / np.float32(_LARGEST_WEIGHT)
    quantised = np.rint(weight.T / scale).astype(np.int8)
    zero = np.zeros(len(scale), dtype=np.int8)
    return g.fused("DynamicQuantizeMatMul", x, quantised, scale, zero, bias)


def linear_by_token(g: Graph, x: str, weight: Floats, bias: Floats) -> str:
    """For Gelu's output: each token is divided by its own largest value, and multiplied back."""
    floor = np.array(0.2, dtype=np.float32)  # Gelu is never below -0.17.
    largest = g.op("Max", g.op("ReduceMax", x, axes=[-1]), floor)
    product = linear(g, g.op("Mul", x, g.op("Reciprocal", largest)), weight, np.zeros_like(bias))
    return g.op("Add", g.op("Mul", product, largest), bias)


def channel_divisors(activations: Floats) -> Floats:
    """What to divide each channel by, and multiply its weights by, given sample activations.

    The square root moves half of an outlier's size into the weights, as SmoothQuant does.
    """
    ranges = np.abs(activations).reshape(-1, activations.shape[-1]).max(axis=0)
    divisors: Floats = np.sqrt(np.maximum(ranges / np.quantile(ranges, 0.9), 1), dtype=np.float32)
    return divisors
