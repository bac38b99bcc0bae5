"""The example in docs/development.md: a new format is one module and one line of a table."""

import json
from types import ModuleType

import pytest

import emoflow
from emoflow.formats import registry
from tests.paths import ROOT

LOG = "<Ana> Hello\n* Ben joined\n<Ben> Hi, Ana\n"


@pytest.fixture
def irc(monkeypatch):
    section = (ROOT / "docs" / "development.md").read_text("utf-8").split("## Adding a format")[1]
    module = ModuleType("irc")
    exec(section.split("```python")[1].split("```")[0], vars(module))
    monkeypatch.setitem(registry.READERS, "irc", module)


@pytest.mark.usefixtures("irc")
def test_the_documented_reader_is_found_in_a_folder(saved, caplog):
    (conversation,) = emoflow.read(saved(LOG, "logs/today.log").parent)
    turns = [(utterance.speaker, utterance.text) for utterance in conversation.utterances]
    assert turns == [("Ana", "Hello"), ("Ben", "Hi, Ana")]
    assert "lines with no speaker: 1 (line 2)" in caplog.text


@pytest.mark.usefixtures("irc")
def test_the_command_takes_the_new_formats_name(cli, saved, tmp_path):
    result = cli("convert", saved(LOG), "--from", "irc", "-o", tmp_path / "out.jsonl")
    assert "read as irc" in result.err
    record = json.loads((tmp_path / "out.jsonl").read_text("utf-8"))
    assert [utterance["speaker"] for utterance in record["utterances"]] == ["Ana", "Ben"]
