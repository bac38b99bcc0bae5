"""Find out why a server refused a request. The status alone often does not tell."""

import re
from enum import Enum, auto

import httpx2


class Cause(Enum):
    BAD_KEY = auto()
    NO_ACCESS = auto()
    NO_QUOTA = auto()
    NO_MODEL = auto()
    FILTERED = auto()
    TOO_LONG = auto()
    TEMPORARY = auto()
    OTHER = auto()


# The first that matches counts. Gemini says "exceeded your current quota" also of a limit for each
# minute, so those words are not here.
_PHRASES = {
    Cause.NO_QUOTA: r"insufficient_quota|exceeded_current_quota_error|credit balance is too low"
    r"|(?:requests|tokens\w*?) ?per[ -]?day|models-per-day",
    Cause.BAD_KEY: r"api_key_invalid|api key (?:not valid|expired)|incorrect api key",
    Cause.FILTERED: r"content_filter|content_policy_violation|requires moderation",
    Cause.TOO_LONG: r"context[ _](?:length|size|window|limit)|prompt is too long|request too large"
    r"|max_(?:completion_)?tokens\W{1,3}is too large",
}
_ABOUT_SCHEMA = re.compile(r"response_format|json[ _]schema|grammar")
_BY_STATUS = {
    401: Cause.BAD_KEY,
    402: Cause.NO_QUOTA,
    403: Cause.NO_ACCESS,
    404: Cause.NO_MODEL,
    405: Cause.NO_MODEL,
    408: Cause.TEMPORARY,
    409: Cause.TEMPORARY,
    413: Cause.TOO_LONG,
    429: Cause.TEMPORARY,
}
_SEARCHED_CHARS = 4000


class RefusalError(Exception):
    """A reply whose status is not a success."""

    def __init__(self, response: httpx2.Response, content: bytes) -> None:
        super().__init__(response.status_code)
        self.status = response.status_code
        self.retry_after = response.headers.get("Retry-After", "")
        self.text = content.decode(errors="replace")
        self.cause = self._find_cause(response.request.content.decode().lower())

    def _find_cause(self, sent: str) -> Cause:
        if self.status < 400:
            return Cause.NO_MODEL
        said = self.text[:_SEARCHED_CHARS].lower()
        for cause, pattern in _PHRASES.items():
            # An error may quote the conversation, which may itself be about a key or a quota.
            if any(phrase not in sent for phrase in re.findall(pattern, said)):
                return cause
        # Some servers answer 500 to a schema that they cannot follow.
        if self.status == 500 and _ABOUT_SCHEMA.search(said):
            return Cause.OTHER
        return _BY_STATUS.get(self.status, Cause.TEMPORARY if self.status >= 500 else Cause.OTHER)
