"""The terminal view of an analysis: its triage and moments, then the transcript and the flow."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import TextIO

from rich.cells import cell_len
from rich.text import Text

from emoflow.core.conversation import Analysis, Triplet, Utterance
from emoflow.core.emotions import NEUTRAL, matching_feeling
from emoflow.core.failure import Failure, Result
from emoflow.core.flow import Flow
from emoflow.core.moments import Moment
from emoflow.core.quotes import quote, shorten
from emoflow.core.spans import Span
from emoflow.core.trace import reasons
from emoflow.core.triage import counted_turns
from emoflow.report.console import console, inert

_STYLES = {
    NEUTRAL: "dim",
    "anger": "bold red",
    "disgust": "bold green",
    "fear": "bold magenta",
    "joy": "bold yellow",
    "sadness": "bold blue",
    "surprise": "bold cyan",
}
_ENDINGS = {
    "upset": ("Ends upset", "bold red"),
    "unclear": ("Was upset, and the ending is unclear", "bold yellow"),
    "recovered": ("Was upset, and recovered", "bold green"),
}
_QUOTE_CHARS = 160
_NAME_CHARS = 100
_FOLD_CHARS = 40

_Line = tuple[Text, Text]
"""A margin, and the text that wraps beside it."""


def write(analyses: Iterable[Result], out: TextIO) -> None:
    terminal = console(out)
    for number, analysis in enumerate(analyses):
        if number:
            terminal.print()
        for margin, text in _lines(analysis):
            indent = cell_len(margin.plain)
            for row, part in enumerate(text.wrap(terminal, max(terminal.width - indent, 20))):
                part.rstrip()
                terminal.print(Text.assemble(" " * indent if row else margin, part), soft_wrap=True)


def _lines(analysis: Result) -> Iterator[_Line]:
    title = " · ".join(filter(None, (analysis.source, analysis.id, analysis.model)))
    yield Text(), Text(inert(title), "dim")
    if isinstance(analysis, Failure):
        yield Text(), Text.assemble(("Not analysed: ", "bold red"), inert(str(analysis.error)))
        return
    yield from _triage(analysis)
    if moments := analysis.moments:
        yield from _heading("Moments")
        for rank, moment in enumerate(moments, 1):
            yield from _moment(analysis, rank, moment)
    yield from _transcript_and_flow(analysis)


def _transcript_and_flow(analysis: Analysis) -> Iterator[_Line]:
    by_emotion: defaultdict[int, list[Triplet]] = defaultdict(list)
    by_cause: defaultdict[int | None, list[Triplet]] = defaultdict(list)
    for triplet in analysis.triplets:
        by_emotion[triplet.emotion_id].append(triplet)
        by_cause[triplet.cause_id].append(triplet)
    flow, unused_reasons = analysis.flow, dict(reasons(analysis.trace))

    yield from _heading("Who felt what, and why")
    width = len(str(len(analysis.utterances))) + 2
    for utterance, emotion in zip(analysis.utterances, analysis.emotions, strict=True):
        yield _number(utterance.id, width), _turn(utterance, by_cause[utterance.id])
        if emotion != NEUTRAL:
            for indent, line in _causes(
                analysis, utterance, emotion, by_emotion[utterance.id], unused_reasons
            ):
                yield Text(" " * (width + 4 + indent)), line

    yield from _heading("Emotion shifts")
    for line in _shifts(analysis, flow):
        yield Text("  "), line

    yield from _heading("Core events")
    for id in flow.core_events:
        yield _number(id, width), _core_event(analysis, id, by_cause[id])
    if not flow.core_events:
        yield Text("  "), Text("none: no cause was found", "dim")


def _triage(analysis: Analysis) -> Iterator[_Line]:
    triage = analysis.triage
    score = (f" · score {triage.score:.2f}", "dim")
    if triage.ending == "calm":
        counts_everyone = len(counted_turns(analysis.utterances)) == len(analysis.utterances)
        detail = ": nobody is upset" if counts_everyone else ": no customer is upset"
        yield Text(), Text.assemble(("Calm", "bold"), detail, score)
        return
    turns = f" · began at turn {triage.first_id}, worst at turn {triage.peak_id}"
    yield Text(), Text.assemble(_ENDINGS[triage.ending], turns, score)
    if triage.reason:
        words = inert(shorten(triage.reason.span_text, _QUOTE_CHARS))
        yield Text("Reason: "), Text.assemble(f"“{words}”", _reference(triage.reason.cause_id))


def _moment(analysis: Analysis, rank: int, moment: Moment) -> Iterator[_Line]:
    first, last = moment.first, moment.last
    place = Text(f"turn {first}" if first == last else f"turns {first}–{last}", "bold")
    if moment.cause_id is None:
        cause = Text("no cause found", "dim")
    else:
        words = _quote(analysis.utterance(moment.cause_id), moment.span)
        cause = Text.assemble(words, _reference(moment.cause_id))
    yield _number(rank, 3), Text.assemble(place, ": ", cause)
    emotions = analysis.emotions
    reactions = _reactions(analysis, ((id, emotions[id - 1]) for id in moment.emotion_ids))
    yield Text("     → "), reactions


def _reactions(analysis: Analysis, reactions: Iterable[tuple[int, str]]) -> Text:
    """Each reaction is a turn's id and its emotion. A speaker's same feeling is named once."""
    turns_by_kind: defaultdict[tuple[str | None, str], dict[int, str]] = defaultdict(dict)
    for id, emotion in reactions:
        turn = analysis.utterance(id)
        turns_by_kind[turn.speaker, _feeling(turn, emotion).plain][id] = emotion
    parts = []
    for emotion_by_id in turns_by_kind.values():
        id, emotion = next(iter(emotion_by_id.items()))
        turn = analysis.utterance(id)
        ids = _reference(*emotion_by_id)
        parts.append(Text.assemble(_feeling(turn, emotion), " in ", _speaker(turn), ids))
    return Text(", ").join(parts)


def _reference(*ids: int) -> Text:
    return Text(f" ({', '.join(map(str, ids))})", "dim")


def _heading(title: str) -> Iterator[_Line]:
    yield Text(), Text()
    yield Text(), Text(title, "bold underline")


def _number(id: int, width: int) -> Text:
    return Text(f"{id:>{width}}  ", "dim")


def _speaker(utterance: Utterance) -> Text:
    return Text(inert(shorten(utterance.speaker or "(unknown)", _NAME_CHARS)), "bold")


def _emotion(emotion: str) -> Text:
    return Text(emotion, _STYLES[emotion])


def _feeling(utterance: Utterance, emotion: str) -> Text:
    """The finer word if the turn has one, in the colour of its emotion."""
    return Text(matching_feeling(utterance.feeling, emotion) or emotion, _STYLES[emotion])


def _turn(utterance: Utterance, caused: Sequence[Triplet]) -> Text:
    """The turn, with cause words underlined in the colour of the emotion they caused."""
    spoken_text = Text(inert(utterance.text))
    # Each character is styled once: Rich copies every style to every line that it covers.
    styled_end = 0
    for (start, end), emotion in sorted((t.span, t.emotion) for t in caused if t.span):
        spoken_text.stylize(f"underline {_STYLES[emotion]}", max(start, styled_end), end)
        styled_end = max(end, styled_end)
    shown = Text.assemble(_speaker(utterance), ": ")
    for index, part in enumerate(
        spoken_text.divide(bound for span in utterance.skip for bound in span)
    ):
        # Every other part is one that the model skipped.
        folded = "[…]" if len(part) > _FOLD_CHARS else part.plain
        shown.append(Text(folded, "dim") if index % 2 else part)
    return shown


def _causes(
    analysis: Analysis,
    utterance: Utterance,
    emotion: str,
    causes: Sequence[Triplet],
    unused_reasons: dict[tuple[int, int | None], str],
) -> Iterator[tuple[int, Text]]:
    """The feeling and its causes. Each line comes with its indent."""
    confidence = "" if utterance.confidence is None else f" {utterance.confidence:.0%}"
    label = Text.assemble(_feeling(utterance, emotion), (confidence, "dim"))
    if not causes:
        yield 0, Text.assemble(label, (", no cause found", "dim"))
    for index, triplet in enumerate(causes):
        prefix = Text(" " * len(label)) if index else label
        if triplet.cause_id is None:
            yield 0, Text.assemble(prefix, " ← something outside the text")
        else:
            words = _quote(analysis.utterance(triplet.cause_id), triplet.span)
            yield 0, Text.assemble(prefix, " ← ", words, _reference(triplet.cause_id))
        if reason := unused_reasons.pop((utterance.id, triplet.cause_id), None):
            yield len(label) + 3, Text(inert(reason), "dim")


def _quote(cause: Utterance, span: Span | None) -> str:
    return f"“{inert(quote(cause, span, _QUOTE_CHARS))}”"


def _shifts(analysis: Analysis, flow: Flow) -> Iterator[Text]:
    """One line for each speaker: their first emotion, and each change with its turn."""
    paths: dict[str, Text] = {}
    for utterance, emotion in zip(analysis.utterances, analysis.emotions, strict=True):
        if utterance.speaker is not None and utterance.speaker not in paths:
            paths[utterance.speaker] = Text.assemble(_speaker(utterance), ": ", _emotion(emotion))
    without_shift = dict(paths)
    for shift in flow.shifts:
        speaker = analysis.utterance(shift.to_id).speaker or ""
        without_shift.pop(speaker, None)
        step = Text.assemble(" → ", _emotion(shift.to_emotion), _reference(shift.to_id))
        paths[speaker].append_text(step)
    for path in without_shift.values():
        path.append(" throughout", "dim")
    yield from paths.values()
    if None in analysis.speakers:
        yield Text("shifts cannot be found where the speaker is unknown", "dim")


def _core_event(analysis: Analysis, id: int, caused: Sequence[Triplet]) -> Text:
    cause = analysis.utterance(id)
    likeliest = max(caused, key=lambda triplet: triplet.confidence or 0)
    reactions = _reactions(analysis, ((t.emotion_id, t.emotion) for t in caused))
    return Text.assemble(_speaker(cause), f": {_quote(cause, likeliest.span)} → ", reactions)
