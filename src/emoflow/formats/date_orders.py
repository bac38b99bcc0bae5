"""Choose between day first and month first for a file whose dates fit both."""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from itertools import zip_longest

from emoflow.formats import times
from emoflow.formats.document import Document
from emoflow.formats.messages import Message, parts_between_silences


def choose(
    stamps: Iterable[str],
    document: Document,
    outcome: Callable[[str], Iterable[object]] = lambda _order: (),
    *,
    in_sequence: bool = False,
) -> str:
    """The order of the file's dates. If none can be ruled out and it matters, the file is refused.

    `outcome` gives whatever depends on the order: how the messages are sorted and split.
    """
    try:
        return times.date_order(stamps, document.options.date_order, in_sequence=in_sequence)
    except times.AmbiguousDatesError as error:
        if any(a != b for a, b in zip_longest(outcome("dmy"), outcome("mdy"))):
            raise
        document.warn(f"dates were read day first, which changes no conversation: {error}")
        return "dmy"


def parse_chat_times(stamps: Sequence[tuple[str, str]], document: Document) -> list[datetime]:
    """Parse each (place, stamp) of a chat that will be split at long silences."""

    def part_sizes(order: str) -> Iterable[int]:
        messages = [Message(None, "", sent) for sent in times.parse_times(stamps, order)]
        return map(len, parts_between_silences(messages, document.options.gap))

    order = choose((stamp for _, stamp in stamps), document, part_sizes, in_sequence=True)
    return times.parse_times(stamps, order)
