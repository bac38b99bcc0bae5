import pytest
import torch

import emoflow
from emoflow.encoder.backbones.roberta import ROBERTA
from emoflow.encoder.manifest import Layout
from emoflow.encoder.pieces import Vocabulary
from emoflow.models.labels import FEELING_LABELS
from emoflow.training.encoder.examples import examples
from emoflow.training.encoder.loss import Objective, _emotion_loss
from emoflow.training.encoder.targets import with_gold_targets
from emoflow.training.recipe import load_recipe

NAMES = FEELING_LABELS.names


@pytest.fixture
def pushed(tiny_recipe):
    """For each piece of one turn, the labels that the loss makes likelier."""
    vocabulary = Vocabulary(tiny_recipe.parent / "base" / "tokenizer.json", ROBERTA)
    recipe = load_recipe(tiny_recipe, ["model.feelings=true"])

    def run(turn, leaning=None):
        analysis = emoflow.from_record({"utterances": [turn], "triplets": []})
        item = with_gold_targets(analysis, FEELING_LABELS)
        (example,) = examples(item, vocabulary, Layout(piece_tokens=16))
        logits = torch.zeros(1, len(example.window.pieces), len(NAMES))
        if leaning:
            logits[0, leaning[0], NAMES.index(leaning[1])] = 1
        logits.requires_grad_()
        _emotion_loss(logits, [example], Objective.of(recipe, [item]))[0].backward()
        return [{NAMES[i] for i in (row < 0).nonzero()[:, 0]} for row in logits.grad[0]]

    return run


@pytest.mark.parametrize(
    ("labels", "taught"),
    [
        ({"emotion": "anger", "feeling": "frustration"}, {"frustration"}),
        ({"emotion": "anger"}, {"frustration", "anger"}),
        ({"emotion": "fear", "feeling": "frustration"}, {"worry", "fear"}),
        ({"emotion": "neutral", "trouble": True}, {"trouble"}),
        ({"emotion": "neutral", "trouble": False}, {"neutral"}),
        ({"emotion": "neutral"}, {"neutral", "trouble"}),
    ],
)
def test_a_gold_label_teaches_no_more_than_it_says(pushed, labels, taught):
    assert pushed({"text": "No", **labels}) == [taught]


@pytest.mark.parametrize(
    ("labels", "taught"),
    [
        ({"emotion": "anger", "feeling": "anger"}, {"anger"}),
        ({"emotion": "neutral", "trouble": False}, {"neutral"}),
    ],
)
def test_only_the_most_emotional_piece_of_a_long_message_is_taught(pushed, labels, taught):
    first, second, *rest = pushed({"text": "The van came. " * 8, **labels}, leaning=(1, "anger"))
    assert second == taught
    assert rest
    assert not any([first, *rest])
