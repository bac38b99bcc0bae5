"""Reading a recipe of any family: its TOML, the recipes that it extends, and `--set`."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from emoflow.core.errors import InputError, error_context, short_repr
from emoflow.formats.files import open_document

T = TypeVar("T")

VERSION = 1
RECIPE_FILE = "recipe.toml"


class Section(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass


def read_fields(path: Path, overrides: Sequence[str] = ()) -> dict[str, Any]:
    """The recipe's keys, with each `section.key=value` of `overrides` applied."""
    fields = _read_with_parents(path, ())
    with error_context(str(path)):
        for override in overrides:
            _apply_override(fields, override)
        _check_version(fields)
    return fields


def read_recipe(path: Path, overrides: Sequence[str], kind: type[T], page: str) -> T:
    fields = read_fields(path, overrides)
    try:
        return msgspec.convert(fields, kind)
    except msgspec.ValidationError as error:
        problem = str(error).replace("$.", "")
        raise InputError(f"{path}: {problem}; {page} lists the keys") from None


def _read_with_parents(path: Path, children: tuple[Path, ...]) -> dict[str, Any]:
    """A later parent overrides an earlier one, and the recipe's own keys override all parents."""
    document = open_document(path)
    with error_context(str(path)):
        if path.resolve() in children:
            raise InputError("it extends itself; remove one `extends`")
        try:
            own = tomllib.loads(document.text)
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"not valid TOML: {error}; correct it") from None
        _check_version(own)
        given = own.pop("extends", [])
        parents = given if isinstance(given, list) else [given]
        fields: dict[str, Any] = {}
        for parent in parents:
            if not isinstance(parent, str):
                raise InputError(f"extends has {short_repr(parent)}; give the path of a recipe")
            fields = _merge(
                fields, _read_with_parents(path.parent / parent, (*children, path.resolve()))
            )
    return _merge(fields, own)


def _check_version(fields: dict[str, Any]) -> None:
    if (version := fields.get("version", VERSION)) != VERSION:
        raise InputError(
            f"this emoflow reads version {VERSION}, not {short_repr(version)}; upgrade emoflow"
        )


def _merge(under: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    tables = {
        key: _merge(under[key], value)
        for key, value in over.items()
        if isinstance(value, dict) and isinstance(under.get(key), dict)
    }
    return under | over | tables


def _apply_override(fields: dict[str, Any], override: str) -> None:
    key, _, text = override.partition("=")
    # The dots of a reward's `package.module:function` name no sections.
    *sections, name = key.strip().split(".", 1 if ":" in key else -1)
    for section in sections:
        fields = fields.setdefault(section, {})
        if not isinstance(fields, dict):
            raise InputError(f"--set {key}: {section} is not a section; remove what follows it")
    try:
        fields[name] = tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        # A path or a name needs no quotes.
        fields[name] = text
