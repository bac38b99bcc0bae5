import dataclasses
import re

import pytest

from emoflow import Analysis, Triplet, Utterance
from emoflow.core import schema
from emoflow.report.rows import TABLES
from emoflow.web.service import schema as http
from tests.paths import ROOT


def documented_keys(page, heading):
    """The names in the first column of the table under this heading."""
    section = (ROOT / "docs" / page).read_text("utf-8").split(f"{heading}\n")[1].split("\n#")[0]
    first_cells = [line.split("|")[1] for line in section.splitlines() if line.startswith("|")]
    return [key for cell in first_cells for key in re.findall(r"`([\w.]+)`", cell)]


@pytest.mark.parametrize(
    ("heading", "fields", "kept_as_unknown"),
    [
        ("# Records", schema.RECORD, []),
        ("## An utterance", schema.UTTERANCE, ["trouble"]),
        ("## A triplet", schema.TRIPLET, []),
    ],
)
def test_the_docs_list_every_field_once(heading, fields, kept_as_unknown):
    expected = [field.name for field in fields] + kept_as_unknown
    assert sorted(documented_keys("records.md", heading)) == sorted(expected)


@pytest.mark.parametrize(
    ("kind", "fields"),
    [(Analysis, schema.RECORD), (Utterance, schema.UTTERANCE), (Triplet, schema.TRIPLET)],
)
def test_every_attribute_is_a_field(kind, fields):
    stored = {field.name for field in fields if not field.derive} - {"schema"}
    assert {attribute.name for attribute in dataclasses.fields(kind)} == stored | {"extra"}


def test_the_sheets_keep_their_released_columns_in_order():
    released = (
        "source conversation emotion confidence cause_words core_event emotion_id emotion_speaker"
        " emotion_role emotion_text emotion_sent_at emotion_start_s emotion_end_s cause_id"
        " cause_speaker cause_role cause_text cause_sent_at cause_start_s cause_end_s span_start"
        " span_end model"
    ).split()
    assert [column for column in TABLES["triplets"].columns if column in released] == released


def test_the_service_promises_the_keys_that_it_always_writes():
    models = http.Answer.model_json_schema()["$defs"]
    assert {name: model["required"] for name, model in models.items()} == {
        "Record": ["schema", "id", "source", "model", "meta", "utterances"],
        "Utterance": ["id", "speaker", "text"],
        "Triplet": ["emotion_id", "cause_id", "emotion"],
    }
    assert models["Triplet"]["properties"]["cause_id"]["type"] == "integer"
    assert list(models["Utterance"]["properties"]) == [field.name for field in schema.UTTERANCE]
