"""Talk to an OpenAI-compatible server, and say what to do when it fails.

There is only one route to call, and the `openai` SDK would add 45 MB to every install.
"""

import logging
import os
from urllib.parse import urlsplit

import httpx2
from msgspec.structs import replace

from emoflow.chat.completion import BrokenOffError, Completion, NotACompletionError
from emoflow.chat.connection import Connection
from emoflow.chat.context import ContextCheck, context_needed
from emoflow.chat.llm import Reply, Request, RequestError
from emoflow.chat.parameters import SCHEMA, refused_parameter, request_body
from emoflow.chat.refusals import Cause, RefusalError
from emoflow.core.errors import ModelError, short_repr

log = logging.getLogger(__name__)

KEY_VARIABLE = "OPENAI_API_KEY"
_ACCOUNT_HEADERS = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}
# The server is considered down after this many requests in a row fail despite their retries.
_MAX_FAILURES_IN_A_ROW = 12
_MAX_SERVER_MESSAGE_CHARS = 300
_FILTERED = "the server's content filter or the model declined this text; use another model for it"


class Server:
    def __init__(
        self,
        url: str,
        llm: str,
        *,
        timeout_s: float,
        retries: int,
        key_variable: str | None = None,
        advice: str = "check that it is a chat model, and that it can write --max-tokens",
        length_flags: str = "--max-tokens",
    ) -> None:
        """`advice` is for a refusal of unknown cause. `length_flags` make a request shorter."""
        self._advice, self._length_flags = advice, length_flags
        self.url, self.llm = _base_url(url), llm
        self.identity = f"{self.url} {llm}"
        self._key_variable = key_variable or KEY_VARIABLE
        self._key = _header_value(self._key_variable)
        headers = {"Authorization": f"Bearer {self._key or 'none'}"}
        for header, variable in _ACCOUNT_HEADERS.items():
            if value := _header_value(variable):
                headers[header] = value
        self._connection = Connection(
            f"{self.url}/chat/completions", headers, timeout_s=timeout_s, retries=retries
        )
        self._context = ContextCheck()
        self._avoided: frozenset[str] = frozenset()
        self._failures_in_a_row = 0

    def complete(self, request: Request) -> Reply:
        completion = self._send(request)
        if completion.is_filtered:
            raise RequestError(_FILTERED)
        if self._context.is_suspect(request, completion):
            return self._check_context(request, completion.reply)
        return completion.reply

    def _check_context(self, request: Request, reply: Reply) -> Reply:
        """Returns the reply, with the test's tokens added to its counts."""
        try:
            fits, test = self._context.test(request, reply, lambda r: self._send(r).reply)
        except RequestError as error:
            # A failed test proves no cut, and the answer is already paid for.
            log.warning("could not check that a prompt fitted the server's context: %s", error)
            return reply
        if not fits:
            raise RequestError(
                "the server silently dropped part of the prompt, because its context is too small;"
                f" for Ollama, set OLLAMA_CONTEXT_LENGTH={context_needed(request)} and restart it"
            )
        return replace(
            reply,
            prompt_tokens=reply.prompt_tokens + test.prompt_tokens,
            answer_tokens=reply.answer_tokens + test.answer_tokens,
        )

    def _send(self, request: Request) -> Completion:
        try:
            completion = self._post(request, self._avoided)
        except TimeoutError:
            raise self._temporary_failure(
                "the server did not answer in time; raise --timeout, or lower --concurrency"
            ) from None
        except BrokenOffError:
            raise self._temporary_failure(
                "the server's reply kept breaking off; check the server's log, then run again"
            ) from None
        except NotACompletionError:
            raise self._temporary_failure(
                "the reply is not a chat completion; check the URL"
            ) from None
        except httpx2.RequestError:
            raise ModelError(
                f"{self.url} cannot be reached; check the URL and the server, then run again"
            ) from None
        except RefusalError as refusal:
            raise self._explain(refusal) from None
        self._failures_in_a_row = 0
        return completion

    def _post(self, request: Request, avoided: frozenset[str]) -> Completion:
        """If a parameter is refused, try without it. Remember that only if it helped."""
        body = request_body(self.llm, request, avoided)
        try:
            completion = self._connection.post(body)
        except RefusalError as refusal:
            if name := refused_parameter(refusal, body):
                return self._post(request, avoided | {name})
            raise
        if SCHEMA in avoided - self._avoided:
            log.info("%s takes no schema for its answers, so it is asked without one", self.llm)
        self._avoided |= avoided
        return completion

    def _explain(self, refusal: RefusalError) -> Exception:
        status, variable = refusal.status, self._key_variable
        said = refusal.text.replace(self._key or "\0", "[key]")[:_MAX_SERVER_MESSAGE_CHARS]
        match refusal.cause:
            case Cause.BAD_KEY | Cause.NO_ACCESS if not self._key:
                return ModelError(f"{self.url} needs a key ({status}); set {variable}")
            case Cause.BAD_KEY:
                return ModelError(f"{self.url} refused the key ({status}); check {variable}")
            case Cause.NO_ACCESS:
                return ModelError(
                    f"{self.url} refused access ({status}); check {variable}, and that its"
                    f" account may use {short_repr(self.llm)} from your country"
                )
            case Cause.NO_QUOTA:
                return ModelError(
                    f"the account's quota or credit at {self.url} is used up ({status});"
                    " add credit or wait until the quota is renewed, then run again"
                )
            case Cause.NO_MODEL:
                return ModelError(
                    f"{self.url} does not serve {short_repr(self.llm)} ({status});"
                    " check the model's name, and the URL, which usually ends in /v1"
                )
            case Cause.FILTERED:
                return RequestError(_FILTERED, said)
            case Cause.TOO_LONG:
                return RequestError(
                    f"the prompt and its answer are too long for the server ({status});"
                    f" lower {self._length_flags}, or give the server a larger context",
                    said,
                )
            case Cause.TEMPORARY:
                advice = "lower --concurrency" if status == 429 else "run again"
                return self._temporary_failure(
                    f"the server kept answering {status}; {advice}", said
                )
        return RequestError(f"the server refused the request ({status}); {self._advice}", said)

    def _temporary_failure(self, problem: str, server_message: str = "") -> Exception:
        """The error for a failure that may be temporary. Too many in a row stop the run."""
        self._failures_in_a_row += 1
        if self._failures_in_a_row >= _MAX_FAILURES_IN_A_ROW:
            return ModelError(
                f"{self.url} failed {_MAX_FAILURES_IN_A_ROW} requests in a row: {problem}"
            )
        return RequestError(problem, server_message)


def _base_url(url: str) -> str:
    """The error messages never repeat the URL, because it may contain a key."""
    try:
        parts = urlsplit(url)
        is_valid = bool(httpx2.URL(url).host) and parts.port != 0 and url.isprintable()
    except (ValueError, httpx2.InvalidURL):
        is_valid = False
    if not is_valid:
        raise ModelError("the server's URL is not valid; write it as http://localhost:8000/v1")
    if "@" in parts.netloc or parts.query:
        raise ModelError(
            "the server's URL must not contain a user name or a query;"
            f" put an API key in {KEY_VARIABLE}"
        )
    path = parts.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
    return f"{parts.scheme}://{parts.netloc}{path}"


def _header_value(variable: str) -> str:
    value = os.environ.get(variable, "").strip()
    if not (value.isascii() and value.isprintable()):
        raise ModelError(f"{variable} has a character that is not valid in a key; set it again")
    return value
