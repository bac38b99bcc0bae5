import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import emoflow
from emoflow.training import noise
from emoflow.training.recipe import Data
from tests.paths import LABELLED

SPELLINGS = {
    noise.tidy_spacing: "Oh, it's LATE!",
    noise.lower_case: "oh, it's late!",
    noise.without_punctuation: "oh it's late",
    noise.without_apostrophes: "oh its late",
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
    assert (
        noise.add_noise(analysis, Data(**names, unknown_speakers=0), random.Random(0)) == analysis
    )
    found = noise.add_noise(
        analysis, Data(**names, unknown_speakers=1, lower_case=1), random.Random(0)
    )
    assert set(found.speakers) == {None}
    assert all(utterance.text.islower() for utterance in found.utterances)
    assert [t.span for t in found.triplets] == [t.span for t in analysis.triplets]


def test_a_conversation_cut_short_keeps_only_the_causes_within_it():
    turns = [{"text": text, "role": "customer"} for text in ("Oh no", "It is lost", "Not again")]
    links = [{"emotion_id": id, "cause_id": 2, "emotion": "anger"} for id in (1, 3)]
    analysis = emoflow.from_record({"utterances": turns, "triplets": links})
    shares = Data(train="", valid="", cut_short=1, unknown_roles=1)
    found = [noise.add_noise(analysis, shares, random.Random(seed)) for seed in range(20)]
    assert {(len(a.utterances), len(a.triplets)) for a in found} == {(1, 0), (2, 1), (3, 2)}
    assert {u.role for a in found for u in a.utterances} == {None}
