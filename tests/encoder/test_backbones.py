"""A tiny BERT trains all its layers and runs in ONNX. `test_graph.py` covers RoBERTa and LoRA."""

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file
from tokenizers import BertWordPieceTokenizer, processors
from transformers import BertConfig, BertForMaskedLM

import emoflow
from emoflow.encoder import graph
from emoflow.encoder.backbones.registry import backbone_name
from emoflow.encoder.manifest import WEIGHTS_FILE, ModelFolder
from emoflow.encoder.runtime import OnnxNetwork
from emoflow.encoder.windows import windows
from emoflow.models import families
from emoflow.training.encoder.network import TorchNetwork
from emoflow.training.encoder.trainer import train
from emoflow.training.recipe import load_recipe
from tests.paths import LABELLED, PARCEL

SPECIALS = ["[CLS]", "[SEP]", "[MASK]", "[UNK]"]


def write_bert(folder):
    tokenizer = BertWordPieceTokenizer()
    tokenizer.train([str(LABELLED), str(PARCEL)], 600, special_tokens=SPECIALS, show_progress=False)
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 1), ("[CLS]", 0))
    config = BertConfig(
        vocab_size=tokenizer.get_vocab_size(),
        hidden_size=64,
        intermediate_size=128,
        num_hidden_layers=2,
        num_attention_heads=4,
        initializer_range=0.1,
        pad_token_id=0,  # Also the start token's id, as in multilingual MiniLM.
    )
    torch.manual_seed(0)
    BertForMaskedLM(config).save_pretrained(folder)
    tokenizer.save(str(folder / "tokenizer.json"))
    # The names that google-bert/bert-base-uncased has.
    renamed = {
        name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): tensor.clone()
        for name, tensor in load_file(folder / "model.safetensors").items()
    }
    save_file(renamed, folder / "model.safetensors", {"format": "pt"})


@pytest.fixture(scope="module")
def bert(tiny_recipe, tmp_path_factory):
    root = tmp_path_factory.mktemp("bert")
    write_bert(root / "base")
    changes = [
        f"model.base={root / 'base'}",
        "data.masked_tokens=0.05",
        "train.checkpoint_steps=1000",
        "model.all_layers=true",
        "train.learning_rate=2e-3",
    ]
    train(load_recipe(tiny_recipe, changes), root / "model")
    return ModelFolder.open(root / "model")


def test_the_graph_equals_pytorch(bert, tmp_path):
    base = bert.path.with_name("base")
    reference = TorchNetwork.load(bert, base)
    graph.build(bert, base, tmp_path, quantised=False)
    network = OnnxNetwork(tmp_path, bert.backbone)
    (parcel,) = emoflow.read(PARCEL)
    found = list(windows(parcel.utterances * 4, network.vocabulary, bert.manifest.layout))
    assert len({len(window.ids) for window in found}) > 1  # So the batch has padding.
    for window, expected in zip(found, reference.encode_many(found), strict=True):
        for ours, right in zip(network.encode(window), expected, strict=True):
            np.testing.assert_allclose(ours, right, atol=1e-3)


def test_all_layers_are_stored_but_not_the_word_embeddings(bert):
    names = set(load_file(bert.path / WEIGHTS_FILE))
    assert "encoder.layer.1.output.dense.weight" in names
    assert [name for name in names if "word_embeddings" in name or "lora" in name] == []


def test_it_learns_and_runs_in_int8(bert, cli, tmp_path):
    assert bert.manifest.base.backbone == "bert"
    out = tmp_path / "out.jsonl"
    assert cli("analyze", LABELLED, "--model", bert.path, "--device", "cpu", "-o", out).status == 0
    assert emoflow.evaluate(LABELLED, out)["emotion_f1"] > 80


def test_special_tokens_in_a_message_are_plain_text(bert):
    model = families.load(bert.path, device="cpu")
    turn = emoflow.Utterance(id=1, text="a [SEP] b [CLS][MASK] ［SEP］")
    (window,) = windows([turn], model.vocabulary, model.layout)
    assert [SPECIALS[id] for id in window.ids if id < 3] == ["[CLS]", "[SEP]"]


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"model_type": "gpt2"}, "these types: roberta, xlm-roberta, bert"),
        ({"model_type": "bert", "hidden_act": "relu"}, "hidden_act"),
        ({"model_type": "bert", "position_embedding_type": "relative_key"}, "absolute"),
    ],
)
def test_a_base_that_the_graph_cannot_follow_is_refused(config, message):
    with pytest.raises(emoflow.ModelError, match=message):
        backbone_name(config, "some-base")
