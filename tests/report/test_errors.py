import json

from tests.paths import LABELLED


def test_the_matrix_leads_to_each_miss(cli, saved, show, tmp_path):
    records = [json.loads(line) for line in LABELLED.read_text().splitlines()]
    records[2]["utterances"][1]["text"] = "Ugh, <img src=x> is revolting."
    gold = saved(json.dumps(records), "gold")
    records[2]["utterances"][1]["emotion"] = records[2]["triplets"][0]["emotion"] = "anger"
    records[4] = {"id": "hours", "utterances": records[4]["utterances"], "error": "cut off"}
    result = cli("evaluate", gold, saved(json.dumps(records)), "-o", tmp_path / "errors.html")
    assert "6 Avg" in result.out

    page = show((tmp_path / "errors.html").read_text())
    assert "lunch" in page.inner_text("#title")
    counts = page.locator("#confusion td button").all_inner_texts()
    assert sum(map(int, counts)) == sum(len(record["utterances"]) for record in records)
    assert page.get_by_label("gold neutral, predicted failed").inner_text() == "2"
    page.click("#next")
    page.get_by_label("1 turn with gold disgust, predicted anger").click()
    page.get_by_role("button", name="Ugh, <img src=x>").first.click()
    assert page.inner_text("[aria-selected] .notes").splitlines() == [
        "Gold emotion: disgust",
        "Missed: disgust because of turn 1, “a dead fly in my soup”",
        "Not in the gold: anger because of turn 1",
    ]
    assert page.locator(".notes").count() == 1
