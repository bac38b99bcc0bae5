"""The largest input that emoflow accepts. Below these limits, time and memory grow linearly."""

from emoflow.core.errors import InputError

FILE_BYTES = 256 * 2**20
ARCHIVE_BYTES = 2**30
ARCHIVE_FILES = 200_000
TEXT_LINES = 5_000_000
JSON_DEPTH = 200
ROW_CHARS = 20_000_000
ROW_LINES = 500_000
# A file can give a name once, and have it copied to each of its messages.
NAME_CHARS = 1_000
SHEET_CELLS = 50_000_000
# Real text packs to a fifth or a tenth. Only a file that repeats itself packs much better.
UNPACKING_RATIO = 100
ALWAYS_UNPACKED_BYTES = 16 * 2**20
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


def unpacked_limit(packed_bytes: int) -> int:
    """The most that a compressed file of this size may hold."""
    return max(ALWAYS_UNPACKED_BYTES, UNPACKING_RATIO * packed_bytes)


def check_unpacking(unpacked_bytes: int, packed_bytes: int) -> None:
    if unpacked_bytes > (limit := unpacked_limit(packed_bytes)):
        raise InputError(
            f"when unpacked it is over the limit of {limit:,} bytes for a file of its size;"
            " remove repeated or empty data, or give it uncompressed, such as in a CSV file"
        )
