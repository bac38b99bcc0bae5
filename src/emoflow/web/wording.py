"""Reword messages of the command line for a page, whose user cannot give flags."""

import re
from collections.abc import Mapping

# A flag after a quotation mark is a user's own text, such as the name of a column.
_FLAG = r"""(?<![\w'"-])--[a-z][a-z-]*"""
_COMMAND = r"`(?:emoflow )?(?:analyze|convert)\b[^`]*`"
_OTHER_WAY = re.compile(rf", or [^,;]*{_COMMAND}[^;]*")
_ADVICE_ON_CONTROL = re.compile(
    rf"(?:\b(?:pass one to|give it to|pass|give|add|use) )?(?P<flag>{_FLAG})"
    r"(?: dmy or --date-order mdy)?(?P<choices> one of)?"
)
_NEEDS_TERMINAL = re.compile(f"{_FLAG}|{_COMMAND}")


def for_page(message: str, controls: Mapping[str, str], other_advice: str = "") -> str:
    """Name the page's control in place of each flag that is a key of `controls`.

    Messages give their advice after a semicolon. Advice that still needs a terminal is replaced
    with `other_advice`.
    """

    def name_control(found: re.Match[str]) -> str:
        if found["flag"] not in controls:
            return found[0]
        verb = "" if found[0].startswith("--") else "set "
        return f"{verb}“{controls[found['flag']]}”{' to one of' if found['choices'] else ''}"

    message = _ADVICE_ON_CONTROL.sub(name_control, _OTHER_WAY.sub("", message))
    problem, *advice = re.split(r"; |\. (?=The server said)", message)
    advice = [other_advice if _NEEDS_TERMINAL.search(part) else part for part in advice]
    problem = re.sub(_FLAG, lambda flag: f"the “{flag[0][2:].replace('-', ' ')}” setting", problem)
    return "; ".join([problem, *dict.fromkeys(filter(None, advice))])
