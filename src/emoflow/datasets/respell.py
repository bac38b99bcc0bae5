"""Move labels onto another spelling of the same conversation."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from emoflow.core.conversation import Analysis, Triplet
from emoflow.core.spans import Span, whole_words


def respell(analysis: Analysis, texts: Sequence[str]) -> Analysis:
    """`analysis` with `texts` for its utterances, and each span over the same words in them."""

    def moved(triplet: Triplet) -> Triplet:
        if triplet.span is None or triplet.cause_id is None:
            return triplet
        old, new = analysis.utterance(triplet.cause_id).text, texts[triplet.cause_id - 1]
        return replace(triplet, span=_move(triplet.span, old, new), span_text=None)

    return replace(
        analysis,
        utterances=tuple(
            replace(u, text=text) for u, text in zip(analysis.utterances, texts, strict=True)
        ),
        triplets=tuple(map(moved, analysis.triplets)),
    )


def _move(span: Span, old: str, new: str) -> Span | None:
    """Align letters and digits only: the spellings differ mostly in what lies between them."""
    old_places, new_places = ([i for i, c in enumerate(t) if c.isalnum()] for t in (old, new))
    matcher = SequenceMatcher(
        None,
        [old[place].lower() for place in old_places],
        [new[place].lower() for place in new_places],
        autojunk=False,
    )
    kept = [
        new_places[block.b + step]
        for block in matcher.get_matching_blocks()
        for step in range(block.size)
        if span.start <= old_places[block.a + step] < span.end
    ]
    return whole_words(new, Span(kept[0], kept[-1] + 1)) if kept else None
