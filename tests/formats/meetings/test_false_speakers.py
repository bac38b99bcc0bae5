import pytest

from emoflow import InputError

TURNS = "**Ana:** Hello.\n**Ben:** Hi.\n"


@pytest.mark.parametrize("label", ["[09:0{}] {}:", "{1} (09:0{0}):", "[14/03/2026 09:0{}] {}:"])
def test_an_untimed_line_in_a_timed_chat_is_no_turn(said, label):
    message = "Open:\nBUG-12: login\nBen: export\nError: 1\nError: 2"
    chat = f"{label.format(1, 'Ana')} {message}\n{label.format(2, 'Ben')} Ugh."
    assert said(chat) == [[f"Ana|{message}", "Ben|Ugh."]]


@pytest.mark.parametrize(
    ("content", "speakers"),
    [
        ("[00:01] Ana: a\nBen: b\nAna: c\nBen: d\n[01:00] Ana: e", "Ana Ben Ana Ben Ana"),
        ("Browser: Firefox\n[09:01] Ana: a\n[09:02] Ben: b\n[09:03] Ana: c", "Ana Ben Ana"),
    ],
)
def test_chats_in_which_only_some_lines_have_a_time(parsed, content, speakers):
    assert parsed(content)[0].speakers == tuple(speakers.split())


@pytest.mark.parametrize(
    "content",
    [
        f"**Recording:** https://example.org/a\n{TURNS}",
        f"## Sync \\- Transcript\n**Recording** 00:12:00\n### 00:00:00\n### 00:00:01\n{TURNS}",
        f"# Sync - Transcript\nSlides: here\n# **Transcript**\n{TURNS}",
        f"# Transcript\n{TURNS}## Recording\nSaved to Drive\n**Attachments:** none",
        "# 📝 Notes\nInvited [Ana](mailto:a@example.org)\n* **Budget**: cut\n* **Budget**: kept\n"
        f"# 📖 Transcript\nMar 9, 2026\n## Sync \\- Transcript\n{TURNS}",
    ],
    ids=range(5),
)
def test_meets_headings_and_notes_are_not_speakers(said, content):
    assert said(content) == [["Ana|Hello.", "Ben|Hi."]]


@pytest.mark.parametrize(
    "content",
    [
        "HTTP/1.1 200 OK\nServer: nginx\nContent-Type: text/plain\nX-Frame-Options: DENY",
        "GET / HTTP/1.1\nHost: example.org\nUser-Agent: curl\nAccept: */*",
        "BEGIN:VCALENDAR\nVERSION:2.0\nBEGIN:VEVENT\nSUMMARY:Lunch with Ana\nEND:VEVENT",
        "BEGIN:VCARD\nFN:Ana Li\nTEL:123\nEND:VCARD",
        "apiVersion: v1\nkind: Pod\nspec:\n  replicas: 3\n  restart: always",
        "database:\n  host: db.example.org\n  pool: 5",
        "Metadata-Version: 2.1\nName: tool\nAuthor: Ana Li\nLicense: MIT",
        "p {\n  color: red;\n  margin: 0;\n}",
        "[2026-03-14 21:05:00] INFO: started\n[2026-03-14 21:05:01] ERROR: stopped",
        "Some prose that goes on.\n" * 12 + "Usage: run it",
        "Invoice Number: 1234\nCustomer Name: Ana Li\nPayment Terms: 30 days",
        "First name: Ana\nCity: Paris\nMessage: I am upset",
        "- role: user\n  content: I am upset\n- role: assistant\n  content: Sorry",
        "Sender: Ana\nMessage: I am upset\n\nSender: Ben\nMessage: Sorry",
        "commit 12ab\nAuthor: Ana <a@example.org>\n\ncommit 34cd\nAuthor: Ben <b@example.org>",
        "---\ntitle: Lunch\nauthor: Ana Li\n---\nSome prose.",
        "[9:05 AM] Ana Li\nOpen items\nBUG-12: login\n[9:06 AM] Ben Wu\nUgh.",
        "May 17, 2022  5:29:42 PM\nMe\nHello\n\nMay 17, 2022  5:30:42 PM\nBen\nHi",
    ],
    ids=range(18),
)
def test_a_list_of_fields_is_refused(parsed, content):
    with pytest.raises(InputError, match="not recognised"):
        parsed(content)


@pytest.mark.parametrize(
    "content",
    [
        "Ana: 42\nBen: https://example.org",
        "Host: Welcome\nGuest: Hi",
        "ana: hi\nben: 7",
        "Sender: Hi\nReceiver: Hello",
        "Unknown Number: Hi\nMe: Who is this?",
        "---\ntitle: Lunch\nauthor: Cy\n---\nAna: Hi\nBen: Hello",
        "---\nAna: Hi\n---\nBen: Hello",
    ],
)
def test_a_short_chat_is_no_list_of_fields(parsed, content):
    assert len(parsed(content)[0].utterances) == 2


HEADER = "From: Ana Li <ana@example.org>\nTo: help@example.org\nSubject: Heater\n"


@pytest.mark.parametrize(
    "content",
    [
        f"A complaint\n\n{HEADER}Content-Type: text/plain\nImportance: High\n\nIt broke.",
        f"A complaint\n{HEADER}\nIt broke.\nOrder: 12\nModel: X1\n\n{HEADER}\nIt is late.",
        "From:\tAna Li\nSent:\tTuesday 10:00\nSubject:\tHeater\nImportance:\tHigh\n\nIt broke.",
        "Von: Ana Li\nGesendet: Dienstag\nAn: Hilfe\nBetreff: Heizung\n\nSie ist kaputt.",
        "De : Ana Li\nEnvoyé : mardi\nÀ : Aide\nObjet : Radiateur\n\nIl est cassé.",
    ],
    ids=range(5),
)
def test_a_mail_that_was_saved_as_text_is_refused(parsed, content):
    with pytest.raises(InputError, match=r"save it as \.eml"):
        parsed(content)


def test_a_transcript_below_a_mails_header_is_read(said):
    assert said(f"Your chat\n{HEADER}\nAna: a\nBen: b\nAna: c") == [["Ana|a", "Ben|b", "Ana|c"]]


@pytest.mark.parametrize(
    "header", ["{0}  0:0{1}\n", "00:00:0{1}.000,00:00:09.000\n{0}: "], ids=["otter", "meet's chat"]
)
def test_a_list_inside_a_message_names_no_speakers(said, header):
    message = "Open items\nBUG-12: login\nBUG-13: export\nBUG-14: crash"
    chat = f"{header.format('Ana', 1)}{message}\n\n{header.format('Ben', 2)}Ugh."
    assert said(chat) == [[f"Ana|{message}", "Ben|Ugh."]]


def test_the_user_can_insist(said):
    assert said("Name: Ana", format="transcript") == [["Name|Ana"]]


@pytest.mark.parametrize(
    "table",
    [
        "Created By,From Name,From Address,Text Body\nRobot,Ana,a@x.org,Hi\nRobot,,b@x.org,Hi",
        "CreatedById,Sender Email,Body\n005,Ana,Hi\n005,b@x.org,Hi",
        "Created By,Requester,Description\nLee,Ana,Hi\nLee,b@x.org,Hi",
        "Created By,Requester,Comment\nAna,Lee,Hi\nb@x.org,Lee,Hi",
    ],
)
def test_a_records_creator_is_the_speaker_only_if_no_author_is_named(parsed, table):
    assert [name for found in parsed(table) for name in found.speakers] == ["Ana", "b@x.org"]
