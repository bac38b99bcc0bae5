"""What a summary says. As JSON these are public: docs/summary.md lists the keys."""

from msgspec import Struct

VERSION = 1


class Example(Struct):
    quote: str
    emotion: str
    """Of the turn that the quote led to."""
    source: str | None
    conversation: str
    cause_id: int
    emotion_id: int
    number: int
    """The conversation's place among those that were counted, from 0."""


class Theme(Struct):
    rank: int
    name: str
    conversations: int
    share: float
    triplets: int
    emotions: dict[str, int]
    """Conversations, the commonest emotion first. So are the counts below."""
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
    """Turns of others, by emotion."""


class Shift(Struct, rename={"before": "from", "after": "to"}):
    before: str
    after: str
    count: int


class Group(Struct):
    name: str
    conversations: int
    emotions: dict[str, int]


class Summary(Struct, kw_only=True):
    version: int = VERSION
    models: list[str]
    whose: str | None
    redacted: bool
    conversations: int
    failures: int
    emotions: dict[str, int]
    triplets: int
    stock_triplets: int
    lone_triplets: int
    period: str | None
    periods: dict[str, int]
    by: str | None
    groups: list[Group]
    themes: list[Theme]
    roles: list[Party]
    speakers: list[Party]
    shifts: list[Shift]
    replies: int
    recoveries: int
    before_recovery: list[Reply]
