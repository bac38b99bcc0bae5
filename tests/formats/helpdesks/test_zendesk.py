import json

import pytest

import emoflow
from tests.formats.vendors import ZENDESK_COMMENTS as COMMENTS
from tests.formats.vendors import ZENDESK_USERS as USERS
from tests.formats.vendors import zendesk_events, zendesk_ticket

NAMED = zendesk_ticket(requester=USERS[0], assignee=USERS[1], comments=COMMENTS)
SHAPES = {
    "the full export": NAMED,
    "a list": [NAMED],
    "a page of tickets": {"tickets": [zendesk_ticket(comments=COMMENTS)], "users": USERS},
    "a search": {"results": [NAMED]},
    "comments beside": {"ticket": zendesk_ticket(), "comments": COMMENTS[::-1], "users": USERS},
    "comments with ids": {
        "tickets": [zendesk_ticket()],
        "comments": [comment | {"ticket_id": 5} for comment in COMMENTS],
        "users": USERS,
    },
    "comments by id": {"tickets": [zendesk_ticket()], "comments": {"5": COMMENTS}, "users": USERS},
    "a nested response": NAMED | {"comments": {"comments": COMMENTS, "count": 4}},
    "no first comment": NAMED | {"comments": COMMENTS[1:]},
    "overlapping events": [zendesk_events(COMMENTS[:2]), zendesk_events(COMMENTS)],
    "audits": {
        "audits": [
            {"ticket_id": 5, "created_at": c["created_at"], "events": [c | {"type": "Comment"}]}
            for c in COMMENTS
        ],
        "users": USERS,
    },
}


def turns(conversation):
    return [(u.speaker, u.role, u.text) for u in conversation.utterances]


EXPECTED = [("Ana", "customer", "Late!"), ("Ben", "agent", "Sorry.")]


@pytest.mark.parametrize("name", SHAPES)
def test_every_shape_gives_the_public_comments(parsed, caplog, name):
    (found,) = parsed(SHAPES[name])
    assert (found.id, turns(found)) == ("5", EXPECTED)
    assert "private notes: 1" in caplog.text
    assert "system lines: 1" in caplog.text


def test_lines_take_names_from_the_users_beside_them(saved):
    tickets = [zendesk_ticket(4, comments=[]), zendesk_ticket(comments=COMMENTS)]
    path = saved("\n".join(map(json.dumps, tickets)), "tickets.json")
    first, second = emoflow.read(path)
    assert turns(second) == [("1", "customer", "Late!"), ("2", "agent", "Sorry.")]
    assert (turns(first), first.meta["subject"]) == ([("1", "customer", "Late!")], "Parcel")
    saved(json.dumps({"users": USERS}), "users.json")
    assert turns(list(emoflow.read(path.parent))[1]) == EXPECTED


def test_pages_of_comments_are_one_ticket_until_the_last_page(said, caplog):
    first = {"comments": COMMENTS[:1], "next_page": "https://example.com/2"}
    last = {"comments": COMMENTS[3:], "next_page": None}
    assert said([first, last, last]) == [["1|Late!", "2|Sorry."], ["2|Sorry."]]
    assert "there are more" not in caplog.text
    said(first)
    assert "there are more" in caplog.text


def test_pages_of_events_in_a_folder_are_joined(saved, tmp_path):
    saved(json.dumps(zendesk_events(COMMENTS[:1])), "1.json")
    saved(json.dumps(zendesk_events(COMMENTS[1:])), "2.json")
    assert [turns(found) for found in emoflow.read(tmp_path)] == [EXPECTED]


def test_a_named_column_or_format_reads_it_as_a_table(said):
    assert said([NAMED], text_column="subject") == [["Ana|Parcel"]]
    assert "2|VIP" in said([NAMED], format="json-rows")[0]
