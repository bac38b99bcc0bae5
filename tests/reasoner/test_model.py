"""The reasoner through `analyze`, on a scripted server."""

import csv
import io
import json
import re

import pytest

import emoflow
from tests.answers import APPRAISAL, CHAT
from tests.paths import LABELLED, PARCEL
from tests.scripted import NOTHING, asked, cut_off


@pytest.fixture
def chat(saved):
    return saved(CHAT, "chat.txt")


def load(server, **settings):
    return emoflow.load(server.url, llm="scripted", **{"spans": None} | settings)


def test_the_record_has_the_labels_the_trace_and_the_encoders_spans(server, chat, cli):
    server.script = [APPRAISAL]
    result = cli("analyze", chat, "--model", server.url, "--llm", "big", "--format", "jsonl")
    record = json.loads(result.out)
    assert (result.status, server.requests[0]["model"]) == (0, "big")
    assert [u["emotion"] for u in record["utterances"]] == ["neutral", "sadness", "anger"]
    (triplet,) = record["triplets"]
    assert (triplet["emotion_id"], triplet["cause_id"]) == (3, 2)
    assert "wrong depot" in triplet["span_text"] != record["utterances"][1]["text"]
    assert record["trace"]["text"] == APPRAISAL
    assert record["trace"]["turns"][2]["change"] == "SHIFT"
    assert (record["trace"]["prompt_tokens"], record["trace"]["answer_tokens"]) == (100, 10)
    assert "100 prompt and 10 answer tokens; requests: 1" in result.err
    assert emoflow.to_record(emoflow.from_record(record)) == record
    assert re.fullmatch("big@[0-9a-f]{6}", record["model"])


@pytest.mark.parametrize("format", ["text", "csv"])
def test_the_reason_stands_with_its_cause(server, chat, cli, format):
    server.script = [APPRAISAL]
    assert "misrouted again" in cli("analyze", chat, *server.flags, "--format", format).out


def test_each_style_has_its_own_prompt_and_name(server):
    models = [load(server, style=style) for style in ("appraisal", "free", "direct")]
    for model in models:
        assert emoflow.analyze(["Hello"], model=model).triplets == ()
    systems = [request["messages"][0]["content"] for request in server.requests]
    assert ["MAINTENANCE" in system for system in systems] == [True, False, False]
    assert len(set(systems)) == len({model.name for model in models}) == 3


def test_a_long_conversation_is_windowed_and_keeps_its_own_ids(server):
    def answer(body):
        """Each outburst is caused by the turn before it, whichever window shows it."""
        numbers = [int(n) for n in re.findall(r"\[(\d+)\] \w+: Argh", asked(body)) if n != "1"]
        entries = "".join(f"[{n}] Ana\n- Appraisal: see [{n - 1}]\n" for n in numbers)
        causes = "".join(f"[{n}] is caused by [{n - 1}]: rude\n" for n in numbers)
        box = json.dumps([[n, n - 1, "anger"] for n in numbers])
        return f"## Reappraisal\n{entries}## Causal attribution\n{causes}\\boxed{{{box}}}"

    server.script = answer
    angry = [2, 36, 39, 40, 69, 100]
    turns = [("Ana", "Argh" if id in angry else f"Line {id}") for id in range(1, 101)]
    analysis = emoflow.analyze(turns, model=load(server))
    pairs = [(id, id - 1) for id in angry]
    assert len(server.requests) == 3
    assert [(t.emotion_id, t.cause_id) for t in analysis.triplets] == pairs
    assert [(c["emotion_id"], c["cause_id"]) for c in analysis.trace["causes"]] == pairs
    assert [(t["id"], t["text"]) for t in analysis.trace["turns"]] == [
        (id, f"Appraisal: see [{cause}]") for id, cause in pairs
    ]


def test_illegal_triplets_are_listed_and_left_out(server):
    server.script = ['\\boxed{[[1,1,"joy"],[1,7,"joy"],[1,1,"glee"]]}']
    analysis = emoflow.analyze(["Yes!"], model=load(server))
    assert len(analysis.triplets) == 1
    assert analysis.trace["unusable"] == [[1, 7, "joy"], [1, 1, "glee"]]


