"""Merge the answers for a conversation's windows into one analysis.

Each prompt numbers its lines from 1, so all numbers are mapped back to utterance ids.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from emoflow.core.conversation import Analysis, Conversation, Label, Triplet, build_analysis
from emoflow.core.emotions import NEUTRAL
from emoflow.core.matching import Link
from emoflow.core.trace import Appraisal, Attribution, Trace
from emoflow.reasoner.answer import ParsedAnswer, completion
from emoflow.reasoner.trace import REFERENCE, parse_trace
from emoflow.reasoner.windows import Window

WindowAnswers = Sequence[tuple[Window, ParsedAnswer]]


def merge_answers(
    conversation: Conversation, answers: WindowAnswers, model: str, style: str, **notes: Any
) -> Analysis:
    """`notes` are added to the trace. So are triplets with an unknown turn or label."""
    links: dict[Link, None] = {}
    unusable = []
    for window, parsed in answers:
        for link in parsed.links:
            if not link.is_legal(len(window.lines)):
                unusable.append(list(link))
            elif link.emotion_id in window.owned:
                emotion_id, cause_id = map(window.id_of, link[:2])
                links[Link(emotion_id, cause_id, link.emotion)] = None
    trace = _merge_traces(answers, style, list(links))
    # The answer's emotions take priority. The trace only adds emotions that have no cause.
    emotions = {t.id: t.emotion for t in reversed(trace.turns) if t.emotion not in (None, NEUTRAL)}
    emotions |= {link.emotion_id: link.emotion for link in reversed(links)}
    analysis = build_analysis(
        conversation,
        model,
        [Label(emotions.get(utterance.id) or NEUTRAL) for utterance in conversation.utterances],
        [Triplet(**link._asdict()) for link in sorted(links, key=lambda link: link.emotion_id)],
    )
    return replace(analysis, trace=trace.to_record() | {"unusable": unusable} | notes)


def _merge_traces(answers: WindowAnswers, style: str, links: Sequence[Link]) -> Trace:
    texts: list[str] = []
    macros: list[str] = []
    turns: list[Appraisal] = []
    causes: list[Attribution] = []
    for window, parsed in answers:
        window_trace = parse_trace(parsed.reasoning, style, "")
        texts.append(_map_numbers(parsed.reasoning, window))
        macros.append(_map_numbers(window_trace.macro, window))
        turns += (
            replace(turn, id=window.id_of(turn.id), text=_map_numbers(turn.text, window))
            for turn in window_trace.turns
            if turn.id in window.owned
        )
        causes += (
            Attribution(
                window.id_of(c.emotion_id), window.id_of(c.cause_id), _map_numbers(c.reason, window)
            )
            for c in window_trace.causes
            if c.emotion_id in window.owned and 1 <= c.cause_id <= len(window.lines)
        )
    text = completion(_join_paragraphs(texts), links)
    return Trace(style, text, _join_paragraphs(macros), tuple(turns), tuple(causes))


def _join_paragraphs(texts: Sequence[str]) -> str:
    return "\n\n".join(filter(None, texts))


def _map_numbers(text: str, window: Window) -> str:
    def renumber(match: re.Match[str]) -> str:
        number = int(match[1])
        return f"[{window.id_of(number)}]" if 1 <= number <= len(window.lines) else match[0]

    return REFERENCE.sub(renumber, text)
