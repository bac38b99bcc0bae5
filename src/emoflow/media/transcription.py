"""A recording as timed sentences, each with its speaker."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

import numpy as np
from tqdm import tqdm

from emoflow.formats.document import Document
from emoflow.formats.messages import Message
from emoflow.formats.sentences import join_sentences
from emoflow.media import activity, audio, channels, container, whisper
from emoflow.media.audio import Samples
from emoflow.media.options import CHANNEL_KEY, TranscriptionOptions
from emoflow.media.rttm import Rttm
from emoflow.media.whisper import Word

_PHRASE_END = re.compile(r"[.!?…。！？؟।][\"'”’»)]*$")
_PHRASE_PAUSE_S = 0.4
_LONGEST_PHRASE_S = 8.0

Phrase = Sequence[Word]


def transcribe(
    path: Path, options: TranscriptionOptions, rttm: Rttm | None, document: Document
) -> list[Message]:
    """`document` takes the findings."""
    may_be_call = not rttm and options.speakers in (None, 2)
    has_two = may_be_call and container.contents(path).channels == 2
    tracks = channels.two_tracks(path) if has_two else None
    speech = {c: _speech(path, c, tracks) for c in ((0, 1) if tracks else (None,))}
    heard = _words(path, speech, options, document)
    if not any(heard.values()):
        return []
    if tracks:
        document.findings.append("a speaker on each channel")
        messages = [
            _message(phrase, f"Channel {channel + 1}", {CHANNEL_KEY: channel + 1})
            for channel in range(2)
            for phrase in _phrases(heard[channel])
        ]
    elif rttm:
        runs = groupby(heard[None], lambda word: rttm.speaker(word.start_s, word.end_s))
        messages = [_message(p, name, {}) for name, words in runs for p in _phrases(list(words))]
    else:
        phrases = list(_phrases(heard[None]))
        groups = _by_voice(path, phrases, options.speakers)
        document.findings.append(f"speakers told apart by voice: {max(groups) + 1}")
        pairs = zip(phrases, groups, strict=True)
        messages = [_message(phrase, f"Speaker {group + 1}", {}) for phrase, group in pairs]
    return join_sentences(sorted(messages, key=lambda message: message.start_s or 0))


def _words(
    path: Path, speech: dict[int | None, Samples], options: TranscriptionOptions, document: Document
) -> dict[int | None, list[Word]]:
    spoken = {
        channel: activity.stretches(own, pause_s=0.4, pad_s=0.15, longest_s=whisper.WINDOW_S)
        for channel, own in speech.items()
    }
    heard: dict[int | None, list[Word]] = {channel: [] for channel in speech}
    total = sum(stretch.seconds for own in spoken.values() for stretch in own)
    if not total:
        return heard
    model = whisper.loaded(options.whisper, options.use_gpu)
    language = options.language and model.language_code(options.language)
    bar_format = "transcribing {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
    with tqdm(total=total, bar_format=bar_format, delay=2, leave=False, disable=None) as bar:
        for channel, stretches in spoken.items():
            tape = audio.Tape(path, channel)
            for window in whisper.windows(stretches):
                samples = whisper.joined(tape, window)
                language = language or model.language_of(samples)
                words = model.words(samples, window, language)
                heard[channel] += (_trimmed(word, speech[channel]) for word in words)
                bar.update(min(len(samples) / audio.RATE, total - bar.n))
    document.findings.append(f"Whisper {options.whisper}, language {language}")
    return heard


def _speech(path: Path, channel: int | None, tracks: channels.Tracks | None) -> Samples:
    blocks = audio.blocks(path, stereo=bool(tracks), warn=not channel)
    speech = activity.probabilities(block[channel or 0] for block in blocks)
    if tracks and channel is not None:
        speech *= tracks.is_own(channel, len(speech))
    return speech


def _trimmed(word: Word, speech: Samples) -> Word:
    """Whisper counts a pause into the word beside it."""
    step = audio.FRAME / audio.RATE
    first = int(word.start_s / step)
    spoken = first + np.flatnonzero(speech[first : int(word.end_s / step) + 1] >= 0.5)
    if not len(spoken):
        return word
    start_s, end_s = float(spoken[0] * step), float((spoken[-1] + 1) * step)
    return Word(word.text, max(start_s, word.start_s), min(end_s, word.end_s))


def _phrases(words: Sequence[Word]) -> Iterator[Phrase]:
    """The runs of words within which the speaker is taken not to change."""
    phrase: list[Word] = []
    for word in words:
        if phrase and (
            _PHRASE_END.search(phrase[-1].text)
            or word.start_s - phrase[-1].end_s > _PHRASE_PAUSE_S
            or word.end_s - phrase[0].start_s > _LONGEST_PHRASE_S
        ):
            yield phrase
            phrase = []
        phrase.append(word)
    if phrase:
        yield phrase


def _by_voice(path: Path, phrases: Sequence[Phrase], speakers: int | None) -> list[int]:
    if speakers == 1:
        return [0] * len(phrases)
    from emoflow.media import voices

    tape = audio.Tape(path)
    times = [(min(p[0].start_s, p[-1].end_s - 0.2), p[-1].end_s) for p in phrases]
    vectors = np.stack([voices.voice(tape.cut(max(a, 0), max(b, 0.2))) for a, b in times])
    return voices.grouped(vectors, [end - start for start, end in times], speakers)


def _message(phrase: Phrase, speaker: str, meta: dict[str, int]) -> Message:
    start_s, end_s = round(phrase[0].start_s, 2), round(phrase[-1].end_s, 2)
    text = "".join(word.text for word in phrase).strip()
    return Message(speaker, text, start_s=start_s, end_s=end_s, meta=dict(meta))
