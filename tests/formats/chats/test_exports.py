"""Slack, Telegram and Discord."""

import json
import shutil

import pytest

import emoflow

DAY = 86_400


def post(offset, user, text, thread=None, **others):
    fields = {"type": "message", "ts": f"{1770000000 + offset}.000100", "user": user, "text": text}
    return (
        fields | others | ({} if thread is None else {"thread_ts": f"{1770000000 + thread}.000100"})
    )


@pytest.fixture
def export(saved, tmp_path):
    files = {
        "users.json": [{"id": "U1", "name": "ana", "real_name": "Ana Ruiz"}],
        "channels.json": [{"id": "C1", "name": "help"}],
        "help/2026-02-02.json": [
            post(0, "U2", "joined", subtype="channel_join"),
            post(1, "U1", "Down &amp; out &lt;3", thread=1),
            post(
                2,
                "U2",
                "<!here> <@U1> see <https://example.org|this> in <#C1|help>",
                user_profile={"real_name": "Ben"},
            ),
            post(3, None, "Build failed", subtype="bot_message", username="CI"),
        ],
        "help/2026-02-03.json": [
            post(DAY, "U2", "Fixed", thread=1),
            post(DAY + 1, "U9", "Morning"),
        ],
    }
    for name, content in files.items():
        saved(json.dumps(content), f"export/{name}")
    return tmp_path / "export"


@pytest.mark.parametrize("form", ["folder", "channel", "zip"])
def test_slack_threads_cross_days(export, form, caplog):
    path = {"folder": export, "channel": export / "help"}.get(form) or shutil.make_archive(
        export, "zip", export
    )
    assert [[f"{u.speaker}|{u.text}" for u in c.utterances] for c in emoflow.read(path)] == [
        ["Ana Ruiz|Down & out <3", "Ben|Fixed"],
        ["Ben|@here @Ana Ruiz see this in #help", "CI|Build failed"],
        ["U9|Morning"],
    ]
    assert [record.getMessage().split(": ", 1)[1] for record in caplog.records] == [
        "left out system lines: 1"
    ]


def test_a_slack_day_file_finds_its_users(export):
    assert next(emoflow.read(export / "help" / "2026-02-02.json")).speakers == ("Ana Ruiz",)


CHAT = {
    "name": "Ben",
    "id": 5,
    "messages": [
        {"type": "service", "date": "2026-03-14T09:00:00", "text": ""},
        {
            "type": "message",
            "date": "2026-03-14T09:01:00",
            "from": "Ana",
            "text": ["So ", {"type": "bold", "text": "late"}],
        },
        {
            "type": "message",
            "date_unixtime": "1773478920",
            "from": None,
            "from_id": "user7",
            "text": "Sorry",
        },
        {
            "type": "message",
            "date": "2026-03-14T09:03:00",
            "from": "Ana",
            "text": "",
            "photo": "a.jpg",
        },
    ],
}


def test_telegram(said):
    one = ["Ana|So late", "user7|Sorry"]
    assert said(CHAT) == [one]
    assert said({"chats": {"list": [CHAT]}, "left_chats": {"list": [CHAT | {"id": 6}]}}) == [
        one,
        one,
    ]


def test_discord(said):
    def message(kind, content, day=14, **author):
        return {
            "type": kind,
            "timestamp": f"2026-03-{day}T09:00:00.5+01:00",
            "content": content,
            "author": author,
        }

    messages = [
        message("Default", "Hi", name="ana1", nickname="Ana"),
        message("ChannelPinnedMessage", "Pinned a message.", name="ben"),
        message("Reply", "Hello", name="ben"),
        message("Default", "", name="ben"),
        message("Default", "Again", 20, name="ben"),
    ]
    export = {"guild": {}, "channel": {"name": "help"}, "messages": messages}
    assert said(export) == [["Ana|Hi", "ben|Hello"], ["ben|Again"]]


def test_a_malformed_export_names_the_place(said):
    with pytest.raises(emoflow.InputError, match=r"got `int` - at `\$.messages\[4\].text`"):
        said(CHAT | {"messages": [*CHAT["messages"], {"text": 7}]})


def test_null_text_and_another_letter_case(said):
    odd = [{"type": "message", "text": None}, {"type": "Message", "from": "Ana", "text": "Well?"}]
    assert said(CHAT | {"messages": odd}) == [["Ana|Well?"]]
    message = {"type": "DEFAULT", "timestamp": None, "content": "Hi", "author": {"name": "ben"}}
    assert said({"guild": {}, "channel": {}, "messages": [message]}) == [["ben|Hi"]]


def test_a_time_that_cannot_be_read_is_reported(parsed, caplog):
    message = {"type": "message", "date": "25/03/2026 09:00", "from": "Ana", "text": "Well?"}
    (found,) = parsed(CHAT | {"messages": [message]})
    assert found.utterances[0].sent_at is None
    assert "times that are neither ISO 8601 nor Unix time: 1" in caplog.text


@pytest.mark.parametrize("day", ["3/{}/2026", "{}-Mar-26"])
def test_discord_as_plain_text(said, day):
    rule, first, later = "=" * 62, day.format(14), day.format(20)
    export = (
        f"{rule}\nGuild: Shop\nChannel: help\n{rule}\n\n"
        f"[{first} 9:04 PM] ben\nJoined the server.\n\n"
        f"[{first} 9:05 PM] ana (pinned)\nLook: late\nagain\n\n{{Reactions}}\n👍 (2)\n\n"
        f"[{first} 9:06 PM] ben\n\n{{Attachments}}\nhttps://example.org/a.png\n\n"
        f"[{later} 9:06 AM] ben\nSorry\n\n{rule}\nExported 4 message(s)\n{rule}\n"
    )
    assert said(export) == [["ana|Look: late\nagain"], ["ben|Sorry"]]
