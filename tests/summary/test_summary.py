"""With the real sentence encoder."""

import csv
import io
import json
from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

import emoflow
from benchmarks import planted
from emoflow.summary.periods import days_of, periods
from emoflow.summary.phrases import phrase
from emoflow.summary.redaction import MASK, Redactor
from tests.paths import PARCEL

LATE = ("My parcel is a week late", "the parcel is very late", "My parcel is late")
REFUND = "I have refunded the payment to your card."


def chat(id, words, emotion="anger", after="joy", day="2026-03-02", queue="post"):
    customer = {
        "speaker": "Zoë Marsh",
        "role": "customer",
        "sent_at": day,
        "meta": {"Queue": queue},
    }
    return {
        "id": id,
        "source": "Chat with Zoë Marsh.txt",
        "utterances": [
            customer | {"text": f"{words}!", "emotion": emotion},
            {"speaker": "Bill", "role": "agent", "text": REFUND, "emotion": "sadness"},
            customer | {"text": "Thank you so much, Bill!", "emotion": after},
        ],
        "triplets": [
            {"emotion_id": 1, "cause_id": 1, "emotion": emotion, "span": [0, len(words)]},
            {"emotion_id": 2, "cause_id": 1, "emotion": "sadness", "span": [0, len(words)]},
            {"emotion_id": 3, "cause_id": 3, "emotion": after},
        ],
    }


@pytest.fixture
def written(saved):
    return lambda *records: saved("".join(json.dumps(each) + "\n" for each in records))


@pytest.fixture
def results(written):
    return written(
        chat("a", LATE[0]),
        chat("b", LATE[1], queue="POST "),
        chat("c", LATE[2], after="anger", day="2026-03-04", queue="web"),
        chat("d", "=Someone stole my <img src=x> password", "fear", day="2026-03-04", queue=""),
        {"id": "e", "utterances": [{"text": "Hi"}], "error": "no answer"},
    )


@pytest.fixture
def summary(cli):
    return lambda *arguments: json.loads(cli("summarize", *arguments, "--format", "json").out)


def test_the_counts(summary, results):
    found = summary(results, "--role", "Client", "--by", "queue")
    late, stolen = found["themes"]
    assert late["name"] in LATE
    assert (late["conversations"], late["share"], late["emotions"]) == (3, 0.75, {"anger": 3})
    assert late["periods"] == {"2026-03-02": 2, "2026-03-04": 1}
    assert (late["groups"], stolen["groups"]) == ({"post": 2, "web": 1}, {"(none)": 1})
    assert (found["conversations"], found["failures"], found["stock_triplets"]) == (4, 1, 4)
    assert found["emotions"] == {"anger": 3, "joy": 3, "fear": 1}
    assert found["shifts"][0] == {"from": "anger", "to": "joy", "count": 2}
    (reply,) = found["before_recovery"]
    assert (reply["name"], reply["replies"], reply["recoveries"]) == (REFUND, 4, 3)


def test_whose_emotions_count(summary, results):
    found = summary(results, "--speaker", "bill")
    assert (found["emotions"], found["shifts"]) == ({"sadness": 4}, [])
    assert found["speakers"] == [{"name": "Zoë Marsh", "turns": 8, "caused": {"sadness": 4}}]


@pytest.mark.parametrize(
    ("flags", "hint"),
    [(["--role", "boss"], "'customer', 'agent'"), (["--by", "team"], "columns are 'Queue'")],
)
def test_a_name_that_matches_nothing_is_refused(cli, results, flags, hint):
    result = cli("summarize", results, *flags)
    assert (result.status, hint in result.err) == (1, True)


def test_a_transcript_must_be_analysed_first(cli):
    assert "run `emoflow analyze" in cli("summarize", PARCEL).err


@pytest.mark.parametrize("format", ["text", "csv", "json", "html"])
def test_a_bad_record_and_no_emotion_at_all(cli, written, format):
    calm = {"utterances": [{"text": "Hi"}], "triplets": []}
    result = cli("summarize", written(calm, {"utterances": 1}), "--format", format)
    assert (result.status, bool(result.out), "line 2" in result.err) == (1, True, True)


