import io
import re

from hypothesis import given

from emoflow import from_record, read
from emoflow.report import terminal
from tests import strategies
from tests.chats import chat, turn
from tests.paths import LABELLED


def view(analysis):
    out = io.StringIO()
    terminal.write([analysis], out)
    return out.getvalue()


def example(id):
    return next(found for found in read(LABELLED) if found.id == id)


def test_the_view():
    assert view(example("launch")).splitlines()[1:] == [
        "Ends upset · began at turn 3, worst at turn 3 · score 0.20",
        "Reason: “The backups are untested” (3)",
        "",
        "Moments",
        "  1  turns 1–3: “The launch has moved to tomorrow” (1)",
        "     → surprise in Tom (2), fear in Raj (3)",
        "",
        "Who felt what, and why",
        "  1  Ines: The launch has moved to tomorrow.",
        "  2  Tom: Tomorrow? What?",
        "       surprise ← “The launch has moved to tomorrow” (1)",
        "  3  Raj: The backups are untested. I'm scared we will lose data.",
        "       fear ← “The launch has moved to tomorrow” (1)",
        "            ← “The backups are untested” (3)",
        "  4  Ines: Then we test them today.",
        "",
        "Emotion shifts",
        "  Ines: neutral throughout",
        "  Tom: surprise throughout",
        "  Raj: fear throughout",
        "",
        "Core events",
        "  1  Ines: “The launch has moved to tomorrow” → surprise in Tom (2), fear in Raj (3)",
        "  3  Raj: “The backups are untested” → fear in Raj (3)",
    ]


def test_a_calm_conversation_says_so():
    assert "\nCalm: nobody is upset · score 0.00\n\nWho felt" in view(chat(turn("Bo", "Hello")))
    assert "Calm: no customer is upset" in view(chat(turn("Kim", "Hi"), turn("Lee", "No", "anger")))


def test_the_finer_feeling_is_shown_unless_the_emotion_was_corrected():
    again = turn("Kim", "Again?", "frustration", 1)
    shown = view(chat(again, again, again | {"emotion": "fear"}))
    assert "→ frustration in Kim (1, 2), fear in Kim (3)" in shown
    assert "frustration ← “Again?” (1)" in shown


def test_shifts_are_given_by_speaker():
    assert "  Sol: sadness → joy (4)\n" in view(example("leaving"))


def test_cause_words_are_underlined_in_the_emotions_colour(monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert "There is \x1b[1;4;32ma dead fly in my soup\x1b[0m." in view(example("lunch"))


def test_users_text_stays_text():
    turn = {"speaker": "\x1b[2J", "text": "[red]a[/red] :smile: \x1b]0;x\x07\x9b\u202e"}
    shown = view(from_record({"id": "\x1b[1m", "utterances": [turn], "triplets": []}))
    assert "[red]a[/red] :smile:" in shown
    assert not re.search("[\x1b\x07\x9b\u202e]", shown)


@given(strategies.analyses())
def test_any_analysis_shows_with_no_control_character(analysis):
    shown = view(analysis)
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f]", shown)
    assert ("speaker is unknown" in shown) == (None in analysis.speakers)
