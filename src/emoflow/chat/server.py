"""An OpenAI-compatible server, through the `openai` SDK."""

import os
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

import msgspec
import openai

from emoflow.chat.llm import Reply, Request, RequestError
from emoflow.core.errors import ModelError, short_repr

KEY_VARIABLE = "OPENAI_API_KEY"
# After this many requests in a row have used up their retries, the server is down.
_OUTAGE = 12
_SAID_CHARS = 300
_TOO_LONG = "if the model's context is too short for it, lower --window or --max-tokens"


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
        advice: str = _TOO_LONG,
    ) -> None:
        """`advice` is what to try when a request is refused."""
        self._advice = advice
        self.url, self.llm = _base_url(url), llm
        self.identity = f"{self.url} {llm}"
        self._key_variable = key_variable or KEY_VARIABLE
        self._key = os.environ.get(self._key_variable, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise ModelError(f"{self._key_variable} has a character that no key has; set it again")
        self._sdk = openai.OpenAI(
            base_url=self.url,
            api_key=self._key or "none",
            timeout=timeout_s,
            max_retries=retries,
            # The text goes to the server that the user named: a redirect is not followed, and a
            # proxy from the environment never carries what was meant for this machine.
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
            raise self._passing("the server did not answer in time; raise --timeout") from None
        except openai.APIConnectionError:
            raise ModelError(
                f"{self.url} cannot be reached; check the URL and the server, then run again"
            ) from None
        except openai.APIStatusError as error:
            raise self._refusal(error) from None
        except (msgspec.DecodeError, UnicodeDecodeError, IndexError):
            raise self._passing("the reply is not a chat completion; check the URL") from None
        self._failures_in_a_row = 0
        return Reply(
            choice.message.content or "",
            choice.finish_reason in ("length", "content_filter"),
            usage.prompt_tokens or 0,
            usage.completion_tokens or 0,
        )

    def _post(self, request: Request) -> bytes:
        """Some hosted models refuse a temperature and want the limit under another name, which
        older servers ignore. Their refusal says which, and costs nothing."""
        unsupported = self._unsupported
        limit = "max_completion_tokens" if "max_tokens" in unsupported else "max_tokens"
        body: dict[str, Any] = {"messages": request.messages, limit: request.max_tokens}
        if "temperature" not in unsupported:
            body["temperature"] = request.temperature
        if request.schema:
            named = {"name": "answer", "schema": request.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": named}
        try:
            response = self._sdk.chat.completions.with_raw_response.create(model=self.llm, **body)
        except openai.BadRequestError as error:
            is_adaptable = error.param in ("max_tokens", "temperature") and error.param in body
            if not is_adaptable or not str(error.code).startswith("unsupported"):
                raise
            self._unsupported |= {str(error.param)}
            return self._post(request)
        return bytes(response.content)

    def _refusal(self, error: openai.APIStatusError) -> Exception:
        status = error.status_code
        if status in (401, 402, 403):
            return ModelError(f"{self.url} refused access ({status}); check {self._key_variable}")
        if status in (404, 405) or status < 400:
            return ModelError(
                f"{self.url} does not serve {short_repr(self.llm)} ({status});"
                " check the model's name, and the URL, which mostly ends in /v1"
            )
        said = error.response.text.replace(self._key or "\0", "[key]")[:_SAID_CHARS]
        if status in (408, 409, 429) or status >= 500:
            advice = "lower --concurrency" if status == 429 else "run again"
            return self._passing(f"the server kept answering {status}; {advice}", said)
        return RequestError(f"the server refused the request ({status}); {self._advice}", said)

    def _passing(self, problem: str, said: str = "") -> Exception:
        """A failure that may pass, unless it is all that the server does."""
        self._failures_in_a_row += 1
        if self._failures_in_a_row >= _OUTAGE:
            return ModelError(f"{self.url} failed {_OUTAGE} requests in a row: {problem}")
        return RequestError(problem, said)


def _base_url(url: str) -> str:
    """No message repeats a URL that was refused, since it may hold a key."""
    try:
        parts = urlsplit(url)
        is_whole = bool(parts.hostname) and parts.port != 0 and url.isprintable()
    except ValueError:
        is_whole = False
    if not is_whole:
        raise ModelError("the server's URL cannot be read; write it as http://localhost:8000/v1")
    if "@" in parts.netloc or parts.query:
        raise ModelError(f"the server's URL has a user or a query; put a key in {KEY_VARIABLE}")
    path = parts.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
    return f"{parts.scheme}://{parts.netloc}{path}"


def _is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        address = ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified
