"""Word error rate, speaker accuracy, time and memory of transcribing a recording.

Usage: transcripts.py FILE.wav [MINUTES]

FILE.stm must hold the reference words, and FILE.rttm is used if it exists. With MINUTES, the
recording is also repeated to that length, to measure peak memory. Each repeat is followed by four
times as much silence. Run it on an idle machine.
"""

import re
import sys
import tempfile
import wave
from collections import Counter
from pathlib import Path

import jiwer
import numpy as np
from scipy.optimize import linear_sum_assignment

import emoflow

SpeakerWords = list[tuple[str, str | None]]


def words(text: str) -> list[str]:
    return re.findall(r"\w+(?:'\w+)*", text.lower())


def reference(stm: Path) -> SpeakerWords:
    lines = (line.split(maxsplit=5) for line in stm.read_text().splitlines())
    return [(word, fields[2]) for fields in lines for word in words(fields[5])]


def scores(expected: SpeakerWords, transcript: emoflow.Conversation) -> tuple[float, float, float]:
    """The word error rate and two speaker accuracies, in percent.

    The first accuracy counts only the words that align with a transcribed word. The second counts
    all words of the reference.
    """
    transcribed = [(word, u.speaker) for u in transcript.utterances for word in words(u.text)]
    aligned = jiwer.process_words(
        *(" ".join(w for w, _ in side) for side in (expected, transcribed))
    )
    pairs = Counter(
        (expected[chunk.ref_start_idx + n][1], transcribed[chunk.hyp_start_idx + n][1])
        for chunk in aligned.alignments[0]
        if chunk.type in ("equal", "substitute")
        for n in range(chunk.ref_end_idx - chunk.ref_start_idx)
    )
    names, labels = ({pair[side] for pair in pairs} for side in (0, 1))
    shared = np.array([[pairs[name, label] for label in labels] for name in names])
    best = shared[linear_sum_assignment(shared, maximize=True)].sum()
    return 100 * aligned.wer, 100 * best / shared.sum(), 100 * best / len(expected)


def main(folder: Path, path: Path, minutes: int) -> None:
    from measure import measure_command

    def transcribe_and_time(recording: Path, *flags: str | Path) -> str:
        out = folder / "out.jsonl"
        took = measure_command(
            [sys.executable, "-m", "emoflow", "convert", recording, "-o", out, *flags]
        )
        with wave.open(str(recording)) as file:
            length = file.getnframes() / file.getframerate()
        (transcript,) = emoflow.read(out)
        share, speakers = took.seconds / length, len(set(transcript.speakers))
        return f"{share:.2f} of real time, {took.megabytes:.0f} MB, {speakers} speakers"

    rttm = path.with_suffix(".rttm")
    for flags in ((), ("--speakers", "2"), *([("--rttm", rttm)] if rttm.exists() else [])):
        took = transcribe_and_time(path, *flags)
        results = scores(reference(path.with_suffix(".stm")), *emoflow.read(folder / "out.jsonl"))
        print(
            *flags[:1],
            "WER {:.1f}%, right speaker {:.1f}% (of all {:.1f}%);".format(*results),
            took,
        )
    if minutes:
        with wave.open(str(path)) as short, wave.open(str(folder / "long.wav"), "wb") as long:
            long.setparams(short.getparams())
            sound = short.readframes(short.getnframes())
            while long.tell() < 60 * minutes * short.getframerate():
                long.writeframes(sound + bytes(4 * len(sound)))
        print(f"{minutes} minutes:", transcribe_and_time(folder / "long.wav"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 0)
