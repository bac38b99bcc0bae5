"""The kinds of value that flags take."""

import argparse
from datetime import timedelta

from emoflow.core.errors import InputError
from emoflow.formats.options import parse_gap


def silence(text: str) -> timedelta | None:
    try:
        return parse_gap(text)
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def assignment(text: str) -> str:
    if "=" not in text:
        raise argparse.ArgumentTypeError("write it with an = between the name and its value")
    return text


def share(text: str) -> float:
    if not 0 < float(text) <= 1:
        raise argparse.ArgumentTypeError("give a number above 0 and at most 1")
    return float(text)


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("give a whole number from 1")
    return int(text)
