import json
import zipfile
from email.message import EmailMessage

import pytest
from hypothesis import given
from hypothesis import strategies as st

import emoflow
from emoflow.core import limits
from emoflow.core.spans import blank_out
from emoflow.formats import reading
from emoflow.formats.document import Document
from tests.formats.vendors import mail, mailbox

BEN = "Ben <help@example.org>"
WROTE = "On Tue, 17 Feb 2026 at 10:00, Ana <ana@example.com> wrote:"
THREAD = [
    mail("a", body="It broke!"),
    mail("b", BEN, f"Sorry.\n\n{WROTE}\n> It broke!", 1, In_Reply_To="<a@example.com>"),
    mail(
        "c",
        "ana@example.com",
        "Hurry.\n-- \nAna",
        2,
        References="<a@example.com>\n <b@example.com>",
    ),
]
HEARD = ["Ana|It broke!", "Ben|Sorry.", "Ana|Hurry."]


def heard(conversations):
    return [
        [f"{u.speaker}|{' '.join(blank_out(u.text, u.skip).split())}" for u in found.utterances]
        for found in conversations
    ]


def test_a_mailbox_is_threaded_and_keeps_its_quotes_as_skipped_text(parsed):
    found = parsed(mailbox(THREAD[2], mail("x", "Cy <cy@example.com>", minute=5), *THREAD[:2]))
    assert heard(found) == [HEARD, ["Cy|Hello"]]
    assert (found[0].id, found[0].meta) == ("a@example.com", {"subject": "Heater"})
    assert found[0].utterances[1].text.endswith("> It broke!")
    assert found[0].utterances[1].sent_at == "2026-02-17T10:01:00+00:00"


