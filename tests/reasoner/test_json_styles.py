"""The styles that a server can hold to a schema: `direct`, and `talk` with its labelling guide."""

import json
import re
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

import emoflow
from emoflow.chat.client import UnusableError
from emoflow.core.emotions import FINE_LABELS
from emoflow.models.labels import FEELING_LABELS
from emoflow.reasoner import prompt
from emoflow.reasoner.forms import FORMS
from emoflow.training.data import load_data
from emoflow.training.encoder.targets import with_gold_targets
from emoflow.training.recipe import Data
from tests.scripted import asked

CHAT = [
    ("Kim", "İ was CHARGED  twice for one order."),
    ("Lee", "I can’t refund that."),
    ("Kim", "How hard can it be??"),
    ("Lee", "Done."),
]


def entry(turn, label, *causes):
    return {"turn": turn, "label": label, "causes": [{"turn": t, "words": w} for t, w in causes]}


def turns(*entries):
    return json.dumps({"turns": entries})


LABELS = turns(
    entry(1, "trouble"), entry(3, "frustration", (1, "charged twice"), (2, "can't refund"))
)
TRIPLETS = '{"triplets": [{"emotion_turn": 3, "cause_turn": 2, "emotion": "anger"}]}'


def analyze(server, style, conversation=CHAT, **settings):
    model = emoflow.load(server.url, llm="scripted", style=style, **{"spans": None} | settings)
    return emoflow.analyze(conversation, model=model)


@pytest.mark.parametrize(("style", "answer"), [("direct", TRIPLETS), ("talk", LABELS)])
def test_the_schema_allows_the_answer_but_no_unknown_turn_or_label(server, style, answer):
    server.script = [answer]
    assert analyze(server, style).emotions == ("neutral", "neutral", "anger", "neutral")
    sent = server.requests[0]["response_format"]["json_schema"]
    wrong = [answer.replace("3", "5"), re.sub("anger|frustration", "glee", answer)]
    validator = jsonschema.Draft202012Validator(sent["schema"])
    assert [validator.is_valid(json.loads(a)) for a in [answer, *wrong]] == [True, False, False]
    assert sent["strict"]


def test_a_box_gives_the_same_record_as_json(server):
    server.script = [TRIPLETS, '\\boxed{[[3,2,"anger"]]}']
    held = analyze(server, "direct")
    assert held == analyze(server, "direct", cache=False) == analyze(server, "direct", schema=False)
    assert ["response_format" in body for body in server.requests] == [True, True, False]
    assert len({json.dumps(body["messages"]) for body in server.requests}) == 1


def test_the_prompt_carries_the_whole_guide():
    guide = Path(__file__).parents[2].joinpath("docs/labelling.md").read_text(encoding="utf-8")
    missing = [p for p in guide.strip().split("\n\n") if p not in prompt.INSTRUCTIONS["talk"]]
    assert [paragraph[:21] for paragraph in missing] == ["In a model's `scores`"]


def test_training_reads_the_feelings_the_trouble_and_the_words(server, cli, saved, tmp_path):
    server.script = [f"Here you are:\n```json\n{LABELS}\n```\nI hope that {{this}} helps."]
    stale = [{"speaker": name, "text": text, "trouble": True} for name, text in CHAT]
    chat, out = saved(json.dumps({"utterances": stale})), str(tmp_path / "out.jsonl")
    assert cli("analyze", chat, *server.flags, "--style", "talk", "-o", out).status == 0
    (analysis,) = load_data(Data(train=out, valid=out, allow_overlap=True)).train.analyses
    allowed = with_gold_targets(analysis, FEELING_LABELS).targets.allowed
    taught = [FINE_LABELS[index] for index in allowed.nonzero()[1]]
    assert taught == ["trouble", "neutral", "frustration", "neutral"]
    assert [(t.emotion_id, t.cause_id, t.span_text) for t in analysis.triplets] == [
        (3, 1, "CHARGED  twice"),
        (3, 2, "can’t refund"),
    ]


def test_the_encoder_finds_only_the_words_that_were_not_copied(server, tiny_model):
    server.script = [turns(entry(3, "anger", (1, "for one"), (2, "Lee said no")))]
    assert [t.span_text for t in analyze(server, "talk").triplets] == ["for one", None]
    copied, found = analyze(server, "talk", spans=tiny_model).triplets
    assert (copied.span_text, found.span is None) == ("for one", False)


def test_what_the_guide_forbids_is_listed_and_left_out(server):
    entries = [entry(2, "Worry", (3, "hard"), (0, "")), entry(2, "joy", (1, "order"))]
    server.script = [turns(*entries, entry(9, "joy"), entry(4, "glee"), entry(1, "neutral"))]
    analysis = analyze(server, "talk")
    assert [u.feeling for u in analysis.utterances] == [None, "worry", None, None]
    assert analysis.triplets == ()
    unusable = [[2, 3, "worry"], [2, 0, "worry"], [9, None, "joy"], [4, None, "glee"]]
    assert analysis.trace["unusable"] == unusable


def test_a_long_conversation_keeps_its_own_ids(server):
    def answer(body):
        numbers = map(int, re.findall(r"\[(\d+)\] \w+: Argh", asked(body)))
        return turns(*(entry(n, "frustration", (n - 1, "Line")) for n in numbers))

    server.script = answer
    angry = [2, 36, 39, 40, 69, 100]
    chat = [("Ana", "Argh Line" if id in angry else f"Line {id}") for id in range(1, 101)]
    triplets = analyze(server, "talk", chat).triplets
    assert [(t.emotion_id, t.cause_id, t.span_text) for t in triplets] == [
        (id, id - 1, "Line") for id in angry
    ]


@pytest.mark.parametrize(
    "answer",
    ["All calm.", turns(entry(9, "joy")), turns(entry(1, "glee")), '{"turns": ' + "[" * 10**5],
    ids=["prose", "turn", "label", "deep"],
)
def test_a_wrong_answer_does_not_pass_for_a_calm_conversation(server, answer):
    server.script = [answer]
    with pytest.raises(emoflow.ModelError, match="no usable answer"):
        analyze(server, "talk", retries=0)


@given(
    start=st.integers(0, 150), length=st.integers(0, 9), inserted=st.text('[]{}":,1n\\', max_size=3)
)
def test_a_damaged_answer_is_read_or_rejected(start, length, inserted):
    for style, answer in (("direct", TRIPLETS), ("talk", LABELS)):
        try:
            parsed = FORMS[style].parse(answer[:start] + inserted + answer[start + length :], 4)
        except UnusableError:
            continue
        assert len(parsed.links if style == "direct" else parsed.labels) <= 2
