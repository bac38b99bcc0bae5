from hypothesis import strategies as st

from emoflow import Analysis, Span, Triplet, Utterance
from emoflow.core.emotions import EMOTIONS, LABELS
from emoflow.core.matching import Link

speakers = st.lists(st.sampled_from(["Ana", "Ben", "Cy", None]), min_size=1, max_size=12)
texts = st.text(max_size=30) | st.text("ab .,!'’\n😀é你", max_size=30)
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e9, 1e9) | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3)
    ),
    max_leaves=5,
)
_extras = st.dictionaries(st.sampled_from(["x", "note"]), json_values, max_size=2)


def links(count):
    ids = st.integers(1, count)
    return st.lists(st.builds(Link, ids, ids, st.sampled_from(EMOTIONS)), max_size=12)


@st.composite
def scored(draw):
    """Speakers, gold links and predicted links."""
    who = draw(speakers)
    return who, draw(links(len(who))), draw(links(len(who)))


@st.composite
def spans(draw, text):
    start = draw(st.integers(0, len(text) - 1))
    return Span(start, draw(st.integers(start + 1, len(text))))


@st.composite
def analyses(draw):
    utterances = tuple(
        Utterance(
            id=id,
            speaker=speaker,
            text=draw(texts),
            emotion=draw(st.sampled_from(LABELS)),
            extra=draw(_extras),
        )
        for id, speaker in enumerate(draw(speakers)[:5], 1)
    )
    triplets = []
    for link in draw(links(len(utterances)))[:4]:
        text = utterances[link.cause_id - 1].text
        span = draw(st.none() | spans(text)) if text else None
        triplets.append(Triplet(**link._asdict(), span=span, extra=draw(_extras)))
    return Analysis(
        id="c", source="s", utterances=utterances, triplets=tuple(triplets), extra=draw(_extras)
    )
