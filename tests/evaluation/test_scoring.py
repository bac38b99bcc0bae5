import json

import pytest

from emoflow import InputError, evaluate
from tests.paths import LABELLED

ECF = "ecf/test_data_pair.json"
NUS = {
    "weighted_f1_6": 43.12,
    "weighted_f1_4": 44.29,
    "pair_f1": 59.20,
    "shift_f1": 71.70,
    "segment_f1": 41.39,
    "core_f1": 62.86,
}
SPANS = {
    "span_strict_f1": 31.93,
    "span_strict_micro_f1": 31.85,
    "span_proportional_f1": 65.58,
    "span_proportional_micro_f1": 65.56,
}


@pytest.mark.parametrize(
    ("gold", "predictions", "coverage", "expected"),
    [
        (ECF, "nus-emo-ecf-test.json", 0.7, NUS),
        ("ecf/test.txt", "nus-emo-ecf-test.json", 0.7, NUS),
        (ECF, "nus-emo-ecf-test.json", 0.4, {"core_f1": 47.26}),
        (ECF, "nus-emo-ecf-test.json", 0.9, {"core_f1": 71.65}),
        ("semeval/Subtask_1_train.json", "perturbed-semeval-train.json", 0.7, SPANS),
    ],
)
def test_known_scores(data, shared, gold, predictions, coverage, expected):
    result = evaluate(data / gold, shared / "predictions" / predictions, coverage=coverage)
    assert {key: result[key] for key in expected} == expected
    for key in expected:
        low, high = result["intervals"][key]
        assert low < result[key] < high
    assert ("span_strict_f1" in result) == (expected is SPANS)


def test_real_llm_output(data, shared):
    result = evaluate(data / ECF, shared / "predictions" / "gpt-4o-ecf-test.json")
    assert 29 <= result["weighted_f1_6"] <= 31
    assert result["unusable"] == {"neutral": 619, "unknown_label": 43, "no_cause": 7}


@pytest.mark.parametrize("name", ["reccon/dailydialog_valid.json", "mecad/valid_data_pair.json"])
def test_a_benchmark_agrees_with_itself(data, name):
    result = evaluate(data / name, data / name)
    # One answer cannot match each of an emotion's several gold spans.
    assert {result[key] for key in result["intervals"] if key != "span_exact_match_each"} == {100}


def examples():
    return [json.loads(line) for line in LABELLED.read_text().splitlines()]


def test_order_and_extra_conversations_change_nothing(saved, caplog):
    extra = examples()[0] | {"id": "new"}
    predictions = saved(json.dumps([extra, *examples()[::-1]]))
    assert evaluate(LABELLED, predictions) == evaluate(LABELLED, LABELLED)
    assert "not in the gold, left out: 1" in caplog.text


def test_each_kind_of_unusable_entry(saved):
    pairs = [
        [" 1_Anger", " 1."],
        ["3_joy", "2_9_9"],
        ["2_neutral", ""],
        ["3_joy", "none"],
        ["3_relief", "1"],
        ["3_joy", "8"],
        "3_joy",
    ]
    gold = saved(json.dumps(examples()[0]), "gold")
    predictions = saved(json.dumps([{"conversation_ID": "refund", "emotion-cause_pairs": pairs}]))
    result = evaluate(gold, predictions)
    reasons = ["bad_span", "neutral", "no_cause", "unknown_label", "id_out_of_range", "malformed"]
    assert result["unusable"] == dict.fromkeys(reasons, 1)
    assert result["pair_f1"] == 66.67
    joy = {"precision": 50, "recall": 100, "f1": 66.67, "gold": 1, "predicted": 2}
    assert result["per_emotion"]["joy"] == joy


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda records: records.pop(2), "no prediction for conversation 'lunch'"),
        (lambda records: records[2].pop("triplets"), "'lunch': it has no triplets"),
        (lambda records: records[2]["utterances"].pop(), "2 utterances and the gold has 3"),
        (lambda records: records.append(records[2] | {"source": "b"}), "more than once"),
    ],
)
def test_predictions_that_do_not_fit_are_refused(saved, change, message):
    records = examples()
    change(records)
    with pytest.raises(InputError, match=message):
        evaluate(LABELLED, saved(json.dumps(records)))


def test_equal_ids_are_told_apart_by_source(saved):
    records = [record | {"id": "1", "source": record["id"]} for record in examples()]
    gold, predictions = saved(json.dumps(records), "gold"), saved(json.dumps(records[::-1]))
    assert evaluate(gold, predictions)["weighted_f1_6"] == 100


def test_spans_over_other_text_are_not_scored(saved, caplog):
    records = examples()
    records[4]["utterances"][0]["text"] = "When are you open ?"
    assert "span_strict_f1" not in evaluate(LABELLED, saved(json.dumps(records)))
    assert "no span scores" in caplog.text


def test_the_signature_follows_the_gold_and_the_coverage(saved):
    fewer = saved(json.dumps(examples()[1:]))
    results = [
        evaluate(LABELLED, LABELLED),
        evaluate(fewer, LABELLED),
        evaluate(LABELLED, LABELLED, coverage=0.4),
    ]
    assert len({result["signature"] for result in results}) == 3