def test_a_thread_spans_the_files_and_folders_of_a_folder_or_a_zip(saved, tmp_path, caplog):
    members = {
        "Inbox/1.eml": THREAD[2],
        "Inbox/cur/17.host": THREAD[0],
        "Sent.mbox": mailbox(*THREAD[:2]),
        "chat.txt": "Cy: Hi",
    }
    with zipfile.ZipFile(tmp_path / "mail.zip", "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
            saved(text, f"mail/{name}")
    for name in ("mail", "mail.zip"):
        assert heard(emoflow.read(tmp_path / name)) == [["Cy|Hi"], HEARD]
    assert "copies of a mail: 1" in caplog.text


def test_a_mailbox_over_the_limit_for_files_is_streamed(parsed, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 2**20)
    picture = ("A" * 999 + "\n") * 700
    large = [mail(f"p{n}", body=picture, Subject=None, Content_Type="image/png") for n in (1, 2)]
    assert heard(parsed(mailbox(THREAD[0], *large, *THREAD[1:]))) == [HEARD]


def test_a_subject_joins_only_a_reply_between_the_same_two_people(parsed):
    reply = mail("b", BEN, "Sorry.", 3, Subject="RE: Re: heater", To="ana@example.com")
    others = [mail("x", "Cy <cy@example.com>", minute=1), mail("y", body="Again", minute=9)]
    found = parsed(mailbox(THREAD[0], *others, reply))
    assert heard(found) == [HEARD[:2], ["Cy|Hello"], ["Ana|Again"]]


@pytest.mark.parametrize(
    "header", [{"X_GM_THRID": "17"}, {"Thread_Index": "A" * 32}, {"References": "<gone@x>"}]
)
def test_other_links_between_mails(parsed, header):
    assert len(parsed(mailbox(mail("a", **header), mail("b", BEN, **header)))) == 1


@pytest.mark.parametrize("date", [None, "nonsense", "Tue, 17 Feb 2026 08:00:00 -0000"])
def test_a_reply_follows_its_parent_whatever_its_date(parsed, date):
    reply = mail("b", BEN, "Sorry.", In_Reply_To="<a@example.com>", Date=date)
    assert heard(parsed(mailbox(reply, THREAD[2], THREAD[0]))) == [HEARD]


def test_automatic_mails_and_drafts_are_left_out(parsed, caplog):
    kinds = [{"Auto_Submitted": "auto-replied"}, {"X_Gmail_Labels": "Drafts,Opened"}]
    others = [mail(f"x{n}", BEN, References="<a@example.com>", **k) for n, k in enumerate(kinds)]
    assert heard(parsed(mailbox(*THREAD, *others))) == [HEARD]
    assert "automatic replies and delivery reports: 1; drafts: 1" in caplog.text


def test_a_line_that_starts_with_from_starts_no_mail(said):
    body = "Hi\n\nFrom now on: no.\n>From Monday too."
    assert said(mailbox(mail("a", body=body))) == [["Ana|Hi\n\nFrom now on: no.\nFrom Monday too."]]


@pytest.mark.parametrize(
    ("header", "name"),
    [
        ("=?utf-8?q?Kerr=2C_Zo=C3=AB?= <z@example.com>", "Kerr, Zoë"),
        ('"Kerr, Zoë" <z@example.com>', "Kerr, Zoë"),
        ("Kerr, Zoë <z@example.com>", "Kerr, Zoë"),
        ("z at example.com (Zoë)", "Zoë"),
        ("<Z@example.com>", "z@example.com"),
        (None, None),
    ],
)
def test_senders(parsed, header, name):
    assert parsed(mail("a", header))[0].speakers == (name,)


@pytest.mark.parametrize(
    ("text", "encoding", "label"),
    [
        ("Опять сломался", "koi8-r", "koi8-r"),
        ("又坏了，镕", "gbk", "gb2312"),
        ("It’s broken, Zoë", "cp1252", "iso-8859-1"),
        ("It’s broken, Zoë", "cp1252", "unknown-8bit"),
        ("It’s broken, Zoë", "utf-8", "us-ascii"),
    ],
)
def test_charsets(said, text, encoding, label):
    content = mail("a", body=text, Content_Type=f"text/plain; charset={label}")
    assert said(content.encode(encoding)) == [[f"Ana|{text}"]]


def mime(plain=None, html=None, attached=None):
    message = EmailMessage()
    message["From"] = "Ana <ana@example.com>"
    if plain is not None:
        message.set_content(plain, cte="base64")
    if html:
        message.add_alternative(html, subtype="html")
    message.add_attachment("Terms and conditions", filename="terms.txt")
    if attached:
        message.add_attachment(attached)
    return message


OUTLOOK = "________________________________\nFrom: Ben\nSent: Tuesday\nTo: Ana\n\nIs it fine?"
FORWARD = "---------- Forwarded message ---------\nFrom: Ben\nDate: Tuesday\n\nIs it fine?"


@pytest.mark.parametrize(
    "content",
    [
        mime("It broke!", "<p>It <b>broke</b>, in HTML</p>").as_bytes(),
        mime(" ", '<p>It broke!</p><div class="gmail_quote">Is it fine?</div>').as_bytes(),
        mime("", attached=mime("It broke!")).as_bytes(),
        mime("It broke!", attached=mime("Is it fine?")).as_bytes(),
        mail("a", body="It br \noke!", Content_Type="text/plain; format=flowed; delsp=yes"),
        mail("a", body="", Subject="It broke!"),
        mail("a", body=f"It broke!\n\nRegards,\nAna\n{OUTLOOK}"),
        mail("a", body=f"It broke!\n{FORWARD}"),
        mail("a", body="It broke!\nBest,\nAna\nThis email is confidential and it is not for you."),
        mail("a", body=WROTE.replace(" wrote", "\nwrote") + "\n> Is it fine?\n\nIt broke!"),
        mail("a", body="It broke!\n\n- Ana\nIT Manager | Acme\n+44 7700 900000"),
        mail(None, body="It broke!"),
        f"{len(THREAD[0])}    \n{THREAD[0]}<?xml version='1.0'?><plist/>",
        THREAD[0].encode("utf-16"),
        THREAD[0].replace("\n", "\r\n").encode("utf-8-sig"),
    ],
    ids=range(15),
)
def test_only_the_writers_words_are_heard(parsed, content):
    assert heard(parsed(content)) == [["Ana|It broke!"]]


def test_words_near_a_quote_or_in_a_bare_forward_are_heard(parsed):
    assert heard(parsed(mail("a", body=f"On 3 May it broke.\n{WROTE}\n> Fine?"))) == [
        ["Ana|On 3 May it broke."]
    ]
    assert heard(parsed(mail("a", body=FORWARD)))[0][0].endswith("Is it fine?")


def test_a_transcript_under_a_heading_is_no_mail(said):
    content = "From: ana@example.com\nSubject: Heater\nAna: It broke!\nBen: Sorry."
    assert said(content) == [HEARD[:2]]


def test_a_mail_whose_parts_cannot_be_found_is_refused(parsed):
    with pytest.raises(emoflow.InputError, match="boundary between its parts"):
        parsed(mail("a", Content_Type="multipart/mixed; boundary=b"))


def test_parts_nested_too_deeply_are_refused(parsed):
    nested = "".join(f"Content-Type: multipart/mixed; boundary={n}\n\n--{n}\n" for n in range(2000))
    with pytest.raises(emoflow.InputError, match=r"the mail on line 1: .*levels of parts"):
        parsed(f"From: ana@example.com\n{nested}")


@given(st.lists(st.integers(0, 8), min_size=1, max_size=8), st.randoms())
def test_any_links_in_any_order_give_each_mail_once_and_with_its_parent(parents, random):
    mails = [
        mail(
            f"m{n}", body=str(n), minute=random.randrange(3), In_Reply_To=f"<m{parent}@example.com>"
        )
        for n, parent in enumerate(parents)
    ]
    random.shuffle(mails)
    found = reading.read_document(Document("x", mailbox(*mails).encode()))
    threads = [[int(u.text) for u in conversation.utterances] for conversation in found]
    assert sorted(n for thread in threads for n in thread) == list(range(len(parents)))
    for thread in threads:
        assert all(parents[n] in thread for n in thread if parents[n] < len(parents))


def test_files_that_are_named_one_by_one_are_threaded(cli, saved, tmp_path):
    reply = saved(mail("b", "Ben <b@x.org>", minute=1, In_Reply_To="<a@example.com>"), "sent/b.eml")
    result = cli("convert", reply, saved("Cy: Hi", "c.txt"), saved(mail("a"), "in/a.eml"))
    thread, other = map(json.loads, result.out.splitlines())
    assert [turn["speaker"] for turn in thread["utterances"]] == ["Ana", "Ben"]
    assert (thread["source"], other["source"]) == (tmp_path.as_posix(), f"{tmp_path}/c.txt")
