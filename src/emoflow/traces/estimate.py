"""Estimate the requests and tokens of a run before it starts."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from emoflow.chat.llm import Message
from emoflow.core.conversation import Analysis
from emoflow.traces import prompts
from emoflow.traces.pipeline import Pipeline

_BYTES_PER_TOKEN = 3.5
# These are guesses. They assume one or two sentences for each point that the prompt asks for.
_TRACE_TOKENS, _TURN_TOKENS, _LINK_TOKENS = 200, 100, 40
_DIAGNOSTIC_TOKENS = 200


class Estimate(NamedTuple):
    requests: int
    prompt_tokens: int
    answer_tokens: int


def estimate(pipeline: Pipeline, gold: Iterable[Analysis]) -> Estimate:
    """Assumes that every trace passes the first time. Retries and refinements are not counted."""
    if not pipeline.roles:
        return Estimate(0, 0, 0)
    settings = pipeline.settings
    requests = prompt_tokens = answer_tokens = 0
    for analysis in gold:
        turns, links = len(analysis.utterances), len(analysis.triplets)
        trace_tokens = _TRACE_TOKENS + _TURN_TOKENS * turns + _LINK_TOKENS * links
        trace_tokens = min(trace_tokens, settings.max_tokens)
        teacher_prompt = prompts.teacher(analysis, settings.style, settings.modalities)
        requests += 1
        prompt_tokens += _count_tokens(teacher_prompt)
        answer_tokens += trace_tokens
        if "verifier" in pipeline.roles:
            verifier_prompt = prompts.verifier(analysis, settings.modalities, "")
            requests += 1
            prompt_tokens += _count_tokens(verifier_prompt) + trace_tokens
            answer_tokens += _DIAGNOSTIC_TOKENS
    return Estimate(requests, prompt_tokens, answer_tokens)


def _count_tokens(messages: Sequence[Message]) -> int:
    return round(sum(len(message["content"].encode()) for message in messages) / _BYTES_PER_TOKEN)
