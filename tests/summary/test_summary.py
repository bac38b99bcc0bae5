"""With the real sentence encoder."""

import csv
import io
from datetime import date, timedelta

import pytest

import emoflow
from benchmarks import planted
from emoflow.summary.periods import days_of, periods
from emoflow.summary.phrases import cause_phrase
from tests.paths import PARCEL
from tests.summary.tickets import LATE, MIXED, REFUND, STOLEN, chat


def test_the_counts(summary, results):
    found = summary(results, "--role", "Client", "--by", "queue")
    late, stolen = found["themes"]
    assert late["quote"] in LATE
    assert (late["conversations"], late["share"], late["emotions"]) == (3, 0.75, {"anger": 3})
    assert late["periods"] == {"2026-03-02": 2, "2026-03-04": 1}
    assert (late["groups"], stolen["groups"]) == ({"post": 2, "web": 1}, {"(none)": 1})
    assert (found["conversations"], found["failures"], found["stock_triplets"]) == (4, 1, 4)
    assert found["emotions"] == {"anger": 3, "joy": 3, "fear": 1}
    assert found["shifts"][0] == {"from": "anger", "to": "joy", "count": 2}
    assert found["endings"] == {"upset": 1, "unclear": 0, "recovered": 3, "calm": 0}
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
    assert stolen["examples"] == f"'{STOLEN}"


def test_every_figure_follows_the_emotion(summary, written):
    found = summary(written(*MIXED), "--role", "customer", "--by", "queue", "--emotion", "Angry")
    (late,) = found["themes"]
    assert (found["emotion"], found["emotions"], found["triplets"]) == ("anger", {"anger": 2}, 2)
    assert (late["conversations"], late["share"], late["emotions"]) == (2, 0.5, {"anger": 2})
    assert (late["periods"], late["groups"]) == ({"2026-03-02": 2}, {"post": 2})
    assert {example["emotion"] for example in late["examples"]} == {"anger"}
    assert [(g["name"], g["emotions"], g["largest_theme"]) for g in found["groups"]] == [
        ("post", {"anger": 2}, late["name"]),
        ("web", {}, None),
    ]
    assert found["endings"] == {"upset": 0, "unclear": 1, "recovered": 1, "calm": 0}
    assert (found["replies"], found["recoveries"]) == (2, 1)
    assert {shift["from"] for shift in found["shifts"]} == {"anger"}


def test_csv_follows_the_emotion(cli, written):
    out = cli("summarize", written(*MIXED), "--emotion", "fear", "--format", "csv").out
    rows = list(csv.DictReader(io.StringIO(out)))
    counts = [(row["fear"], row["day: 2026-03-02"], row["day: 2026-03-04"]) for row in rows]
    assert (counts, "anger" in rows[0]) == ([("1", "0", "1")] * 2, False)


@pytest.mark.parametrize(
    ("last", "ending"),
    [
        (("Okay.", "neutral"), "unclear"),
        (("Thanks.", "joy"), "unclear"),
        (("It works now.", "neutral"), "recovered"),
        (("Phew, what a relief!", "joy"), "recovered"),
    ],
)
def test_a_recovery_needs_evidence_as_in_triage(last, ending):
    analysis = emoflow.from_record(chat("a", LATE[0], last=last))
    found = emoflow.summarize(analysis, role="customer")
    assert (analysis.triage.ending, found["endings"][ending]) == (ending, 1)
    assert (found["replies"], found["recoveries"]) == (1, ending == "recovered")


def test_thanks_before_an_upset_ending_are_no_recovery():
    record = chat("a", LATE[0])
    record["utterances"].append(record["utterances"][0])
    found = emoflow.summarize(emoflow.from_record(record), role="customer")
    assert (found["endings"]["upset"], found["recoveries"]) == (1, 0)


def test_a_name_has_the_words_that_the_themes_causes_share():
    causes = (
        "I was charged twice for my blue kettle last week",
        "so why did you charge my card again, I got charged twice",
        "charged twice, and that was on my birthday",
        "the app keeps crashing when I open my basket",
        "since Monday the app keeps crashing all the time",
    )
    analyses = [emoflow.from_record(chat(str(n), words)) for n, words in enumerate(causes)]
    themes = emoflow.summarize(analyses, role="customer")["themes"]
    assert [theme["name"] for theme in themes] == ["charged twice", "app keeps crashing"]


def test_python_gives_what_the_command_writes(summary, results):
    expected = summary(results, "--role", "customer", "--by", "queue", "--emotion", "anger")
    found = emoflow.summarize(emoflow.read(results), role="customer", by="queue", emotion="anger")
    assert found == expected


@pytest.mark.parametrize(
    ("keywords", "hint"),
    [
        ({"emotion": "neutral"}, "use one of anger"),
        ({"role": 3}, "a list of names"),
        ({"by": ["queue"]}, "one column"),
        ({"themes": ["late"]}, "path of a TOML file"),
    ],
)
def test_python_refuses_a_wrong_option(results, keywords, hint):
    with pytest.raises(emoflow.InputError, match=hint):
        emoflow.summarize(emoflow.read(results), **keywords)


@pytest.mark.parametrize("analyses", [[], "results.jsonl", emoflow.read(PARCEL)])
def test_python_refuses_what_is_not_analysed(analyses):
    with pytest.raises(emoflow.InputError, match="analy"):
        emoflow.summarize(analyses)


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
    assert cause_phrase(words, frozenset({"bill"})) == expected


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
    names = [theme["quote"] for theme in summary("reccon:valid")["themes"][:20]]
    assert [name for name in names if cause_phrase(name, frozenset()) is None] == []
    assert not names[0].lower().startswith("thank")
