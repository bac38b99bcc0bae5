"""Recognise lines such as `Content-Type: text/plain`, which only look like `Name: text`.

Mail headers, calendars, YAML, style sheets and logs all have such lines.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from emoflow.formats.meetings.names import SpeakerLabel, is_heading, is_technical_name

# A person could have one of these names in a transcript, so they only count as evidence.
_FIELD_NAMES = frozenset(
    "accept apiversion args authorization begin branch category classifier command comment"
    " commit connection cookie debug default dependencies depends description dtend dtstamp dtstart"
    " enabled end env expires fatal fn format homepage id image info jobs key keywords kind label"
    " labels language layout license maintainer metadata method name on order org package password"
    " path port ports priority prodid received references requires rrule run services size source"
    " spec status steps tags trace type uid uses value version volumes warn body city content"
    " country draft importance message messages text timestamp total".split()
)
# These are fields in a list of records, and people in a transcript.
_FIELDS_FOR_A_PERSON = ("author", "role", "sender", "speaker")
# The last word of a form's label, as in `Invoice Number`.
_LAST_WORDS = ("address", "code", "date", "due", "id", "name", "number", "status", "terms", "type")
_NAME_WITH_ADDRESS = re.compile(r".{0,200}<\S{1,100}@\S{1,100}>")
_MAIL_SENDER = frozenset("from von de da van från fra od от 发件人 差出人".split())
_MAIL_SUBJECT = frozenset(
    "subject betreff objet asunto assunto oggetto onderwerp ämne emne temat тема 主题 件名".split()
)
_MAIL_HEADER_LINES = 15
_FRONT_MATTER_LINES = 50
_DATA_VALUE = re.compile(
    r"[-+\d][\d\s.,:/-]*+[a-zA-Z%]{0,4}|true|false|null|[|>]-?|[\[{].*[\]}]"  # plain values
    r"|\S{0,200}(?:[/\\=_@]|\w\.\w)\S{0,200}"  # a path, a link or an address
    r"|.{0,200}(?:[\w)%\"'];|[{(\[])"  # code
)
_TRIED_CHARS = 400


def is_field_name(name: str) -> bool:
    return name.casefold() in _FIELD_NAMES or is_technical_name(name)


def front_matter_length(
    lines: Sequence[tuple[int, str]], labels: Sequence[SpeakerLabel | None]
) -> int:
    """How many lines a Markdown file's settings take. They stand between two lines of `---`."""
    rules = [i for i, (_, line) in enumerate(lines[:_FRONT_MATTER_LINES]) if line == "---"]
    if len(rules) < 2 or rules[0] != 0:
        return 0
    keys = [label.name for label in labels[: rules[1]] if label]
    has_field = any(is_heading(key) or is_field_name(key) for key in keys)
    return rules[1] + 1 if has_field and all(key[0].islower() for key in keys) else 0


def is_mail(labels: Sequence[SpeakerLabel | None]) -> bool:
    """Whether a mail's header is at the top, and no dialogue follows it."""
    first = {label.name.casefold() for label in labels[:_MAIL_HEADER_LINES] if label}
    if first.isdisjoint(_MAIL_SENDER) or first.isdisjoint(_MAIL_SUBJECT):
        return False
    # Each quoted mail repeats the header, so only the labels after the first header count.
    names = [label.name.casefold() if label else "" for label in labels]
    header_length = 1 + next(i for i, name in enumerate(names) if name in _MAIL_SUBJECT)
    header = set(names[:header_length])
    others = [
        label
        for label, name in zip(labels, names, strict=True)
        if label and name not in header and not (is_heading(name) or is_field_name(name))
    ]
    is_mostly_turns = len(others) > max(1, (len(labels) - header_length) / 2)
    someone_speaks_twice = len({label.name for label in others}) < len(others)
    return not (is_mostly_turns or someone_speaks_twice or any(label.stamp for label in others))


def is_field_list(labels: Sequence[SpeakerLabel | None]) -> bool:
    """Whether most labels name a field. `labels` has one item for each line of the file."""
    has_fields = sum(1 for label in labels if label and is_field_name(label.name)) > 1
    uses = Counter(label.name for label in labels if label)
    fields = turns = 0
    for label, following in pairwise([*labels, None]):
        if label is None or is_heading(label.name):
            continue
        name, value = label.name.casefold(), label.rest[:_TRIED_CHARS]
        opens_a_section = not value and following is not None
        has_data = opens_a_section or _DATA_VALUE.fullmatch(value)
        # People also send numbers and links, so a value alone does not make `Ana` a field.
        can_be_field = has_fields or (label.name[0].islower() and not label.stamp)
        if (
            is_field_name(name)
            or (has_data and can_be_field)
            or (has_fields and name in _FIELDS_FOR_A_PERSON)
            or (uses[label.name] == 1 and name.rpartition(" ")[2] in _LAST_WORDS)
            or _NAME_WITH_ADDRESS.fullmatch(value)
        ):
            fields += 1
        else:
            turns += 1
    return fields > turns
