import pytest
from hypothesis import given

import emoflow
from emoflow.core.triage import Reason, Triage, ending
from tests import strategies
from tests.chats import chat, scores, turn

ANGRY = turn("Kim", "This is the third time!", "frustration")
REPLY = turn("Lee", "I have reset it.")


def test_triage_says_where_the_upset_began_and_peaked_and_why():
    triage = chat(
        turn("Kim", "I was charged twice for one order.", scores=scores(sadness=0.3)),
        turn("Lee", "Have you read the FAQ?", scores=scores()),
        turn("Kim", "I already did.", "frustration", 2, scores=scores(anger=0.6)),
        turn("Kim", "Useless!", "anger", (1, "charged twice"), scores=scores(anger=0.9)),
        turn("Kim", "Well?", "frustration", 2, scores=scores(anger=0.5)),
    ).triage
    assert (triage.first_id, triage.peak_id, triage.ending) == (3, 4, "upset")
    assert triage.reason == Reason(1, "charged twice")


def test_the_reason_is_what_another_said_if_the_speaker_gave_none():
    analysis = chat(turn("Lee", "The visit is off."), turn("Kim", "No!", "anger", 1))
    assert analysis.triage.reason == Reason(1, "The visit is off.")
    assert chat(ANGRY).triage.reason is None


def test_only_customers_count_where_there_are_roles():
    rude_agent = turn("Lee", "Stop calling!", "anger")
    calm = Triage(0, None, None, "calm", None)
    assert chat(turn("Kim", "Hello"), rude_agent, turn("Bo", "Ugh", "anger")).triage == calm
    assert chat(turn("Bo", "Hello"), rude_agent).triage == calm
    assert chat(turn("Bo", "Hello"), rude_agent | {"role": None}).triage.first_id == 2


def test_repeated_upset_outranks_one_outburst_and_any_length_of_calm():
    def score(*upsets):
        return chat(*(turn("Kim", "…", scores=scores(anger=each)) for each in upsets)).triage.score

    assert score(*[0.05] * 1000) < score(0.95) < score(0.8, 0.8) < score(0.8, 0.8, 0.8) < 1


def test_gold_labels_with_emotions_only_in_triplets_count():
    triplet = {"emotion_id": 1, "cause_id": 1, "emotion": "fear"}
    gold = emoflow.from_record({"utterances": [{"text": "Is it lost?"}], "triplets": [triplet]})
    assert gold.triage.score == chat(ANGRY).triage.score > 0


@pytest.mark.parametrize(
    ("text", "label", "expected"),
    [
        ("Oh, what a weight off.", "relief", "recovered"),
        ("Das ist so lieb von Ihnen.", "gratitude", "recovered"),
        ("ok that worked", "neutral", "recovered"),
        ("It’s working now. Can I keep the old one?", "neutral", "recovered"),
        ("Brilliant, thank you!", "joy", "recovered"),
        ("Thanks", "joy", "unclear"),
        ("lol", "joy", "unclear"),
        ("Thanks a lot! I hope the new card comes soon.", "gratitude", "unclear"),
        ("Thank you so much. Where do I get the refund?", "gratitude", "unclear"),
        ("ok thank you so much", "neutral", "unclear"),
        ("My order number is 5518.", "neutral", "unclear"),
        ("It's not fixed now", "neutral", "unclear"),
        ("Is it working now?", "neutral", "unclear"),
        ("I hope it works", "neutral", "unclear"),
        ("Let me know when it is fixed", "neutral", "unclear"),
        ("It worked yesterday", "neutral", "unclear"),
        ("Great, it works now. Two weeks late.", "frustration", "upset"),
    ],
)
def test_a_recovery_needs_evidence(text, label, expected):
    assert chat(ANGRY, REPLY, turn("Kim", text, label)).triage.ending == expected


def test_the_evidence_is_the_upset_speakers_own_and_comes_after_the_upset():
    relieved = turn("Kim", "Phew.", "relief")
    assert chat(ANGRY, turn("Ada", "Phew.", "relief")).triage.ending == "upset"
    assert chat(ANGRY, relieved, ANGRY, turn("Kim", "Bye")).triage.ending == "unclear"
    assert chat(ANGRY, relieved, turn("Kim", "Bye")).triage.ending == "recovered"
    assert chat(relieved).triage.ending == "calm"
    quoted = turn("Kim", "Bye\n> It works now", skip=[[4, 18]])
    assert chat(ANGRY, quoted).triage.ending == "unclear"


def test_the_ending_of_chosen_turns():
    analysis = chat(ANGRY, turn("Ada", "Ugh", "anger"), REPLY, turn("Kim", "Phew.", "relief"))
    endings = {
        name: ending([u for u in analysis.utterances if u.speaker == name], analysis.emotions)
        for name in ("Kim", "Ada", "Lee")
    }
    assert endings == {"Kim": "recovered", "Ada": "upset", "Lee": "calm"}
    assert analysis.triage.ending == "upset"


@given(strategies.analyses())
def test_the_fields_agree_with_each_other(analysis):
    triage = analysis.triage
    assert 0 <= triage.score <= 1
    assert (triage.ending == "calm") == (triage.first_id is None) == (triage.score == 0)
    if triage.first_id:
        assert triage.first_id <= triage.peak_id
    if triage.reason:
        assert triage.reason.span_text in analysis.utterance(triage.reason.cause_id).text
