"""Whisper's words with their times. It hears only the stretches of speech, end to end."""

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
from emoflow.media.activity import Stretch
from emoflow.media.audio import RATE, Samples, Tape

WINDOW_S = 29.0

_SIZES = {
    "tiny": "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
    "base": "e37978b90ca9030d5170a5c07aadb050351a65bb",
    **dict.fromkeys(("small", "medium", "large-v3", "large-v3-turbo")),
}
# Whisper's own guard: a window that repeats itself is sampled again. Its test for no speech would
# cost another pass of the encoder, and the detector has done that job.
_GUARDS = {"temperature": (0.0, 0.4, 0.8), "compression_ratio_threshold": 1.8}
_OPENS, _CLOSES = re.compile(r"^\W*[\[(♪]"), re.compile(r"[\])♪]\W*$")


class Word(NamedTuple):
    text: str
    """With the space before it, in a script that has spaces."""
    start_s: float
    end_s: float


class Whisper:
    def __init__(self, name: str, *, use_gpu: bool) -> None:
        """`name` is a size, a name on the Hub or a folder."""
        self._model, processor = pretrained.load(
            transformers.WhisperForConditionalGeneration,
            f"openai/whisper-{name}" if name in _SIZES else name,
            _SIZES.get(name),
            use_gpu=use_gpu,
        )
        config = self._model.generation_config
        if not getattr(config, "alignment_heads", None):
            raise ModelError(f"{name} cannot time its words; use one of {', '.join(_SIZES)}")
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
            raise ModelError(
                f"Whisper knows no language {short_repr(given)}; give a code such as en"
            )
        return code

    def language_of(self, samples: Samples) -> str:
        if not self._languages:
            return "en"
        features = self._features(samples, sampling_rate=RATE, return_tensors="pt").input_features
        with torch.inference_mode():
            id = self._model.detect_language(features.to(self._model.device)).item()
        return str(self._languages[id])

    def words(self, samples: Samples, window: Sequence[Stretch], language: str) -> list[Word]:
        """`samples` are the window's stretches, joined. The times are the recording's."""
        options: dict[str, Any] = {**_GUARDS, "num_beams": 1}
        options |= {"language": language, "task": "transcribe"} if self._languages else {}
        with torch.random.fork_rng():
            torch.manual_seed(0)
            heard = self._pipeline(samples, return_timestamps="word", generate_kwargs=options)
        edges = np.array([0, *accumulate(stretch.seconds for stretch in window)])
        words = []
        for chunk in _spoken(heard["chunks"]):
            start, end = (edges[-1] if time is None else time for time in chunk["timestamp"])
            n = int((np.minimum(edges[1:], end) - np.maximum(edges[:-1], start)).argmax())
            start, end = np.clip([start - edges[n], end - edges[n]], 0, window[n].seconds).tolist()
            first = window[n].start_s
            words.append(Word(chunk["text"], first + start, first + max(start, end)))
        return words


@lru_cache(maxsize=1)
def loaded(name: str, use_gpu: bool) -> Whisper:
    return Whisper(name, use_gpu=use_gpu)


def windows(stretches: Sequence[Stretch]) -> Iterator[list[Stretch]]:
    window: list[Stretch] = []
    for stretch in stretches:
        if window and sum(s.seconds for s in (*window, stretch)) > WINDOW_S:
            yield window
            window = []
        window.append(stretch)
    if window:
        yield window


def joined(tape: Tape, window: Sequence[Stretch]) -> Samples:
    return np.concatenate([tape.cut(*stretch) for stretch in window])


def _spoken(chunks: Sequence[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """Without the notes that Whisper learnt from subtitles, such as [music] and ♪ lyrics ♪."""
    note: list[dict[str, Any]] = []
    for chunk in chunks:
        if note or _OPENS.search(chunk["text"]):
            note.append(chunk)
            if _CLOSES.search("".join(each["text"] for each in note).strip()[1:]):
                note = []
        elif chunk["text"].strip():
            yield chunk
    yield from (chunk for chunk in note if "♪" not in note[0]["text"])
