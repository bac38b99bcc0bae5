import json

import pytest

import emoflow
from tests.formats.vendors import stamp, teams_chat, teams_post

CHAT = ["CI|The build failed.", "Hal|Ugh Ines 😡", "Ines|On it.", "Hal|Thanks"]
CHANNEL = {"chatId": None, "channelIdentity": {"channelId": "19:c"}}


def test_a_chat_is_read_oldest_first_without_notices_and_stubs(said, caplog):
    assert said(teams_chat()) == said(teams_chat()["value"]) == [CHAT]
    assert "deleted messages: 1; system lines: 1" in caplog.text


def test_powershells_spelling(said):
    post = {"Id": "1", "ChatId": "a", "CreatedDateTime": stamp(1), "Body": {"Content": "a <b> c"}}
    assert said([post | {"From": {"User": {"DisplayName": "Hal"}}}]) == [["Hal|a <b> c"]]


def test_chats_stay_apart_and_an_edit_replaces_its_original(said):
    edited = teams_post(1, "Hal", "Late!", lastModifiedDateTime=stamp(9))
    posts = [edited, teams_post(1, "Hal", "Lat"), teams_post(1, "Cy", "Hi", chatId="19:b")]
    assert said({"value": posts}) == [["Hal|Late!"], ["Cy|Hi"]]


@pytest.mark.parametrize("is_expanded", [True, False])
def test_each_post_of_a_channel_is_a_thread(parsed, is_expanded):
    reply = teams_post(3, "Ines", "Fixed", replyToId="1", **CHANNEL)
    posts = [teams_post(1, "Hal", "Down!", subject="Outage", **CHANNEL)]
    posts = [posts[0] | {"replies": [reply]}] if is_expanded else [reply, *posts]
    first, second = parsed({"value": [teams_post(2, "Cy", "Lunch?", **CHANNEL), *posts]})
    assert (first.id, first.speakers, second.speakers) == ("19:c/1", ("Hal", "Ines"), ("Cy",))
    assert first.meta == {"subject": "Outage"}


def test_pages_in_a_folder_are_joined_and_a_missing_one_is_reported(saved, tmp_path, caplog):
    posts = teams_chat()["value"]
    first = saved(json.dumps({"@odata.nextLink": "https://x", "value": posts[:2]}), "1.json")
    saved(json.dumps({"value": posts[2:]}), "2.json")
    (found,) = emoflow.read(tmp_path)
    assert [f"{u.speaker}|{u.text}" for u in found.utterances] == CHAT
    assert "more pages" not in caplog.text
    list(emoflow.read(first))
    assert "more pages" in caplog.text
