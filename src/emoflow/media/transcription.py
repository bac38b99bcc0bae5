"""Turn a recording into sentences, each with its times and its speaker."""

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
_MAX_PHRASE_S = 8.0

Phrase = Sequence[Word]


def transcribe(
    path: Path, options: TranscriptionOptions, rttm: Rttm | None, document: Document
) -> list[Message]:
    """Notes for the user, such as the detected language, are added to `document.findings`."""
    may_be_call = not rttm and options.speakers in (None, 2)
    is_stereo = may_be_call and container.read_info(path).channels == 2
    call_channels = channels.detect_call_channels(path) if is_stereo else None
    channel_ids = (0, 1) if call_channels else (None,)
    speech = {id: _speech_probabilities(path, id, call_channels) for id in channel_ids}
    words_by_channel = _transcribe_words(path, speech, options, document)
    if not any(words_by_channel.values()):
        return []
    if call_channels:
        document.findings.append("a speaker on each channel")
        messages = [
            _to_message(phrase, f"Channel {channel + 1}", {CHANNEL_KEY: channel + 1})
            for channel in range(2)
            for phrase in _split_into_phrases(words_by_channel[channel])
        ]
    elif rttm:
        runs = groupby(words_by_channel[None], lambda word: rttm.speaker(word.start_s, word.end_s))
        messages = [
            _to_message(phrase, name, {})
            for name, words in runs
            for phrase in _split_into_phrases(list(words))
        ]
    else:
        phrases = list(_split_into_phrases(words_by_channel[None]))
        groups = _group_by_voice(path, phrases, options.speakers)
        document.findings.append(f"speakers told apart by voice: {max(groups) + 1}")
        pairs = zip(phrases, groups, strict=True)
        messages = [_to_message(phrase, f"Speaker {group + 1}", {}) for phrase, group in pairs]
    return join_sentences(sorted(messages, key=lambda message: message.start_s or 0))


def _transcribe_words(
    path: Path, speech: dict[int | None, Samples], options: TranscriptionOptions, document: Document
) -> dict[int | None, list[Word]]:
    """The words on each channel. `speech` holds each channel's speech probabilities."""
    segments_by_channel = {
        channel: activity.speech_segments(
            probabilities, min_pause_s=0.4, padding_s=0.15, max_duration_s=whisper.WINDOW_S
        )
        for channel, probabilities in speech.items()
    }
    words_by_channel: dict[int | None, list[Word]] = {channel: [] for channel in speech}
    total_s = sum(
        segment.seconds for segments in segments_by_channel.values() for segment in segments
    )
    if not total_s:
        return words_by_channel
    model = whisper.load_whisper(options.whisper, options.use_gpu)
    language = options.language and model.language_code(options.language)
    bar_format = "transcribing {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
    with tqdm(total=total_s, bar_format=bar_format, delay=2, leave=False, disable=None) as bar:
        for channel, segments in segments_by_channel.items():
            reader = audio.AudioReader(path, channel)
            for window in whisper.group_into_windows(segments):
                samples = np.concatenate([reader.read(*segment) for segment in window])
                language = language or model.detect_language(samples)
                words = model.words(samples, window, language)
                words_by_channel[channel] += (
                    _trim_silence(word, speech[channel]) for word in words
                )
                bar.update(min(len(samples) / audio.SAMPLE_RATE, total_s - bar.n))
    document.findings.append(f"Whisper {options.whisper}, language {language}")
    return words_by_channel


def _speech_probabilities(
    path: Path, channel: int | None, call_channels: channels.CallChannels | None
) -> Samples:
    blocks = audio.decode_blocks(path, stereo=bool(call_channels), warn=not channel)
    speech = activity.speech_probabilities(block[channel or 0] for block in blocks)
    if call_channels and channel is not None:
        speech *= call_channels.has_own_speech(channel, len(speech))
    return speech


def _trim_silence(word: Word, speech: Samples) -> Word:
    """Cut the silence from a word's times. Whisper includes a pause in the word next to it."""
    frame_s = audio.FRAME_SAMPLES / audio.SAMPLE_RATE
    first, last = int(word.start_s / frame_s), int(word.end_s / frame_s)
    speech_frames = first + np.flatnonzero(speech[first : last + 1] >= 0.5)
    if not len(speech_frames):
        return word
    start_s, end_s = float(speech_frames[0] * frame_s), float((speech_frames[-1] + 1) * frame_s)
    return Word(word.text, max(start_s, word.start_s), min(end_s, word.end_s))


def _split_into_phrases(words: Sequence[Word]) -> Iterator[Phrase]:
    """Split the words into phrases. Each phrase is assumed to have one speaker."""
    phrase: list[Word] = []
    for word in words:
        if phrase and (
            _PHRASE_END.search(phrase[-1].text)
            or word.start_s - phrase[-1].end_s > _PHRASE_PAUSE_S
            or word.end_s - phrase[0].start_s > _MAX_PHRASE_S
        ):
            yield phrase
            phrase = []
        phrase.append(word)
    if phrase:
        yield phrase


def _group_by_voice(path: Path, phrases: Sequence[Phrase], speakers: int | None) -> list[int]:
    """A speaker number for each phrase, counted from 0."""
    if speakers == 1:
        return [0] * len(phrases)
    from emoflow.media import voices

    reader = audio.AudioReader(path)
    # A very short phrase is extended to 0.2 s, so that there is enough audio to embed.
    times = [(min(p[0].start_s, p[-1].end_s - 0.2), p[-1].end_s) for p in phrases]
    embeddings = np.stack(
        [voices.embed_voice(reader.read(max(start, 0), max(end, 0.2))) for start, end in times]
    )
    return voices.group_by_speaker(embeddings, [end - start for start, end in times], speakers)


def _to_message(phrase: Phrase, speaker: str, meta: dict[str, int]) -> Message:
    start_s, end_s = round(phrase[0].start_s, 2), round(phrase[-1].end_s, 2)
    text = "".join(word.text for word in phrase).strip()
    return Message(speaker, text, start_s=start_s, end_s=end_s, meta=dict(meta))
