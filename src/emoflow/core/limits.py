"""The largest input that emoflow accepts. Below these limits, time and memory grow linearly."""

from emoflow.core.errors import InputError

FILE_BYTES = 256 * 2**20
ARCHIVE_BYTES = 2**30
ARCHIVE_FILES = 200_000
UTTERANCES = 100_000
UTTERANCE_CHARS = 500_000
CONVERSATION_CHARS = 10_000_000


def check_limit(count: int, limit: int, unit: str) -> None:
    if count > limit:
        raise InputError(f"{count:,} {unit} is over the limit of {limit:,}; split it into parts")
