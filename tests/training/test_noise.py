import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import emoflow
from emoflow.training import noise
from emoflow.training.recipe import Data
from tests.paths import LABELLED

SPELLINGS = {
    noise.tidy: "Oh, it's LATE!",
    noise.lowered: "oh, it's late!",
    noise.spoken: "oh it's late",
    noise.hasty: "oh its late",
}


@pytest.mark.parametrize("spell", SPELLINGS)
def test_what_the_model_reads(spell):
    assert " ".join(spell("Oh , it's LATE !").replace("\u200b", "").split()) == SPELLINGS[spell]


@given(st.sampled_from(list(SPELLINGS)), st.text())
def test_no_spelling_moves_a_span(spell, text):
    assert len(spell(f"İ{text}")) == len(text) + 1


def test_shares_of_none_and_all():
    analysis = next(emoflow.read(LABELLED))
    names = {"train": "", "valid": ""}
    assert noise.varied(analysis, Data(**names, unknown_speakers=0), random.Random(0)) == analysis
    found = noise.varied(
        analysis, Data(**names, unknown_speakers=1, lower_case=1), random.Random(0)
    )
    assert set(found.speakers) == {None}
    assert all(utterance.text.islower() for utterance in found.utterances)
    assert [t.span for t in found.triplets] == [t.span for t in analysis.triplets]
