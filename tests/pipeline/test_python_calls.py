"""Natural calls work. Any other gets an InputError that shows the right call."""

import pandas
import pytest

import emoflow
from emoflow.pipeline.objects import CheckedModel
from tests.paths import PARCEL

TURNS = [("Max", "Your visit was cancelled."), ("Zoe", "Again? I am sick of this!")]
FRAME = pandas.DataFrame(TURNS, columns=["speaker", "text"])
RECORD = {"utterances": [{"speaker": speaker, "text": text} for speaker, text in TURNS]}
CONVERSATION = emoflow.from_record(RECORD)


@pytest.mark.parametrize(
    "given",
    [FRAME, RECORD, RECORD["utterances"], CONVERSATION, [CONVERSATION], CONVERSATION.utterances],
    ids=["frame", "record", "dicts", "conversation", "list of one", "utterances"],
)
def test_one_conversation_in_any_form(given, model):
    found, expected = emoflow.analyze(given, model), emoflow.analyze(TURNS, model)
    assert (found.utterances, found.triplets) == (expected.utterances, expected.triplets)


def test_a_model_by_its_name_or_folder(tiny_model):
    assert emoflow.analyze(TURNS, model="talk-en").model.startswith("talk-en@")
    assert emoflow.analyze(TURNS, tiny_model).model.startswith("tiny@")


def test_a_loaded_model_takes_one_conversation_or_many():
    model = emoflow.load()
    assert list(model.analyze(CONVERSATION)) == list(model.analyze([RECORD]))
    with pytest.raises(emoflow.InputError, match=r"emoflow\.analyze\(\[\("):
        model.analyze(TURNS)


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (lambda m: emoflow.analyze(str(PARCEL), m), r"emoflow\.read\(source\)"),
        (lambda m: emoflow.analyze(FRAME.assign(conversation=[1, 2]), m), "this holds 2"),
        (lambda m: emoflow.analyze(TURNS, 3), r"emoflow\.load\("),
        (lambda m: emoflow.analyze([3], m), "give a pair"),
        (lambda m: m.analyze(FRAME), "with `read` first"),
        (lambda m: m.analyze(PARCEL), "with `read` first"),
        (lambda m: list(m.analyze(iter(["Hello"]))), "for a list of turns"),
        (lambda m: emoflow.to_rows(emoflow.read(PARCEL)), "analyse it first"),
        (lambda m: emoflow.to_html(CONVERSATION), "analyse it first"),
        (lambda m: emoflow.to_rows(None), "conversations were expected"),
        (lambda m: emoflow.to_record([CONVERSATION]), "for each in conversations"),
        (lambda m: emoflow.evaluate([CONVERSATION], "x"), "save the records first"),
    ],
)
def test_a_wrong_call_is_shown_the_right_one(call, advice, model):
    with pytest.raises(emoflow.InputError, match=advice):
        call(CheckedModel(model))
