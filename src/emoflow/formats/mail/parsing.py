"""Parse one mail: its sender, its place in a thread, and its text."""

import email.policy
import re
from base64 import b64decode
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from email.message import Message as MimePart
from email.parser import BytesParser
from email.utils import parseaddr, parsedate_to_datetime

import webencodings

from emoflow.core import limits
from emoflow.core.errors import InputError
from emoflow.formats.document import Document, NoTextError
from emoflow.formats.garbled import repair_strings
from emoflow.formats.html_text import html_to_text
from emoflow.formats.messages import EMPTY, Message
from emoflow.formats.tables.clutter import find_clutter
from emoflow.formats.times import parse_time

# The standard parser needs quadratic time for deep parts and for long headers.
_MAX_DEPTH = 30
_MAX_HEADER_CHARS = 2000
_MAX_ADDRESS_CHARS = 200

_ID = re.compile(r"<([^<>]+)>")
_REPLY_PREFIX = re.compile(r"(?:(?:re|aw|sv|antw|res|rif|odp|回复)(?:\[\d+\])? ?[:：]\s*)+", re.I)
_NAME_IN_BRACKETS = re.compile(r"[^()]+ at [^()]+ \((.+)\)")
_FLOWED_BREAK = re.compile(r"^(?!>|-- $)(.*) \n(?=[^>\n])", re.MULTILINE)
# Outlook's Thread-Index starts with this many bytes that are the same for the whole thread.
_THREAD_INDEX_BYTES = 22


@dataclass(slots=True)
class Mail:
    message: Message
    id: str | None
    ancestors: list[str]
    """The ids of the mails that it answers, from the thread's first to its own parent."""
    provider_threads: list[str]
    """The ids that Gmail and Outlook give to its thread."""
    subject: str
    """Without any `Re:`."""
    has_reply_prefix: bool
    sender: str
    recipient: str
    reason_to_omit: str | None


class _Part(MimePart):
    depth = 0

    def attach(self, payload: "MimePart | str") -> None:
        if isinstance(payload, _Part):
            payload.depth = self.depth + 1
            limits.check_limit(payload.depth, _MAX_DEPTH, "levels of parts in one mail")
        super().attach(payload)


