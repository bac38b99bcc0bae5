"""Write traces from the gold labels with a fixed template.

Such traces teach a model the format, but contain no real reasoning.
"""

import re

from emoflow.core.answer import links_of
from emoflow.core.conversation import Analysis, Utterance
from emoflow.core.emotions import NEUTRAL
from emoflow.core.errors import short_list
from emoflow.core.spans import blank_out
from emoflow.reasoner import prompt
from emoflow.reasoner.answer import completion
from emoflow.traces.expected import ExpectedEntry, expected_entries

_MAX_QUOTE_CHARS = 80
_QUOTES_AND_MARKUP = re.compile(r'["“”「」\[\]*]')
_JUDGEMENTS = {
    NEUTRAL: "nothing much at stake",
    "anger": "a wrong that someone is to blame for",
    "disgust": "something repellent",
    "fear": "a threat that may come true",
    "joy": "a turn for the better",
    "sadness": "a loss that cannot be undone",
    "surprise": "something unforeseen",
}


def write_from_template(gold: Analysis, style: str, modalities: prompt.Modalities) -> str:
    reasons = _reasons(gold)
    if style == "free":
        lines = [
            f"At [{emotion_id}], because of [{cause_id}], {reason}."
            for (emotion_id, cause_id), reason in reasons.items()
        ]
        return completion(
            " ".join(lines) or "No turn shows an emotion with a cause.", links_of(gold)
        )
    causes: dict[int, list[str]] = {}
    for emotion_id, cause_id in reasons:
        causes.setdefault(emotion_id, []).append(f"[{cause_id}]")
    entries = (
        _entry(expected, causes.get(expected.utterance.id, []), modalities)
        for expected in expected_entries(gold)
    )
    lines = [
        f"- [{emotion_id}] is caused by [{cause_id}]: {reason}"
        for (emotion_id, cause_id), reason in reasons.items()
    ]
    parts = [
        "## Macro appraisal\n" + _macro(gold),
        "## Reappraisal\n" + "\n\n".join(entries),
        "## Causal attribution\n" + ("\n".join(lines) or "None."),
    ]
    return completion("\n\n".join(parts), links_of(gold))


def _macro(gold: Analysis) -> str:
    names = list(dict.fromkeys(map(_name, gold.utterances)))
    emotions = dict.fromkeys(e.emotion for e in expected_entries(gold) if e.emotion != NEUTRAL)
    core = [f"[{id}]" for id in gold.flow.core_events]
    return (
        f"- Culture: the feelings shown are {', '.join(emotions) or 'none'}\n"
        f"- Scene: a talk that opens with {_quote(_visible_text(gold.utterances[0]))}\n"
        f"- Relations: the speakers are {short_list(names)}"
        + (f", who react most to {short_list(core)}" if core else "")
    )


def _entry(expected: ExpectedEntry, causes: list[str], modalities: prompt.Modalities) -> str:
    utterance, judgement = expected.utterance, _JUDGEMENTS[expected.emotion]
    cues = (utterance.cues.get(kind) for kind in prompt.cue_kinds(modalities))
    evidence = [_visible_text(utterance), *(str(cue) for cue in cues if cue)]
    situation = f"follows [{utterance.id - 1}]" if utterance.id > 1 else "opens the talk"
    where = f" in {' and '.join(causes)}" if causes else ""
    return (
        f"[{utterance.id}] {_name(utterance)}\n"
        f"- Situation: {situation}\n"
        f"- Change: {expected.change_in_words}\n"
        f"- Appraisal: sees {judgement}{where}\n"
        f"- Emotion: {expected.emotion}\n"
        f"- Evidence: {', '.join(map(_quote, evidence))}"
    )


def _reasons(gold: Analysis) -> dict[tuple[int, int], str]:
    reasons = {}
    for triplet in reversed(gold.triplets):
        if triplet.cause_id is not None:
            text = _visible_text(gold.utterance(triplet.cause_id))
            words = triplet.span.of(text) if triplet.span else text
            who, judgement = _name(gold.utterance(triplet.emotion_id)), _JUDGEMENTS[triplet.emotion]
            reasons[triplet.emotion_id, triplet.cause_id] = (
                f"{who} takes {_quote(words)} as {judgement}"
            )
    return dict(sorted(reasons.items()))


def _visible_text(utterance: Utterance) -> str:
    return blank_out(utterance.text, utterance.skip)


def _name(utterance: Utterance) -> str:
    return _QUOTES_AND_MARKUP.sub("", prompt.speaker_name(utterance))


def _quote(text: str) -> str:
    words = prompt.sanitise(_QUOTES_AND_MARKUP.sub(" ", text))
    if len(words) > _MAX_QUOTE_CHARS:
        words = (words[:_MAX_QUOTE_CHARS].rpartition(" ")[0] or words[:_MAX_QUOTE_CHARS]) + "…"
    return f'"{words}"'
