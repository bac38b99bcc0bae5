"""Files as users bring them, against what is known to be in each."""

import csv
import json

import emoflow

# Utterances that each sample's message count includes but that have no words.
WORDLESS = {
    "telegram/chatanalytics_DM_2A_7M.json": 2,
    "whatsapp/langchain_ios.txt": 3,
    "whatsapp/whatsr_englishandroidampm.txt": 5,
    "whatsapp/whatsr_germaniosampm.txt": 5,
}
# The table lists this author by id, and its note asks for the name in their posts' profile.
NAMED = {"U0500003428": "Example User"}
IN_SENTENCES = ("srt/", "vtt/", "asr/dg_", "asr/aws_transcribe")


def test_every_sample_gives_its_speakers_and_messages(shared):
    with (shared / "samples" / "EXPECTED.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    rows = [row for row in rows if row["messages"] and not row["file"].startswith("media/")]
    assert len(rows) > 30
    for row in rows:
        found = emoflow.read(shared / "samples" / row["file"])
        speakers = [speaker for conversation in found for speaker in conversation.speakers]
        listed = {NAMED.get(name, name) for name in row["speakers"].split(";") if name}
        assert set(filter(None, speakers)) == listed, row
        expected = int(row["messages"]) - WORDLESS.get(row["file"], 0)
        joined = row["file"].startswith(IN_SENTENCES)
        assert len(speakers) <= expected if joined else len(speakers) == expected, row


def test_joining_loses_no_word(shared):
    path = shared / "samples" / "asr" / "aws_transcribe_speakers.json"
    whole = json.loads(path.read_text())["results"]["transcripts"][0]["transcript"]
    assert " ".join(utterance.text for utterance in next(emoflow.read(path)).utterances) == whole


def test_every_file_that_was_once_misread_gives_its_right_reading(shared):
    folder = shared / "samples" / "faults"
    expected = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
    assert len(expected) >= 20
    for name, reading in expected.items():
        found = list(emoflow.read(folder / name))
        assert len(found) == reading["conversations"], name
        said = [[u.speaker, u.text] for conversation in found for u in conversation.utterances]
        assert said == reading["utterances"], name
