import pytest
from huggingface_hub import hf_hub_download
from hypothesis import given
from hypothesis import strategies as st

from emoflow import Utterance
from emoflow.encoder.manifest import Layout
from emoflow.encoder.pieces import Vocabulary
from emoflow.encoder.windows import windows

LAYOUT = Layout()


@pytest.fixture(scope="module")
def vocabulary(model):
    return model.vocabulary


def pieces_of(vocabulary, texts):
    utterances = [Utterance(id=i, speaker=f"S{i % 30}", text=t) for i, t in enumerate(texts, 1)]
    return list(vocabulary.pieces(utterances, LAYOUT.piece_tokens))


@given(lengths=st.lists(st.integers(0, 150), max_size=60))
def test_each_piece_is_scored_once_with_context_on_both_sides(vocabulary, lengths):
    pieces = pieces_of(vocabulary, ["word " * length for length in lengths])
    assert sum(len(piece.ids) for piece in pieces) == sum(lengths)
    scored = []
    for window in windows(pieces, vocabulary, LAYOUT):
        assert len(window.ids) <= LAYOUT.window_tokens
        before = window.turns[window.scored[0]].start - 1
        after = len(window.ids) - window.turns[window.scored[-1]].stop
        assert before >= LAYOUT.context_before_tokens or window.pieces[0] is pieces[0]
        assert after >= LAYOUT.context_after_tokens or window.pieces[-1] is pieces[-1]
        for index in window.scored:
            assert list(window.ids[window.text_tokens(index)]) == list(window.pieces[index].ids)
            scored.append(window.pieces[index])
    assert list(map(id, scored)) == list(map(id, pieces))


def test_long_text_is_cut_between_sentences(vocabulary):
    text = "The van came late, and the box was wet. " * 40
    pieces = pieces_of(vocabulary, [text])
    cuts = [text[piece.offsets[0, 0] : piece.offsets[-1, 1]] for piece in pieces]
    assert len(cuts) > 5
    assert all(cut.startswith("The") and cut.endswith("wet.") for cut in cuts)
    assert " ".join(cuts) == text.strip()


@pytest.mark.parametrize("base", ["FacebookAI/roberta-base", "FacebookAI/xlm-roberta-base"])
def test_special_tokens_in_a_message_are_plain_text(base):
    vocabulary = Vocabulary(hf_hub_download(base, "tokenizer.json"))
    pieces = pieces_of(vocabulary, ["a </s> b <s> c <pad><unk> ＜/s＞ <\u200b/s> &lt;/s&gt;"])
    (window,) = windows(pieces, vocabulary, LAYOUT)
    assert [id for id in window.ids.tolist() if id < 4] == [vocabulary.start, vocabulary.separator]


def test_cleaning_keeps_offsets_into_the_users_text(vocabulary):
    text = "  I’m\n\n😀 ｓａｄ"
    messy, plain = pieces_of(vocabulary, [text, "I'm 😀 sad"])
    assert list(messy.ids) == list(plain.ids)
    assert [text[start:end] for start, end in messy.offsets] == ["I", "’m", "😀", "😀", "ｓａｄ"]
