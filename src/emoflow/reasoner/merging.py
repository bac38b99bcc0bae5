"""The answers for a conversation's windows, as one analysis under the conversation's own ids."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from emoflow.core.conversation import Analysis, Conversation, Label, Triplet, build_analysis
from emoflow.core.emotions import NEUTRAL
from emoflow.core.matching import Link
from emoflow.core.trace import Appraisal, Attribution, Trace
from emoflow.reasoner.answer import Parsed, completion
from emoflow.reasoner.trace import REFERENCE, parse_trace
from emoflow.reasoner.windows import Window

Answered = Sequence[tuple[Window, Parsed]]


def merged(
    conversation: Conversation, answered: Answered, model: str, style: str, **notes: Any
) -> Analysis:
    """`notes` join the trace, and so do the triplets that no record can hold."""
    links: dict[Link, None] = {}
    unusable = []
    for window, parsed in answered:
        for link in parsed.links:
            if not link.is_legal(len(window.lines)):
                unusable.append(list(link))
            elif link.emotion_id in window.owned:
                felt, cause = map(window.id_of, link[:2])
                links[Link(felt, cause, link.emotion)] = None
    trace = _trace(answered, style, list(links))
    # The answer outranks the trace, which adds the emotions that have no cause.
    felt_at = {t.id: t.emotion for t in reversed(trace.turns) if t.emotion not in (None, NEUTRAL)}
    felt_at |= {link.emotion_id: link.emotion for link in reversed(links)}
    analysis = build_analysis(
        conversation,
        model,
        [Label(felt_at.get(utterance.id) or NEUTRAL) for utterance in conversation.utterances],
        [Triplet(**link._asdict()) for link in sorted(links, key=lambda link: link.emotion_id)],
    )
    return replace(analysis, trace=trace.to_record() | {"unusable": unusable} | notes)


def _trace(answered: Answered, style: str, links: Sequence[Link]) -> Trace:
    texts: list[str] = []
    macros: list[str] = []
    turns: list[Appraisal] = []
    causes: list[Attribution] = []
    for window, parsed in answered:
        own = parse_trace(parsed.reasoning, style, "")
        texts.append(_renumbered(parsed.reasoning, window))
        macros.append(_renumbered(own.macro, window))
        turns += (
            replace(turn, id=window.id_of(turn.id), text=_renumbered(turn.text, window))
            for turn in own.turns
            if turn.id in window.owned
        )
        causes += (
            Attribution(
                window.id_of(c.emotion_id), window.id_of(c.cause_id), _renumbered(c.reason, window)
            )
            for c in own.causes
            if c.emotion_id in window.owned and 1 <= c.cause_id <= len(window.lines)
        )
    text = completion(_joined(texts), links)
    return Trace(style, text, _joined(macros), tuple(turns), tuple(causes))


def _joined(texts: Sequence[str]) -> str:
    return "\n\n".join(filter(None, texts))


def _renumbered(text: str, window: Window) -> str:
    def renumber(found: re.Match[str]) -> str:
        number = int(found[1])
        return f"[{window.id_of(number)}]" if 1 <= number <= len(window.lines) else found[0]

    return REFERENCE.sub(renumber, text)
