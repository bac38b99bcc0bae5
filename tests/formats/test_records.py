import io
import json

from hypothesis import given

from emoflow import read
from emoflow.formats import reading, records
from emoflow.formats.document import Document
from tests import strategies

THANKS = {"utterances": [{"text": "Thanks!"}]}


@given(strategies.analyses())
def test_what_is_written_is_one_line_that_reads_back(analysis):
    out = io.StringIO()
    records.write([analysis], out)
    assert len(out.getvalue().splitlines()) == 1
    assert list(reading.read_document(Document("x", out.getvalue().encode()))) == [analysis]


def test_lines_a_list_and_indented_json_are_the_same(saved):
    two = [THANKS | {"id": "a"}, THANKS | {"id": "b"}]
    forms = ["\n\n".join(map(json.dumps, two)), json.dumps(two), json.dumps(two, indent=2)]
    assert [[c.id for c in read(saved(form))] for form in forms] == [["a", "b"]] * 3


def test_equal_conversations_without_ids_get_different_ones(saved):
    first, second = read(saved(json.dumps([THANKS, THANKS])))
    assert second.id == f"{first.id}-2"


def test_nan_is_null(saved):
    (found,) = read(saved('{"utterances": [{"text": "x", "speaker": NaN}], "meta": {"a": NaN}}'))
    assert (found.speakers, found.meta) == ((None,), {"a": None})
