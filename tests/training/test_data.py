import json

import pytest

import emoflow
from emoflow.training.data import load_data
from emoflow.training.recipe import Data
from tests.paths import LABELLED


def records(*texts):
    lines = (
        {"utterances": [{"text": t} for t in text.split("|")], "triplets": []} for text in texts
    )
    return "\n".join(map(json.dumps, lines))


@pytest.mark.parametrize(
    ("held_out", "copy", "other"),
    [
        (
            "Where is the blue van?|It broke down on the ring road.|Not again, that is twice now!",
            "where is the blue van , sam ? it broke down on the ring road|Not again!",
            "Where is the blue van?|Behind the shop, and it is loaded.|Good, then we can go.",
        ),
        (
            "蓝色的货车在哪里？|它在环路上坏了。",
            "请问蓝色的货车在哪里|它在环路上坏了",
            "货车到了。|太好了！",
        ),
        ("Thanks!", "thanks", "Thanks a lot"),
    ],
)
def test_near_copies_of_valid_are_dropped_and_counted(saved, caplog, held_out, copy, other):
    train, valid = saved(records(copy, other), "train"), saved(records(held_out), "valid")
    sets = load_data(Data(train=str(train), messages=str(train), valid=str(valid)))
    kept, (described,) = sets.train
    assert sets.messages.analyses == kept
    assert ["|".join(u.text for u in analysis.utterances) for analysis in kept] == [other]
    assert described.conversations == 1
    assert "left out copies of valid or test conversations: 1" in caplog.text


def test_an_overlap_must_be_declared():
    same = {"train": str(LABELLED), "valid": str(LABELLED)}
    with pytest.raises(emoflow.InputError, match=r"data\.allow_overlap=true"):
        load_data(Data(**same))
    assert len(load_data(Data(**same, allow_overlap=True)).train.analyses) == 6


def test_a_named_corpus_has_its_test_split_held_out_too(data):
    train = load_data(Data(train="reccon:train", valid=str(LABELLED))).train
    assert len(train.analyses) == 834 - 36


def test_a_file_that_holds_the_test_split_loses_it(data):
    whole = str(data / "semeval" / "Subtask_1_train.json")
    train = load_data(Data(train=whole, valid="ecf:valid")).train
    assert {a.id for a in train.analyses} < {a.id for a in emoflow.read("ecf:train")}
