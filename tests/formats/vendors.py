"""Small exports in each vendor's shape. Several tests share them."""

import io
import json
import zipfile

START = 1_770_000_000


def zipped(**members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return content.getvalue()


def stamp(minute):
    return f"2026-02-17T10:{minute:02}:00Z"


def chatgpt_node(parent, role, *parts, kind="text", time=None, **fields):
    content = {"content_type": kind, "parts": list(parts)}
    message = {"author": {"role": role}, "content": content, "create_time": time, **fields}
    return {"parent": parent, "message": message}


def chatgpt(id="c1", **fields):
    """The user edited their second question. Q2 is the old one, and was written last but one."""
    spoken = {"content_type": "audio_transcription", "text": "It crashed!"}
    mapping = {
        "Root": {"parent": None, "message": None},
        "S": chatgpt_node("Root", "user", kind="user_editable_context"),
        "Q1": chatgpt_node("S", "user", {"asset_pointer": "x"}, spoken, kind="multimodal_text"),
        "T1": chatgpt_node("Q1", "assistant", "Let me think.", kind="thoughts"),
        "T2": chatgpt_node("T1", "assistant", "search()", recipient="web"),
        "T3": chatgpt_node("T2", "tool", "Results"),
        "A1": chatgpt_node(
            "T3",
            "assistant",
            'Restart \ue200entity\ue202["app","Vim",0]\ue201. \ue200cite\ue202turn0\ue201【4†a】',
            time=START + 0.5,
        ),
        "Q3": chatgpt_node("A1", "user", "Thanks!", time=START + 9),
        "Q2": chatgpt_node("A1", "user", "No.", time=START + 5),
    }
    return {"id": id, "title": "Crash", "mapping": mapping, "current_node": "Q3"} | fields


def claude_message(id, parent, sender, text, *blocks):
    fields = {"uuid": id, "sender": sender, "text": text, "created_at": stamp(0)}
    return fields | {"parent_message_uuid": parent, "content": list(blocks)}


def claude(id="k1", **fields):
    blocks = [{"type": "thinking", "thinking": "Hm."}, {"type": "tool_use", "name": "search"}]
    messages = [
        claude_message("q", "00000000-0000-4000-8000-000000000000", "human", "It crashed!"),
        claude_message("old", "q", "assistant", "Give up."),
        claude_message("new", "q", "assistant", "Hm.", *blocks, {"type": "text", "text": "Retry."}),
    ]
    return {"uuid": id, "name": "Crash", "chat_messages": messages} | fields


GIL = {"type": "lead", "id": "7", "name": "Gil"}
UNA = {"type": "admin", "id": "7", "name": "Una"}


def intercom_part(kind, author, body, **fields):
    return {"part_type": kind, "author": author, "body": body, "created_at": START + 60} | fields


def intercom(id="71", parts=None):
    parts = parts or [
        intercom_part("assignment", UNA, None),
        intercom_part("note_and_reopen", UNA, "<p>A rude one.</p>"),
        intercom_part("comment", {"type": "bot", "id": 9, "name": "Fin"}, "Please wait."),
        intercom_part("comment", GIL, "This message was deleted", redacted=True),
        intercom_part("comment", GIL, '<div><img src="a.png"></div>'),
        intercom_part("open", GIL, "Hello?"),
        intercom_part("close", UNA, "Fixed."),
    ]
    return {
        "type": "conversation",
        "id": id,
        "created_at": START,
        "source": {"body": "<p>Locked out!</p>", "author": GIL | {"name": None}},
        "conversation_parts": {"conversation_parts": parts, "total_count": len(parts)},
    }


ZENDESK_USERS = [
    {"id": 1, "name": "Ana", "role": "end-user"},
    {"id": 2, "name": "Ben", "role": "admin"},
]
ZENDESK_COMMENTS = [
    {"id": minute, "author_id": author, "body": body, "public": public, "created_at": stamp(minute)}
    for minute, (author, body, public) in enumerate(
        [(1, "Late!", True), (2, "VIP", False), (-1, "Merged.", True), (2, "Sorry.", True)], 1
    )
]


def zendesk_ticket(id=5, **fields):
    ticket = {"id": id, "subject": "Parcel", "description": "Late!", "created_at": stamp(1)}
    return ticket | {"requester_id": 1, "assignee_id": 2} | fields


def zendesk_events(comments):
    events = [
        {
            "ticket_id": 5,
            "created_at": comment["created_at"],
            "child_events": [{"event_type": "Change"}, comment | {"event_type": "Comment"}],
        }
        for comment in comments
    ]
    return {"ticket_events": events, "users": ZENDESK_USERS}


def teams_post(minute, name, html, **fields):
    return {
        "id": str(minute),
        "messageType": "message",
        "chatId": "19:a",
        "createdDateTime": stamp(minute),
        "deletedDateTime": None,
        "from": {"application": None, "user": {"id": f"id-{name}", "displayName": name}},
        "body": {"contentType": "html", "content": html},
    } | fields


def teams_chat():
    card = json.dumps({"body": [{"type": "TextBlock", "text": "The build failed."}]})
    stub = '<blockquote itemscope itemtype="http://schema.skype.com/Reply">Hal: Ugh</blockquote>'
    posts = [
        teams_post(0, None, "<systemEventMessage/>", messageType="unknownFutureValue"),
        teams_post(
            1,
            None,
            '<attachment id="1"></attachment>',
            attachments=[
                {"contentType": "application/vnd.microsoft.card.adaptive", "content": card}
            ],
        )
        | {"from": {"user": None, "application": {"displayName": "CI"}}},
        teams_post(2, "Hal", '<p>Ugh&nbsp;<at id="0">Ines</at> <emoji alt="😡"></emoji></p>'),
        teams_post(3, "Ines", "Oops", deletedDateTime=stamp(4)),
        teams_post(4, "Ines", f"{stub}<p>On it.</p>"),
        teams_post(5, "Hal", "Thanks") | {"from": {"user": {"id": "id-Hal", "displayName": None}}},
    ]
    return {"value": posts[::-1]}


# One call: (speaker, text, start, end).
CALL = [(1, "It broke.", 0, 1), (2, "Oh no!", 1.5, 2.5), (1, "Yes.", 3, 4)]


def azure_batch(channel=None):
    """`channel` gives each speaker's channel, for a recording that has several."""
    phrases = [
        {"offset": f"PT{start}S", "duration": f"PT{end - start}S", "nBest": [{"display": text}]}
        | ({"channel": channel(speaker)} if channel else {"channel": 0, "speaker": speaker})
        for speaker, text, start, end in CALL
    ]
    return {"recognizedPhrases": sorted(phrases, key=lambda phrase: phrase["channel"])}


def google_words(turns=CALL, speaker_key="speakerTag", unit="Time"):
    words = []
    for speaker, text, start, end in turns:
        step = (end - start) / len(text.split())
        for index, word in enumerate(text.split()):
            times = {f"start{unit}": start + index * step, f"end{unit}": start + (index + 1) * step}
            fields = {key: f"{time}s" for key, time in times.items() if time}
            words.append({"word": word, **fields} | ({speaker_key: speaker} if speaker_key else {}))
    return words


def google_result(transcript, words=(), **fields):
    return {"alternatives": [{"transcript": transcript, "words": list(words)}]} | fields


def google_v1():
    own = [google_result(turn[1], google_words([turn], None)) for turn in CALL]
    return {"results": [*own, google_result("", google_words())]}


def fireflies(id="t1"):
    sentences = [
        {"speaker_id": speaker, "speaker_name": None, "text": text, "start_time": a, "end_time": b}
        for speaker, text, a, b in CALL
    ]
    return {"id": id, "title": "Renewal", "sentences": sentences}


GONG_PARTIES = [
    {"speakerId": "1", "name": "Ana", "affiliation": "External"},
    {"speakerId": "2", "name": "Ben", "affiliation": "Internal"},
    {"speakerId": None, "name": "Cy"},
]


def gong(id="9"):
    monologues = [
        {"speakerId": str(speaker), "sentences": [{"text": text, "start": a * 1e3, "end": b * 1e3}]}
        for speaker, text, a, b in CALL
    ]
    return {"callId": id, "transcript": monologues}


def mail(id, sender="Ana <ana@example.com>", body="Hello", minute=0, **headers):
    """A header's name is given with `_` for `-`. A value of None leaves it out."""
    all_headers = {
        "From": sender,
        "To": "help@example.org",
        "Subject": "Heater",
        "Date": f"Tue, 17 Feb 2026 10:{minute:02}:00 +0000",
        "Message_ID": id and f"<{id}@example.com>",
    } | headers
    lines = (f"{name.replace('_', '-')}: {value}" for name, value in all_headers.items() if value)
    return "\n".join(lines) + f"\n\n{body}\n"


def mailbox(*mails):
    return "".join(f"From - Tue Feb 17 10:00:00 2026\n{text}\n" for text in mails)
