"""What in an e-mail or a ticket is not its writer's own words: tags, quoted mail, a signature.

It is found as ranges, so that the text stays as it was written. Libraries for this return new
text with no offsets, and take any line that starts with "Thanks" for a signature.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from emoflow.core.spans import Span

_BLOCKS = "p|br|div|hr|li|ul|ol|tr|table|tbody|thead|h[1-6]|pre|blockquote|html|body"
_INLINE = "a|b|i|u|s|em|strong|span|font|img|td|th|code|small|sub|sup|center|meta|link|o:p|head"
_TAG = re.compile(
    rf"<(?P<closing>/?)(?:(?P<block>{_BLOCKS})|(?P<code>style|script|title)|{_INLINE})"
    r"(?:/|\s[^<>]*)?>|<![^<>]*>",
    re.IGNORECASE,
)
_LINE_BREAK = re.compile(r"<br\s?/?>|</?(?:p|div)>", re.IGNORECASE)
_MAIL_FOOTER = re.compile(r"gmail_quote|gmail_signature|divRplyFwdMsg|yahoo_quoted|\"signature\"")

_QUOTE = re.compile(r">(?![.:_<=\d])|&gt;")
_WROTE = re.compile(
    r"(?:On|Am|Le|El|Em|Il|Op) (?=.{0,40}\d).{4,200}"
    r"\b(?:wrote|schrieb|a écrit|escribió|escreveu|ha scritto|schreef)\b.{0,100}:"
)
_ORIGINAL = re.compile(r"-{2,} ?(?:original message|ursprüngliche nachricht) ?-{2,}|-- ?", re.I)
_FROM, _SENT = re.compile(r"\*?(?:From|Von|De) ?:"), re.compile(r"\*?(?:Sent|Date|To|Gesendet) ?:")
_BOILERPLATE = re.compile(
    r"(?:sent from (?:my|outlook|mail for|yahoo)|get outlook for)[\w ]{0,30}\.?|##- .* -##", re.I
)
_SIGN_OFF = re.compile(
    r"(?:(?:best|kind|warm|many|with) )?(?:regards|wishes|thanks)[,.!]?|(?:yours )?sincerely,?"
    r"|(?:best|cheers|thank you|yours faithfully|mit freundlichen grüßen|cordialement),?",
    re.IGNORECASE,
)
_SPEECH = re.compile(r"[!?]$|\b(?:I|is|was|my|you|it|not|please|ps)\b", re.IGNORECASE)
_SIGNATURE_LINES, _SIGNATURE_CHARS = 8, 80


class _Line(NamedTuple):
    span: Span
    text: str


def line_breaks(text: str) -> str:
    """HTML's line breaks as real ones."""
    return _LINE_BREAK.sub("\n", text)


def clutter(text: str) -> tuple[Span, ...]:
    """The ranges to keep from the model, in order and apart."""
    tags, quoted = _markup(text)
    lines = _lines(text, tags, quoted)
    end = next((i for i in range(len(lines)) if _starts_old_mail(lines, i)), len(lines))
    own = [
        line
        for line in lines[:end]
        if not any(rule.match(line.text) for rule in (_QUOTE, _WROTE))
        and not _BOILERPLATE.fullmatch(line.text)
    ]
    kept = {line.span for line in own[: _signature_start(own)]}
    # Where someone only passes a mail on, that mail is what they have to say.
    dropped = [line.span for line in lines if line.span not in kept] if kept else []
    return _merged(text, [*(span for span, _ in tags), *(quoted if kept else []), *dropped])


def _markup(text: str) -> tuple[list[tuple[Span, bool]], list[Span]]:
    """Each tag, with whether it breaks the line; and the ranges that HTML marks as quoted."""
    tags: list[tuple[Span, bool]] = []
    quoted: list[Span] = []
    depth, quote_start, code_start = 0, 0, None
    for tag in _TAG.finditer(text):
        start = tag.start()
        if tag["code"]:
            start = code_start if tag["closing"] and code_start is not None else start
            code_start = None if tag["closing"] else start
        tags.append((Span(start, tag.end()), bool(tag["block"])))
        if _MAIL_FOOTER.search(tag[0]):
            quoted.append(Span(start, len(text)))
        if (tag["block"] or "").lower() == "blockquote":
            quote_start = quote_start if depth else start
            depth = max(depth + (-1 if tag["closing"] else 1), 0)
            quoted += [] if depth else [Span(quote_start, tag.end())]
    return tags, quoted + ([Span(quote_start, len(text))] if depth else [])


def _lines(text: str, tags: Sequence[tuple[Span, bool]], quoted: Sequence[Span]) -> list[_Line]:
    """The lines as a reader sees them. Quoted HTML looks as quoted plain text does."""
    seen = list(text)
    for (start, end), breaks in tags:
        seen[start:end] = ("\n" if breaks else " ") * (end - start)
    for start, end in _merged(text, list(quoted)):
        seen[start:end] = "\n" + ">" * (end - start - 2) + "\n"
    found = (line for line in re.finditer(r"[^\n]+", "".join(seen)) if line[0].strip())
    return [
        _Line(Span(*line.span()), " ".join(line[0].replace("&nbsp;", " ").split()))
        for line in found
    ]


def _starts_old_mail(lines: Sequence[_Line], index: int) -> bool:
    """Whether all from this line on is an earlier mail, or a signature after its dashes."""
    line, following = ([line.text for line in lines[index : index + 2]] + [""])[:2]
    # Before lines that are marked as quoted, there may yet be an answer below them.
    wrapped = f"{line} {following}"
    introduces = _WROTE.fullmatch(line) or (following.endswith(":") and _WROTE.fullmatch(wrapped))
    return bool(
        _ORIGINAL.fullmatch(line)
        or (_FROM.match(line) and _SENT.match(following))
        or (introduces and not _QUOTE.match(following))
    )


def _signature_start(lines: Sequence[_Line]) -> int:
    """A sign-off, followed by a few short lines that are no sentences, starts a signature."""
    for index in range(len(lines) - 1, max(len(lines) - _SIGNATURE_LINES - 2, 0), -1):
        text = lines[index].text
        if _SIGN_OFF.fullmatch(text) and (lines[index + 1 :] or text.endswith(",")):
            return index
        if len(text) > _SIGNATURE_CHARS or _SPEECH.search(text):
            break
    return len(lines)


def _merged(text: str, spans: list[Span]) -> tuple[Span, ...]:
    merged: list[Span] = []
    for span in sorted(spans):
        if merged and not text[merged[-1].end : span.start].strip():
            merged[-1] = Span(merged[-1].start, max(merged[-1].end, span.end))
        else:
            merged.append(span)
    return tuple(merged)
