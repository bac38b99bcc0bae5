"""What every writer must hold to: a size in step with its input, and only finite numbers."""

import io
import json
import math
import pickle
import re
import zipfile

import pytest

import emoflow
from emoflow.core import limits
from emoflow.pipeline.writers import ROWS, WRITERS, to_bytes
from tests.chats import chat, turn

OUTPUTS = [(format, None) for format in WRITERS] + [("csv", rows) for rows in ROWS[1:]]


def many_quotes(count):
    """`count` triplets, each with its own long span of one text that also grows with `count`."""
    text = "word " * (20 * count)
    link = {"cause_id": 1, "emotion": "anger"}
    triplets = [link | {"emotion_id": n + 2, "span": [n, len(text)]} for n in range(count)]
    utterances = [{"speaker": text, "text": text}, *[{"text": "Ugh"}] * count]
    meta = {"note": text, "words": text.split()}
    return emoflow.from_record({"meta": meta, "utterances": utterances, "triplets": triplets})


def written(analysis, format, rows):
    content = to_bytes([analysis], format, rows)
    if format != "xlsx":
        return content
    with zipfile.ZipFile(io.BytesIO(content)) as book:
        return b"".join(map(book.read, book.namelist()))


@pytest.mark.parametrize(("format", "rows"), OUTPUTS)
def test_output_grows_linearly_when_many_triplets_quote_one_long_turn(format, rows):
    small, large = (len(written(many_quotes(count), format, rows)) for count in (60, 240))
    assert large < 5 * small


def test_an_analysis_grows_linearly_and_keeps_every_span(caplog):
    small, large = many_quotes(60), many_quotes(240)
    assert len(pickle.dumps(large)) < 5 * len(pickle.dumps(small))
    assert emoflow.from_record(emoflow.to_record(large)) == large
    assert large.triplets[-1].span == (239, 24_000)
    first, *_, last = emoflow.to_rows(large)
    assert first["cause_text"] == first["cause_words"] == large.utterance(1).text
    assert last["cause_words"] == large.utterance(1).text[239:1239] + "…"
    assert "later copies are shortened" in caplog.text


def test_a_stored_span_text_is_never_dropped():
    record = emoflow.to_record(many_quotes(30))
    for triplet in record["triplets"]:
        triplet["span_text"] = record["utterances"][0]["text"][triplet["span"][0] :]
    assert emoflow.to_record(emoflow.from_record(record))["triplets"] == record["triplets"]


def test_too_much_searching_for_quoted_causes_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "SEARCHED_CHARS", 10)
    quoting = turn("Kim", "Ugh", "anger", (1, "Ugh"))
    with pytest.raises(emoflow.InputError, match=r'triplet 4: .* give each its "span"'):
        chat(*[quoting] * 4)


NOT_FINITE = {"a": math.inf, "b": [{"c": math.nan}], "d": -math.inf}
UNMEASURED = chat(
    turn("Kim", "Ugh", "anger", 1, meta=NOT_FINITE, cues={"audio": math.inf}, own=math.nan),
    meta=NOT_FINITE,
    trace=NOT_FINITE,
)


@pytest.mark.parametrize(("format", "rows"), OUTPUTS)
def test_no_output_holds_nan_or_infinity(format, rows):
    content = written(UNMEASURED, format, rows).decode()
    if format == "html":
        content = content.partition('id="data"')[2].partition("</script>")[0]
    assert "Ugh" in content
    assert not re.search(r"\b(nan|inf|infinity)\b", content, re.IGNORECASE)


def test_python_gives_none_for_them():
    assert emoflow.to_record(UNMEASURED)["meta"] == {"a": None, "b": [{"c": None}], "d": None}
    for rows in ROWS:
        assert "Ugh" in json.dumps(emoflow.to_rows(UNMEASURED, rows), allow_nan=False)
