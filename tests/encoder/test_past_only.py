"""A turn is judged on its past alone, at a cost that does not grow, by `Live` and `past_only`."""

import json
import pickle
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import emoflow
from emoflow.encoder.manifest import Layout, Thresholds
from emoflow.encoder.past_only import past_windows
from emoflow.models import families
from tests.paths import LABELLED, PARCEL

TEXTS = [turn.text for each in emoflow.read(LABELLED) for turn in each.utterances]
ANGRY = "I was charged twice for the same order! Fix it now."


@pytest.fixture(scope="module")
def whole(tiny_model):
    return families.load(tiny_model, device="cpu")


@pytest.fixture(scope="module")
def past_only(tiny_model):
    return emoflow.load(tiny_model, device="cpu", past_only=True)


def check_equal(model, past_only, turns):
    live = emoflow.Live(model)
    updates = [live.add(turn["speaker"], turn["text"], role=turn["role"]) for turn in turns]
    analysis = emoflow.analyze(turns, past_only)
    assert tuple(update.utterance for update in updates) == analysis.utterances
    assert tuple(each for update in updates for each in update.triplets) == analysis.triplets
    return updates


_TURNS = st.fixed_dictionaries(
    {
        "speaker": st.sampled_from(["Kim", "Lee", None]),
        "role": st.sampled_from(["customer", "agent", None]),
        "text": st.sampled_from([*TEXTS, "", " ", "😡", " ".join(TEXTS * 4)]),
    }
)


@settings(max_examples=15)
@given(st.lists(_TURNS, min_size=1, max_size=14))
def test_past_only_gives_the_very_same_labels_as_live(whole, past_only, turns):
    check_equal(whole, past_only, turns)


def test_the_default_model_alerts_once_with_a_reason(model):
    roles = {"Kim": "customer", "Lee": "agent"}
    (chat,) = emoflow.read(PARCEL, speaker_roles=roles)
    turns = [{"speaker": u.speaker, "text": u.text, "role": u.role} for u in chat.utterances]
    updates = check_equal(model, replace(model, past_only=True), turns)
    (alert,) = [update.alert for update in updates if update.alert]
    assert (alert.speaker, alert.emotion) == ("Kim", "anger")
    assert alert.reason.cause_id <= alert.utterance_id <= 4
    assert alert.reason.span_text in chat.utterance(alert.reason.cause_id).text


def test_live_turns_can_have_a_longer_context_than_whole_conversations(whole):
    turns = [emoflow.Utterance(id=id, text="Fine.") for id in range(1, 200)]

    def last_context(**settings):
        layout = Layout(context_before_tokens=20, **settings)
        *_, window = past_windows(turns, whole.vocabulary, layout)
        return window.turns[-1].start

    assert 20 <= last_context() < 40
    assert 100 <= last_context(live_context_tokens=100) < 120


def test_live_turns_can_have_a_threshold_of_their_own(whole):
    strict = replace(whole, thresholds=Thresholds(0.1, emotion=0.1, live_emotion=1.0))
    turns = [{"speaker": "Kim", "text": text, "role": None} for text in TEXTS[:3]]
    updates = check_equal(strict, replace(strict, past_only=True), turns)
    assert {update.utterance.emotion for update in updates} == {"neutral"}
    assert set(emoflow.analyze(turns, strict).emotions) != {"neutral"}


def test_later_turns_change_nothing_although_they_do_when_read_whole(whole, past_only):
    def first_three(model, count):
        return emoflow.analyze(TEXTS[:count], model).utterances[:3]

    assert first_three(past_only, 3) == first_three(past_only, 12)
    assert first_three(whole, 3) != first_three(whole, 12)


class CountingNetwork:
    def __init__(self, network):
        self._network, self.work = network, []

    def encode(self, window):
        self.work.append(len(window.ids))
        return self._network.encode(window)

    def score_pairs(self, as_emotion, as_cause, relations):
        self.work.append(len(as_cause))
        return self._network.score_pairs(as_emotion, as_cause, relations)


def test_a_late_turn_takes_the_work_and_memory_of_an_early_one(whole):
    network = CountingNetwork(whole.network)
    reader = replace(whole, network=network).turn_reader()
    work, sizes = [], []
    for round in range(8):
        network.work = []
        for id, text in enumerate(TEXTS, round * len(TEXTS) + 1):
            reader.read(emoflow.Utterance(id=id, speaker="Kim", text=text))
        work.append(max(network.work))
        sizes.append(len(pickle.dumps((reader._context._pieces, reader._causes._kept))))
    assert work[-1] == work[1] < whole.layout.window_tokens / 2
    assert sizes[-1] < 1.02 * sizes[1]


@pytest.mark.parametrize(
    ("speaker", "role", "alerts"),
    [
        ("Omar", None, True),
        ("Omar", "Caller", True),
        ("Support", "customer", True),
        ("Omar", "Agent", False),
        ("Omar", "assistant", False),
        ("Omar", "bot", False),
        ("Acme Support", None, False),
        ("Omar (agent)", None, False),
    ],
)
def test_an_agent_raises_no_alert_however_the_role_is_spelt(whole, speaker, role, alerts):
    update = emoflow.Live(whole).add(speaker, ANGRY, role=role)
    assert (update.utterance.emotion, bool(update.alert)) == ("anger", alerts)


@pytest.mark.parametrize("text", [None, 5, "x" * 500_001], ids=["none", "number", "too long"])
def test_a_refused_turn_leaves_the_conversation_as_it_was(whole, text):
    live = emoflow.Live(whole)
    with pytest.raises(emoflow.InputError):
        live.add("Omar", text)
    assert live.add("Omar", ANGRY) == emoflow.Live(whole).add("Omar", ANGRY)


@pytest.mark.parametrize("alert", [0, 60, "0.6", None, float("nan")])
def test_a_threshold_outside_the_range_is_refused(whole, alert):
    with pytest.raises(emoflow.InputError, match="above 0 and at most 1"):
        emoflow.Live(whole, alert=alert)


def test_a_model_that_cannot_run_live_is_refused(tiny_model, server, cli):
    with pytest.raises(emoflow.ModelError, match="gold emotions"):
        emoflow.Live(emoflow.load(tiny_model, gold_emotions=True))
    refusal = cli("analyze", PARCEL, *server.flags, "--past-only")
    assert refusal.status == 1
    assert "reads only whole conversations" in refusal.err


def test_the_record_says_that_it_is_past_only(whole, tiny_model, cli):
    flags = ("--model", tiny_model, "--device", "cpu", "--format", "jsonl", "--past-only")
    assert json.loads(cli("analyze", PARCEL, *flags).out)["model"] == f"{whole.name}+past-only"
