"""One row a ticket, with its description beside its comments."""

import json

import pytest

from emoflow import InputError

EXPECTED = [["ana|It is late", "ben|Sorry; checking", "ana|Hurry!"], ["cy|It broke"]]
COMMENTS = [
    {"author": {"name": "ben"}, "body": "Sorry; checking"},
    {"author": "ana", "body": "Hurry!"},
]
TICKETS = [
    {"id": "S-1", "queue": "post", "requester": "ana", "description": "It is late"},
    {"id": "S-2", "requester": {"id": 7, "name": "cy"}, "description": "It broke"},
]
FILES = {
    "a thread in a cell": (
        "Ticket ID,queue,Requester,Description,Comments\n"
        'S-1,post,ana,It is late,"ben: Sorry; checking\nana: Hurry!"\nS-2,,cy,It broke,'
    ),
    "jira": (
        "Summary,Issue key,queue,Reporter,Reporter Id,Created,Description,Comment,Comment\n"
        "Late,S-1,post,Ana Li,ana,05/Mar/26 9:05 AM,It is late,"
        "05/Mar/26 9:10 AM;ben;Sorry; checking,05/Mar/26 1:20 PM;ana;Hurry!\n"
        "Broken,S-2,,cy,c7,05/Mar/26 9:07 AM,It broke,,"
    ),
    "a list of comments": [TICKETS[0] | {"comments": COMMENTS}, TICKETS[1] | {"comments": None}],
    "the description among them": "\n".join(
        json.dumps(ticket | {"comments": [{"author": who, "body": ticket["description"]}, *rest]})
        for ticket, who, rest in zip(TICKETS, ("ana", "cy"), (COMMENTS, []), strict=True)
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_the_description_opens_the_thread_once(said, parsed, name):
    assert said(FILES[name]) == EXPECTED
    first, second = parsed(FILES[name])
    assert (first.id, second.id, first.meta["queue"]) == ("S-1", "S-2", "post")


def test_jiras_times(parsed):
    times = [utterance.sent_at for utterance in parsed(FILES["jira"])[0].utterances]
    assert times == ["2026-03-05T09:05:00", "2026-03-05T09:10:00", "2026-03-05T13:20:00"]


def test_an_unsigned_comment_is_not_given_to_the_requester(said):
    content = "Requester,Description,Comments\nana,It is late,Refund sent"
    assert said(content) == [["ana|It is late", "None|Refund sent"]]


@pytest.mark.parametrize("name", FILES)
def test_a_named_text_column_is_read_alone(said, name):
    assert [len(found) for found in said(FILES[name], text_column="Description")] == [1, 1]


def test_lists_of_messages_with_no_ids(parsed, caplog):
    chats = [{"turns": [{"sender": "Ana", "text": "Late"}] * size} for size in (2, 0, 1)]
    assert [(found.id, len(found.utterances)) for found in parsed(chats)] == [("1", 2), ("3", 1)]
    assert "rows with no text: 1" in caplog.text
    with pytest.raises(InputError, match="item 4"):
        parsed([*chats, {"turns": ["Late"]}])


def test_a_post_opens_its_replies(said, caplog):
    reply = {"author": "ben", "text": "Sorry", "replies": [{"text": "Hurry!"}]}
    assert said([{"author": "ana", "text": "Late", "replies": [reply]}]) == [
        ["ana|Late", "ben|Sorry"]
    ]
    assert "nested deeper, under 'replies'" in caplog.text


def test_one_ticket_alone(said):
    assert said(TICKETS[0] | {"comments": COMMENTS}) == EXPECTED[:1]
    assert said(TICKETS[1] | {"comments": []}) == EXPECTED[1:]


def test_a_description_is_no_thread_and_fills_no_empty_comment(said):
    form = 'Requester,Description,Comments\nana,"Order: 12\nColour: red",'
    assert said(form) == [["ana|Order: 12\nColour: red"]]
    rows = "Ticket,Author,Description,Comments\n1,ben,It is late,\n1,ana,It is late,Hurry!"
    assert said(rows) == [["ana|Hurry!"]]
