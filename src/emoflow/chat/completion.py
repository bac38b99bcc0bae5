"""Read a chat completion, in the forms that real servers send."""

from typing import Any, NamedTuple

import msgspec

from emoflow.chat.llm import Reply

_CUT_OFF = ("length", "model_length")
# OpenRouter, Mistral, vLLM and DeepSeek say so with status 200 when they fail during an answer.
_BROKEN_OFF = ("error", "abort", "insufficient_system_resource")


class NotACompletionError(Exception):
    pass


class BrokenOffError(Exception):
    """The server started to answer, but did not finish. Another try may succeed."""


class Completion(NamedTuple):
    reply: Reply
    is_filtered: bool
    """A content filter stopped the answer, or the model declined to give one."""
    is_from_ollama: bool


class _Chunk(msgspec.Struct):
    type: str = "text"
    text: str | None = None


class _Message(msgspec.Struct):
    content: str | list[_Chunk] | None = None
    reasoning_content: Any = None
    reasoning: Any = None
    refusal: Any = None


class _Choice(msgspec.Struct):
    message: _Message | None = None
    finish_reason: str | None = None


class _Usage(msgspec.Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Body(msgspec.Struct):
    choices: list[_Choice] | None = None
    usage: _Usage | None = None
    system_fingerprint: Any = None
    error: Any = None


def read_completion(content: bytes) -> Completion:
    body = _decode(content)
    if not body.choices:
        raise BrokenOffError if isinstance(body.error, dict) else NotACompletionError
    choice, usage = body.choices[0], body.usage or _Usage()
    finish_reason, message = choice.finish_reason or "", choice.message or _Message()
    if finish_reason in _BROKEN_OFF:
        raise BrokenOffError
    # Gemini adds its reason, as in "content_filter: PROHIBITED_CONTENT", and sends no message.
    is_filtered = finish_reason.startswith("content_filter") or bool(message.refusal)
    is_cut_off = finish_reason in _CUT_OFF
    if choice.message is None and not (is_filtered or is_cut_off):
        raise NotACompletionError
    tokens = usage.prompt_tokens or 0, usage.completion_tokens or 0
    reply = Reply(_answer_text(message), is_cut_off, *tokens)
    return Completion(reply, is_filtered, body.system_fingerprint == "fp_ollama")


def _decode(content: bytes) -> _Body:
    try:
        return msgspec.json.decode(content, type=_Body)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        # If a reply does not state its length, only its JSON shows that the connection was cut.
        raise BrokenOffError if "truncated" in str(error) else NotACompletionError from None


def _answer_text(message: _Message) -> str:
    """The answer without the model's private thinking, which may hold drafts of it."""
    text = message.content or ""
    if isinstance(text, list):
        text = "".join(chunk.text or "" for chunk in text if chunk.type == "text")
    if not text.strip():
        # A server that waits in vain for the end of the thinking returns everything as thinking.
        thinking = message.reasoning_content or message.reasoning
        text = thinking if isinstance(thinking, str) else ""
    return text.rpartition("</think>")[2]
