"""A program written against a release keeps working: the surface may grow, and never shrink."""

import argparse
from pathlib import Path

import pytest

import emoflow
from tests.released import surface

LISTS = sorted(Path(__file__).parent.glob("*/surface.txt"))


def promised(path, part):
    lines = path.read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line.startswith(f"{part} ")]


@pytest.mark.parametrize("part", surface.PARTS)
def test_nothing_released_is_gone(part):
    current = list(surface.PARTS[part]())
    assert LISTS
    for path in LISTS:
        assert promised(path, part)
        assert surface.broken(promised(path, part), current) == []


def test_a_removed_name_is_noticed(monkeypatch):
    monkeypatch.setattr(emoflow, "__all__", [name for name in emoflow.__all__ if name != "read"])
    faults = surface.broken(promised(LISTS[0], "python"), list(surface.python()))
    assert "gone: python emoflow.read: can be called" in faults


@pytest.mark.parametrize(
    ("changed", "fault"),
    [
        (lambda a, b=1, *, c=2, d=3: 0, None),
        (lambda a=0, b=1, c=2: 0, None),
        (lambda a, b=1: 0, "gone: f: takes c by name"),
        (lambda x, b=1, *, c=2: 0, "gone: f: takes a by name"),
        (lambda a, *, b=1, c=2: 0, "gone: f: takes b at position 2"),
        (lambda a, c=2, b=1: 0, "gone: f: takes b at position 2"),
        (lambda a, b, *, c=2: 0, "new: f: requires b"),
        (lambda a, b=1, *, c=2, d: 0, "new: f: requires d"),
    ],
)
def test_only_a_compatible_signature_passes(changed, fault):
    released = list(surface.signature("f", lambda a, b=1, *, c=2: 0))
    faults = surface.broken(released, list(surface.signature("f", changed)))
    assert fault in faults if fault else faults == []


@pytest.mark.parametrize(
    ("flag", "options", "fault"),
    [
        ("--to", {"choices": ["csv", "html", "xlsx"]}, None),
        ("--to", {"choices": ["csv"]}, "gone: c: --to can be html"),
        ("--into", {"choices": ["csv", "html"]}, "gone: c: --to takes a value"),
        ("--to", {"choices": ["csv", "html"], "required": True}, "new: c: requires --to"),
    ],
)
def test_only_a_compatible_flag_passes(flag, options, fault):
    def lines(flag, **options):
        parser = argparse.ArgumentParser()
        parser.add_argument(flag, **options)
        return list(surface.arguments("c", parser))

    faults = surface.broken(lines("--to", choices=["csv", "html"]), lines(flag, **options))
    assert fault in faults if fault else faults == []
