"""Traces written by rule from the gold graph. They teach the form, and hold no insight."""

import re

from emoflow.core.answer import links_of
from emoflow.core.conversation import Analysis, Utterance
from emoflow.core.emotions import NEUTRAL
from emoflow.core.errors import short_list
from emoflow.core.spans import blank_out
from emoflow.reasoner import prompt
from emoflow.reasoner.answer import completion
from emoflow.traces.expected import Step, steps

_QUOTE_CHARS = 80
_MARKS = re.compile(r'["“”「」\[\]*]')
_JUDGEMENTS = {
    NEUTRAL: "nothing much at stake",
    "anger": "a wrong that someone is to blame for",
    "disgust": "something repellent",
    "fear": "a threat that may come true",
    "joy": "a turn for the better",
    "sadness": "a loss that cannot be undone",
    "surprise": "something unforeseen",
}


def templated(gold: Analysis, style: str, modalities: prompt.Modalities) -> str:
    reasons = _reasons(gold)
    if style == "free":
        lines = [
            f"At [{felt}], because of [{cause}], {why}." for (felt, cause), why in reasons.items()
        ]
        return completion(
            " ".join(lines) or "No turn shows an emotion with a cause.", links_of(gold)
        )
    causes: dict[int, list[str]] = {}
    for felt, cause in reasons:
        causes.setdefault(felt, []).append(f"[{cause}]")
    entries = (_entry(step, causes.get(step.utterance.id, []), modalities) for step in steps(gold))
    lines = [f"- [{felt}] is caused by [{cause}]: {why}" for (felt, cause), why in reasons.items()]
    parts = [
        "## Macro appraisal\n" + _macro(gold),
        "## Reappraisal\n" + "\n\n".join(entries),
        "## Causal attribution\n" + ("\n".join(lines) or "None."),
    ]
    return completion("\n\n".join(parts), links_of(gold))


def _macro(gold: Analysis) -> str:
    names = list(dict.fromkeys(map(_name, gold.utterances)))
    felt = dict.fromkeys(emotion for emotion in gold.emotions if emotion != NEUTRAL)
    core = [f"[{id}]" for id in gold.flow.core_events]
    return (
        f"- Culture: the feelings shown are {', '.join(felt) or 'none'}\n"
        f"- Scene: a talk that opens with {_quote(_said(gold.utterances[0]))}\n"
        f"- Relations: the speakers are {short_list(names)}"
        + (f", who react most to {short_list(core)}" if core else "")
    )


def _entry(step: Step, causes: list[str], modalities: prompt.Modalities) -> str:
    utterance, judgement = step.utterance, _JUDGEMENTS[step.emotion]
    cues = (utterance.cues.get(kind) for kind in prompt.cue_kinds(modalities))
    evidence = [_said(utterance), *(str(cue) for cue in cues if cue)]
    situation = f"follows [{utterance.id - 1}]" if utterance.id > 1 else "opens the talk"
    return (
        f"[{utterance.id}] {_name(utterance)}\n"
        f"- Situation: {situation}\n"
        f"- Change: {step.change_in_words}\n"
        f"- Appraisal: sees {judgement}{' in ' * bool(causes)}{' and '.join(causes)}\n"
        f"- Emotion: {step.emotion}\n"
        f"- Evidence: {', '.join(map(_quote, evidence))}"
    )


def _reasons(gold: Analysis) -> dict[tuple[int, int], str]:
    reasons = {}
    for triplet in reversed(gold.triplets):
        if triplet.cause_id is not None:
            said = _said(gold.utterance(triplet.cause_id))
            words = triplet.span.of(said) if triplet.span else said
            who, judgement = _name(gold.utterance(triplet.emotion_id)), _JUDGEMENTS[triplet.emotion]
            reasons[triplet.emotion_id, triplet.cause_id] = (
                f"{who} takes {_quote(words)} as {judgement}"
            )
    return dict(sorted(reasons.items()))


def _said(utterance: Utterance) -> str:
    return blank_out(utterance.text, utterance.skip)


def _name(utterance: Utterance) -> str:
    return _MARKS.sub("", prompt.speaker(utterance))


def _quote(text: str) -> str:
    words = prompt.plain(_MARKS.sub(" ", text))
    if len(words) > _QUOTE_CHARS:
        words = (words[:_QUOTE_CHARS].rpartition(" ")[0] or words[:_QUOTE_CHARS]) + "…"
    return f'"{words}"'
