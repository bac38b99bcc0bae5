import json
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from hypothesis import given

import emoflow
from emoflow.core.emotions import LABELS
from emoflow.formats import records
from emoflow.web.decisions import apply_decision, reasoning_of
from emoflow.web.queue import build_queue
from tests import strategies
from tests.answers import GOLD
from tests.paths import LABELLED, PARCEL


def call(url, path, body=None, **headers):
    parts = urlsplit(url)
    connection = HTTPConnection(parts.netloc)
    headers = {"Origin": f"http://{parts.netloc}"} | headers
    method, content = ("POST", json.dumps(body)) if body else ("GET", None)
    connection.request(method, path if path[:1] == "/" else parts.path + path, content, headers)
    response = connection.getresponse()
    return response.status, json.loads(response.read())


def test_what_it_refuses_leaves_the_file_alone(review, saved, cli):
    path = saved(json.dumps(GOLD), "mine.jsonl")
    url = review(path)
    assert urlsplit(url).hostname == "127.0.0.1"
    accept = {"action": "accept", "revision": call(url, "records/0")[1]["revision"]}
    label = accept | {"action": "label", "emotions": ["joy"] * 3, "triplets": []}
    bad_span = {"emotion_id": 1, "cause_id": 1, "emotion": "joy", "span": [5, 999]}
    refused = [
        call(url, "records/0", accept, Origin="https://example.org"),
        call(url, "records/0", accept, Origin="null"),
        call(url, "records/0", accept, Host="example.org", Origin="http://example.org"),
        call(url, "/guess/records/0"),
        call(url, "records/1", accept),
        call(url, "records/0", accept | {"revision": "old"}),
        call(url, "records/0", accept, **{"Content-Length": "999999999"}),
        call(url, "records/0", label | {"emotions": ["joy"]}),
        call(url, "records/0", label | {"emotions": ["glee"] * 3}),
        call(url, "records/0", label | {"triplets": [bad_span]}),
        call(url, "records/0", label | {"feelings": ["worry", None, None]}),
        call(url, "records/0", label | {"feelings": []}),
        call(url, "records/0", accept | {"action": "undo", "to": "unknown"}),
        call(url, "records/0", ["accept"]),
    ]
    assert [status for status, _ in refused] == [403] * 4 + [404, 409, 413] + [422] * 7
    assert path.read_text() == json.dumps(GOLD)

    assert "in use" in cli("review", path).err
    assert "in use" in cli("traces", LABELLED, "-o", path, "--teacher", "template").err
    path.write_text(json.dumps(GOLD | {"id": "edited elsewhere"}))
    assert "another program" in call(url, "records/0", accept)[1]["error"]


@pytest.mark.parametrize("source", [PARCEL, PARCEL.parent, PARCEL.with_name("none.jsonl")])
def test_only_a_file_of_records_is_reviewed(cli, source):
    assert cli("review", source, "--no-browser").status == 1


@given(strategies.analyses())
def test_the_original_comes_back_whole(analysis):
    blank = {"action": "label", "emotions": ["neutral"] * len(analysis.utterances), "triplets": []}
    changed = apply_decision(apply_decision(analysis, blank), {"action": "accept"})
    stored = emoflow.from_record(json.loads(json.dumps(emoflow.to_record(changed))))
    assert (stored.triplets, stored.review["status"]) == ((), "edited")
    assert apply_decision(stored, {"action": "restore"}) == analysis


def test_a_review_drops_the_scores_and_a_feeling_that_no_longer_fits():
    scores = dict.fromkeys(LABELS, 0) | {"anger": 1}
    turn = {"text": "Late again", "emotion": "anger", "feeling": "frustration", "scores": scores}
    analysis = emoflow.from_record({"utterances": [turn, turn], "triplets": []})
    changed = apply_decision(
        analysis, {"action": "label", "emotions": ["anger", "fear"], "triplets": []}
    )
    assert [(u.feeling, u.scores) for u in changed.utterances] == [
        ("frustration", None),
        (None, None),
    ]
    assert apply_decision(changed, {"action": "restore"}) == analysis


def test_restoring_removes_a_feeling_that_the_reviewer_set():
    gold = emoflow.from_record(GOLD)
    label = {"action": "label", "emotions": ["fear"] * 3, "feelings": ["worry"] * 3, "triplets": []}
    assert apply_decision(apply_decision(gold, label), {"action": "restore"}) == gold


