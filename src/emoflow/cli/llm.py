"""The flags that say which LLM to ask, and how."""

import argparse
from typing import Any

from msgspec.structs import asdict

from emoflow.cli.arguments import flag
from emoflow.core.errors import ModelError
from emoflow.models import families
from emoflow.pipeline.errors import UsageError
from emoflow.reasoner.prompt import MODALITIES, STYLES
from emoflow.reasoner.settings import Settings

_FLAGS: dict[str, dict[str, Any]] = {
    "style": {"choices": STYLES, "help": "how it reasons; talk labels by the labelling guide"},
    "modalities": {"choices": MODALITIES, "help": "text, and audio or video cues where given"},
    "window": {"type": int, "metavar": "TURNS", "help": "the most turns in one prompt"},
    "max_tokens": {"type": int, "metavar": "N", "help": "the longest answer"},
    "retries": {"type": int, "metavar": "N", "help": "further tries after an unusable answer"},
    "concurrency": {"type": int, "metavar": "N", "help": "requests at once"},
    "timeout": {"type": float, "metavar": "SECONDS", "help": "for one request"},
}


def configure(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("with an LLM")
    group.add_argument("--llm", metavar="NAME", help="the model's name at the server")
    group.add_argument(
        "--spans",
        metavar="NAME|DIR|none",
        help=f"the encoder that finds the causes' words (default: {families.DEFAULT_MODEL})",
    )
    add_settings(group, *_FLAGS)
    add_no_cache(group)
    add_no_schema(group)


def add_no_schema(group: argparse._ActionsContainer) -> None:
    group.add_argument(
        "--no-schema",
        dest="schema",
        action="store_false",
        default=None,
        help="do not ask the server to hold answers to a JSON schema",
    )


def add_no_cache(group: argparse._ActionsContainer) -> None:
    group.add_argument(
        "--no-cache",
        dest="cache",
        action="store_false",
        default=None,
        help="do not save answers on disk, and do not use saved ones",
    )


def add_settings(group: argparse._ActionsContainer, *keys: str, **own_defaults: Any) -> None:
    defaults = asdict(Settings()) | own_defaults
    for key in keys:
        options: dict[str, Any] = _FLAGS[key] | {
            "help": f"{_FLAGS[key]['help']} (default: {defaults[key]})"
        }
        group.add_argument(_flag(key), **options)


def given_settings(arguments: argparse.Namespace) -> dict[str, Any]:
    values = {key: getattr(arguments, key, None) for key in Settings.__struct_fields__}
    given = {key: value for key, value in values.items() if value is not None}
    try:
        Settings.of(given)
    except ModelError as error:
        raise UsageError(str(error)) from None
    return given


def load_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """The arguments of `load` that are for an LLM. They must suit the model."""
    given = given_settings(arguments)
    if arguments.spans:
        given["spans"] = None if arguments.spans == "none" else arguments.spans
    if families.is_url(arguments.model) != bool(arguments.llm):
        raise UsageError("--model URL and --llm NAME go together; give both")
    if not families.is_llm(arguments.model):
        if given:
            raise UsageError(f"{_flag(next(iter(given)))} is for an LLM; name one with --model")
    elif arguments.min_confidence:
        raise UsageError("an LLM gives no confidences; leave out --min-confidence")
    return given | {"llm": arguments.llm}


def _flag(key: str) -> str:
    return f"--no-{key}" if key in ("cache", "schema") else flag(key)
