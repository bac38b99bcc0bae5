"""Loading a model, and the one-line form of analysis."""

from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, Literal

from emoflow.core.analyzer import Analyzer
from emoflow.core.conversation import Analysis
from emoflow.core.errors import InputError, ModelError, shown
from emoflow.core.record import from_record

DEFAULT_MODEL = "base-en"

Turn = tuple[str | None, str] | str | Mapping[str, Any]


def load(model: str | Path = DEFAULT_MODEL, *, device: Literal["auto", "cpu"] = "auto") -> Analyzer:
    """A packaged model by its name, or a folder that `emoflow train` wrote.

    A model's first load downloads its base encoder and prepares it; later ones are offline.
    """
    from emoflow.encoder.manifest import ModelFolder

    if device not in ("auto", "cpu"):
        raise ModelError(f"device is {shown(device)}; use 'auto' or 'cpu'")
    folder = ModelFolder.find(model)

    from emoflow.encoder import runtime

    return runtime.load(folder, use_gpu=device == "auto")


def analyze(turns: Iterable[Turn], *, model: Analyzer | None = None) -> Analysis:
    """Analyse one conversation, with the default model unless given one from `load`.

    A turn is a (speaker, text) pair, a text alone, or an utterance as the record spells it.
    """
    if isinstance(turns, str | bytes | Mapping) or not isinstance(turns, Iterable):
        raise InputError('give a list of turns, such as [("Ana", "Hello")]; `read` opens files')
    utterances = [_utterance(turn, position) for position, turn in enumerate(turns, 1)]
    conversation = from_record({"utterances": utterances})
    (analysis,) = (model or _default_model()).analyze([conversation])
    return analysis


@cache
def _default_model() -> Analyzer:
    return load()


def _utterance(turn: object, position: int) -> dict[str, Any]:
    match turn:
        case str():
            return {"text": turn}
        case Mapping():
            return dict(turn)
        case [speaker, text]:
            return {"speaker": speaker, "text": text}
    raise InputError(f'turn {position} cannot be read; give a pair such as ("Ana", "Hello")')
