"""The options of reading and of a summary, as the command line and the service offer them."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from emoflow.core.emotions import EMOTIONS
from emoflow.core.errors import InputError, short_repr
from emoflow.formats.options import DATE_ORDERS, GAP, ReadOptions, parse_gap
from emoflow.formats.registry import READERS


class Option(NamedTuple):
    name: str
    """The query parameter. The flag is the same with dashes: `date_order` is `--date-order`."""
    keyword: str
    """The keyword in Python: of `emoflow.read` and ReadOptions, or of `emoflow.summarize`."""
    value_name: str
    description: str
    choices: Collection[str] | None = None
    default: str | None = None
    is_repeatable: bool = False
    is_switch: bool = False


def _column_option(kind: str, content: str) -> Option:
    return Option(f"{kind}_column", f"{kind}_column", "NAME", f"the column with {content}")


READING_OPTIONS = (
    Option(
        "from",
        "format",
        "FORMAT",
        f"{', '.join(READERS)} (default: recognised from the content)",
        choices=READERS,
    ),
    Option(
        "gap",
        "gap",
        "TIME",
        f"split a chat at a longer silence: 30m, 6h, 2d or none (default: {GAP})",
        default=GAP,
    ),
    Option(
        "date_order",
        "date_order",
        "|".join(DATE_ORDERS),
        "how to read 3/4/26, where no other date shows the order",
        choices=DATE_ORDERS,
    ),
    _column_option("text", "what was said"),
    _column_option("speaker", "who said it"),
    _column_option("conversation", "the conversation's or ticket's id"),
    _column_option("time", "when it was sent"),
    _column_option("role", "customer, agent or another role"),
    Option(
        "speaker_role",
        "speaker_roles",
        "NAME=ROLE",
        "a role for a speaker who has none, or with * for all others; may be repeated",
        is_repeatable=True,
    ),
)

SUMMARY_FORMATS = ("text", "html", "csv", "json")
SUMMARY_OPTIONS = (
    Option(
        "role",
        "role",
        "ROLE",
        "count only the emotions of this role; may be repeated",
        is_repeatable=True,
    ),
    Option(
        "speaker",
        "speaker",
        "NAME",
        "count only the emotions of this speaker; may be repeated",
        is_repeatable=True,
    ),
    Option("emotion", "emotion", "EMOTION", f"count only this one: {', '.join(EMOTIONS)}"),
    Option("by", "by", "COLUMN", "compare the groups in a column of `meta`"),
    Option(
        "themes",
        "themes",
        "THEMES.toml",
        'your own categories in TOML, each as "Late" = ["the parcel is late", "it never came"]',
    ),
    Option(
        "redact",
        "redact",
        "",
        "mask names, addresses, e-mails, links, and phone and order numbers",
        is_switch=True,
    ),
)


def parse_reading_options(texts: Mapping[str, Any]) -> ReadOptions:
    """`texts` holds each option under its name, as it was typed."""
    values = {option.keyword: texts[option.name] for option in READING_OPTIONS}
    values["gap"] = parse_gap(values["gap"])
    values["speaker_roles"] = parse_roles(values["speaker_roles"])
    return ReadOptions(**values)


def parse_roles(assignments: Iterable[str]) -> dict[str, str]:
    roles = {}
    for assignment in assignments:
        name, equals_sign, role = assignment.rpartition("=")
        if not equals_sign:
            raise InputError(
                f"the speaker role is {short_repr(assignment)}; write it with an = between the"
                " name and the role, as in Bea=agent"
            )
        roles[name] = role
    return roles
