"""Talk to an OpenAI-compatible server.

There is only one route to call, and the `openai` SDK would add 45 MB to every install.
"""

import os
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import httpx2
import msgspec

from emoflow.chat.connection import Connection, is_temporary
from emoflow.chat.llm import Reply, Request, RequestError
from emoflow.core.errors import ModelError, short_repr

KEY_VARIABLE = "OPENAI_API_KEY"
_ACCOUNT_HEADERS = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}
# The server is considered down after this many requests in a row fail despite their retries.
_MAX_FAILURES_IN_A_ROW = 12
_MAX_SERVER_MESSAGE_CHARS = 300
_DEFAULT_ADVICE = "if the prompt does not fit the model's context, lower --window or --max-tokens"


class _Message(msgspec.Struct):
    content: str | None = None


class _Choice(msgspec.Struct):
    message: _Message
    finish_reason: str | None = None


class _Usage(msgspec.Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(msgspec.Struct):
    choices: list[_Choice]
    usage: _Usage | None = None


class Server:
    def __init__(
        self,
        url: str,
        llm: str,
        *,
        timeout_s: float,
        retries: int,
        key_variable: str | None = None,
        advice: str = _DEFAULT_ADVICE,
    ) -> None:
        """`advice` tells the user what to try if the server refuses a request."""
        self._advice = advice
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
        self._unsupported: frozenset[str] = frozenset()
        self._failures_in_a_row = 0

    def complete(self, request: Request) -> Reply:
        try:
            completion = msgspec.json.decode(self._post(request), type=_Completion)
            choice, usage = completion.choices[0], completion.usage or _Usage()
        except httpx2.TimeoutException:
            raise self._temporary_failure(
                "the server did not answer in time; raise --timeout"
            ) from None
        except httpx2.RequestError:
            raise ModelError(
                f"{self.url} cannot be reached; check the URL and the server, then run again"
            ) from None
        except httpx2.HTTPStatusError as error:
            raise self._status_error(error) from None
        except (msgspec.DecodeError, UnicodeDecodeError, IndexError):
            raise self._temporary_failure(
                "the reply is not a chat completion; check the URL"
            ) from None
        self._failures_in_a_row = 0
        return Reply(
            choice.message.content or "",
            choice.finish_reason in ("length", "content_filter"),
            usage.prompt_tokens or 0,
            usage.completion_tokens or 0,
        )

    def _post(self, request: Request) -> bytes:
        """Send the request, and adapt it if the model does not support one of its parameters.

        Some hosted models refuse `temperature`, and need `max_completion_tokens` instead of
        `max_tokens`. Older servers ignore that newer name, so it cannot always be used. A refusal
        names the parameter and costs nothing.
        """
        unsupported = self._unsupported
        limit_name = "max_completion_tokens" if "max_tokens" in unsupported else "max_tokens"
        body: dict[str, Any] = {"messages": request.messages, limit_name: request.max_tokens}
        if "temperature" not in unsupported:
            body["temperature"] = request.temperature
        if request.schema:
            json_schema = {"name": "answer", "schema": request.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": json_schema}
        try:
            return self._connection.post({"model": self.llm, **body})
        except httpx2.HTTPStatusError as error:
            name = _unsupported_parameter(error.response)
            if name not in ("max_tokens", "temperature") or name not in body:
                raise
            self._unsupported |= {name}
            return self._post(request)

    def _status_error(self, error: httpx2.HTTPStatusError) -> Exception:
        status = error.response.status_code
        if status in (401, 402, 403):
            return ModelError(f"{self.url} refused access ({status}); check {self._key_variable}")
        if status in (404, 405) or status < 400:
            return ModelError(
                f"{self.url} does not serve {short_repr(self.llm)} ({status});"
                " check the model's name, and the URL, which usually ends in /v1"
            )
        without_key = error.response.text.replace(self._key or "\0", "[key]")
        server_message = without_key[:_MAX_SERVER_MESSAGE_CHARS]
        if is_temporary(error):
            advice = "lower --concurrency" if status == 429 else "run again"
            return self._temporary_failure(
                f"the server kept answering {status}; {advice}", server_message
            )
        return RequestError(
            f"the server refused the request ({status}); {self._advice}", server_message
        )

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


def _unsupported_parameter(response: httpx2.Response) -> str:
    """The parameter that the server refused as unsupported, or an empty string."""
    with suppress(ValueError):
        match response.status_code, response.json():
            case 400, {"error": {"param": str(name), "code": str(code)}}:
                return name if code.startswith("unsupported") else ""
    return ""
