"""What rules can tell of a trace. A fault names places and labels, and never quotes the text."""

import re
from collections.abc import Iterator

from emoflow.core.answer import links_of
from emoflow.core.conversation import Analysis
from emoflow.core.emotions import LABELS, find_label
from emoflow.core.errors import short_list
from emoflow.core.trace import Trace
from emoflow.reasoner import prompt
from emoflow.reasoner.answer import Parsed, parse_answer
from emoflow.reasoner.trace import REFERENCE, SECTIONS, parse_trace, sections
from emoflow.traces.expected import steps

_QUOTE = re.compile(r'"([^"\n]*+)"|“([^“”\n]*+)”|「([^「」\n]*+)」')
_OMISSION = re.compile(r"\.\.\.|…")
_BEFORE = re.compile(r"^change ?: ?(?:shift from|maintenance of) ([a-z]+)", re.I | re.M)
_ANSWER = r"(?:labels?|triplets?|annotations?|answer key)"
_SLIP = re.compile(
    r"\b(?:ground[- ]truth|answer key|annotat(?:ed|ions?|ors?)|verifier|(?:is|was|as) labell?ed"
    rf"|gold(?:en)?[- ](?:{_ANSWER}|answers?|standard|emotions?|links?|causes?)"
    rf"|(?:given|provided|supplied|expected|reference|target|required|locked) {_ANSWER}"
    r"|(?:provided|supplied|reference|known) (?:answer|solution)"
    rf"|{_ANSWER} (?:(?:is|are|was|were) )?(?:given|provided|supplied|says?)"
    rf"|according to the {_ANSWER}|(?:I|we) (?:was|were|have been) (?:told|given|shown))\b",
    re.I,
)


def faults(text: str, gold: Analysis, style: str, modalities: prompt.Modalities) -> list[str]:
    """None, where `text` is a whole answer that a model may be trained to write for `gold`."""
    parsed = parse_answer(text)
    if parsed is None:
        return ["it does not end in a boxed list of triplets"]
    found = list(_of_answer(parsed, gold))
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
        *_of_entries(trace, gold),
        *_of_attributions(trace, gold),
        *_of_wording(parsed.reasoning, trace, gold, modalities),
    ]


def _of_answer(parsed: Parsed, gold: Analysis) -> Iterator[str]:
    if not all(link.is_legal(len(gold.utterances)) for link in parsed.links):
        yield "the answer has a turn or a label that does not exist"
    elif sorted(parsed.links) != links_of(gold):
        yield "the answer is not the gold triplets"


def _of_entries(trace: Trace, gold: Analysis) -> Iterator[str]:
    if [turn.id for turn in trace.turns] != [utterance.id for utterance in gold.utterances]:
        yield f"it needs one entry for each turn, from [1] to [{len(gold.utterances)}] in order"
        return
    for turn, step in zip(trace.turns, steps(gold), strict=True):
        if turn.emotion != step.emotion:
            yield f"entry [{turn.id}] must have the emotion {step.emotion}"
        stated = _BEFORE.search(turn.text)
        before = find_label(stated[1]) if stated else None
        if turn.change != step.change or before not in (None, step.before):
            yield f"entry [{turn.id}] must be {step.change_in_words}"


def _of_attributions(trace: Trace, gold: Analysis) -> Iterator[str]:
    expected = {(link.emotion_id, link.cause_id) for link in links_of(gold)}
    found = {(cause.emotion_id, cause.cause_id) for cause in trace.causes}
    bare = found - {(cause.emotion_id, cause.cause_id) for cause in trace.causes if cause.reason}
    for pairs, problem in (
        (expected - found, "lacks"),
        (found - expected, "must not have"),
        (bare, "gives no reason for"),
    ):
        if pairs:
            names = [f"[{felt}] caused by [{cause}]" for felt, cause in sorted(pairs)]
            yield f"the attribution {problem} {short_list(names)}"


def _of_wording(
    reasoning: str, trace: Trace, gold: Analysis, modalities: prompt.Modalities
) -> Iterator[str]:
    said = _letters(" ".join(prompt.turn(utterance, modalities) for utterance in gold.utterances))

    def misquotes(text: str) -> bool:
        quotes = ("".join(groups) for groups in _QUOTE.findall(text))
        parts = (_letters(part) for quote in quotes for part in _OMISSION.split(quote))
        return any(part not in LABELS and part not in said for part in parts)

    if misquotes(reasoning):
        places = [f"entry [{turn.id}]" for turn in trace.turns if misquotes(turn.text)]
        yield f"{short_list(places) or 'it'} quotes words that are not in the conversation"
    numbers = map(int, REFERENCE.findall(_QUOTE.sub("", reasoning)))
    if wrong := sorted({number for number in numbers if not 1 <= number <= len(gold.utterances)}):
        yield f"it speaks of turns that do not exist: {short_list(wrong)}"
    if any(_letters(slip) not in said for slip in _SLIP.findall(reasoning)):
        yield "it lets slip that it was shown the answer"


def _letters(text: str) -> str:
    """Corpora space and punctuate in their own ways, which a fair quotation may tidy."""
    return "".join(filter(str.isalnum, text.casefold()))
