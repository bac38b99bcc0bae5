import pytest

import emoflow
from emoflow.datasets import splits
from emoflow.models.language import other_language


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Mon colis n'est toujours pas arrivé, c'est inadmissible.", "fr"),
        ("Wo ist mein Paket? Ich warte seit einer Woche darauf.", "de"),
        ("我的包裹还没有到，真让人生气。", "zh"),
        ("Parcel late again. Terrible service, never ordering here.", None),
        ("ok thx", None),
        ("https://example.org/de/wo-ist-mein-paket 😡😡😡 12345", None),
    ],
)
def test_other_languages(text, language):
    assert other_language(emoflow.from_record({"utterances": [{"text": text}]}), ["en"]) == language


def test_the_model_warns_once_for_a_source(model, caplog):
    rows = [
        {"text": f"Mon colis {n} n'est toujours pas arrivé, c'est inadmissible."} for n in (1, 2)
    ]
    list(model.analyze(emoflow.read(rows)))
    assert caplog.text.count("another language (fr)") == 1
    assert "colis" not in caplog.text


def test_on_real_conversations(data):
    def share(name):
        found = [other_language(conversation, ["en"]) for conversation in splits.load(name)]
        return sum(map(bool, found)) / len(found)

    assert share("ecf-natural:train") == 0
    assert share("mecad:valid") > 0.95
