import copy

import pytest
import torch

import emoflow
from emoflow.encoder import base
from emoflow.encoder.manifest import ModelFolder
from emoflow.training.encoder import trainer
from emoflow.training.encoder.int8 import use_int8
from emoflow.training.encoder.network import TorchNetwork
from emoflow.training.recipe import load_recipe

IDS = torch.arange(5, 65).reshape(2, 30)


@pytest.fixture(autouse=True)
def not_compiled():
    """Compiling takes a minute, so these tests run the same layers without it."""
    with torch.compiler.set_stance("force_eager"):
        yield


@pytest.fixture
def network(tiny_model):
    folder = ModelFolder.open(tiny_model)
    return TorchNetwork.load(folder, base.locate(folder.manifest.base))


def vectors_and_gradients(network):
    vectors = network.token_vectors(IDS)
    vectors.sin().sum().backward()
    adapter = {name: p.grad for name, p in network.trainable().items() if "lora" in name}
    return vectors.detach(), adapter


def test_vectors_and_gradients_are_close_to_those_in_float(network):
    rounded = copy.deepcopy(network)
    use_int8(rounded.base)
    expected, expected_gradients = vectors_and_gradients(network)
    found, gradients = vectors_and_gradients(rounded)
    assert 0 < (found - expected).norm() < 0.03 * expected.norm()
    assert gradients.keys() == expected_gradients.keys()
    found, expected = (
        torch.cat([each[name].flatten() for name in gradients])
        for each in (gradients, expected_gradients)
    )
    assert (found - expected).norm() < 0.1 * expected.norm()


def test_dropout_drops_its_share_and_keeps_the_mean(network):
    network.base.embeddings.dropout.p = 0.25
    use_int8(network.base)
    dropout, ones = network.base.embeddings.dropout, torch.ones(5000, 8)
    torch.manual_seed(0)
    dropped = dropout.train()(ones)
    assert (dropped == 0).float().mean(0).tolist() == pytest.approx([0.25] * 8, abs=0.03)
    assert dropped.mean() == pytest.approx(1, abs=0.02)
    assert dropout.eval()(ones).equal(ones)


def test_only_a_cpu_with_fast_int8_trains_otherwise_than_with_auto(
    tiny_recipe, tmp_path_factory, monkeypatch
):
    def weights(precision, *, is_fast):
        monkeypatch.setattr(trainer, "has_fast_int8", lambda device: is_fast)
        recipe = load_recipe(tiny_recipe, ["train.epochs=1", f"train.precision={precision}"])
        return trainer.train(recipe, tmp_path_factory.mktemp("run")).weights_sha256

    auto = weights("auto", is_fast=True)
    assert weights("int8", is_fast=False) == auto
    assert weights("int8", is_fast=True) != auto


def test_it_needs_an_adapter(tiny_recipe, tmp_path):
    recipe = load_recipe(tiny_recipe, ["train.precision=int8", "model.all_layers=true"])
    with pytest.raises(emoflow.InputError, match="needs an adapter"):
        trainer.train(recipe, tmp_path)
