import pytest
import torch

import emoflow
from emoflow.core.emotions import LABELS
from emoflow.encoder.backbones.roberta import ROBERTA
from emoflow.encoder.manifest import Layout
from emoflow.encoder.pieces import Vocabulary
from emoflow.models.labels import SEVEN_LABELS
from emoflow.training.encoder.examples import examples
from emoflow.training.encoder.policy import policy_loss
from emoflow.training.encoder.targets import with_gold_targets
from emoflow.training.encoder.trainer import train
from emoflow.training.recipe import Rewards, load_recipe

GOLD = emoflow.from_record(
    {
        "utterances": [
            {"speaker": "Zoe", "text": "Any news?"},
            {"speaker": "Max", "text": "It is lost."},
            {"speaker": "Zoe", "text": "Not again!"},
        ],
        "triplets": [{"emotion_id": 3, "cause_id": 2, "emotion": "anger"}],
    }
)


@pytest.fixture
def learnt(tiny_recipe):
    """The labels and causes that free logits settle on under the rewards alone."""
    vocabulary = Vocabulary(tiny_recipe.parent / "base" / "tokenizer.json", ROBERTA)
    (example,) = examples(with_gold_targets(GOLD, SEVEN_LABELS), vocabulary, Layout())

    def run(settings):
        torch.manual_seed(0)
        emotions = torch.zeros(3, len(LABELS), requires_grad=True)
        causes = torch.zeros(len(example.candidates), requires_grad=True)
        optimizer = torch.optim.SGD([emotions, causes], lr=0.3)
        for _ in range(80):
            optimizer.zero_grad()
            policy_loss(emotions, causes, example, settings).backward()
            optimizer.step()
        labels = [LABELS[index] for index in emotions.argmax(1)]
        kept = (pair for pair, logit in zip(example.candidates, causes, strict=True) if logit > 0)
        return [
            (p.emotional + 1, p.cause + 1, labels[p.emotional])
            for p in kept
            if labels[p.emotional] != "neutral"
        ]

    return run


def test_the_rewards_alone_lead_to_the_gold_triplets(learnt):
    assert learnt(Rewards()) == [(3, 2, "anger")]


def test_a_group_of_equal_rewards_teaches_nothing(learnt):
    assert learnt(Rewards(weights={"exact": 0})) == []


def test_the_recipes_rewards_reach_the_weights(tiny_recipe, tmp_path):
    def trained(name, weights):
        recipe = load_recipe(tiny_recipe, ["train.epochs=1", f"rewards.weights={weights}"])
        return train(recipe, tmp_path / name).weights_sha256

    assert trained("exact", "{exact=1}") != trained("shift", "{shift=1}")
    assert trained("none", "{}") == trained("zero", "{exact=0}")
