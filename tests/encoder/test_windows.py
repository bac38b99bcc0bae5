import pytest
from huggingface_hub import hf_hub_download
from hypothesis import given
from hypothesis import strategies as st

from emoflow import Utterance
from emoflow.encoder.backbones.bert import BERT
from emoflow.encoder.backbones.roberta import ROBERTA
from emoflow.encoder.manifest import Layout
from emoflow.encoder.pieces import Vocabulary
from emoflow.encoder.windows import windows

LAYOUT = Layout()


@pytest.fixture(scope="module")
def vocabulary(model):
    return model.vocabulary


def turns_of(texts):
    roles = ("customer", "agent", None)
    return [
        Utterance(id=i, speaker=f"S{i % 30}", text=text, role=roles[i % 3])
        for i, text in enumerate(texts, 1)
    ]


def pieces_of(vocabulary, texts, **options):
    return list(vocabulary.pieces(turns_of(texts), LAYOUT.piece_tokens, **options))


def place(piece):
    return piece.utterance.id, piece.offsets[0, 0]


@pytest.mark.parametrize("layout", [LAYOUT, Layout(role_tags=True)])
@given(lengths=st.lists(st.integers(0, 150), max_size=60))
def test_each_piece_is_scored_once_with_context_on_both_sides(vocabulary, layout, lengths):
    texts = ["word " * length for length in lengths]
    pieces = pieces_of(vocabulary, texts)
    assert sum(len(piece.ids) for piece in pieces) == sum(lengths)
    scored = []
    for window in windows(turns_of(texts), vocabulary, layout):
        assert len(window.ids) <= layout.window_tokens
        before = window.turns[window.scored[0]].start - 1
        after = len(window.ids) - window.turns[window.scored[-1]].stop
        assert before >= layout.context_before_tokens or place(window.pieces[0]) == place(pieces[0])
        assert after >= layout.context_after_tokens or place(window.pieces[-1]) == place(pieces[-1])
        for index in window.scored:
            assert list(window.ids[window.text_tokens(index)]) == list(window.pieces[index].ids)
            scored.append(window.pieces[index])
    assert list(map(place, scored)) == list(map(place, pieces))


def test_a_role_is_shown_only_to_a_model_that_learnt_roles(vocabulary):
    def shown(role, layout):
        (window,) = windows([Utterance(id=1, text="Hello", role=role)], vocabulary, layout)
        return tuple(window.ids)

    roles = ("customer", "agent", "supervisor", None)
    assert len({shown(role, LAYOUT) for role in roles}) == 1
    assert len({shown(role, Layout(role_tags=True)) for role in roles}) == 3


@pytest.mark.parametrize(
    ("text", "read_as"),
    [
        ("late😡😡😡again", "late [enraged face] again"),
        ("ok 👍🏿", "ok [thumbs up] "),
        ("😭😂", "[loudly crying face] [face with tears of joy] "),
        ("café", "café"),
        ("late:rage::rage: again :sob:😭", "late [enraged face] again [loudly crying face] "),
        ("ok :+1::skin-tone-5:", "ok [thumbs up] "),
        (":our_logo: 10:100:5 std::key::size", ":our_logo: 10:100:5 std::key::size"),
    ],
)
def test_emoji_are_read_as_their_names(vocabulary, text, read_as):
    (named,) = pieces_of(vocabulary, [text], emoji_names=True)
    assert list(named.ids) == list(pieces_of(vocabulary, [read_as])[0].ids)


def test_an_emojis_name_points_back_at_the_emoji(vocabulary):
    text = "👨‍👩‍👧 came 😡 late :sob:"
    (piece,) = pieces_of(vocabulary, [text], emoji_names=True)
    pointed_at = dict.fromkeys(text[start:end] for start, end in piece.offsets)
    assert list(pointed_at) == ["👨‍👩‍👧", "came", "😡", "late", ":sob:"]


def test_long_text_is_cut_between_sentences(vocabulary):
    text = "The van came late, and the box was wet. " * 40
    pieces = pieces_of(vocabulary, [text])
    cuts = [text[piece.offsets[0, 0] : piece.offsets[-1, 1]] for piece in pieces]
    assert len(cuts) > 5
    assert all(cut.startswith("The") and cut.endswith("wet.") for cut in cuts)
    assert " ".join(cuts) == text.strip()


@pytest.mark.parametrize(
    ("base", "backbone"),
    [
        ("FacebookAI/roberta-base", ROBERTA),
        ("FacebookAI/xlm-roberta-base", ROBERTA),
        ("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", BERT),
    ],
)
def test_special_tokens_in_a_message_are_plain_text(base, backbone):
    vocabulary = Vocabulary(hf_hub_download(base, "tokenizer.json"), backbone)
    assert vocabulary.mask is not None
    turns = turns_of(["a </s> b <s> c <pad><unk> ＜/s＞ <\u200b/s> &lt;/s&gt;"])
    (window,) = windows(turns, vocabulary, LAYOUT)
    assert [id for id in window.ids.tolist() if id < 4] == [vocabulary.start, vocabulary.separator]


def test_cleaning_keeps_offsets_into_the_users_text(vocabulary):
    text = "  I’m\n\n😀 ｓａｄ"
    messy, plain = pieces_of(vocabulary, [text, "I'm 😀 sad"])
    assert list(messy.ids) == list(plain.ids)
    assert [text[start:end] for start, end in messy.offsets] == ["I", "’m", "😀", "😀", "ｓａｄ"]
