"""What an app wrote is left out. What a person wrote is kept, wherever the export holds it."""

import pytest

SEPARATOR = "=" * 62


@pytest.mark.parametrize(
    "notice",
    [
        "Added Cy Dorn to the group.",
        "Left the group.",
        "Started a call.",
        "Cy's poll Lunch? has closed.",
        "Started a call that lasted 1,200 minutes.",
        "Changed the channel name: raids",
        "Changed the channel icon.",
    ],
)
def test_discord_without_types(said, notice):
    texts = [notice, "Pinned a message? Why."]
    table = "AuthorID,Author,Date,Content\n"
    table += "".join(f'1,ana,2026-03-14T09:00:00,"{text}"\n' for text in texts)
    plain = f"{SEPARATOR}\nGuild: Shop\n{SEPARATOR}\n"
    plain += "".join(f"[3/14/2026 9:04 PM] ana\n{text}\n\n" for text in texts)
    assert said(table) == said(plain) == [["ana|Pinned a message? Why."]]


def test_a_discord_bot_speaks_in_an_embed(said):
    embeds = [{"title": "Outage", "description": "Login is down."}]
    messages = [{"author": {"name": "bot"}, "content": c, "embeds": embeds} for c in ("", "Look")]
    plain = f"{SEPARATOR}\nGuild: Shop\n{SEPARATOR}\n" + "".join(
        f"[3/14/2026 9:04 PM] bot\n{text}\n{{Embed}}\nhttps://example.org\nOutage\nLogin is down.\n"
        for text in ("", "Look")
    )
    export = {"guild": {}, "channel": {}, "messages": messages}
    assert said(export) == said(plain) == [["bot|Outage\nLogin is down.", "bot|Look"]]


@pytest.mark.parametrize(
    "table",
    [
        "ts,user,subtype,text\n1,ana,channel_join,ana has joined\n2,ana,,Hi",
        "from,from_id,type,text\nana,1,service,pinned\nana,1,message,Hi",
        "sender_name,timestamp_ms,content\nana,1,ana sent an attachment.\nana,2,Hi",
        "sender,message type,text\nana,System,ana joined\nana,Text,Hi",
        [
            {"channel_id": "1", "type": kind, "author": {"username": "ana"}, "content": text}
            for kind, text in ((4, "new name"), (0, "Hi"))
        ],
    ],
    ids=range(5),
)
def test_chats_as_tables(said, table):
    assert said(table) == [["ana|Hi"]]


def messenger(*texts, **fields):
    messages = [{"sender_name": "Ana Li", "timestamp_ms": 177e10, "content": t} for t in texts]
    return {"messages": [messages[0] | fields, *messages[1:]][::-1]}


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("Reacted 😂 to your message ", {}),
        ("Annie reacted ❤ to your message", {}),
        ("You sent an attachment.", {}),
        ("ana.li_7 sent an attachment.", {"share": {"link": "https://example.org"}}),
        ("Ana started a video chat", {}),
        ("You missed a call from Ben.", {}),
        ("You called Ben.", {}),
        ("Audio call ended", {}),
        ("Ana hat dich angerufen.", {"call_duration": 0}),
        ("Ana Li added Ben Wu to the group.", {}),
        ("Ana set the nickname for Ben Wu to Chief.", {}),
        ("Ana changed the theme to Ocean", {}),
        ("Ana pinned a message.", {}),
        ('Ana voted for "Friday" in the poll.', {}),
        ("Gone", {"is_unsent": True}),
    ],
)
def test_messenger_notices(said, text, fields):
    assert said(messenger(text, "Hi", **fields)) == [["Ana Li|Hi"]]


def test_messenger_keeps_what_people_typed(said):
    typed = ["I sent an attachment.", "Ben left the group.", "You called me.", "Liked it"]
    export = messenger(*typed, "Ana created a poll: Lunch?", "Sorry (edited)")
    assert said(export) == [[f"Ana Li|{text}" for text in (*typed, "Lunch?", "Sorry")]]


def test_an_encrypted_messenger_chat(said):
    messages = [
        {"senderName": "Ana", "timestamp": 177e10, "text": text, "isUnsent": text == "Unsent"}
        for text in ("One", "Unsent", "Two")
    ]
    assert said({"threadName": "Ana_1", "messages": messages}) == [["Ana|One", "Ana|Two"]]


@pytest.mark.parametrize(
    ("message", "kept"),
    [
        ("Ana: \u200ePOLL:\nLunch?\n\u200eOPTION: Yes (1 vote)", ["Ana|Lunch?"]),
        ("Ana: ENCUESTA:\n¿Hoy?\nOPCIÓN: Sí (0 votos)\nOPCIÓN: No (1 voto)", ["Ana|¿Hoy?"]),
        ("Ana: EVENT: Lunch\nEvent Start time: 1770000000\nEvent Cancelled: false", ["Ana|Lunch"]),
        ("Ana: So cute \u200eimage omitted", ["Ana|So cute"]),
        ("Ana: See example.org \u200e<attached: 002-PHOTO.jpg>", ["Ana|See example.org"]),
        ("Ana: Plan.pdf • \u200e2 pages \u200e<attached: 001-Plan.pdf>", []),
        ("Ana: Plan.pdf • \u200e2 pages \u200edocument omitted", []),
        ("Ana: Video call, 5 min", []),
        ("Ana: Missed voice call, Tap to call back", []),
        ("Ben: \u200eSprachanruf. \u200e5 Min.", []),
        ("Ben: \u200eCy pinned a message", []),
        ("Ana changed the group description to: Plans", []),
        ("Ana: Video call?", ["Ana|Video call?"]),
        ("Ana: I changed the group name", ["Ana|I changed the group name"]),
    ],
)
def test_whatsapp(said, message, kept):
    stamp = "[14/03/2026, 21:05:00]"
    assert said(f"{stamp} {message}\n{stamp} Ben: Hi") == [[*kept, "Ben|Hi"]]