def test_csv_holds_no_formula(cli, results, tmp_path):
    cli("summarize", results, "--by", "Queue", "-o", tmp_path / "t.csv")
    late, stolen = csv.DictReader(io.StringIO((tmp_path / "t.csv").read_text("utf-8-sig")))
    assert (late["anger"], late["Queue: post"], late["day: 2026-03-04"]) == ("3", "2", "1")
    assert stolen["theme"].startswith("'=Someone")


def test_the_page_filters_and_opens_an_example(cli, results, show):
    page = show(cli("summarize", results, "--by", "queue", "--format", "html").out)
    assert page.locator("#themes > li").count() == 2
    assert "75%" in page.locator("#themes .share").first.inner_text()
    assert page.locator("#themes .trend").first.locator("rect").count() == 2
    assert "3 of 4" in page.inner_text("#recoveries")
    page.select_option("#theme-emotion", "fear")
    page.click("#themes summary")
    page.click("#themes .examples button")
    assert page.inner_text("mark.lit") == "=Someone stole my <img src=x> password"
    assert not page.is_visible("#overview")
    page.click("#back")
    page.wait_for_selector("#overview")
    assert page.evaluate("document.activeElement.closest('.examples') !== null")


@pytest.mark.parametrize("format", ["text", "csv", "json", "html"])
def test_redaction_leaves_no_name_address_or_number(cli, written, format):
    words = "ZOE marsh's parcel 555-0134 is late, mail z.m@example"
    record = chat("ticket-5550134", words, queue="bill")
    record["utterances"][0] |= {"text": f"{words}.org\n--\nAcme Ltd", "cues": {"audio": "Marsh"}}
    record["utterances"][0]["skip"] = [[len(words) + 4, len(words) + 16]]
    flags = ["--redact", "--by", "queue", "--speaker", "Zoë Marsh", "--format", format]
    out = cli("summarize", written(record), *flags).out.lower()
    assert "parcel" in out
    private = ("zoe", "zoë", "zo\\u00eb", "marsh", "bill", "555", "z.m@", "acme")
    assert [word for word in private if word in out] == []


def test_what_is_masked():
    redactor = Redactor(["Bill Ng", "Customer", "王小明"])
    masked = redactor.text("Bill sent the customer a bill. 我是王小明啊")
    assert masked == "•••• sent the customer a bill. 我是•••啊"


@given(st.text("aZé1@. \n王"), st.lists(st.text("aZé 王", max_size=4)))
def test_masking_keeps_every_position(text, names):
    masked = Redactor(names).text(text)
    assert all(new in (old, MASK) for old, new in zip(text, masked, strict=True))
    assert not {"1", "@"} & set(masked)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("Thank you very much, Bill.", None),
        ("Oh , that ' s great !", None),
        ("Thanks for the refund! You are amazing.", "the refund"),
        ("Order #4417 is late. This is ridiculous!", "order is late"),
    ],
)
def test_stock_words_name_no_cause(words, expected):
    assert phrase(words, frozenset({"bill"})) == expected


@pytest.mark.parametrize(("span", "unit"), [(20, "day"), (200, "week"), (900, "month")])
def test_the_trends_unit(span, unit):
    found, labels = periods([date(2026, 1, 1) + timedelta(n) for n in range(span)])
    assert (found, labels) == (unit, sorted(labels))


def test_dates_in_another_spelling_are_read_or_reported(caplog):
    assert days_of(["1/2/2026", "13/2/2026"]) == [date(2026, 2, 1), date(2026, 2, 13)]
    assert days_of(["1/2/2026"]) == [None]
    assert "no trend" in caplog.text


def test_planted_causes_are_recovered_in_any_order():
    chats = list(planted.chats("valid", 300))
    scores = planted.scores(chats)
    assert scores["recovered"] >= scores["planted"] - 1
    assert scores["purity"] > 0.9
    assert planted.scores(reversed(chats)) == scores


def test_thanks_is_no_theme_of_everyday_talk(data, summary):
    assert any("Thank you" in str(each.triplets) for each in emoflow.read("reccon:valid"))
    names = [theme["name"] for theme in summary("reccon:valid")["themes"][:20]]
    assert [name for name in names if phrase(name, frozenset()) is None] == []
    assert not names[0].lower().startswith("thank")
