import json
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

import msgspec

import emoflow
from emoflow.core import conversation, emotions
from emoflow.models import families, manifest, names
from tests.paths import ROOT


def test_the_family_in_the_docs_is_one_module_and_one_line(monkeypatch, saved, cli):
    section = (ROOT / "docs/development.md").read_text("utf-8").split("## Adding a model family")[1]
    module = ModuleType("keywords")
    for source in (conversation, emotions, families, manifest, names):
        vars(module).update({k: v for k, v in vars(source).items() if not k.startswith("_")})
    vars(module).update(
        Iterable=Iterable, Iterator=Iterator, Path=Path, dataclass=dataclass, msgspec=msgspec
    )
    monkeypatch.setitem(sys.modules, "keywords", module)
    exec(section.split("```python")[1].split("```")[0], vars(module))
    monkeypatch.setitem(families.FAMILIES, "keywords", families.Family("keywords"))

    content = {"version": 1, "family": "keywords", "name": "mine", "words": {"great": "joy"}}
    folder = saved(json.dumps(content), "model/manifest.json").parent
    chat = saved("Ana: Hello\nBo: Great news\nAna: Tell me\n", "chat.txt")
    result = cli("analyze", chat, "--model", folder, "--format", "jsonl")
    analysis = emoflow.from_record(json.loads(result.out))
    assert analysis.emotions == ("neutral", "joy", "neutral")
    assert analysis.model.startswith("mine@")
