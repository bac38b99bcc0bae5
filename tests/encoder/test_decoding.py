"""Decoding, under a scripted network whose right answer is known."""

import numpy as np
import pytest
from msgspec import UNSET

from emoflow import from_record
from emoflow.encoder.manifest import Layout, Thresholds
from emoflow.encoder.model import EncoderModel
from emoflow.encoder.network import EncoderOutput, PairScores

FILLER = "The form asks for a name and a date. " * 30


class Scripted:
    """A piece that says `furious` is angry, because of any piece that says `flooded`."""

    def encode(self, window):
        def says(word):
            texts = (p.utterance.text[p.offsets[0, 0] : p.offsets[-1, 1]] for p in window.pieces)
            return np.array([[word in text] for text in texts], dtype=np.float32)

        emotions = np.zeros((len(window.pieces), 7), dtype=np.float32)
        emotions[:, 1:2] = 0.4 * says("furious")
        emotions[:, 0] = 1 - emotions[:, 1]
        keys = np.zeros((len(window.ids), 2), dtype=np.float32)
        for index, piece in enumerate(window.pieces):
            tokens = [piece.utterance.text[start:end] for start, end in piece.offsets]
            keys[window.text_tokens(index)] = [[t == "cellar", t == "flooded"] for t in tokens]
        return EncoderOutput(emotions, says("furious"), says("flooded"), keys)

    def score_pairs(self, as_emotion, as_cause, relations):
        return PairScores(as_cause[:, 0], np.ones((len(as_cause), 2), dtype=np.float32))


@pytest.fixture
def analyze(model):
    def run(texts, threshold=0.3, choose_for_turns=UNSET, **factors):
        thresholds = Thresholds(threshold, factors, choose_for_turns)
        scripted = EncoderModel("scripted", model.vocabulary, Scripted(), Layout(), thresholds, 2)
        (analysis,) = scripted.analyze([from_record({"utterances": [{"text": t} for t in texts]})])
        return analysis

    return run


def causes(analysis):
    return [(t.emotion_id, t.cause_id, t.span_text) for t in analysis.triplets]


def test_a_cause_is_found_several_windows_away(analyze):
    analysis = analyze(["My cellar is flooded!", *[FILLER] * 7, "I am furious."])
    assert causes(analysis) == [(9, 1, "cellar is flooded")]


@pytest.mark.parametrize(("distance", "found"), [(8, True), (9, False), (-2, True), (-3, False)])
def test_causes_are_sought_only_within_the_stated_distance(analyze, distance, found):
    texts = ["ok"] * 30
    texts[15], texts[15 - distance] = "furious", "cellar flooded"
    assert causes(analyze(texts)) == [(16, 16 - distance, "cellar flooded")] * found


def test_every_part_of_a_long_utterance_is_read(analyze):
    text = f"{FILLER * 12}Now the cellar has flooded. {FILLER * 12}I am furious."
    assert len(text) > 26_000
    (triplet,) = analyze([text]).triplets
    assert triplet.span == (text.index("cellar"), text.index("flooded") + 7)


@pytest.mark.parametrize(
    ("threshold", "label", "sure"), [(0.3, "anger", 0.4), (0.5, "neutral", 0.6)]
)
def test_an_utterances_label_agrees_with_its_triplets(analyze, threshold, label, sure):
    (utterance,) = analyze(["cellar flooded, furious"], threshold).utterances
    assert (utterance.emotion, utterance.confidence) == (label, sure)


@pytest.mark.parametrize(
    ("threshold", "factors", "found"),
    [(0.5, {"anger": 0.7}, 1), (0.5, {"fear": 0.7}, 0), (0.3, {"anger": 1.5}, 0)],
)
def test_an_emotions_factor_moves_its_own_threshold(analyze, threshold, factors, found):
    assert len(analyze(["cellar flooded, furious"], threshold, **factors).triplets) == found


@pytest.mark.parametrize(
    ("text", "choose_for_turns", "label"),
    [("furious", 0.35, "anger"), ("cellar flooded, furious", 0.45, "neutral")],
)
def test_a_threshold_for_turns_decides_the_label_whatever_the_causes(
    analyze, text, choose_for_turns, label
):
    analysis = analyze([text], choose_for_turns=choose_for_turns)
    assert (analysis.emotions, analysis.triplets) == ((label,), ())


def test_a_long_neutral_message_has_the_scores_of_its_most_upset_piece(analyze):
    (utterance,) = analyze([f"{FILLER}I am furious. {FILLER}"], threshold=0.5).utterances
    assert (utterance.emotion, utterance.upset) == ("neutral", 0.4)


def test_blank_utterances_are_neutral_and_cause_nothing(analyze):
    analysis = analyze(["", "cellar flooded", " \n", "furious", ""])
    assert analysis.emotions == ("neutral", "neutral", "neutral", "anger", "neutral")
    assert analyze([""]).triplets == ()
