"""Find the list in an answer that is a JSON object, such as {"turns": [...]}."""

import json
import re
from typing import Any


def find_list(text: str, key: str) -> list[Any] | None:
    """The list under `key`. None if the text has no such object.

    A server may ignore the schema, so a code fence or other text may surround the object. The last
    one counts, because an earlier one may be a draft.
    """
    text = text.rpartition("</think>")[2]
    starts = list(re.finditer(rf'"{key}"\s*+:\s*+(?=\[)', text))
    if not starts:
        return None
    try:
        return list(json.JSONDecoder(strict=False).raw_decode(text, starts[-1].end())[0])
    except (ValueError, RecursionError):
        return None
