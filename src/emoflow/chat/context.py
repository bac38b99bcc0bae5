"""Notice that a server has silently dropped part of a prompt, as Ollama does.

Ollama cuts a long prompt to its context, or to half of it, and reports only the tokens that are
left. It also drops the start of the prompt when the answer fills the context. Without the model's
tokenizer, the usage figures can only raise a suspicion. So the prompt is then sent again with
padding as long as the answer. If the server counts too few tokens, they did not fit.
"""

from collections.abc import Callable

from msgspec.structs import replace

from emoflow.chat.completion import Completion
from emoflow.chat.llm import Reply, Request, with_text_added

# No server's context is smaller. A lower count means that the server counts in another way.
_MIN_CONTEXT = 1000
_OLLAMAS_SMALLEST_CONTEXT = 2048
# English has about four characters in a token, and other languages have fewer.
_MAX_CHARS_PER_TOKEN, _FEW_CHARS_PER_TOKEN = 6, 3
_ONE_TOKEN = " a"
_EXTRA_PADDING = 32
_TEST_ANSWER_TOKENS = 16


class ContextCheck:
    def __init__(self) -> None:
        self._known_to_fit = _OLLAMAS_SMALLEST_CONTEXT

    def is_suspect(self, request: Request, completion: Completion) -> bool:
        reply = completion.reply
        if completion.is_from_ollama and _total(reply) > self._known_to_fit:
            return True
        counted = reply.prompt_tokens
        is_round = any((counted + 1) % step <= 6 for step in (1000, 1024))
        is_few = counted * _MAX_CHARS_PER_TOKEN < _characters(request)
        return counted >= _MIN_CONTEXT and (is_round or is_few)

    def test(
        self, request: Request, reply: Reply, send: Callable[[Request], Reply]
    ) -> tuple[bool, Reply]:
        """Whether the prompt and the answer fitted, and the reply to the test."""
        padded = with_text_added(request, _ONE_TOKEN * (reply.answer_tokens + _EXTRA_PADDING))
        test_reply = send(replace(padded, max_tokens=_TEST_ANSWER_TOKENS))
        if _MIN_CONTEXT <= test_reply.prompt_tokens <= _total(reply):
            return False, test_reply
        self._known_to_fit = max(self._known_to_fit, test_reply.prompt_tokens)
        return True, test_reply


def context_needed(request: Request) -> int:
    """A power of two that holds the prompt and the longest answer."""
    return 1 << (_characters(request) // _FEW_CHARS_PER_TOKEN + request.max_tokens).bit_length()


def _total(reply: Reply) -> int:
    return reply.prompt_tokens + reply.answer_tokens


def _characters(request: Request) -> int:
    contents = (message["content"] for message in request.messages)
    return sum(len(content) for content in contents if isinstance(content, str))
