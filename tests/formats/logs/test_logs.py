import json

import pytest

import emoflow

MESSAGES = [
    {"role": "system", "content": "Be brief."},
    {
        "role": "user",
        "content": [{"type": "text", "text": "It broke"}, {"type": "image_url", "image_url": {}}],
    },
    {"role": "assistant", "content": None},
    {"role": "tool", "content": "{}"},
    {"role": "assistant", "name": "Helper", "content": "Sorry"},
]


@pytest.mark.parametrize("content", [{"messages": MESSAGES}, [{"messages": MESSAGES}], MESSAGES])
def test_openai(said, content):
    assert said(content) == [["user|It broke", "Helper|Sorry"]]


def test_ids_roles_and_other_keys(parsed):
    (found,) = parsed({"id": 4, "rating": 1, "messages": MESSAGES})
    assert (found.id, found.meta) == ("4", {"rating": 1})
    assert [u.role for u in found.utterances] == ["customer", "agent"]


def test_sharegpt(said):
    turns = [{"from": who, "value": "x"} for who in ("system", "human", "function_call", "gpt")]
    assert said([{"conversations": turns}] * 2) == [["human|x", "gpt|x"]] * 2


@pytest.mark.parametrize(("thread", "who"), [("conversation_id", "speaker"), ("root", "user")])
def test_a_convokit_folder(saved, tmp_path, caplog, thread, who):
    posts = [
        ("b", "a", "[deleted]", "Why?", 2),
        ("x", "x", "Cy", "[removed]", 3),
        ("a", "a", "Ana", "I left", 1),
    ]
    lines = (
        json.dumps(
            {
                "id": id,
                thread: root,
                who: name,
                "text": text,
                "timestamp": time,
                "reply-to": None,
                "meta": {"score": time},
            }
        )
        for id, root, name, text, time in posts
    )
    saved("\n".join(lines), "utterances.jsonl")
    saved('{"Ana": {"meta": {}}}', "speakers.json")
    (found,) = emoflow.read(tmp_path)
    assert [(u.speaker, u.text, u.meta["score"]) for u in found.utterances] == [
        ("Ana", "I left", 1),
        (None, "Why?", 2),
    ]
    assert "speakers.json" not in caplog.text


def test_meld(data):
    found = list(emoflow.read(data / "meld" / "dev_sent_emo.csv"))
    assert (len(found), sum(len(c.utterances) for c in found)) == (114, 1109)
    assert all(
        u.emotion and u.speaker and u.start_s is not None for c in found for u in c.utterances
    )


QUESTION = {"role": "user", "parts": [{"text": "Why?"}]}
ANSWER = {
    "role": "model",
    "parts": [
        {"text": "Hidden", "thought": True},
        {"type": "reasoning", "text": "Hidden"},
        {"type": "reasoning", "content": "Hidden"},
        {"type": "tool_result", "content": "Hidden"},
        {"type": "text", "content": "Sorry."},
    ],
}


@pytest.mark.parametrize(
    "log",
    [
        {"messages": [QUESTION, ANSWER]},
        {"contents": [QUESTION, ANSWER]},
        {"gen_ai.input.messages": [QUESTION], "gen_ai.output.messages": [ANSWER]},
        {
            "name": "chat",
            "attributes": {
                "gen_ai.input.messages": json.dumps([QUESTION]),
                "gen_ai.output.messages": json.dumps([ANSWER]),
            },
        },
        [QUESTION | {"id": "1"}, ANSWER | {"id": "2", "content": ""}],
        [{"role": "user", "parts": ["Why?"]}, ANSWER],
        [{"session_id": 1, **message} for message in (QUESTION, ANSWER)],
    ],
    ids=range(7),
)
def test_messages_as_parts(said, log):
    assert said(log) == [["user|Why?", "model|Sorry."]]
