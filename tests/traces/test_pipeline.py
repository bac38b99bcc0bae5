"""Each branch of `traces`, on a scripted server whose models are named after their stages."""

import json
import re

import jsonschema
import pytest

import emoflow
from emoflow.formats import records
from emoflow.traces.history import was_refined, with_trace
from emoflow.training.reasoner.recipe import load_recipe
from emoflow.training.reasoner.rows import load_sets
from emoflow.web.decisions import apply_decision
from tests import answers
from tests.paths import RECIPES
from tests.scripted import Raw, Scripted, asked, completion, cut_off
from tests.traces.parcel import APPRAISAL, BOX, GOLD

SOUND = {
    "triplets_match_gold": True,
    "invalid_indices_found": False,
    "label_violations_found": False,
    "ungrounded_claims_found": False,
    "cross_turn_inconsistency_found": False,
}
PASS = {"verdict": "PASS", "summary": "Fine.", "checks": SOUND, "errors": [], "spans_to_fix": []}
WRONG_LABEL = APPRAISAL.replace("Emotion: sadness", "Emotion: joy")
MENDED = APPRAISAL.replace("is one too many", "repeats an old one")


def fail(*ids):
    error = {"type": "UNGROUNDED_CLAIM", "utterance_ids": ids, "evidence": "-", "reason": "Unsaid."}
    error["fix_instruction"] = "Keep to the words."
    return PASS | {
        "verdict": "FAIL",
        "summary": "Invented.",
        "errors": [error],
        "spans_to_fix": ids,
    }


@pytest.fixture
def output(tmp_path):
    return tmp_path / "traces.jsonl"


@pytest.fixture
def traces(server, cli, saved, output):
    """Each stage's replies in turn; the last one repeats."""

    def run(*flags, gold=(GOLD,), teacher=(APPRAISAL,), verifier=(PASS,), refiner=(MENDED,)):
        scripts = {"teacher": list(teacher), "verifier": list(verifier), "refiner": list(refiner)}

        def answer(body):
            script = scripts[body["model"]]
            reply = script.pop(0) if script[1:] else script[0]
            return f"```json\n{json.dumps(reply)}\n```" if isinstance(reply, dict) else reply

        server.script = answer
        models = ["--llm", "teacher"]
        if "free" not in flags:
            models += ["--verifier-llm", "verifier", "--refiner-llm", "refiner"]
        path = saved("\n".join(map(json.dumps, gold)), "gold.jsonl")
        return cli("traces", path, "-o", output, "--teacher", server.url, *models, *flags)

    return run


def only(path):
    (record,) = emoflow.read(path)
    return record


def story(record):
    return [f"{event['stage']} {event['outcome']}" for event in record.trace["history"]]


def test_a_trace_that_passes_at_once(traces, server, output):
    result = traces()
    record = only(output)
    assert (result.status, record.trace["text"], record.trace["templated"]) == (0, APPRAISAL, False)
    assert story(record) == ["teacher passed the rules", "verifier PASS"]
    assert (
        record.trace["history"][1] | {"model": "verifier", "diagnostic": PASS}
        == record.trace["history"][1]
    )
    assert record.triplets == emoflow.from_record(GOLD).triplets
    teacher, verifier = server.requests
    assert all(part in asked(teacher) for part in ("loud and fast", BOX, "[2] sadness"))
    assert verifier["response_format"]["json_schema"]["schema"]["required"] == list(PASS)
    assert re.search(r"verifier +PASS +1\n.*kept +0\n.*made +1\n", result.out, re.DOTALL)


def test_the_verifiers_schema_can_be_refused_or_turned_off(traces, server, output):
    assert traces(verifier=[Raw(400, "json_schema is not supported"), PASS]).status == 0
    _, refused, plain = server.requests
    schema = refused["response_format"]["json_schema"]["schema"]
    validator = jsonschema.Draft202012Validator(schema)
    diagnostics = json.loads(json.dumps([PASS, fail(3), fail(4), PASS | {"more": 1}]))
    assert list(map(validator.is_valid, diagnostics)) == [True, True, False, False]
    output.unlink()
    assert traces("--no-schema").status == 0
    assert server.requests[3:] == [plain]


def test_a_later_run_does_not_get_a_rejected_trace_from_the_cache(traces, output):
    assert traces(verifier=[fail()]).status == 1
    assert traces(teacher=[MENDED]).status == 0
    assert story(only(output)) == ["teacher passed the rules", "verifier PASS"]
    assert only(output).trace["text"] == MENDED


