import pytest

from emoflow import InputError

# One call, in every shape: (speaker, word, start). The second speaker cuts in.
WORDS = [(0, "It", 1.0), (1, "Yes?", 1.5), (0, "broke.", 2.0)]
TURNS = [(0, "It broke.", 1.0, 2.5), (1, "Yes?", 1.5, 2.0)]


def aws_items(words, labelled=False):
    for speaker, word, start in words:
        item = {"start_time": str(start), "end_time": str(start + 0.5), "type": "pronunciation"}
        label = {"speaker_label": f"spk_{speaker}"} if labelled else {}
        yield item | label | {"alternatives": [{"content": word.rstrip(".?")}]}
        if word[-1] in ".?":
            yield {"type": "punctuation", "alternatives": [{"content": word[-1]}]}


def aws(**results):
    return {"jobName": "job", "results": {"transcripts": [], **results}}


def of(speaker):
    return [word for word in WORDS if word[0] == speaker]


def deepgram(*channels, **results):
    def words(some):
        return [
            {"punctuated_word": w, "start": t, "end": t + 0.5, "speaker": s * (len(channels) == 1)}
            for s, w, t in some
        ]

    return {
        "results": {
            "channels": [{"alternatives": [{"words": words(c)}]} for c in channels],
            **results,
        }
    }


def contact(key, **others):
    turns = [
        {
            key: ["CUSTOMER", "AGENT"][s],
            "Content": text,
            "BeginOffsetMillis": 1000 * a,
            "EndOffsetMillis": 1000 * b,
        }
        for s, text, a, b in TURNS
    ]
    return {"Transcript": turns[::-1], **others}


SHAPES = {
    "whisperx": (
        {
            "segments": [
                {"speaker": f"S{s}", "text": f" {w}", "start": t, "end": t + 0.5}
                for s, w, t in WORDS
            ]
        },
        "S0 S1",
    ),
    "aws by word": (aws(items=list(aws_items(WORDS, labelled=True))), "spk_0 spk_1"),
    "aws by segment": (
        aws(
            items=list(aws_items(WORDS)),
            speaker_labels={
                "segments": [
                    {"speaker_label": f"spk_{s}", "start_time": str(t)} for s, _, t in WORDS
                ]
            },
        ),
        "spk_0 spk_1",
    ),
    "aws by channel": (
        aws(
            channel_labels={
                "channels": [
                    {"channel_label": f"ch_{s}", "items": list(aws_items(of(s)))} for s in (0, 1)
                ]
            }
        ),
        "ch_0 ch_1",
    ),
    "deepgram words": (deepgram(WORDS), "0 1"),
    "deepgram channels": (deepgram(of(0), of(1)), "channel 0 channel 1"),
    "deepgram utterances": (
        deepgram(
            [],
            utterances=[
                {"speaker": s, "transcript": x, "start": a, "end": b} for s, x, a, b in TURNS
            ],
        ),
        "0 1",
    ),
    "assemblyai": (
        {
            "status": "completed",
            "audio_url": "",
            "utterances": [
                {"speaker": "AB"[s], "text": x, "start": 1000 * a, "end": 1000 * b}
                for s, x, a, b in TURNS
            ],
        },
        "A B",
    ),
    "call analytics": (contact("ParticipantRole"), "CUSTOMER AGENT"),
    "contact lens": (
        contact(
            "ParticipantId",
            Participants=[
                {"ParticipantId": r, "ParticipantRole": r} for r in ("AGENT", "CUSTOMER")
            ],
        ),
        "CUSTOMER AGENT",
    ),
}


@pytest.mark.parametrize(("content", "speakers"), SHAPES.values(), ids=SHAPES)
def test_every_service_gives_the_same_call(parsed, content, speakers):
    (found,) = parsed(content)
    assert " ".join(found.speakers) == speakers
    assert [(u.text, u.start_s, u.end_s) for u in found.utterances] == [turn[1:] for turn in TURNS]


def test_a_contact_lens_chat(parsed):
    people = [{"ParticipantId": "c1", "ParticipantRole": "CUSTOMER"}]
    turns = [
        {"Type": "EVENT", "ParticipantId": "c1"},
        {
            "Type": "MESSAGE",
            "ParticipantId": "c1",
            "DisplayName": "Ana",
            "Content": "Hi",
            "AbsoluteTime": "2026-03-14T09:00:00.000Z",
        },
    ]
    (utterance,) = parsed({"Participants": people, "Transcript": turns})[0].utterances
    assert (utterance.speaker, utterance.role, utterance.sent_at) == (
        "Ana",
        "customer",
        "2026-03-14T09:00:00+00:00",
    )


def test_unknown_speakers_are_reported(said, caplog):
    assert said({"segments": [{"text": "Hi."}, {"text": "Bye."}]}) == [["None|Hi.", "None|Bye."]]
    assert "speaker is unknown, left out of emotion shifts: 2" in caplog.text


@pytest.mark.parametrize("start", ["NaN", "inf", "\ud83d"], ids=ascii)
def test_a_time_that_is_no_number_is_refused(parsed, start):
    with pytest.raises(InputError, match="correct it"):
        parsed({"segments": [{"start": start, "end": 2, "text": "Hello"}]})
