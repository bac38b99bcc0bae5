"""The errors page, in real browsers."""

import json

import pytest

import emoflow
from tests.chats import chat, turn
from tests.paths import LABELLED
from tests.report.browsers import texts, wait_for_texts


@pytest.fixture
def errors_page(cli, saved, tmp_path):
    def write(gold, predictions):
        paths = saved(json.dumps(gold), "gold"), saved(json.dumps(predictions))
        result = cli("evaluate", *paths, "-o", tmp_path / "errors.html")
        assert "6 Avg" in result.out
        return (tmp_path / "errors.html").read_text(encoding="utf-8")

    return write


def test_the_matrix_leads_to_each_miss(errors_page, browse):
    gold = [json.loads(line) for line in LABELLED.read_text().splitlines()]
    gold[2]["utterances"][1]["text"] = "Ugh, <img src=x> is revolting."
    records = json.loads(json.dumps(gold))
    records[2]["utterances"][1]["emotion"] = records[2]["triplets"][0]["emotion"] = "anger"
    records[4] = {"id": "hours", "utterances": records[4]["utterances"], "error": "cut off"}

    page = browse(errors_page(gold, records))
    assert texts(page, "#list a")[:2] == ["lunch", "hours"]
    counts = texts(page, "#confusion button")
    assert sum(map(int, counts)) == sum(len(record["utterances"]) for record in records)
    assert texts(page, "[data-cases=neutral-failed], [data-cases=failed]") == ["2", "1"]
    page.click("[data-cases=disgust-anger]")
    page.click("#cases button")
    assert texts(page, "[aria-selected] .notes div") == [
        "Gold emotion: disgust",
        "Missed: disgust because of turn 1, “a dead fly in my soup.”",
        "Not in the gold: anger because of turn 1",
    ]
    assert len(texts(page, ".notes")) == 1
    page.reload()
    page.go_back()
    wait_for_texts(page, "#cases li", ["lunch, turn 2 Ugh, <img src=x> is revolting."])


def test_a_large_count_lists_all_its_cases(errors_page, browse):
    gold = emoflow.to_record(chat(*[turn("Kim", "Ugh", "anger", 1)] * 230))
    predicted = emoflow.to_record(chat(*[turn("Kim", "Ugh")] * 230))
    page = browse(errors_page([gold], [predicted]))
    assert texts(page, "[data-cases]") == ["230"] * 3
    for key in ("anger-neutral", "emotion", "missed"):
        page.click(f"[data-cases={key}]")
        assert len(texts(page, "#cases li")) == 230
    page.click("#cases li:last-child button")
    assert texts(page, "[aria-selected] .number") == ["230"]


def test_wrong_spans_and_unusable_predictions_are_shown(errors_page, browse):
    gold = chat(
        turn("Lee", "Sadly the visit was cancelled today"),
        turn("Kim", "No", "anger", (1, "visit was cancelled")),
        turn("Ada", "Oh", "sadness", (1, "visit was cancelled")),
        id="1",
    )
    pairs = [
        ["2_anger", "1_0_3"],
        ["3_sadness", "1_2_5"],
        ["2_<b>rage", "1_0_1"],
        ["9_joy", "1_0_1"],
        "nonsense",
    ]
    submission = [{"conversation_ID": 1, "emotion-cause_pairs": pairs}]
    page = browse(errors_page([emoflow.to_record(gold)], submission))
    assert texts(page, "#error-counts button") == ["1"] * 4
    expected = {
        "span": "Different words: “Sadly the visit” in turn 1; the gold has “visit was cancelled”",
        "unknown_label": 'Could not be used: ["2_<b>rage", "1_0_1"] (not one of the six',
        "id_out_of_range": 'Could not be used: ["9_joy", "1_0_1"] (no such utterance',
        "malformed": 'Could not be used: "nonsense" (not an',
    }
    for key, start in expected.items():
        page.click(f"[data-cases={key}]")
        (note,) = texts(page, "#cases .notes")
        assert note.startswith(start)


def test_triplets_that_analyze_left_out_are_shown(errors_page, show):
    gold = emoflow.to_record(chat(turn("Kim", "Ugh", "anger", 1)))
    trace = {"version": 1, "style": "direct", "text": "", "macro": "", "turns": [], "causes": []}
    page = show(errors_page([gold], [gold | {"trace": trace | {"unusable": [[1, 7, "rage"]]}}]))
    page.click("[data-cases=dropped]")
    assert '[1, 7, "rage"]' in page.inner_text("#cases")
