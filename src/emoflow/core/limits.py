"""The largest input that emoflow accepts. Below these limits, time and memory grow linearly."""

from emoflow.core.errors import InputError

FILE_BYTES = 256 * 2**20
ARCHIVE_BYTES = 2**30
ARCHIVE_FILES = 200_000
UTTERANCES = 100_000
UTTERANCE_CHARS = 500_000
CONVERSATION_CHARS = 10_000_000
SEARCHED_CHARS = 100_000_000
"""In one conversation, to find the causes that are given as words and not as a range."""

LONG_TEXT_CHARS = 1_000
LONG_TEXT_COPIES = 20
"""How often an output repeats a long text in full, when many triplets or rows quote it."""


def check_limit(count: int, limit: int, unit: str) -> None:
    if count > limit:
        raise InputError(f"{count:,} {unit} is over the limit of {limit:,}; split it into parts")
