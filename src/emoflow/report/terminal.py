"""The terminal view of an analysis: the transcript with its causes, the shifts, the core events."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TextIO

from rich.cells import cell_len
from rich.text import Text

from emoflow.core.conversation import Analysis, Triplet, Utterance
from emoflow.core.emotions import NEUTRAL
from emoflow.core.failure import Failure, Result
from emoflow.core.flow import Flow
from emoflow.core.spans import Span
from emoflow.core.trace import reasons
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
_QUOTE_CHARS = 160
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
    by_emotion: defaultdict[int, list[Triplet]] = defaultdict(list)
    by_cause: defaultdict[int | None, list[Triplet]] = defaultdict(list)
    for triplet in analysis.triplets:
        by_emotion[triplet.emotion_id].append(triplet)
        by_cause[triplet.cause_id].append(triplet)
    flow, why = analysis.flow, reasons(analysis.trace)

    yield from _heading("Who felt what, and why")
    width = len(str(len(analysis.utterances))) + 2
    for utterance, emotion in zip(analysis.utterances, analysis.emotions, strict=True):
        yield _number(utterance.id, width), _turn(utterance, by_cause[utterance.id])
        if emotion != NEUTRAL:
            for indent, line in _feeling(
                analysis, utterance, emotion, by_emotion[utterance.id], why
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


def _heading(title: str) -> Iterator[_Line]:
    yield Text(), Text()
    yield Text(), Text(title, "bold underline")


def _number(id: int, width: int) -> Text:
    return Text(f"{id:>{width}}  ", "dim")


def _speaker(utterance: Utterance) -> Text:
    return Text(inert(utterance.speaker or "(unknown)"), "bold")


def _emotion(emotion: str) -> Text:
    return Text(emotion, _STYLES[emotion])


def _turn(utterance: Utterance, caused: Sequence[Triplet]) -> Text:
    """What was said, with cause words underlined in the colour of the emotion they caused."""
    said = Text(inert(utterance.text))
    for triplet in caused:
        if triplet.span:
            said.stylize(f"underline {_STYLES[triplet.emotion]}", *triplet.span)
    shown = Text.assemble(_speaker(utterance), ": ")
    for index, part in enumerate(said.divide(bound for span in utterance.skip for bound in span)):
        # Every other part is one that the model skipped.
        folded = "[…]" if len(part) > _FOLD_CHARS else part.plain
        shown.append(Text(folded, "dim") if index % 2 else part)
    return shown


def _feeling(
    analysis: Analysis,
    utterance: Utterance,
    emotion: str,
    causes: Sequence[Triplet],
    why: Mapping[tuple[int, int | None], str],
) -> Iterator[tuple[int, Text]]:
    """Lines, each with how far it is indented."""
    sure = "" if utterance.confidence is None else f" {utterance.confidence:.0%}"
    label = Text.assemble(_emotion(emotion), (sure, "dim"))
    if not causes:
        yield 0, Text.assemble(label, (", no cause found", "dim"))
    for index, triplet in enumerate(causes):
        lead = Text(" " * len(label)) if index else label
        if triplet.cause_id is None:
            yield 0, Text.assemble(lead, " ← something outside the text")
        else:
            quote = _quote(analysis.utterance(triplet.cause_id), triplet.span)
            yield 0, Text.assemble(lead, " ← ", quote, (f" ({triplet.cause_id})", "dim"))
        if reason := why.get((utterance.id, triplet.cause_id)):
            yield len(label) + 3, Text(inert(reason), "dim")


def _quote(cause: Utterance, span: Span | None) -> str:
    words = span.of(cause.text) if span else cause.text
    return f"“{inert(words[:_QUOTE_CHARS])}{'…' if words[_QUOTE_CHARS:] else ''}”"


def _shifts(analysis: Analysis, flow: Flow) -> Iterator[Text]:
    """One line a speaker: the state they began in, and each change with the turn that shows it."""
    paths: dict[str, Text] = {}
    for utterance, emotion in zip(analysis.utterances, analysis.emotions, strict=True):
        if utterance.speaker is not None and utterance.speaker not in paths:
            paths[utterance.speaker] = Text.assemble(_speaker(utterance), ": ", _emotion(emotion))
    steady = dict(paths)
    for shift in flow.shifts:
        speaker = analysis.utterance(shift.to_id).speaker or ""
        steady.pop(speaker, None)
        step = Text.assemble(" → ", _emotion(shift.to_emotion), (f" ({shift.to_id})", "dim"))
        paths[speaker].append_text(step)
    for path in steady.values():
        path.append(" throughout", "dim")
    yield from paths.values()
    if None in analysis.speakers:
        yield Text("none can be told for turns whose speaker is unknown", "dim")


def _core_event(analysis: Analysis, id: int, caused: Sequence[Triplet]) -> Text:
    cause = analysis.utterance(id)
    likeliest = max(caused, key=lambda triplet: triplet.confidence or 0)
    reactions = (
        Text.assemble(
            _emotion(emotion), " in ", _speaker(analysis.utterance(turn)), (f" ({turn})", "dim")
        )
        for turn, emotion in dict.fromkeys((t.emotion_id, t.emotion) for t in caused)
    )
    quote = _quote(cause, likeliest.span)
    return Text.assemble(_speaker(cause), f": {quote} → ", Text(", ").join(reactions))
