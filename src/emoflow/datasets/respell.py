"""Move labels to a version of the same conversation that is spelt or punctuated differently."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from emoflow.core.conversation import Analysis, Triplet
from emoflow.core.spans import Span, whole_words


def respell(analysis: Analysis, texts: Sequence[str]) -> Analysis:
    """Replace the utterances' texts, and move each span to the same words in the new text."""

    def with_moved_span(triplet: Triplet) -> Triplet:
        if triplet.span is None or triplet.cause_id is None:
            return triplet
        old, new = analysis.utterance(triplet.cause_id).text, texts[triplet.cause_id - 1]
        return replace(triplet, span=_move_span(triplet.span, old, new), span_text=None)

    return replace(
        analysis,
        utterances=tuple(
            replace(u, text=text) for u, text in zip(analysis.utterances, texts, strict=True)
        ),
        triplets=tuple(map(with_moved_span, analysis.triplets)),
    )


def _move_span(span: Span, old: str, new: str) -> Span | None:
    """Only letters and digits are aligned, because most differences are spaces and punctuation."""
    old_offsets, new_offsets = ([i for i, c in enumerate(t) if c.isalnum()] for t in (old, new))
    matcher = SequenceMatcher(
        None,
        [old[offset].lower() for offset in old_offsets],
        [new[offset].lower() for offset in new_offsets],
        autojunk=False,
    )
    matched_offsets = [
        new_offsets[block.b + step]
        for block in matcher.get_matching_blocks()
        for step in range(block.size)
        if span.start <= old_offsets[block.a + step] < span.end
    ]
    if not matched_offsets:
        return None
    return whole_words(new, Span(matched_offsets[0], matched_offsets[-1] + 1))
