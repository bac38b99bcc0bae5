import pytest

from emoflow import InputError, from_record
from emoflow.core.answer import Answer
from emoflow.core.emotions import LABELS
from emoflow.datasets import splits
from emoflow.datasets.overlap import HeldOut
from emoflow.datasets.respell import respell


@pytest.mark.parametrize(
    ("name", "conversations", "triplets"),
    [("ecf:train", 1001, 7055), ("ecf:valid", 112, 866), ("ecf:test", 261, 1873)],
)
def test_ecf_has_its_published_sizes(data, name, conversations, triplets):
    loaded = list(splits.load(name))
    assert len(loaded) == conversations
    assert sum(len(set(Answer.of(analysis).links)) for analysis in loaded) == triplets


@pytest.mark.parametrize(("name", "size"), [("reccon:test", 225), ("mecad:valid", 126)])
def test_other_sizes(data, name, size):
    assert len(splits.labelled(splits.load(name))) == size


def test_semevals_evaluation_set_is_whole_and_apart_from_its_training_file(data):
    loaded = splits.labelled(splits.load("semeval:test"))
    triplets = [triplet for analysis in loaded for triplet in analysis.triplets]
    assert (len(loaded), len(triplets)) == (341, 2256)
    assert all(triplet.span for triplet in triplets)
    assert min(int(analysis.id) for analysis in loaded) > 1374
    assert splits.held_out("semeval:train") == ["semeval:valid"]


def test_goemotions_is_its_comments_of_one_label(data):
    rows = (data / "goemotions" / "dev.tsv").read_text().splitlines()
    comments = list(splits.load("goemotions:valid"))
    assert [c.id for c in comments] == [
        id for _, labels, id in (row.split("\t") for row in rows) if labels.isdigit()
    ]
    assert {emotion for comment in comments for emotion in comment.emotions} == set(LABELS)


@pytest.mark.parametrize(
    "name", [name for name in splits.SPLITS if name.startswith(("brighter", "goemotions-fine"))]
)
def test_each_split_of_single_texts_has_its_labels(data, name):
    assert {"anger", "joy", "sadness"} <= {comment.emotions[0] for comment in splits.load(name)}


def test_natural_spelling_keeps_ecfs_labels_and_nearly_all_spans(data):
    ecf, natural = ([*map(Answer.of, splits.load(f"{n}:valid"))] for n in ("ecf", "ecf-natural"))
    assert [(a.links, a.emotions) for a in natural] == [(a.links, a.emotions) for a in ecf]
    assert sum(len(a.spans) for a in natural) > 0.97 * sum(len(a.spans) for a in ecf)
    texts = [u.text for c in splits.load("ecf-natural:valid") for u in c.utterances]
    assert sum(" ," in text for text in texts) < 0.02 * len(texts)


def test_xdailydialog_holds_no_held_out_dialogue_of_reccon_in_either_language(data):
    english, chinese = (
        {c.id: c for c in splits.load(f"xdailydialog-{n}:train")} for n in ("en", "zh")
    )
    held_out = HeldOut(c for split in ("valid", "test") for c in splits.load(f"reccon:{split}"))
    assert not any(map(held_out.is_copied_by, english.values()))
    assert len(chinese) > 7_500
    assert all(english[id].emotions == own.emotions for id, own in chinese.items())
    assert chinese["1"].emotions == ("disgust", "neutral")


def test_an_unknown_split_lists_the_known_ones():
    with pytest.raises(InputError, match="mecad:valid"):
        splits.load("mecad:train")


@pytest.mark.parametrize(
    ("quote", "moved"),
    [("I do not want it", "I don’t want it"), ("am leaving", "I’m leaving"), ("Well", None)],
)
def test_spans_follow_their_words_to_another_spelling(quote, moved):
    analysis = from_record(
        {
            "utterances": [{"text": "Well , I do not want it , so I am leaving ."}],
            "triplets": [{"emotion_id": 1, "cause_id": 1, "emotion": "anger", "span_text": quote}],
        }
    )
    assert respell(analysis, ["I don’t want it, so I’m leaving."]).triplets[0].span_text == moved