def test_a_trace_that_breaks_a_rule_is_written_again(traces, server, output):
    assert traces(teacher=[cut_off(APPRAISAL), WRONG_LABEL, APPRAISAL]).status == 0
    assert story(only(output))[:3] == ["teacher turned down"] * 2 + ["teacher passed the rules"]
    assert "entry [2] must have the emotion sadness" in asked(server.requests[2])


@pytest.mark.parametrize(
    "reply",
    [
        MENDED.replace("Lee serves", "Lee hates").replace("regrets", "enjoys"),
        MENDED[MENDED.index("[3] Kim") : MENDED.index("## Causal")],
    ],
)
def test_the_refiner_changes_the_flagged_turns_alone(traces, output, reply):
    assert traces(verifier=[fail(3), PASS], refiner=[reply]).status == 0
    assert only(output).trace["text"] == MENDED
    assert story(only(output))[1:] == ["verifier FAIL", "refiner passed the rules", "verifier PASS"]
    assert was_refined(only(output).trace["history"])


def test_the_refiner_may_mend_a_flagged_turns_attribution(traces, output):
    mended = APPRAISAL.replace("was misrouted again", "is late")
    assert traces(verifier=[fail(3), PASS], refiner=[mended]).status == 0
    assert only(output).trace["text"] == mended


def test_a_refinement_is_verified_and_refined_again_if_it_fails(traces, server, output):
    twice = MENDED.replace("regrets", "rues")
    assert traces(verifier=[fail(3), fail(2), PASS], refiner=[MENDED, twice]).status == 0
    assert only(output).trace["text"] == twice
    verified = [asked(body) for body in server.requests if body["model"] == "verifier"]
    assert [text.partition("# Explanation\n")[2] for text in verified] == [APPRAISAL, MENDED, twice]


def test_a_refinement_that_the_verifier_rejects_is_not_kept(traces, server, output):
    result = traces("--retries", 0, verifier=[fail(3)])
    assert (result.status, output.read_text()) == (1, "")
    assert "rejected every trace and every refinement" in result.out
    asked_in_turn = [body["model"] for body in server.requests]
    assert asked_in_turn == ["teacher", "verifier", "refiner", "verifier"]


def test_a_fault_in_no_turn_goes_back_to_the_teacher(traces, server, output):
    assert traces(teacher=[APPRAISAL, MENDED], verifier=[fail(), PASS]).status == 0
    assert only(output).trace["text"] == MENDED
    assert "Invented." in asked(server.requests[2])


@pytest.mark.parametrize(
    ("scripts", "reason"),
    [
        ({"teacher": [WRONG_LABEL]}, "teacher: entry [2] must have"),
        ({"teacher": [Raw(400)]}, "teacher: the server refused"),
        ({"teacher": [completion("", "content_filter")]}, "teacher: the server's content filter"),
        ({"verifier": ['{"a":' * 10**4 + "}"]}, "verifier: it was not one JSON object"),
        ({"verifier": ["Looks good!"]}, "verifier: it was not one JSON object"),
        ({"verifier": [PASS | {"verdict": "OK"}]}, "verifier: it was not one JSON object"),
        ({"verifier": [fail(9)]}, "verifier: it named a turn that does not exist"),
        ({"verifier": [fail(3) | {"verdict": "PASS"}]}, "verifier: it said PASS, and yet"),
        ({"verifier": [fail()]}, "verifier: it rejected every trace"),
        ({"verifier": [fail(2)]}, "refiner: it changed nothing"),
        ({"verifier": [fail(2)], "refiner": ["Done."]}, "refiner: it lacks the entries of [2]"),
        ({"verifier": [fail(2)], "refiner": [WRONG_LABEL]}, "refiner: entry [2] must have"),
    ],
)
def test_a_conversation_that_never_passes_is_listed(traces, output, scripts, reason):
    result = traces(**scripts)
    assert (result.status, output.read_text()) == (1, "")
    assert f"never passed: parcel: {reason}" in result.out
    failure = only(output.with_name("traces.failed.jsonl"))
    assert failure.error.startswith(reason)
    assert story(failure)


def test_free_traces_skip_the_verifier(traces, server, output):
    assert traces("--style", "free", teacher=[f"Kim is fed up.\n{BOX}"]).status == 0
    assert (only(output).trace["style"], len(server.requests)) == ("free", 1)
    assert "no appraisal trace" in traces().err


def test_a_dry_run_estimates_and_asks_nothing(traces, server, output):
    estimate = re.search(r"(\d+) requests of about ([\d,]+) prompt", traces("--dry-run").out)
    assert (server.requests, output.exists()) == ([], False)
    traces()
    sent = sum(len(message["content"]) for body in server.requests for message in body["messages"])
    assert int(estimate[1]) == len(server.requests)
    assert 2 < sent / int(estimate[2].replace(",", "")) < 5