def test_a_review_keeps_a_users_own_keys_that_are_named_like_labels():
    turn = {"text": "Late again", "emotion": "anger", "feeling": 3, "scores": "mine"}
    analysis = emoflow.from_record({"utterances": [turn], "triplets": []})
    changed = apply_decision(analysis, {"action": "label", "emotions": ["fear"], "triplets": []})
    assert changed.utterances[0].extra == {"feeling": 3, "scores": "mine"}
    assert apply_decision(changed, {"action": "restore"}) == analysis


@pytest.mark.parametrize("error", ["cut off", None])
def test_a_conversation_with_no_labels_cannot_be_accepted(error):
    record = emoflow.from_record({"utterances": [{"text": "I hate it"}], "error": error})
    with pytest.raises(emoflow.InputError, match="no labels to accept"):
        apply_decision(record, {"action": "accept"})


@pytest.fixture
def traces(cli, tmp_path):
    assert cli("traces", LABELLED, "-o", tmp_path / "t.jsonl", "--teacher", "template").status == 0
    return tmp_path / "t.jsonl"


@pytest.mark.parametrize("style", ["appraisal", "free"])
def test_an_edit_must_change_the_trace_and_hide_no_answer_in_it(style, traces):
    record = next(emoflow.read(traces))
    record.trace["made_by"]["style"] = style
    text = reasoning_of(record)
    assert apply_decision(record, {"action": "edit", "reasoning": text + "\n"}) == record
    for markup in ("\\boxed{}", '\\boxed{[[1,1,"joy"]]}', "\\fbox {x}", "Mine</think>"):
        for reasoning in (f"{markup}\n{text}", f"{text}\n{markup}"):
            with pytest.raises(emoflow.InputError, match=r"second \\boxed|</think>"):
                apply_decision(record, {"action": "edit", "reasoning": reasoning})


def test_a_request_for_a_new_trace_is_not_overwritten_without_a_copy(traces, cli):
    sent_back = apply_decision(next(emoflow.read(traces)), {"action": "regenerate", "note": "Why?"})
    backup = traces.with_name("t.previous.jsonl")
    traces.write_text(records.line(sent_back))
    assert cli("traces", LABELLED, "-o", traces, "--teacher", "template").status == 0
    assert not backup.exists()
    assert "lacks reviewed conversations (1)" in cli("convert", LABELLED, "-o", traces).err
    assert "Why?" in backup.read_text()


def test_a_large_file_comes_in_batches(serve_review, saved):
    lines = (json.dumps(GOLD | {"id": f"T{number}"}) for number in range(501))
    url = serve_review(saved("\n".join(lines), "many.jsonl"))
    batches = [call(url, f"records?from={start}")[1]["items"] for start in (0, 500)]
    assert [(len(items), items[0]["conversation"]["id"]) for items in batches] == [
        (500, "T0"),
        (1, "T500"),
    ]


def test_analyses_queue_by_doubt_and_the_reviewed_come_last():
    def record(id, confidence, **more):
        turns = [{"text": "Hi", "emotion": "joy", "confidence": confidence}]
        return emoflow.from_record({"id": id, "utterances": turns, "triplets": []} | more)

    done = apply_decision(record("done", 0.1), {"action": "accept"})
    failed = record("failed", None, triplets=None, error="cut off")
    found = build_queue([done, record("sure", 0.9), record("unsure", 0.4), failed])
    assert [entry["id"] for entry in found] == ["failed", "unsure", "sure", "done"]


def test_traces_queue_by_risk():
    def record(id, emotions, links=0, history=()):
        turns = [{"text": "Hi", "emotion": emotion} for emotion in emotions]
        triplets = [{"emotion_id": 1, "cause_id": n + 1, "emotion": "joy"} for n in range(links)]
        trace = {"version": 1, "style": "free", "text": "", "made_by": {}, "history": list(history)}
        fields = {"id": id, "utterances": turns, "triplets": triplets, "trace": trace}
        return emoflow.from_record(fields)

    refined = [{"stage": "refiner", "outcome": "passed the rules"}]
    found = build_queue(
        [
            record("plain", ["joy"] * 4),
            record("long", ["joy"] * 40),
            record("rare", ["fear"] * 2),
            record("dense", ["joy"] * 4, links=4),
            record("refined", ["joy"] * 4, history=refined),
        ]
    )
    assert [entry["why"] for entry in found] == ["40 turns", "4 links", "refined", "rare: fear", ""]
