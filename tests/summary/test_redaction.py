"""With the real name recogniser. All people and numbers here are invented."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import emoflow
from emoflow.summary.identifiers import find_identifiers
from emoflow.summary.redaction import MASK, Redactor
from tests.summary.tickets import LATE, chat

SPEAKERS = ["Will Ng", "Bill Green", "Customer", "王小明"]


@pytest.fixture(scope="module")
def redactor():
    return Redactor(SPEAKERS)


def plain_and_masked(example):
    """What is between « and » should be masked."""
    masked = re.sub("«(.*?)»", lambda match: re.sub(r"\S", MASK, match[1]), example)
    return re.sub("[«»]", "", example), masked


@pytest.mark.parametrize(
    "example",
    [
        "Will you send the bill? I will wait.",
        "I spoke to «Will» and to «Bill» about the bill.",
        "Your colleague «Priya Raman» promised a refund.",
        "Don't worry. Please ask «Don».",
        "i spoke to «john» yesterday",
        "that was «bill green» with a green bill",
        "Hi «Mpho», we are looking into it. ^«Sena»",
        "See this page. «https://example.org/help/how-to-change-your-booking» «Sasha»",
        "我是«王小明»啊",
        "Send it to «12 Elm Street, Leeds LS1 4AB» please.",
        "The customer in Tier 1 was charged $1,250.00 twice in 2025, at 10:30.",
    ],
)
def test_what_is_masked(redactor, example):
    plain, masked = plain_and_masked(example)
    assert redactor.mask(plain, frozenset({"will", "bill"})) == masked


@pytest.mark.parametrize(
    "example",
    [
        "write to «kim.lee@example.org» or «kim dot lee at example dot com»",
        "call «+44 (0)20 7946 0958» or «555-0134»",
        "it is «five five five oh one three»",
        "order «41», ticket #«7», booking «QXWZRT», parcel «AB12CD34»",
        "my PS4 with 16gb was 3 days on the road, and order 2 days late",
        "see «https://example.org/u/kim» or ask «@kim»",
    ],
)
def test_identifiers_are_found_by_their_form(example):
    plain, masked = plain_and_masked(example)
    found = {position for span in find_identifiers(plain) for position in range(*span)}
    assert "".join(MASK if n in found and c != " " else c for n, c in enumerate(plain)) == masked


@settings(max_examples=15)
@given(st.text(["a", "Z", "é", "ß", "İ", "@", ".", " ", "\n", "王", "\ud83d"]))
def test_masking_keeps_every_position(redactor, text):
    masked = redactor.mask(text)
    assert all(new in (old, MASK) for old, new in zip(text, masked, strict=True))
    assert "@" not in masked


def test_only_a_group_that_identifies_someone_is_renamed():
    queues = ("Tier 1", "2026-Q1", "billing", "Maria Lopez", "zoe.marsh", "kim@example.org")
    analyses = [emoflow.from_record(chat(queue, LATE[0], queue=queue)) for queue in queues]
    names = {
        group["name"] for group in emoflow.summarize(analyses, by="queue", redact=True)["groups"]
    }
    assert {name for name in names if not name.startswith("group ")} == set(queues[:3])
    assert len(names) == len(queues)


@pytest.mark.parametrize("format", ["text", "csv", "json", "html"])
def test_no_format_keeps_a_name_an_address_or_a_number(cli, written, format):
    words = "Dmitri Volkov lost ZOE marsh's parcel 555-0134 at 7 Quarry Road, mail z.m@example"
    records = [chat(f"ticket-555013{n}", words, queue="Zoë Marsh") for n in range(2)]
    for record in records:
        first = record["utterances"][0]
        first |= {"text": f"{words}.org\n--\nAcme Ltd", "cues": {"audio": "Marsh"}}
        first["skip"] = [[len(words) + 4, len(words) + 16]]
    flags = ["--redact", "--by", "queue", "--speaker", "Zoë Marsh", "--format", format]
    out = cli("summarize", written(*records), *flags).out.lower()
    assert "parcel" in out
    private = ("zoe", "zoë", "zo\\u00eb", "marsh", "bill", "dmitri", "volkov", "quarry", "555")
    assert [word for word in (*private, "z.m@", "acme") if word in out] == []
