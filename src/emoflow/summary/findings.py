"""The content of a summary. Its JSON is public, and docs/summary.md lists the keys."""

from msgspec import Struct

VERSION = 1


class Example(Struct):
    quote: str
    emotion: str
    """The emotion of the turn that the quote led to."""
    source: str | None
    conversation: str
    cause_id: int
    emotion_id: int
    number: int
    """The conversation's position among those that were counted, from 0."""


class Theme(Struct):
    rank: int
    name: str
    quote: str | None
    """The most central one. None for a category that has no cause."""
    is_category: bool
    conversations: int
    share: float
    triplets: int
    emotions: dict[str, int]
    """Counts of conversations, like `periods` and `groups`. The most frequent comes first."""
    periods: dict[str, int]
    groups: dict[str, int]
    examples: list[Example]


class Reply(Struct):
    name: str
    replies: int
    recoveries: int
    examples: list[Example]


class Party(Struct):
    name: str
    turns: int
    caused: dict[str, int]
    """By emotion, the turns of other people that have a cause in this party's turns."""


class Shift(Struct, rename={"before": "from", "after": "to"}):
    before: str
    after: str
    count: int


class Group(Struct):
    name: str
    conversations: int
    emotions: dict[str, int]
    largest_theme: str | None


class Summary(Struct, kw_only=True):
    version: int = VERSION
    models: list[str]
    whose: str | None
    emotion: str | None
    redacted: bool
    conversations: int
    failures: int
    emotions: dict[str, int]
    endings: dict[str, int]
    triplets: int
    stock_triplets: int
    lone_triplets: int
    period: str | None
    periods: dict[str, int]
    by: str | None
    groups: list[Group]
    theme_count: int
    themes: list[Theme]
    roles: list[Party]
    speakers: list[Party]
    shifts: list[Shift]
    replies: int
    recoveries: int
    before_recovery: list[Reply]
