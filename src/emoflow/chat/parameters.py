"""Write a request's body, and avoid the parameters that a model refuses."""

import re
from typing import Any

from emoflow.chat.llm import Request
from emoflow.chat.refusals import Cause, RefusalError

SCHEMA = "response_format"
# Older servers silently ignore the newer name, so it is used only after the older one is refused.
_OLD_LIMIT, _NEW_LIMIT = "max_tokens", "max_completion_tokens"
_NAME = re.compile(rf"temperature|{SCHEMA}|{_OLD_LIMIT}")
# These words tell a refused name from a refused value, which the other name would not mend.
_UNKNOWN_NAME = re.compile(rf"{_NEW_LIMIT}|unsupported|not supported|unknown|unrecogni|extra")


def request_body(llm: str, request: Request, avoided: frozenset[str]) -> dict[str, Any]:
    body: dict[str, Any] = {"model": llm, "messages": request.messages}
    body[_NEW_LIMIT if _OLD_LIMIT in avoided else _OLD_LIMIT] = request.max_tokens
    if "temperature" not in avoided:
        body["temperature"] = request.temperature
    if request.schema and SCHEMA not in avoided:
        # Without `strict`, OpenAI takes a schema only as a hint.
        json_schema = {"name": "answer", "schema": request.schema, "strict": True}
        body[SCHEMA] = {"type": "json_schema", "json_schema": json_schema}
    return body


def refused_parameter(refusal: RefusalError, body: dict[str, Any]) -> str | None:
    """The parameter of `body` that is worth a try without it, if there is one."""
    if refusal.cause is not Cause.OTHER:
        return None
    said = refusal.text.lower()
    for name in map(str, _NAME.findall(said)):
        if name in body and (name != _OLD_LIMIT or _UNKNOWN_NAME.search(said)):
            return name
    # A server that cannot follow a schema often names only a keyword in it, or nothing.
    return SCHEMA if SCHEMA in body else None