@pytest.mark.parametrize(
    ("bad", "fault"),
    [
        (cut_off(NOTHING), "cut off"),
        ("They seem fine.", "boxed list"),
        ('\\boxed{[[1,1,"glee"]]}', "no triplet had turns from 1 to 3"),
    ],
)
def test_an_unusable_answer_is_retried_then_fails(server, chat, bad, fault):
    server.script = [bad, APPRAISAL]
    (analysis,) = load(server, cache=False).analyze(emoflow.read(chat))
    assert (len(analysis.triplets), analysis.trace["prompt_tokens"]) == (1, 200)
    assert fault in asked(server.requests[1])
    assert [request["temperature"] for request in server.requests] == [0, 0.7]

    server.script = [bad]
    (failure,) = load(server).analyze(emoflow.read(chat))
    assert isinstance(failure, emoflow.Failure)
    assert fault in failure.error
    assert len(server.requests) == 2 + 3
    for name in ("triplets", "emotions", "flow", "triage", "moments"):
        with pytest.raises(emoflow.ModelError, match="was not analysed"):
            getattr(failure, name)
    with pytest.raises(emoflow.ModelError, match=fault):
        emoflow.analyze([(u.speaker, u.text) for u in failure.utterances], model=load(server))


def test_one_failed_window_fails_its_conversation(server):
    server.script = lambda body: "Pardon?" if "Line 90" in asked(body) else NOTHING
    with pytest.raises(emoflow.ModelError, match="no usable answer"):
        emoflow.analyze([f"Line {id}" for id in range(100)], model=load(server))


def test_no_output_passes_a_failure_off_as_no_emotions(server, cli, tmp_path):
    server.script = lambda body: "Pardon?" if "charged twice" in asked(body) else NOTHING

    def written(format):
        result = cli(
            "analyze", LABELLED, *server.flags, "--format", format, "-o", tmp_path / format
        )
        assert result.status == 1
        assert "1 of 6 conversations were not analysed" in result.err
        assert "'refund' was not analysed" in result.err
        assert "charged" not in result.err
        return (tmp_path / format).read_text(encoding="utf-8-sig")

    failure, *others = map(json.loads, written("jsonl").splitlines())
    assert ("triplets" in failure, "emotion" in failure["utterances"][0]) == (False, False)
    assert [record["triplets"] for record in others] == [[]] * 5
    assert written("text").count("Not analysed: no usable answer") == 1
    (row,) = csv.DictReader(io.StringIO(written("csv")))
    assert (row["conversation"], row["error"]) == ("refund", failure["error"])
    assert len(json.loads(written("semeval"))) == 5

    scores = emoflow.evaluate(LABELLED, tmp_path / "jsonl")
    neutral = scores["per_utterance_label"]["neutral"]
    assert scores["unusable"] == {"failed": 1}
    assert neutral["predicted"] == sum(len(record["utterances"]) for record in others)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--llm", "x"], "go together"),
        (["--model", "URL"], "go together"),
        (["--style", "free"], "--style is for an LLM"),
        (["--no-cache"], "--no-cache is for an LLM"),
        (["--model", "URL", "--llm", "x", "--min-confidence", "0.5"], "no confidences"),
        (["--model", "URL", "--llm", "x", "--window", "2"], "window"),
        (["--model", "URL", "--llm", "x", "--timeout", "nan"], "timeout"),
    ],
)
def test_flags_that_do_not_fit_are_a_wrong_call(server, cli, flags, message):
    result = cli("analyze", PARCEL, *(server.url if flag == "URL" else flag for flag in flags))
    assert (result.status, server.requests) == (2, [])
    assert message in result.err


def test_so_are_such_keywords(server):
    for model, keywords in (
        (server.url, {}),
        ("base-en", {"style": "free"}),
        (server.url, {"llm": "x", "stile": "free"}),
        (server.url, {"llm": "x", "min_confidence": 0.5}),
    ):
        with pytest.raises(emoflow.ModelError):
            emoflow.load(model, **keywords)
