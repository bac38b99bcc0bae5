import json

import pytest

import emoflow
from emoflow.datasets.overlap import HeldOut
from emoflow.training.data import load_data, load_splits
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


def test_an_agents_script_makes_no_copy():
    def chat(complaint):
        script = "We are sorry to hear that, please follow the steps on our help page."
        turns = [{"text": complaint, "role": "customer"}, {"text": script, "role": "agent"}]
        return emoflow.from_record({"utterances": turns})

    held_out = HeldOut([chat("My printer is offline.")])
    assert held_out.is_copied_by(chat("my printer is offline"))
    assert not held_out.is_copied_by(chat("The app logs me out."))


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


def test_shares_are_set_aside_whatever_the_order_of_the_file(saved):
    texts = [f"ticket {number}" for number in range(20)]

    def split(order):
        found = load_splits(Data(train=str(saved(records(*order))), valid=0.15, test=0.25))
        return [{a.utterances[0].text for own in part.values() for a in own} for part in found]

    train, valid, test = split(texts)
    assert (len(train), len(valid), len(test)) == (12, 3, 5)
    assert train | valid | test == set(texts)
    assert split(texts[::-1]) == [train, valid, test]


def test_copies_of_the_test_conversations_are_dropped(saved):
    train, test = saved(records("Hello", "Bye"), "train"), saved(records("bye!"), "test")
    sets = load_data(Data(train=str(train), valid=str(LABELLED), test=str(test)))
    assert [a.utterances[0].text for a in sets.train.analyses] == ["Hello"]


def test_an_optional_file_joins_where_it_exists(saved, tmp_path, monkeypatch):
    monkeypatch.setenv("EMOFLOW_DATA", str(tmp_path))
    data = Data(train=str(LABELLED), valid=str(LABELLED), train_if_present=("more/train.json",))
    assert len(load_splits(data).train) == 1
    saved(records("Hello"), "more/train.json")
    assert [len(found) for found in load_splits(data).train.values()] == [6, 1]
