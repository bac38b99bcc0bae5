"""The ONNX graphs against the PyTorch network that was trained, with the packaged weights."""

import numpy as np
import pytest

from emoflow import read
from emoflow.encoder import base
from emoflow.encoder.cache import cached_graphs
from emoflow.encoder.manifest import ModelFolder
from emoflow.encoder.network import relation_count
from emoflow.encoder.runtime import OnnxNetwork
from emoflow.encoder.windows import windows
from emoflow.training.encoder.network import TorchNetwork
from tests.paths import LABELLED, PARCEL


@pytest.fixture(scope="module")
def folder():
    return ModelFolder.find("talk-en")


@pytest.fixture(scope="module")
def reference(folder):
    return TorchNetwork.load(folder, base.locate(folder.manifest.base))


@pytest.fixture(scope="module")
def some_windows(model):
    (parcel,) = read(PARCEL)
    conversations = [parcel.utterances * 4, *(found.utterances for found in read(LABELLED))]
    return [w for own in conversations for w in windows(own, model.vocabulary, model.layout)]


def test_the_unquantised_graphs_equal_pytorch(folder, reference, some_windows):
    network = OnnxNetwork(cached_graphs(folder, "fp32"), folder.backbone)
    relations = np.arange(relation_count(folder.manifest.layout))
    for window in some_windows:
        expected = reference.encode(window)
        causes = expected.as_cause[relations % len(window.pieces)]
        pairs = (expected.as_emotion[:1], causes, relations)
        ours = (*network.encode(window), *network.score_pairs(*pairs))
        for found, right in zip(ours, (*expected, *reference.score_pairs(*pairs)), strict=True):
            np.testing.assert_allclose(found, right, atol=1e-3)


def test_int8_stays_close_to_pytorch(model, reference, some_windows):
    found, right = (
        np.concatenate([network.encode(window).emotions for window in some_windows])
        for network in (model.network, reference)
    )
    assert np.abs(found - right).max(axis=1).mean() < 0.08
    assert (found.argmax(axis=1) == right.argmax(axis=1)).mean() > 0.9
