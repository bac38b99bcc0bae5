"""ChatGPT's and Claude's data exports."""

import json
import zipfile

import pytest

import emoflow
from tests.formats.vendors import chatgpt, chatgpt_node, claude, claude_message

OPENING = ["user|It crashed!", "assistant|Restart Vim."]


def test_chatgpt_gives_what_the_user_saw(said, parsed, caplog):
    assert said([chatgpt()]) == [[*OPENING, "user|Thanks!"]]
    assert "messages on other branches: 1; system and tool messages: 4" in caplog.text
    (found,) = parsed(chatgpt())
    assert (found.id, found.meta) == ("c1", {"title": "Crash"})
    assert [u.role for u in found.utterances] == ["customer", "agent", "customer"]
    assert found.utterances[1].sent_at == "2026-02-02T02:40:00.500000+00:00"


@pytest.mark.parametrize(("current", "last"), [("Q2", "No."), (None, "Thanks!"), ("x", "Thanks!")])
def test_chatgpt_follows_the_current_branch_or_else_the_newest(said, current, last):
    assert said(chatgpt(current_node=current)) == [[*OPENING, f"user|{last}"]]


@pytest.mark.parametrize("current", ["b", None])
def test_a_loop_of_parents_ends(said, current):
    mapping = {"a": chatgpt_node("b", "user", "Hi"), "b": chatgpt_node("a", "assistant", "Yes?")}
    assert said(chatgpt(mapping=mapping, current_node=current)) == [["user|Hi", "assistant|Yes?"]]


def test_claude_reads_one_branch_without_reasoning(said):
    assert said([claude()]) == [["human|It crashed!", "assistant|Retry."]]
    assert said(claude(current_leaf_message_uuid="old"))[0][1] == "assistant|Give up."


def test_claudes_older_exports_have_no_links_and_no_blocks(said):
    notice = "```\nThis block is not supported on your current device yet.\n```\n\n"
    texts = ["Hi", f"{notice}<antThinking>Hm.</antThinking>\nYes?", "", "Bye"]
    messages = [
        claude_message(str(n), None, ["human", "assistant"][n % 2], text)
        for n, text in enumerate(texts)
    ]
    chats = [claude("empty", chat_messages=[]), claude(chat_messages=messages)]
    assert said(chats) == [["human|Hi", "assistant|Yes?", "assistant|Bye"]]


@pytest.mark.parametrize("chat", [chatgpt, claude])
def test_lists_wrappers_and_lines(parsed, chat):
    chats = [chat("a"), chat("b")]
    for content in (chats, {"conversations": chats}, "\n".join(map(json.dumps, chats))):
        assert [found.id for found in parsed(content)] == ["a", "b"]


@pytest.mark.parametrize("chat", [chatgpt, claude])
def test_a_whole_export_gives_only_its_chats(tmp_path, caplog, chat):
    members = {
        "conversations-000.json": [chat("a")],
        "conversations-001.json": [chat("b")],
        "message_feedback.json": [{"id": "f", "conversation_id": "a", "content": "{}"}],
        "projects.json": [{"name": "Thesis", "description": "My notes"}],
        "file-0123456789abcdefghijkl-notes.json": [{"speaker": "Ana", "text": "An upload"}],
        "users.json": [{"uuid": "u", "full_name": "Ana"}],
    }
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        archive.writestr("export/chat.html", "<html>")
        for name, content in members.items():
            archive.writestr(f"export/{name}", json.dumps(content))
    assert [found.id for found in emoflow.read(tmp_path / "export.zip")] == ["a", "b"]
    assert "left out the export's other files: export/chat.html" in caplog.text
