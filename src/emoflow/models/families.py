"""The table of model families, and loading a model of any of them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from numbers import Real
from pathlib import Path
from typing import Any, Literal, NamedTuple

from emoflow.core.analyzer import Analyzer
from emoflow.core.errors import ModelError, short_repr
from emoflow.core.gold_emotions import GivenEmotions
from emoflow.models.manifest import MANIFEST_FILE, Header, find_folder, read_manifest

DEFAULT_MODEL = "talk-en"


class Family(NamedTuple):
    module: str
    """It has `load(model, options) -> Analyzer`, and is imported only when that is needed."""
    is_llm: bool = False
    """An LLM takes settings and reads cues, and gives no confidences."""
    runs_live: bool = False
    """Its models are LiveAnalyzers, and its `load` follows `past_only`."""


FAMILIES = {
    "encoder": Family("emoflow.encoder.loading", runs_live=True),
    "reasoner": Family("emoflow.reasoner.loading", is_llm=True),
    "twostep": Family("emoflow.twostep.loading"),
}
"""By the `family` in a model's manifest."""


@dataclass(frozen=True, kw_only=True)
class LoadOptions:
    """The arguments of `load`, checked."""

    use_gpu: bool
    min_confidence: float | None = None
    gold_emotions: bool = False
    past_only: bool = False
    low_latency: bool = False
    llm: str | None = None
    spans: str | Path | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)


def load(
    model: str | Path = DEFAULT_MODEL,
    *,
    device: Literal["auto", "cpu"] = "auto",
    min_confidence: float | None = None,
    llm: str | None = None,
    spans: str | Path | None = DEFAULT_MODEL,
    gold_emotions: bool = False,
    past_only: bool = False,
    low_latency: bool = False,
    **settings: Any,
) -> Analyzer:
    """Load a packaged model by its name, a model folder, or the LLM `llm` at a server's URL.

    An encoder's first load downloads its base model and prepares it; later ones are offline.
    `min_confidence` replaces its thresholds. `spans` names the encoder that finds the cause spans
    for an LLM, and `settings` say how the LLM is asked. With `gold_emotions`, each utterance keeps
    the emotion that the input gives it, and only the causes are predicted. With `past_only`, an
    encoder judges each utterance on what came before it alone, as `Live` does. With
    `low_latency`, an encoder spreads each short conversation or live turn over several cores.
    """
    if device not in ("auto", "cpu"):
        raise ModelError(f"device is {short_repr(device)}; use 'auto' or 'cpu'")
    if is_url(model) != bool(llm):
        raise ModelError("a server needs both its URL and the name of an LLM there; give both")
    family = family_of(model)
    if past_only:
        check_runs_live(model)
    if settings and not family.is_llm:
        key = next(iter(settings))
        raise ModelError(f"{key} is no setting of the encoder {model}; leave it out")
    if min_confidence is not None:
        if family.is_llm:
            raise ModelError("an LLM gives no confidences; leave out min_confidence")
        if not (isinstance(min_confidence, Real) and 0 < min_confidence <= 1):
            raise ModelError(
                f"min_confidence is {short_repr(min_confidence)};"
                " give a number above 0 and at most 1"
            )
    options = LoadOptions(
        use_gpu=device == "auto",
        min_confidence=min_confidence,
        gold_emotions=gold_emotions,
        past_only=past_only,
        low_latency=low_latency,
        llm=llm,
        spans=spans,
        settings=settings,
    )
    analyzer: Analyzer = import_module(family.module).load(model, options)
    return GivenEmotions(analyzer) if gold_emotions else analyzer


def family_of(model: str | Path) -> Family:
    if is_url(model):
        return FAMILIES["reasoner"]
    folder = find_folder(model)
    if not (folder / MANIFEST_FILE).is_file() and (folder / "config.json").is_file():
        # A Hugging Face chat model that emoflow did not train.
        return FAMILIES["reasoner"]
    name = read_manifest(folder, Header).family or "encoder"
    if name not in FAMILIES:
        raise ModelError(
            f"{folder / MANIFEST_FILE}: the family is {short_repr(name)}, and this emoflow knows"
            f" only {', '.join(FAMILIES)}; upgrade emoflow"
        )
    return FAMILIES[name]


def check_runs_live(model: str | Path) -> None:
    """Refuse before a slow load. A URL is not quoted, because it may hold a password."""
    if not family_of(model).runs_live:
        raise cannot_run_live("an LLM" if is_url(model) else str(model))


def cannot_run_live(model: str) -> ModelError:
    return ModelError(
        f"{model} reads only whole conversations, so it cannot judge a turn on its past alone;"
        f" use an encoder, such as {DEFAULT_MODEL}"
    )


def is_url(model: str | Path) -> bool:
    return str(model).lower().startswith(("http://", "https://"))


def is_llm(model: str | Path) -> bool:
    return family_of(model).is_llm