def test_an_outage_loses_no_answer_and_buys_none_twice(traces, server, output):
    first, *rest = GOLD["utterances"]
    gold = [GOLD | {"id": n, "utterances": [first | {"text": f"{n}?"}, *rest]} for n in range(20)]
    flags = ("--concurrency", 1, "--retries", 0)
    stopped = traces(*flags, gold=gold, verifier=[PASS] * 3 + [Raw(401)])
    assert (stopped.status, output.exists(), len(server.requests)) == (1, False, 8)
    assert traces(*flags, gold=gold).status == 0
    assert len(server.requests) == 2 * 20 + 1


def reviewed(output, **decision):
    output.write_text(records.line(apply_decision(only(output), decision)))


def test_a_rerun_keeps_edits_and_regenerates_what_was_sent_back(traces, server, output):
    traces()
    reviewed(output, action="edit", reasoning=MENDED.partition("## Answer")[0])
    before = output.read_text()
    assert (traces().status, output.read_text(), len(server.requests)) == (0, before, 2)

    reviewed(output, action="regenerate", note="Lee is no villain.")
    before = output.read_text()
    assert (traces(teacher=[Raw(400)]).status, output.read_text()) == (1, before)
    new = APPRAISAL.replace("regrets", "rues")
    assert traces(teacher=[new]).status == 0
    record = only(output)
    assert "Lee is no villain." in asked(server.requests[-2])
    assert (record.trace["text"], record.review) == (new, None)
    assert story(record)[2:5] == ["review edited", "review regenerate", "review replaced"]
    assert record.trace["history"][4]["text"] == MENDED
    assert not output.with_name("traces.failed.jsonl").exists()


def test_a_rerun_follows_changed_gold_and_keeps_the_rest(traces, output):
    traces(gold=[GOLD, GOLD | {"id": "other"}])
    first, *rest = GOLD["utterances"]
    traces(gold=[GOLD | {"utterances": [first | {"text": "Well?"}, *rest]}])
    assert [r.utterances[0].text for r in emoflow.read(output)] == ["Well?", first["text"]]


@pytest.fixture
def outdated(output):
    """A trace as 0.1.0 wrote it: turn 2 is sad, although it is in no triplet."""
    made_by = {stage: stage for stage in ("teacher", "verifier", "refiner")}
    made_by |= {"style": "appraisal", "modalities": "T+A+V"}
    gold = emoflow.from_record(answers.GOLD | {"source": "gold.jsonl"})
    reasoning = answers.APPRAISAL.partition("## Answer")[0].strip()
    output.write_text(records.line(with_trace(gold, reasoning, made_by, [])))
    return reasoning


def test_an_outdated_trace_trains_with_a_warning_until_it_is_written_again(
    traces, output, outdated, caplog
):
    def warnings_of_sft():
        caplog.clear()
        settings = [f"data.train={output}", f"data.valid={output}", "prompt.style=appraisal"]
        assert load_sets(load_recipe(RECIPES / "smoke/sft.toml", settings)).train.analyses
        return caplog.text

    assert "differ from those that GRPO rewards: 1" in warnings_of_sft()
    new = answers.APPRAISAL.replace("SHIFT from", "MAINTENANCE of", 1).replace("sadness", "neutral")
    assert traces(gold=[answers.GOLD], teacher=[new]).status == 0
    assert (only(output).trace["text"], only(output).emotions[1]) == (new, "sadness")
    assert warnings_of_sft() == ""


def test_an_outdated_trace_can_still_be_edited_and_is_then_kept(traces, server, output, outdated):
    with pytest.raises(emoflow.InputError, match=r"^entry \[3\] must have the emotion anger$"):
        reviewed(output, action="edit", reasoning=outdated.replace("anger", "joy"))
    reviewed(output, action="edit", reasoning=outdated.replace("regrets", "rues"))
    before = output.read_text()
    assert traces(gold=[answers.GOLD]).status == 0
    assert (output.read_text(), server.requests) == (before, [])


def test_a_file_of_something_else_is_not_overwritten(traces, output):
    for content in ("notes", json.dumps(GOLD)):
        output.write_text(content)
        assert (traces().status, output.read_text()) == (1, content)


def test_another_server_never_gets_the_teachers_key(traces, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "teachers")
    monkeypatch.setenv("EMOFLOW_VERIFIER_API_KEY", "verifiers")
    other = Scripted()
    other.script = [json.dumps(PASS)]
    assert traces("--verifier", other.url).status == 0
    other.close()
    keys = [headers["Authorization"] for headers in server.headers + other.headers]
    assert keys == ["Bearer teachers", "Bearer verifiers"]
