"""The tokens that a run should take, before it has asked anything."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from emoflow.chat.llm import Message
from emoflow.core.conversation import Analysis
from emoflow.traces import prompts
from emoflow.traces.pipeline import Pipeline

_BYTES_A_TOKEN = 3.5
# A guess: a sentence or two for each point that the form asks for.
_TRACE_TOKENS, _TURN_TOKENS, _LINK_TOKENS = 200, 100, 40
_DIAGNOSTIC_TOKENS = 200


class Estimate(NamedTuple):
    requests: int
    prompt_tokens: int
    answer_tokens: int


def estimate(pipeline: Pipeline, gold: Iterable[Analysis]) -> Estimate:
    """Where every trace passes at once. Retries and refinements come on top."""
    s, roles = pipeline.settings, pipeline.roles
    asked: list[tuple[int, int]] = []
    for analysis in gold if roles else ():
        parts = _TURN_TOKENS * len(analysis.utterances) + _LINK_TOKENS * len(analysis.triplets)
        trace = min(_TRACE_TOKENS + parts, s.max_tokens)
        asked.append((_tokens(prompts.teacher(analysis, s.style, s.modalities)), trace))
        if "verifier" in roles:
            prompt = _tokens(prompts.verifier(analysis, s.modalities, ""))
            asked.append((prompt + trace, _DIAGNOSTIC_TOKENS))
    return Estimate(len(asked), sum(a for a, _ in asked), sum(b for _, b in asked))


def _tokens(messages: Sequence[Message]) -> int:
    return round(sum(len(message["content"].encode()) for message in messages) / _BYTES_A_TOKEN)
