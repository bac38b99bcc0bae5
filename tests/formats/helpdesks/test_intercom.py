import pytest

from tests.formats.vendors import GIL, UNA, intercom, intercom_part


def test_only_what_the_customer_saw_is_read(said, parsed, caplog):
    assert said(intercom()) == [
        ["Gil|<p>Locked out!</p>", "Fin|Please wait.", "Gil|Hello?", "Una|Fixed."]
    ]
    for reason in ("system lines", "private notes", "deleted messages", "messages with no text"):
        assert f"{reason}: 1" in caplog.text
    (found,) = parsed(intercom())
    assert [u.role for u in found.utterances] == ["customer", "agent", "customer", "agent"]
    assert found.utterances[0].skip == ((0, 3), (14, 18))
    assert found.utterances[0].sent_at == "2026-02-02T02:40:00+00:00"


@pytest.mark.parametrize(
    "wrap",
    [
        list,
        lambda chats: {"type": "conversation.list", "pages": {}, "conversations": chats},
        lambda chats: [{"conversations": [chat]} for chat in chats],
        lambda chats: [{"type": "notification_event", "data": {"item": chat}} for chat in chats],
    ],
)
def test_lists_pages_and_webhooks(parsed, wrap):
    assert [found.id for found in parsed(wrap([intercom("1"), intercom(2)]))] == ["1", "2"]


def test_missing_parts_are_reported(said, caplog):
    listed, cut = intercom("1"), intercom("2")
    del listed["conversation_parts"]
    cut["conversation_parts"]["total_count"] = 600
    assert said({"conversations": [listed, cut]})[0] == ["lead 7|<p>Locked out!</p>"]
    assert "fetch each by its id" in caplog.text
    assert "older parts" in caplog.text


def test_two_people_with_one_name_stay_apart(parsed):
    parts = [intercom_part("comment", a, "Hi") for a in (GIL, UNA | {"name": "Gil"})]
    assert parsed(intercom(parts=parts))[0].speakers[1:] == ("Gil (customer)", "Gil (agent)")


def test_a_ticket_opens_with_its_description(said):
    parts = [
        intercom_part("comment", UNA | {"id": "8"}, "Done."),
        intercom_part("comment", GIL, "Ta"),
    ]
    ticket = {
        "id": "3",
        "ticket_attributes": {"_default_description_": "Refund me"},
        "contacts": {"contacts": [{"type": "contact", "id": "7"}]},
        "ticket_parts": {"ticket_parts": parts},
    }
    assert said(ticket) == [["Gil|Refund me", "Una|Done.", "Gil|Ta"]]
