"""Recognise lines such as `Content-Type: text/plain`, which only look like `Name: text`.

Mail headers, calendars, YAML, style sheets and logs all have such lines.
"""

import re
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
    " spec status steps tags trace type uid uses value version volumes warn".split()
)
_DATA_VALUE = re.compile(
    r"[-+\d][\d\s.,:/-]*+[a-zA-Z%]{0,4}|true|false|null|[|>]-?|[\[{].*[\]}]"  # plain values
    r"|\S{0,200}(?:[/\\=_@]|\w\.\w)\S{0,200}"  # a path, a link or an address
    r"|.{0,200}(?:[\w)%\"'];|[{(\[]|<\S{1,100}@\S{1,100}>)"  # code, or a name with its address
)
_TRIED_CHARS = 400


def is_field_name(name: str) -> bool:
    return name.casefold() in _FIELD_NAMES or is_technical_name(name)


def is_field_list(labels: Sequence[SpeakerLabel | None]) -> bool:
    """Whether most labels name a field. `labels` has one item for each line of the file."""
    has_fields = sum(1 for label in labels if label and is_field_name(label.name)) > 1
    fields = turns = 0
    for label, following in pairwise([*labels, None]):
        if label is None or is_heading(label.name):
            continue
        opens_a_section = not label.rest and following is not None
        has_data = opens_a_section or _DATA_VALUE.fullmatch(label.rest[:_TRIED_CHARS])
        # People also send numbers and links, so a value alone does not make `Ana` a field.
        can_be_field = has_fields or (label.name[0].islower() and not label.stamp)
        if is_field_name(label.name) or (has_data and can_be_field):
            fields += 1
        else:
            turns += 1
    return fields > turns