class _Policy(email.policy.Compat32):
    """Gives each header as plain text. The newer policy is slower, and fails on odd addresses."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        is_list_of_ids = name.lower() == "references"
        return " ".join((value if is_list_of_ids else value[:_MAX_HEADER_CHARS]).split())


def parse_mail(data: bytes) -> Mail:
    try:
        root = BytesParser(_Part, policy=_Policy()).parsebytes(data)
        text = _text(root) or _forwarded_text(root)
        subject, reason_to_omit = _decoded(root.get("subject", "")), _reason_to_omit(root)
        name, sender = _person(root.get("from") or root.get("sender", ""))
        _, recipient = _person(root.get("to", ""))
    except (ValueError, TypeError, LookupError) as error:
        raise InputError(
            f"its headers are damaged ({type(error).__name__}); save the mail again"
        ) from None
    prefix = _REPLY_PREFIX.match(subject)
    # Some people write their whole message as the subject.
    text = text or ("" if prefix else subject)
    limits.check_limit(len(text), limits.UTTERANCE_CHARS, "characters in one mail")
    meta = {"from": sender} if sender else {}
    message = Message(
        name, text, _date(root.get("date", "")), skip=find_clutter(text, name), meta=meta
    )
    return Mail(
        message=message,
        id=next(iter(_ids(root.get("message-id", ""))), None),
        ancestors=[*_ids(root.get("references", "")), *_ids(root.get("in-reply-to", ""))[:1]],
        provider_threads=_provider_threads(root),
        subject=subject[prefix.end() :] if prefix else subject,
        has_reply_prefix=prefix is not None,
        sender=sender,
        recipient=recipient,
        reason_to_omit=reason_to_omit or (None if text else EMPTY),
    )


def _decoded(header: str) -> str:
    """Decode words such as `=?utf-8?q?Zo=C3=AB?=`, and bytes that were sent as they are."""
    text = _to_text(header.encode(errors="surrogateescape"), None)
    return str(email.policy.default.header_factory("subject", text)).strip()


def _person(header: str) -> tuple[str, str]:
    """The name and the address of the first person in a header. Either can be empty."""
    header = header[:_MAX_ADDRESS_CHARS]
    name, address = parseaddr(header)
    if archived := _NAME_IN_BRACKETS.fullmatch(header):
        name, address = archived[1], ""  # List archives write `ana at example.com (Ana)`.
    elif "@" not in address:
        # The name has a comma and no quotes, or there is no address.
        name, _, rest = header.partition("<")
        address = rest.partition(">")[0]
    return _decoded(name).strip("\"' "), _decoded(address).lower()


def _ids(header: str) -> list[str]:
    """Ids are in angle brackets, but some programs leave these out."""
    ids = _ID.findall(header) or ([header] if header and " " not in header else [])
    return [id.replace(" ", "").encode(errors="replace").decode() for id in ids if id != "<>"]


def _provider_threads(root: MimePart) -> list[str]:
    threads = [f"gmail {id}" for id in root.get_all("x-gm-thrid", [])]
    with suppress(ValueError):
        index = b64decode(root.get("thread-index", ""))
        if len(index) >= _THREAD_INDEX_BYTES:
            threads.append(f"outlook {index[:_THREAD_INDEX_BYTES].hex()}")
    return threads


def _date(header: str) -> datetime | None:
    try:
        return parsedate_to_datetime(header)
    except (ValueError, OverflowError):
        return parse_time(header, "ymd") if header[:4].isdigit() else None


def _reason_to_omit(root: MimePart) -> str | None:
    # `auto-generated` is kept: contact forms and helpdesks mark people's own words with it.
    is_automatic = root.get("auto-submitted", "").lower().startswith("auto-replied")
    if is_automatic or "x-autoreply" in root or root.get_content_type() == "multipart/report":
        return "automatic replies and delivery reports"
    if root.get_content_subtype() in ("encrypted", "pkcs7-mime", "x-pkcs7-mime"):
        return "encrypted mails"
    if {"Draft", "Drafts"} & set(root.get("x-gmail-labels", "").split(",")):
        return "drafts"
    return None


def _children(part: MimePart) -> list[MimePart]:
    payload = part.get_payload() if part.is_multipart() else []
    return [child for child in payload if isinstance(child, MimePart)]


def _text(part: MimePart) -> str:
    """The text of a part and its children, without attachments. Plain text comes before HTML."""
    kind = part.get_content_type()
    if kind.startswith("multipart/") and not part.is_multipart():
        raise InputError("the boundary between its parts is missing; save the mail again")
    if kind == "multipart/alternative":
        choices = sorted(_children(part), key=lambda c: c.get_content_type() != "text/plain")
        return next(filter(None, map(_text, choices)), "")
    if kind.startswith("multipart/"):
        # A picture in the middle of a mail splits its text into several parts.
        inline = (child for child in _children(part) if not _is_attachment(child))
        return "\n".join(filter(None, map(_text, inline)))
    payload = part.get_payload(decode=True)
    if kind not in ("text/plain", "text/html") or not isinstance(payload, bytes):
        return ""
    text = _to_text(payload, part.get_content_charset()).replace("\r\n", "\n")
    if kind == "text/html":
        return html_to_text(text)
    if str(part.get_param("format")).lower() == "flowed":
        # The sender's program broke long lines, and marked each break with a space.
        space = "" if str(part.get_param("delsp")).lower() == "yes" else " "
        text = _FLOWED_BREAK.sub(rf"\1{space}", text)
    return text.strip()


def _is_attachment(part: MimePart) -> bool:
    return part.get_content_disposition() == "attachment" or bool(part.get_filename())


def _forwarded_text(root: MimePart) -> str:
    """The text of a mail that is attached to this one."""
    attached = (part for part in root.walk() if part.get_content_type() == "message/rfc822")
    return next(filter(None, (_text(mail) for part in attached for mail in _children(part))), "")


def _to_text(data: bytes, charset: str | None) -> str:
    # Mail programs use the web's names, in which `gb2312` and `latin1` stand for larger code pages.
    encoding = webencodings.lookup(charset) if charset and charset.isascii() else None
    if encoding is None or charset == "us-ascii":
        if not data.isascii():
            with suppress(NoTextError):
                document = Document("", data)
                return document.repair(document.text)
        encoding = webencodings.UTF8
    text: str = repair_strings(webencodings.decode(data, encoding)[0])
    return text
