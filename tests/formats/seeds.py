"""A small valid file in every format. The fuzzer and the tests of damaged files start from them."""

import io
import json

import openpyxl
import pyarrow as pa
import pyarrow.parquet

from tests.formats import vendors


def _workbook():
    book, out = openpyxl.Workbook(), io.BytesIO()
    for row in (["speaker", "text", "date"], ["Ana", "Hi", 46083.5]):
        book.active.append(row)
    book.save(out)
    return out.getvalue()


def _parquet():
    out = io.BytesIO()
    pyarrow.parquet.write_table(pa.table({"speaker": ["Ana"], "text": ["Hi"]}), out)
    return out.getvalue()


_SPEECH = {"text": "Hi.", "start": 1, "end": 2.5, "speaker": 0}
_TURN = {"utterance_ID": 1, "turn": 1, "speaker": "Ana", "emotion": "joy"}
_CAUSES = {"expanded emotion cause evidence": [1], "expanded emotion cause span": ["won"]}
_AWS_WORD = {"alternatives": [{"content": "Hi"}], "start_time": "1.0", "end_time": "2"}
_AWS_SPEAKERS = {"segments": [{"speaker_label": "spk_0", "start_time": "1.0"}]}
_AWS_TURN = {"Content": "Hi", "ParticipantRole": "AGENT", "BeginOffsetMillis": 1}
_BLOCK = {"type": "rich_text_section", "elements": [{"type": "emoji", "name": "cry"}]}
_COMMENT = {"author": {"name": "Ben"}, "body": "<p>Hi</p>", "created": "3/4/26", "turn": 1}
_RANGE = "00:00:01.000 --> 00:00:02.000"

_CONTENTS = {
    "xlsx": _workbook(),
    "parquet": _parquet(),
    "email": vendors.mailbox(
        vendors.mail("a", body="Hi\n\nOn 1 May, Cy wrote:\n> No"),
        vendors.mail("b", body="<p>Hi", References="<a@example.com>", Content_Type="text/html"),
    ),
    "assemblyai": {"utterances": [_SPEECH | {"words": []}]},
    "records": {
        "id": "a",
        "utterances": [
            {"speaker": "Ana", "text": "I won", "emotion": "joy", "start_s": 1, "skip": [[0, 1]]}
            | {"confidence": 0.9, "sent_at": vendors.stamp(0), "meta": {"a": 1}}
        ],
        "triplets": [{"emotion_id": 1, "cause_id": 1, "emotion": "joy", "span": [2, 5]}],
    },
    "semeval": {
        "conversation_ID": 1,
        "conversation": [_TURN | {"text": "I won"}],
        "emotion-cause_pairs": [["1_joy", "1_0_2"]],
    },
    "reccon": {"a": [[_TURN | _CAUSES | {"utterance": "I won"}]]},
    "aws-analytics": {"Transcript": [_AWS_TURN]},
    "aws-transcribe": {
        "results": {"transcripts": [], "items": [_AWS_WORD], "speaker_labels": _AWS_SPEAKERS}
    },
    "deepgram": {
        "results": {"channels": [{"alternatives": [{"words": [_SPEECH | {"word": "Hi"}]}]}]}
    },
    "whisper": {"segments": [_SPEECH]},
    "azure-speech": vendors.azure_batch(),
    "google-speech": vendors.google_v1(),
    "gong": vendors.gong(),
    "fireflies": vendors.fireflies(),
    "slack": [
        {"type": "message", "ts": "1770000000.1", "user": "U", "text": "<@U|a>"},
        {"ts": "1770000001", "thread_ts": "1", "blocks": [_BLOCK], "attachments": [{"text": "a"}]},
    ],
    "discord": {
        "guild": {},
        "channel": {"name": "a"},
        "messages": [{"author": {"name": "Ana"}, "content": "Hi", "timestamp": vendors.stamp(0)}],
    },
    "telegram": {
        "id": 1,
        "messages": [{"type": "message", "from": "Ana", "text": ["Hi"], "date_unixtime": "1e9"}],
    },
    "teams-graph": vendors.teams_chat(),
    "intercom": vendors.intercom(),
    "zendesk": vendors.zendesk_ticket(comments=vendors.ZENDESK_COMMENTS),
    "zendesk-events": vendors.zendesk_events(vendors.ZENDESK_COMMENTS),
    "chatgpt": vendors.chatgpt(),
    "claude": vendors.claude(),
    "messenger": {"messages": [{"sender_name": "Ana", "timestamp_ms": 177e10, "content": "Ã©"}]},
    "openai": {"id": 1, "messages": [{"role": "user", "parts": [{"type": "text", "text": "Hi"}]}]},
    "sharegpt": {"conversations": [{"from": "human", "value": "Hi"}]},
    "convokit": {"id": "a", "root": "a", "user": "Ana", "text": "Hi", "reply_to": None, "meta": {}},
    "json-rows": [{"id": 1, "requester": "Ana", "description": "Late", "comments": [_COMMENT]}],
    "discord-text": f"{'=' * 62}\nGuild: a\n[3/14/2026 9:04 PM] Ana\n{{Embed}}\nHi",
    "vtt": f"WEBVTT\n\n{_RANGE}\n<v Ana>we\n\n{_RANGE}\nwe\nlost<00:00:01.5><c> it</c>",
    "teams": "0:0:1.0 --> 0:0:2.50\nAna\nHi",
    "srt": f"1\n{_RANGE}\n- Ana: Hi\n- Ben: Hi\n\n2\n{_RANGE}\n<i>Bye</i>",
    "sbv": "00:00:01.000,00:00:02.000\nAna: Hi\n\n00:00:02.000,00:00:03.000\nBen: Hi",
    "ecf": "7 1\n(1,1)\n1 | Ana | joy | hi | 00:00:01.000 - 00:00:02.000",
    "csv": 'id,reply to,from,date,start,text\n1,,Ana,3/4/26 9:05+01,1,"a\nb"\n2,1,Ben,4/4/26,2,Hi',
    "whatsapp": "3/14/26, 9:05 PM - Ana: POLL:\nHi\nOPTION: a (1)\n3/14/26, 9:06 PM - Ben: <a b>",
    "otter": "Ana  0:01\nHi\nBen  Mar 3, 2026 9:05\nHi",
    "transcript": '09:01:02 From Ana to Everyone:\n\tReplying to "a"\nHi\n**Ben** (0:01): Hi',
    "screenplay": "ANA\n(sadly)\nHi\n\nBEN\nHi",
}


def _as_bytes(content):
    if isinstance(content, bytes):
        return content
    return (content if isinstance(content, str) else json.dumps(content)).encode()


SEEDS = {format: _as_bytes(content) for format, content in _CONTENTS.items()}

# Values that a JSON export should never have, in any place.
ODD_VALUES = [None, True, -1, 10**400, 1e308, "", "nan", "infs", "P9" * 9, "Q1", "\ud800", "<p"]
ODD_VALUES += [[], [None], [[1]], ["x"], {}, {"seconds": 1e308, "nanos": 1e308}]
ODD_VALUES += ["inf", "1e999", "²", "9" * 5000, "0001-01-01T00:00+23:00", "9999-12-31T23:59-23:00"]


def slots(value):
    """Each (container, key) of a JSON value, at any depth."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from slots(value[key])
