"""The packaged model for Chinese, on its real base encoder."""

import emoflow

TURNS = [
    ("小林", "我的包裹到了吗？"),
    ("客服", "我查了一下，包裹被送到了别的仓库，还要再等一周。"),
    ("小林", "你们又把我的东西弄丢了！太过分了，气死我了！"),
    ("客服", "附近的门店有现货，今晚就能给您送到。"),
    ("小林", "太好了，今晚就能收到，我真高兴！"),
]


def test_it_reads_chinese_and_its_spans_hold_without_spaces(caplog):
    analysis = emoflow.analyze(TURNS, model=emoflow.load("multilingual"))
    assert [analysis.emotions[id - 1] for id in (3, 5)] == ["anger", "joy"]
    assert {triplet.emotion_id for triplet in analysis.triplets} >= {3, 5}
    causes = [(t, analysis.utterance(t.cause_id).text) for t in analysis.triplets]
    assert all(t.span.of(text) == t.span_text != "" for t, text in causes)
    assert any(len(t.span_text) < len(text) - 1 for t, text in causes)
    assert "another language" not in caplog.text
