"""Talk to an OpenAI-compatible server through the `openai` SDK."""

import os
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

import msgspec
import openai

from emoflow.chat.llm import Reply, Request, RequestError
from emoflow.core.errors import ModelError, short_repr

KEY_VARIABLE = "OPENAI_API_KEY"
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
        self._key = os.environ.get(self._key_variable, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise ModelError(
                f"{self._key_variable} has a character that is not valid in a key; set it again"
            )
        self._sdk = openai.OpenAI(
            base_url=self.url,
            api_key=self._key or "none",
            timeout=timeout_s,
            max_retries=retries,
            # The text must go only to the server that the user named. So redirects are not
            # followed, and a proxy from the environment is not used for a server on this machine.
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False, trust_env=not _is_loopback(self.url)
            ),
        )
        self._unsupported: frozenset[str] = frozenset()
        self._failures_in_a_row = 0

    def complete(self, request: Request) -> Reply:
        try:
            completion = msgspec.json.decode(self._post(request), type=_Completion)
            choice, usage = completion.choices[0], completion.usage or _Usage()
        except openai.APITimeoutError:
            raise self._temporary_failure(
                "the server did not answer in time; raise --timeout"
            ) from None
        except openai.APIConnectionError:
            raise ModelError(
                f"{self.url} cannot be reached; check the URL and the server, then run again"
            ) from None
        except openai.APIStatusError as error:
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
            response = self._sdk.chat.completions.with_raw_response.create(model=self.llm, **body)
        except openai.BadRequestError as error:
            is_adaptable = error.param in ("max_tokens", "temperature") and error.param in body
            if not is_adaptable or not str(error.code).startswith("unsupported"):
                raise
            self._unsupported |= {str(error.param)}
            return self._post(request)
        return bytes(response.content)

    def _status_error(self, error: openai.APIStatusError) -> Exception:
        status = error.status_code
        if status in (401, 402, 403):
            return ModelError(f"{self.url} refused access ({status}); check {self._key_variable}")
        if status in (404, 405) or status < 400:
            return ModelError(
                f"{self.url} does not serve {short_repr(self.llm)} ({status});"
                " check the model's name, and the URL, which usually ends in /v1"
            )
        without_key = error.response.text.replace(self._key or "\0", "[key]")
        server_message = without_key[:_MAX_SERVER_MESSAGE_CHARS]
        if status in (408, 409, 429) or status >= 500:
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
        is_valid = bool(parts.hostname) and parts.port != 0 and url.isprintable()
    except ValueError:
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


def _is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        address = ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified
