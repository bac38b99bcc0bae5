import random
from collections import Counter
from dataclasses import replace

import pytest

import emoflow
from emoflow.encoder.backbones.roberta import ROBERTA
from emoflow.encoder.manifest import Layout
from emoflow.encoder.pieces import Vocabulary
from emoflow.models.labels import SEVEN_LABELS
from emoflow.training.encoder.epoch import epoch_batches, join_messages
from emoflow.training.encoder.examples import examples, with_masked_tokens
from emoflow.training.encoder.targets import TrainingItems, with_gold_targets
from emoflow.training.recipe import load_recipe
from tests.paths import LABELLED

ANALYSES = list(emoflow.read(LABELLED))
ITEMS = [with_gold_targets(analysis, SEVEN_LABELS) for analysis in ANALYSES]
SAID = Counter((u.text, e) for a in ANALYSES for u, e in zip(a.utterances, a.emotions, strict=True))


@pytest.fixture
def vocabulary(tiny_recipe):
    return Vocabulary(tiny_recipe.parent / "base" / "tokenizer.json", ROBERTA)


def test_strung_messages_keep_their_labels_and_appear_once():
    found = [item.analysis for item in join_messages(ITEMS, {}, random.Random(0))]
    assert Counter((u.text, u.emotion) for run in found for u in run.utterances) == SAID


def test_a_draw_takes_the_labels_that_it_names_as_far_as_they_last():
    found = join_messages(ITEMS, {"neutral": 2, "anger": 1000}, random.Random(0))
    angry = sum(count for (_, emotion), count in SAID.items() if emotion == "anger")
    assert Counter(e for run, _ in found for e in run.emotions) == {"neutral": 2, "anger": angry}


def test_messages_teach_nothing_of_causes(tiny_recipe, vocabulary):
    batches = epoch_batches(TrainingItems([], ITEMS, []), vocabulary, load_recipe(tiny_recipe), 1)
    drawn = [example for batch in batches for example in batch]
    assert sum(len(example.window.scored) for example in drawn) >= SAID.total()
    assert not any(example.pairs for example in drawn)


def test_an_epoch_can_leave_out_the_calm_conversations(tiny_recipe, vocabulary):
    calm = emoflow.from_record({"utterances": [{"text": "At three."}], "triplets": []})
    items = TrainingItems([ITEMS[0], *[with_gold_targets(calm, SEVEN_LABELS)] * 100], [], [])

    def drawn(share):
        recipe = load_recipe(tiny_recipe, [f"data.calm_share={share}"])
        return sum(map(len, epoch_batches(items, vocabulary, recipe, 1)))

    assert (drawn(0), drawn(1)) == (1, 101)
    assert 15 < drawn(0.3) < 45


def test_an_epoch_draws_a_share_of_a_named_split(tiny_recipe, vocabulary):
    named = [ITEMS[0]._replace(analysis=replace(ANALYSES[0], source="talk:train"))] * 100
    recipe = load_recipe(tiny_recipe, ['data.shares={"talk:train"=0.3}'])
    batches = epoch_batches(TrainingItems(named + ITEMS, [], []), vocabulary, recipe, 1)
    assert 15 < sum(map(len, batches)) - len(ITEMS) < 45


def test_a_set_within_a_split_can_have_its_own_shares(tiny_recipe, vocabulary):
    calm = {"utterances": [{"text": "At three."}], "triplets": [], "meta": {"set": "calls"}}
    items = TrainingItems(
        [ITEMS[0], *[with_gold_targets(emoflow.from_record(calm), SEVEN_LABELS)] * 9], [], []
    )

    def drawn(*overrides):
        recipe = load_recipe(tiny_recipe, overrides)
        return sum(map(len, epoch_batches(items, vocabulary, recipe, 1)))

    assert drawn("data.shares={calls=0}") == 1
    assert drawn("data.calm_share=0", "data.calm_shares={calls=1}") == 10


def test_only_the_text_is_masked(vocabulary):
    example = next(examples(ITEMS[0], vocabulary, Layout()))
    window = example.window
    hidden = with_masked_tokens(example, 1.0, -1, random.Random(0)).window.ids
    text = [window.text_tokens(index) for index in range(len(window.pieces))]
    assert (hidden != window.ids).nonzero()[0].tolist() == [
        token for own in text for token in range(own.start, own.stop)
    ]
