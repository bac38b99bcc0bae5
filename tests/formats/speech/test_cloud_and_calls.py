"""Azure, Google, Fireflies, Gong and SBV. Every file holds the same call."""

import json

import pytest

import emoflow
from tests.formats.vendors import (
    CALL,
    GONG_PARTIES,
    azure_batch,
    fireflies,
    gong,
    google_result,
    google_v1,
    google_words,
)

LIVE = [
    {"RecognitionStatus": "Success", "SpeakerId": str(who), "DisplayText": text}
    | {"Offset": start * 10**7, "Duration": (end - start) * 10**7}
    for who, text, start, end in CALL
]
V2 = {
    "results": [
        google_result(turn[1], google_words([turn], "speakerLabel", "Offset")) for turn in CALL
    ]
}


def azure_fast(suffix):
    phrases = [
        {
            "speaker": who,
            "text": text,
            f"offset{suffix}": a * 1e3,
            f"duration{suffix}": (b - a) * 1e3,
        }
        for who, text, a, b in CALL
    ]
    return {"combinedPhrases": [], "phrases": phrases}


def snake_case_word(word):
    times = {key: float(word.get(f"{key}Time", "0s")[:-1]) for key in ("start", "end")}
    durations = {
        f"{k}_time": {"seconds": str(int(t)), "nanos": t % 1 * 1e9} for k, t in times.items()
    }
    return {"word": word["word"], "speaker_tag": word["speakerTag"], **durations}


SHAPES = {
    "azure batch": azure_batch(),
    "azure, the same sound on two channels": {
        "recognizedPhrases": [
            phrase | {"channel": n} for n in (0, 1) for phrase in azure_batch()["recognizedPhrases"]
        ]
    },
    "azure fast": azure_fast("Milliseconds"),
    "azure fast, preview": azure_fast(""),
    "azure live": [*LIVE, {"RecognitionStatus": "EndOfDictation", "Offset": 5e7, "Duration": 0}],
    "azure live, as lines": "\n".join(map(json.dumps, LIVE)),
    "azure version 2": {"AudioFileResults": [{"SegmentResults": LIVE}]},
    "google 1": google_v1(),
    "google 1, long-running": {"name": "1", "done": True, "response": google_v1()},
    "google 1, from Node": [google_v1(), None, None],
    "google 1, every result repeats": {
        "results": [google_result(t[1], google_words(CALL[:n])) for n, t in enumerate(CALL, 1)]
    },
    "google 1, from Python": {"results": [google_result("", map(snake_case_word, google_words()))]},
    "google 2": V2,
    "google 2, batch": {"results": {"gs://b/a.wav": {"inlineResult": {"transcript": V2}}}},
    "google, streaming": [
        {"results": [result]}
        for final in V2["results"]
        for result in (google_result("It", stability=0.1), final | {"isFinal": True})
    ],
    "fireflies": {"data": {"transcript": fireflies()}},
    "fireflies, a list": {"data": {"transcripts": [{"id": "x", "sentences": None}, fireflies()]}},
    "fireflies, downloaded": [
        {"sentence": text, "speaker_name": str(who), "startTime": f"00:0{a}", "endTime": f"00:0{b}"}
        for who, text, a, b in CALL
    ],
    "gong": {"requestId": "r", "records": {"totalRecords": 1}, "callTranscripts": [gong()]},
    "gong, one call": gong(),
}


def turns(conversation):
    return [(u.speaker, u.text, u.start_s, u.end_s) for u in conversation.utterances]


@pytest.mark.parametrize("name", SHAPES)
def test_every_shape_gives_the_call(parsed, name):
    (found,) = parsed(SHAPES[name])
    assert turns(found) == [(str(who), *rest) for who, *rest in CALL]


def test_channels_are_speakers(said):
    expected = [[f"channel {who}|{text}" for who, text, *_ in CALL]]
    assert said(azure_batch(channel=int)) == expected
    results = [
        google_result(text, channelTag=who, resultEndTime=f"{end}s")
        for who, text, _, end in sorted(CALL)
    ]
    assert said({"results": results}) == expected


def test_google_without_punctuation_times_or_speakers(said):
    words = [
        {"word": w, "speakerTag": s} for w, s in (("it", 1), ("broke", 1), ("oh", 2), ("no", 1))
    ]
    plain = [google_result("it broke"), google_result(" oh no")]
    assert said({"results": [*plain, google_result("", words)]}) == [["1|it broke", "2|oh", "1|no"]]
    assert said({"results": plain}) == [["None|it broke", "None|oh no"]]


def test_googles_error_for_a_file_is_shown(parsed):
    with pytest.raises(emoflow.InputError, match=r"gs://b/a\.wav: .*'No audio'"):
        parsed({"results": {"gs://b/a.wav": {"error": {"message": "No audio"}}}})


def test_gongs_names_and_roles_come_from_the_calls_details(saved, parsed):
    details = {"calls": [{"metaData": {"id": "9", "title": "Renewal"}, "parties": GONG_PARTIES}]}
    transcripts = {"callTranscripts": [gong()]}
    together = parsed(details | transcripts)
    saved(json.dumps(details), "calls.json")
    for (found,) in (together, parsed(transcripts)):
        people = [(u.speaker, u.role) for u in found.utterances[:2]]
        assert people == [("Ana", "customer"), ("Ben", "agent")]
        assert (found.id, found.meta) == ("9", {"title": "Renewal"})


def test_sbv(parsed):
    content = (
        "0:00:00.000,0:00:00.500\n>> ANA: It\n\n0:00:00.500,0:00:01.000\nbroke[br]again.\n\n"
        "0:00:01.000,0:00:01.500\n[Music]\n\n0:00:01.500,0:00:02.500\n>> BEN: Oh no!\n"
    )
    assert turns(parsed(content)[0]) == [
        ("ANA", "It broke again.", 0, 1),
        ("BEN", "Oh no!", 1.5, 2.5),
    ]
