"""Check a trace with fixed rules.

The messages are logged, so they name only turns and labels, and never quote the text.
"""

import re
from collections.abc import Iterator

from emoflow.core.answer import links_of
from emoflow.core.conversation import Analysis
from emoflow.core.emotions import LABELS, find_label
from emoflow.core.errors import short_list
from emoflow.core.trace import Trace
from emoflow.reasoner import prompt
from emoflow.reasoner.answer import ParsedAnswer, has_box, parse_answer
from emoflow.reasoner.trace import REFERENCE, SECTIONS, parse_trace, sections
from emoflow.traces.expected import expected_entries

_QUOTE = re.compile(r'"([^"\n]*+)"|“([^“”\n]*+)”|「([^「」\n]*+)」')
_ELLIPSIS = re.compile(r"\.\.\.|…")
_PREVIOUS_EMOTION = re.compile(r"^change ?: ?(?:shift from|maintenance of) ([a-z]+)", re.I | re.M)
_ANSWER_WORDS = r"(?:labels?|triplets?|annotations?|answer key)"
# Phrases that show that the writer was given the answer.
_ANSWER_LEAK = re.compile(
    r"\b(?:ground[- ]truth|answer key|annotat(?:ed|ions?|ors?)|verifier|(?:is|was|as) labell?ed"
    rf"|gold(?:en)?[- ](?:{_ANSWER_WORDS}|answers?|standard|emotions?|links?|causes?)"
    rf"|(?:given|provided|supplied|expected|reference|target|required|locked) {_ANSWER_WORDS}"
    r"|(?:provided|supplied|reference|known) (?:answer|solution)"
    rf"|{_ANSWER_WORDS} (?:(?:is|are|was|were) )?(?:given|provided|supplied|says?)"
    rf"|according to the {_ANSWER_WORDS}|(?:I|we) (?:was|were|have been) (?:told|given|shown))\b",
    re.I,
)


def faults(text: str, gold: Analysis, style: str, modalities: prompt.Modalities) -> list[str]:
    """What is wrong with `text` as a training answer for `gold`. Empty if nothing is."""
    parsed = parse_answer(text)
    if parsed is None:
        return ["it does not end in a boxed list of triplets"]
    found = [*_answer_faults(parsed, gold), *markup_faults(parsed.reasoning, gold)]
    if not parsed.reasoning:
        return [*found, "no reasoning comes before the answer"]
    if style != "appraisal":
        return found
    parts = sections(parsed.reasoning)
    if list(parts) != list(SECTIONS) or not all(map(str.strip, parts.values())):
        return [*found, f"it needs these sections, in order: {', '.join(SECTIONS.values())}"]
    trace = parse_trace(parsed.reasoning, style, text)
    return [
        *found,
        *_entry_faults(trace, gold),
        *_attribution_faults(trace, gold),
        *_wording_faults(parsed.reasoning, trace, gold, modalities),
    ]


def markup_faults(reasoning: str, gold: Analysis) -> list[str]:
    """Markup that would change where a parser finds the reasoning or the answer."""
    found = []
    # A conversation about mathematics may have a box of its own, and the trace may quote it.
    may_quote_box = any(has_box(f"{u.speaker} {u.text}") for u in gold.utterances)
    if has_box(reasoning) and not may_quote_box:
        found.append("it has a second \\boxed{}; only the answer at the end may have one")
    if "</think>" in reasoning:
        found.append("it has </think>, which hides all the text before it")
    return found


def outdated_entry_faults(record: Analysis) -> list[str]:
    """The faults in the entries of a stored trace.

    Version 0.1.0 gave a turn its own label even if no triplet had it, so its traces can have some.
    """
    trace = Trace.of(record.trace)
    if trace is None or trace.style != "appraisal" or len(trace.turns) != len(record.utterances):
        return []
    return list(_entry_faults(trace, record))


def _answer_faults(parsed: ParsedAnswer, gold: Analysis) -> Iterator[str]:
    if not all(link.is_legal(len(gold.utterances)) for link in parsed.links):
        yield "the answer has a turn or a label that does not exist"
    elif sorted(parsed.links) != links_of(gold):
        yield "the answer is not the gold triplets"


def _entry_faults(trace: Trace, gold: Analysis) -> Iterator[str]:
    if [turn.id for turn in trace.turns] != [utterance.id for utterance in gold.utterances]:
        yield f"it needs one entry for each turn, from [1] to [{len(gold.utterances)}] in order"
        return
    for turn, expected in zip(trace.turns, expected_entries(gold), strict=True):
        if turn.emotion != expected.emotion:
            yield f"entry [{turn.id}] must have the emotion {expected.emotion}"
        stated = _PREVIOUS_EMOTION.search(turn.text)
        before = find_label(stated[1]) if stated else None
        if turn.change != expected.change or before not in (None, expected.before):
            yield f"entry [{turn.id}] must be {expected.change_in_words}"


def _attribution_faults(trace: Trace, gold: Analysis) -> Iterator[str]:
    expected = {(link.emotion_id, link.cause_id) for link in links_of(gold)}
    stated = {(cause.emotion_id, cause.cause_id) for cause in trace.causes}
    without_reason = stated - {
        (cause.emotion_id, cause.cause_id) for cause in trace.causes if cause.reason
    }
    for pairs, problem in (
        (expected - stated, "lacks"),
        (stated - expected, "must not have"),
        (without_reason, "gives no reason for"),
    ):
        if pairs:
            names = [f"[{emotion_id}] caused by [{cause}]" for emotion_id, cause in sorted(pairs)]
            yield f"the attribution {problem} {short_list(names)}"


def _wording_faults(
    reasoning: str, trace: Trace, gold: Analysis, modalities: prompt.Modalities
) -> Iterator[str]:
    conversation_letters = _letters(
        " ".join(prompt.format_turn(utterance, modalities) for utterance in gold.utterances)
    )

    def misquotes(text: str) -> bool:
        quotes = ("".join(groups) for groups in _QUOTE.findall(text))
        parts = (_letters(part) for quote in quotes for part in _ELLIPSIS.split(quote))
        return any(part not in LABELS and part not in conversation_letters for part in parts)

    if misquotes(reasoning):
        places = [f"entry [{turn.id}]" for turn in trace.turns if misquotes(turn.text)]
        yield f"{short_list(places) or 'it'} quotes words that are not in the conversation"
    numbers = map(int, REFERENCE.findall(_QUOTE.sub("", reasoning)))
    if wrong := sorted({number for number in numbers if not 1 <= number <= len(gold.utterances)}):
        yield f"it speaks of turns that do not exist: {short_list(wrong)}"
    if any(_letters(leak) not in conversation_letters for leak in _ANSWER_LEAK.findall(reasoning)):
        yield "it lets slip that it was shown the answer"


def _letters(text: str) -> str:
    """Keep only letters and digits, because a quotation may be spaced or punctuated differently."""
    return "".join(filter(str.isalnum, text.casefold()))