def test_a_telegram_poll_is_its_question(said):
    poll = {"question": "Lunch?", "answers": [{"text": "Yes", "voters": 2}]}
    message = {"type": "message", "from": "Ana", "text": "", "poll": poll}
    assert said({"messages": [message]}) == [["Ana|Lunch?"]]


@pytest.mark.parametrize(
    "header",
    [
        "00:01:00\t{}:\t",
        "09:01:02 From {} to Everyone:\n\t",
        "2026-03-14 09:01:02 From {} to Everyone:\n\t",
        "09:01:02\t From  {} : ",
        "09:01:02 Von {} an Alle:\n\t",
    ],
)
@pytest.mark.parametrize(
    ("message", "kept"),
    [
        ('Reacted to "An older message" with ❤️', None),
        ('Removed a 👍 reaction from "The build broke agai..."', None),
        ('Hat auf "The build broke agai..." mit 👍 reagiert', None),
        ('Replying to "Two\nlines"\n\nOh "no"', 'Oh "no"'),
        ('Replying to "The build broke agai...":\nOh no', "Oh no"),
        ('Replying to "The build broke agai..." Oh no', "Oh no"),
        ('Antworten auf "The build broke agai..."\n\nOh no', "Oh no"),
        ("Oh no\n\tAna, Cy:👍", "Oh no"),
        ('I said "stop" 😡', 'I said "stop" 😡'),
        ("Plan:\nAna: fix it\n10:30\n(really)", "Plan:\nAna: fix it\n10:30\n(really)"),
    ],
)
def test_zoom(said, header, message, kept):
    chat = f"{header.format('Ana')}The build broke again today\n{header.format('ben wu')}{message}"
    assert said(chat) == [
        ["Ana|The build broke again today", *([f"ben wu|{kept}"] if kept else [])]
    ]


@pytest.mark.parametrize(
    "notice",
    ["[09:06] Cy Dorn has left", "Cy joined the chat.", "[09:06] System: Cy left the chat"],
)
def test_live_chats(said, notice):
    chat = f"[09:05] Ana: Hi\nI left the room.\n{notice}\n[09:07] Ben: Hello\n[09:08] Ana: Bye"
    expected = [["Ana|Hi\nI left the room.", "Ben|Hello", "Ana|Bye"]]
    assert said(chat) == said(f'ticket,transcript\n1,"{chat}"') == expected


RICH_TEXT = [
    {"type": "user", "user_id": "U1"},
    {"type": "text", "text": " a <b> &amp; "},
    {"type": "emoji", "name": "cry"},
]
SECTION = {"type": "section", "text": {"type": "mrkdwn", "text": "Down"}}
BUTTONS = {"type": "actions", "elements": [{"type": "button", "text": {"text": "Resolve"}}]}
PREVIEW = {"from_url": "https://example.org", "text": "A sad story"}


@pytest.mark.parametrize(
    ("fields", "text"),
    [
        ({"blocks": [SECTION, {"type": "divider"}, BUTTONS]}, "Down"),
        ({"text": "This content can't be displayed.", "blocks": [SECTION]}, "Down"),
        (
            {
                "blocks": [
                    {
                        "type": "rich_text",
                        "elements": [{"type": "rich_text_section", "elements": RICH_TEXT}],
                    }
                ]
            },
            "@Ana a <b> &amp; :cry:",
        ),
        ({"attachments": [{"fallback": "Down"}]}, "Down"),
        ({"text": "<b>Down</b> <https://example.org|again>"}, "<b>Down</b> again"),
        ({"attachments": [{"fallback": "[no preview]", "blocks": [SECTION]}]}, "Down"),
        (
            {"attachments": [{"title": "Down", "fields": [{"title": "Jobs", "value": 0}]}]},
            "Down\nJobs: 0",
        ),
        (
            {"text": "Alert", "bot_id": "B", "attachments": [{"text": "Down"}, PREVIEW]},
            "Alert\nDown",
        ),
        ({"text": "Look", "blocks": [SECTION], "attachments": [PREVIEW]}, "Look"),
        ({"text": "<@U1|ana> uploaded a file: <https://x|a.png> and commented: Look"}, "Look"),
    ],
)
def test_slack(said, fields, text):
    post = {"type": "message", "ts": "1770000000.1", "user": "U1", "user_profile": {"name": "Ana"}}
    assert said([post | fields]) == said({"messages": [post | fields]}) == [[f"Ana|{text}"]]


@pytest.mark.parametrize(
    ("message", "kept"),
    [
        ('Reacted to "It broke" with 👍', None),
        ("Laughed at “It broke”", None),
        ("Removed a heart from “It broke”", None),
        ("Loved an image", None),
        ("<Media omitted>", None),
        ("This message was deleted", None),
        ('Replying to "It broke"\nOh no', "Oh no"),
        ("Loved “Dune”", "Loved “Dune”"),
    ],
)
def test_notices_in_any_transcript_or_table(said, message, kept):
    transcript = f"[09:05] Ana: It broke\n[09:06] Ben: {message}"
    table = [{"sender": "Ana", "text": "It broke"}, {"sender": "Ben", "text": message}]
    expected = ["Ana|It broke", f"Ben|{kept}"] if kept else ["Ana|It broke"]
    assert said(transcript) == said(table) == [expected]
