"""Python, the command line and the service give the same results for the same call."""

import json

import pytest

import emoflow
from emoflow.pipeline.options import READING_OPTIONS
from emoflow.pipeline.writers import ROWS, WRITERS
from tests.paths import PARCEL, ROOT
from tests.serving import serving

TABLE = """\
case,by,kind,at,words
7,Kim,customer,2026-03-04 09:00,I am furious!
8,Bea,agent,2026-03-04 09:01,Hi.
"""
CHAT = """\
3/4/26, 09:00 - Kim: It broke again!
3/4/26, 10:00 - Bea: Which part?
4/4/26, 10:00 - Kim: All.
"""
COLUMNS = {"text": "words", "speaker": "by", "conversation": "case", "time": "at", "role": "kind"}
BY_COLUMN = {f"{job}_column": name for job, name in COLUMNS.items()}

# The file, its options as they are typed, and the same as keywords of `emoflow.read`.
CASES = {
    "a transcript": (PARCEL.read_text(), {}, {}),
    "tickets": ((ROOT / "examples" / "tickets.csv").read_text(), {}, {}),
    "a record": ('{"utterances": [{"speaker": "Kim", "text": "I love it!"}]}', {}, {}),
    "columns": (TABLE, BY_COLUMN, BY_COLUMN),
    "a named format": ("Kim: No!\nBea: Yes.\n", {"from": "transcript"}, {"format": "transcript"}),
    "times": (CHAT, {"gap": "30m", "date_order": "dmy"}, {"gap": "30m", "date_order": "dmy"}),
    "roles": (
        "Kim: No!\nBea: Yes.\n",
        {"speaker_role": ["Bea=agent", "*=customer"]},
        {"speaker_roles": {"Bea": "agent", "*": "customer"}},
    ),
}


@pytest.fixture(scope="module")
def service(model):
    with serving() as running:
        yield running


def flags(options):
    for name, value in options.items():
        for each in value if isinstance(value, list) else [value]:
            yield f"--{name.replace('_', '-')}={each}"


def test_the_cases_use_every_reading_option():
    used = {name for _, options, _ in CASES.values() for name in options}
    assert used == {option.name for option in READING_OPTIONS}


@pytest.mark.parametrize("case", CASES)
def test_the_three_entry_points_give_the_same_records(case, model, service, cli, saved):
    content, options, keywords = CASES[case]
    path = saved(content)

    from_python = [emoflow.to_record(a) for a in model.analyze(emoflow.read(path, **keywords))]
    printed = cli("analyze", path, "--format", "jsonl", *flags(options)).out
    reply = service.post(data=content.encode(), params=options | {"name": path.as_posix()})

    assert from_python
    assert [json.loads(line) for line in printed.splitlines()] == from_python
    assert reply.json()["records"] == from_python


@pytest.mark.parametrize("format", sorted(set(WRITERS) - {"xlsx"}))
def test_the_service_writes_what_the_command_writes(format, service, cli, tmp_path):
    assert cli("analyze", PARCEL, "--format", format, "-o", tmp_path / "out").status == 0
    query = {"format": format, "name": PARCEL.as_posix()}
    reply = service.post(data=PARCEL.read_bytes(), params=query)
    assert reply.content == (tmp_path / "out").read_bytes()
    assert reply.headers["content-type"].startswith(WRITERS[format].media_type)


@pytest.mark.parametrize("rows", ROWS)
def test_the_service_writes_the_same_rows(rows, service, cli, tmp_path):
    assert cli("analyze", PARCEL, "--rows", rows, "-o", tmp_path / "out.csv").status == 0
    query = {"format": "csv", "rows": rows, "name": PARCEL.as_posix()}
    reply = service.post(data=PARCEL.read_bytes(), params=query)
    assert reply.content == (tmp_path / "out.csv").read_bytes()
    (warning,) = service.post(data="Kim: Hi.", params={"rows": rows}).json()["warnings"]
    assert "it needs format=csv" in warning


def test_the_service_warns_of_a_parameter_that_it_does_not_know(service):
    (warning,) = service.post(data="Kim: Hi.", params={"speaker_roles": "x"}).json()["warnings"]
    assert "speaker_roles" in warning
    assert "was ignored; use " in warning
    report = service.post(data="Kim: Hi.", params={"format": "html", "gaps": "1h"})
    assert "gaps" in report.headers["Emoflow-Warnings"]


def test_a_bad_option_gets_the_same_message_everywhere(service, cli):
    with pytest.raises(emoflow.InputError) as refusal:
        emoflow.read(PARCEL, gap="30")
    assert str(refusal.value) in cli("analyze", PARCEL, "--gap", "30").err
    assert service.post(data="Kim: Hi.", params={"gap": "30"}).json()["detail"] == str(
        refusal.value
    )
