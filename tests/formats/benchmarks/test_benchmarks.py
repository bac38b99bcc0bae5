"""The formats that benchmarks come in: SemEval, RECCON-style and ECF's pipes."""

import io
import json
import re
from dataclasses import replace

import pytest

from emoflow import Analysis, InputError, read
from emoflow.core.answer import Answer
from emoflow.formats.benchmarks import semeval

TURNS = [("Ana", "The oven broke again !", "neutral"), ("Ben", "Oh no | not now .", "sadness")]


def semeval_file(pairs, **extra):
    turns = [
        {"utterance_ID": id, "speaker": speaker, "text": text, "emotion": emotion, **extra}
        for id, (speaker, text, emotion) in enumerate(TURNS, 1)
    ]
    return json.dumps([{"conversation_ID": 7, "conversation": turns, "emotion-cause_pairs": pairs}])


def reccon_file(causes, quotes=None):
    turns = [
        {"turn": id, "speaker": speaker, "utterance": text, "emotion": emotion}
        for id, (speaker, text, emotion) in enumerate(TURNS, 1)
    ]
    turns[1] |= {
        "emotion": "Sad",
        "expanded emotion cause evidence": causes,
        "expanded emotion cause span": quotes,
    }
    return json.dumps({"7": [turns]}, indent=2)


PIPES = """7 2
(2,1)
1 | Ana | neutral | The oven broke again ! | Show: 00:01:02.500 - 00:01:04.000
2 | Ben | sadness | Oh no | not now . | Show: 00:01:04.000 - 00:01:05.000
"""


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (semeval_file([["2_sadness", "1_oven broke again !"]]), "oven broke again"),
        (semeval_file([["2_sadness", "1_1_5"]]), "oven broke again !"),
        (semeval_file([["2_sadness", "1"]]), None),
        (reccon_file([1], ["oven broke again !"]), "oven broke again"),
        (reccon_file([1]), None),
        (PIPES, None),
    ],
)
def test_every_format_gives_the_same_conversation(saved, content, words):
    (found,) = read(saved(content))
    assert found.id == "7"
    assert [(u.speaker, u.text, u.emotion) for u in found.utterances] == TURNS
    assert Answer.of(found).links == ((2, 1, "sadness"),)
    assert found.triplets[0].span_text == words


def test_pipes_keep_times_and_may_have_no_pairs(saved):
    (found,) = read(saved(PIPES.replace("(2,1)", "")))
    assert (found.utterances[0].start_s, found.utterances[0].end_s) == (62.5, 64)
    assert found.triplets == ()


def test_a_cause_outside_the_text_joins_no_graph(saved):
    (found,) = read(saved(reccon_file(["b"], ["b"])))
    assert found.triplets[0].cause_id is None
    assert Answer.of(found).links == found.flow.core_events == ()


def test_a_semeval_file_without_pairs_is_unlabelled(saved):
    (found,) = read(saved(semeval_file(None)))
    assert not isinstance(found, Analysis)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (semeval_file([["2_sadness", "1_the sink"]]), "'7': pair 1: the cause's words are not in"),
        (semeval_file([["2_sadness", "1_2_9"]]), "has no tokens (2, 9)"),
        (semeval_file([["sadness"]]), "pair 1: it cannot be read"),
        ('[{"conversation_ID": 7, "emotion-cause_pairs": []}]', "can only be the predictions"),
        (reccon_file([3]), "there is no utterance 3"),
        (reccon_file([1, 2], ["oven"]), "turn 2: it has 2 causes and 1 spans"),
        (PIPES.replace("7 2", "7 3"), "line 1, conversation '7': it has 2 turns, not 3"),
        (PIPES.replace("sadness", "blue"), "line 4: 'blue' is not an emotion"),
        (PIPES + PIPES, "two conversations have the id '7'"),
    ],
)
def test_refusals(saved, content, message):
    with pytest.raises(InputError, match=re.escape(message)):
        list(read(saved(content)))


@pytest.mark.parametrize(("extra", "cause"), [({}, "1_1_3"), ({"video_name": "a.mp4"}, "1")])
def test_a_submission_follows_its_subtask(saved, extra, cause):
    out = io.StringIO()
    semeval.write(read(saved(semeval_file([["2_sadness", "1_oven broke"]], **extra))), out)
    assert json.loads(out.getvalue()) == json.loads(semeval_file([["2_sadness", cause]], **extra))


def test_a_submission_cannot_repeat_an_id(saved):
    (found,) = read(saved(PIPES))
    with pytest.raises(InputError, match="also in another input"):
        semeval.write([found, replace(found, source="other")], io.StringIO())


def test_ecfs_two_formats_agree(data):
    pipes, nested = (
        list(read(data / "ecf" / name)) for name in ("test.txt", "test_data_pair.json")
    )
    assert [(c.id, Answer.of(c)) for c in pipes] == [(c.id, Answer.of(c)) for c in nested]
