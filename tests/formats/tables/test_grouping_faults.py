"""Rows must not be swallowed or merged without a word."""

import pytest

from emoflow import InputError
from emoflow.formats import reading
from emoflow.formats.options import ReadOptions


def tickets(**texts):
    rows = (f"T-{n},user{n % 7},{texts.get(f'row{n}', 'Late again')},post" for n in range(1, 61))
    return "ticket,author,text,queue\n" + "\n".join(rows)


@pytest.mark.parametrize("last", [11, 50])
def test_rows_between_two_stray_quotes_are_read(parsed, caplog, last):
    found = parsed(tickets(row10='"Late', **{f"row{last}": 'It is 5"'}))
    assert [c.id for c in found] == [f"T-{n}" for n in range(1, 61)]
    assert [found[n - 1].utterances[0].text for n in (10, last)] == ['"Late', 'It is 5"']
    assert f"lines 11 to {last + 1} are between two stray quotes" in caplog.text


@pytest.mark.parametrize(("later", "count"), [("Late", 59), ('"Well, late"', 59), ('"Late', 58)])
def test_a_quote_that_is_never_closed_costs_only_its_row(saved, later, count):
    faults = []
    path = saved(tickets(row10='"Late', row50=later))
    assert len(list(reading.read(path, ReadOptions(on_fault=faults.append)))) == count
    assert "line 11: a quote is not closed" in str(faults[0])


def test_a_mail_with_a_comma_on_each_line_stays_one_cell(said, caplog):
    mail = "Hi Lee,\nSadly, it broke\nAgain, it did"
    assert said(f'speaker,text\nAna,"{mail}"\nLee,Oh') == [[f"Ana|{mail}", "Lee|Oh"]]
    assert not caplog.text


@pytest.mark.parametrize(
    ("table", "last"),
    [
        ('text\n"One\n' + "Another\n" * 20 + 'Last"', 23),
        ('speaker,text\nAna,"Oh no\nCy,Well, what now\nEve,It is 5"', 4),
        ('speaker\ttext\nAna\t"Oh no\nCy\tWhat now\nEve\tIt is 5"', 4),
    ],
    ids=range(3),
)
def test_a_doubtful_cell_gets_a_warning(parsed, caplog, table, last):
    parsed(table)
    assert f"lines 2 to {last} were read as one row" in caplog.text


@pytest.mark.parametrize(
    ("ids", "expected"),
    [
        (["a", "a", "b"], ["a", "a-2", "b"]),
        ([None, 1], ["1-1", "1"]),
        (["a", "a", "a-2"], ["a", "a-2-2", "a-2"]),
    ],
)
def test_conversations_in_a_list_are_never_merged(parsed, caplog, ids, expected):
    chats = [{"id": id, "turns": [{"text": f"Chat {n}"}]} for n, id in enumerate(ids)]
    found = parsed(chats)
    assert [c.id for c in found] == expected
    assert [c.utterances[0].text for c in found] == [f"Chat {n}" for n in range(len(ids))]
    assert ("share an id" in caplog.text) == ("a" in ids)


@pytest.mark.parametrize(
    ("column", "values", "is_named"),
    [
        ("Enquiry Ref", "a a b b", True),
        ("contactId", "a b c d", True),
        ("id", "1 1 2 2", True),
        ("Vorgang", "V-17 V-18 V-17 V-18", True),
        ("id", "1 2 3 4", False),
        ("AuthorID", "104 106 104 106", False),
        ("Paid", "yes no yes no", False),
        ("Stars", "1 5 1 5", False),
    ],
)
def test_a_column_that_looks_like_an_id_is_named(parsed, caplog, column, values, is_named):
    parsed(f"{column},speaker,text\n" + "".join(f"{value},Ana,Hi\n" for value in values.split()))
    assert (f"--conversation-column: {column!r}" in caplog.text) == is_named


def test_an_html_body_is_read_where_there_is_no_plain_one(parsed):
    (found,) = parsed("FromName,TextBody,HtmlBody\nAna,Hi,<p>Hi</p>\nBen,,<p>Late</p>")
    assert [(u.text, len(u.skip)) for u in found.utterances] == [("Hi", 0), ("<p>Late</p>", 2)]


@pytest.mark.parametrize(
    "content",
    [
        "3/4/26, 9:05 - Ana: a\n3/4/26, 9:06 - Ben: b",
        "3/4/26, 9:05 - Ana: a\n3/5/26, 9:06 - Ben: b",
        "Ana (3/4/26 9:05): a\nBen (5/4/26 9:05): b",
        "date,from,text\n3/4/26 9:06,Ben,b\n3/4/26 9:05,Ana,a",
        "ticket,date,from,text\n1,3/4/26,Ana,a\n2,4/3/26,Ben,b",
        'ticket,thread\n1,"[3/4/26 9:06] Ben: b\n[3/4/26 9:05] Ana: a"',
    ],
)
def test_a_date_order_that_changes_nothing_is_only_a_warning(said, caplog, content):
    found = said(content)
    assert "read day first" in caplog.text
    assert found == said(content, date_order="dmy") == said(content, date_order="mdy")


@pytest.mark.parametrize(
    "content",
    [
        "ticket,date,from,text\n1,3/4/26,Ana,a\n1,4/3/26,Ben,b",
        "date,from,text\n3/4/26 23:55,Ana,a\n4/4/26 0:05,Ben,b",
        'ticket,thread\n1,"[3/4/26 9:06] Ben: b\n[4/3/26 9:05] Ana: a"',
    ],
)
def test_a_date_order_that_sorts_or_splits_is_refused(parsed, content):
    with pytest.raises(InputError, match="pass --date-order"):
        parsed(content)


def test_a_salesforce_report_has_the_fields_labels(parsed):
    (found,) = parsed("Case ID,From Name,Is Incoming,Text Body\n5,Ana,1,Late\n5,Ben,0,Sorry")
    assert [turn.role for turn in found.utterances] == ["customer", "agent"]
