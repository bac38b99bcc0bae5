"""Transcribe with Whisper, and get each word's times.

Whisper is given only the segments of speech, joined into windows of under 30 seconds.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers

from emoflow.core.errors import ModelError, short_repr
from emoflow.media import pretrained
from emoflow.media.activity import SpeechSegment
from emoflow.media.audio import SAMPLE_RATE, Samples

WINDOW_S = 29.0

_REVISION_BY_SIZE = {
    "tiny": "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
    "base": "e37978b90ca9030d5170a5c07aadb050351a65bb",
    **dict.fromkeys(("small", "medium", "large-v3", "large-v3-turbo")),
}
# Whisper's own fallback: if the text repeats itself, decode again at a higher temperature. Its
# no-speech test is not used. That needs another encoder pass, and the detector has done its job.
_FALLBACK_OPTIONS = {"temperature": (0.0, 0.4, 0.8), "compression_ratio_threshold": 1.8}
_NOTE_START, _NOTE_END = re.compile(r"^\W*[\[(♪]"), re.compile(r"[\])♪]\W*$")


class Word(NamedTuple):
    text: str
    """Includes the space before the word, in languages that use spaces."""
    start_s: float
    end_s: float


class Whisper:
    def __init__(self, name: str, *, use_gpu: bool) -> None:
        """`name` is a size such as "base", a model name on the Hub, or a folder."""
        self._model, processor = pretrained.load(
            transformers.WhisperForConditionalGeneration,
            f"openai/whisper-{name}" if name in _REVISION_BY_SIZE else name,
            _REVISION_BY_SIZE.get(name),
            use_gpu=use_gpu,
        )
        config = self._model.generation_config
        if not getattr(config, "alignment_heads", None):
            raise ModelError(
                f"{name} cannot give word timestamps; use one of {', '.join(_REVISION_BY_SIZE)}"
            )
        self._languages = {
            id: token.strip("<|>") for token, id in getattr(config, "lang_to_id", {}).items()
        }
        self._features = processor.feature_extractor
        self._pipeline = transformers.AutomaticSpeechRecognitionPipeline(
            model=self._model,
            tokenizer=processor.tokenizer,
            feature_extractor=self._features,
            device=self._model.device,
        )

    def language_code(self, given: str) -> str:
        names = transformers.models.whisper.tokenization_whisper.TO_LANGUAGE_CODE
        code: str = names.get(given.lower(), re.split("[-_]", given.lower())[0])
        if code not in (self._languages.values() or ["en"]):
            raise ModelError(f"Whisper has no language {short_repr(given)}; give a code such as en")
        return code

    def detect_language(self, samples: Samples) -> str:
        if not self._languages:
            return "en"
        features = self._features(
            samples, sampling_rate=SAMPLE_RATE, return_tensors="pt"
        ).input_features
        with torch.inference_mode():
            id = self._model.detect_language(features.to(self._model.device)).item()
        return str(self._languages[id])

    def words(self, samples: Samples, window: Sequence[SpeechSegment], language: str) -> list[Word]:
        """The words in `samples`, which holds the segments of `window` joined together.

        The times are converted back to times in the recording.
        """
        options: dict[str, Any] = {**_FALLBACK_OPTIONS, "num_beams": 1}
        options |= {"language": language, "task": "transcribe"} if self._languages else {}
        with torch.random.fork_rng():
            torch.manual_seed(0)
            output = self._pipeline(samples, return_timestamps="word", generate_kwargs=options)
        edges = np.array([0, *accumulate(segment.seconds for segment in window)])
        words = []
        for chunk in _drop_subtitle_notes(output["chunks"]):
            start, end = (edges[-1] if time is None else time for time in chunk["timestamp"])
            # A word belongs to the segment that it overlaps most.
            index = int((np.minimum(edges[1:], end) - np.maximum(edges[:-1], start)).argmax())
            start, end = np.clip(
                [start - edges[index], end - edges[index]], 0, window[index].seconds
            ).tolist()
            offset_s = window[index].start_s
            words.append(Word(chunk["text"], offset_s + start, offset_s + max(start, end)))
        return words


@lru_cache(maxsize=1)
def load_whisper(name: str, use_gpu: bool) -> Whisper:
    return Whisper(name, use_gpu=use_gpu)


def group_into_windows(segments: Sequence[SpeechSegment]) -> Iterator[list[SpeechSegment]]:
    """Group consecutive segments, so that each group has at most WINDOW_S seconds of speech."""
    window: list[SpeechSegment] = []
    for segment in segments:
        if window and sum(s.seconds for s in (*window, segment)) > WINDOW_S:
            yield window
            window = []
        window.append(segment)
    if window:
        yield window


def _drop_subtitle_notes(chunks: Sequence[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """Drop the notes that Whisper learnt from subtitles, such as [music] and ♪ lyrics ♪."""
    note: list[dict[str, Any]] = []
    for chunk in chunks:
        if note or _NOTE_START.search(chunk["text"]):
            note.append(chunk)
            if _NOTE_END.search("".join(each["text"] for each in note).strip()[1:]):
                note = []
        elif chunk["text"].strip():
            yield chunk
    # A bracket that is never closed was probably speech. Lyrics often have no closing mark.
    if note and "♪" not in note[0]["text"]:
        yield from note
