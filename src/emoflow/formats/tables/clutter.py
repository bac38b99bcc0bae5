"""Find clutter in an email or a ticket: HTML tags, quoted mail and signatures.

Clutter is returned as ranges, so that the text stays as it was written. Existing libraries return
new text without offsets, and treat any line that starts with "Thanks" as a signature.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from emoflow.core import limits
from emoflow.core.spans import Span

_BLOCKS = "p|br|div|hr|li|ul|ol|tr|table|tbody|thead|h[1-6]|pre|blockquote|html|body"
_BLOCKS += "|article|dd|dl|dt|figure|figcaption|footer|header|section|tfoot"
_INLINE = "a|b|i|u|s|em|strong|span|font|img|td|th|code|small|sub|sup|center|meta|link|o:p|head"
_INLINE += "|at|attachment|big|col|colgroup|del|emoji|ins|mark|strike|tt|wbr"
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
_ORIGINAL = re.compile(
    r"-{2,} ?(?:original message|forwarded message|ursprüngliche nachricht|message d'origine"
    r"|mensaje original|mensagem original) ?-{2,}|begin forwarded message:|-- ?"
    # A company's legal notice follows the signature.
    r"|(?:confidentiality notice|disclaimer):.*"
    r"|this (?:e-?mail|message)(?: and any [\w ]{1,50})? (?:is|are|may contain|contains)"
    r" (?:strictly |privileged (?:and|or) )?confidential (?:and|or|information)\b.*",
    re.IGNORECASE,
)
_FROM = re.compile(r"\*?(?:From|Von|De) ?:")
_SENT = re.compile(r"\*?(?:Sent|Date|To|Subject|Gesendet|Envoyé|Enviado(?: el)?) ?:")
_BOILERPLATE = re.compile(
    r"(?:sent from (?:my|outlook|mail for|yahoo)|get outlook for)[\w ]{0,30}\.?(?:<http\S+>)?"
    r"|##- .* -##|_{10,}|\[(?:cid|image):[^\]]*\]",
    re.IGNORECASE,
)
_SIGN_OFF = re.compile(
    r"(?:(?:best|kind|warm|many|with) )?(?:regards|wishes|thanks)[,.!]?|(?:yours )?sincerely,?"
    r"|(?:best|cheers|thank you|yours faithfully|mit freundlichen grüßen|cordialement),?",
    re.IGNORECASE,
)
_SENTENCE = re.compile(r"[!?]$|\b(?:I|is|was|my|you|(?-i:[Ii]t)|not|please|ps)\b", re.IGNORECASE)
_SIGNATURE_LINES, _SIGNATURE_CHARS = 8, 80


class _Line(NamedTuple):
    span: Span
    text: str


def replace_html_breaks(text: str) -> str:
    """Replace HTML line breaks with newlines."""
    return _LINE_BREAK.sub("\n", text)


def find_clutter(text: str, writer: str = "") -> tuple[Span, ...]:
    """The ranges that no model should read. They are sorted and do not overlap.

    With the name of the `writer`, a signature is also found where it has no sign-off.
    """
    if len(text) > limits.UTTERANCE_CHARS:
        return ()  # The message will be refused.
    tags, quoted = _find_markup(text)
    lines = _visible_lines(text, tags, quoted)
    end = next((i for i in range(len(lines)) if _starts_old_mail(lines, i)), len(lines))
    introductions = {i + step for i in range(end) for step in range(_introduction_length(lines, i))}
    own_lines = [
        line
        for index, line in enumerate(lines[:end])
        if index not in introductions
        and not any(rule.match(line.text) for rule in (_QUOTE, _WROTE))
        and not _BOILERPLATE.fullmatch(line.text)
    ]
    kept = {line.span for line in own_lines[: _signature_start(own_lines, writer)]}
    spans = [span for span, _ in tags]
    # If nothing is kept, the message only forwards a mail, and the model should read that mail.
    if kept:
        spans += quoted
        spans += [line.span for line in lines if line.span not in kept]
    return _merged(text, spans)


def _find_markup(text: str) -> tuple[list[tuple[Span, bool]], list[Span]]:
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
            if not depth:
                quoted.append(Span(quote_start, tag.end()))
    if depth:
        quoted.append(Span(quote_start, len(text)))
    return tags, quoted


def _visible_lines(
    text: str, tags: Sequence[tuple[Span, bool]], quoted: Sequence[Span]
) -> list[_Line]:
    """The lines as a person sees them. Quoted HTML is replaced with `>` marks of equal length."""
    visible = list(text)
    for (start, end), breaks in tags:
        visible[start:end] = ("\n" if breaks else " ") * (end - start)
    for start, end in _merged(text, list(quoted)):
        visible[start:end] = "\n" + ">" * (end - start - 2) + "\n"
    found = (line for line in re.finditer(r"[^\n]+", "".join(visible)) if line[0].strip())
    return [
        _Line(Span(*line.span()), " ".join(line[0].replace("&nbsp;", " ").split()))
        for line in found
    ]


def _starts_old_mail(lines: Sequence[_Line], index: int) -> bool:
    """Whether an earlier mail, or a signature after `--`, runs from this line to the end."""
    line, following = ([line.text for line in lines[index : index + 2]] + [""])[:2]
    # If the old mail is marked with `>`, the writer's answer can still follow below it.
    after = index + _introduction_length(lines, index)
    is_marked = after < len(lines) and _QUOTE.match(lines[after].text)
    return bool(
        _ORIGINAL.fullmatch(line)
        or (_FROM.match(line) and _SENT.match(following))
        or (after > index and not is_marked)
    )


def _introduction_length(lines: Sequence[_Line], index: int) -> int:
    """How many lines an "On …, Ana wrote:" takes from here: 0, 1, or 2 if it was wrapped."""
    line, following = ([line.text for line in lines[index : index + 2]] + [""])[:2]
    if _WROTE.fullmatch(line):
        return 1
    return 2 if _WROTE.fullmatch(f"{line} {following}") and not _WROTE.fullmatch(following) else 0


def _signature_start(lines: Sequence[_Line], writer: str) -> int:
    """A signature is a sign-off or the writer's name, then a few lines that are not sentences."""
    start = len(lines)
    names = {writer.casefold(), *writer.casefold().split()[:1]} - {""}
    for index in range(len(lines) - 1, max(len(lines) - _SIGNATURE_LINES - 2, 0), -1):
        text = lines[index].text
        if _SIGN_OFF.fullmatch(text) and (lines[index + 1 :] or text.endswith(",")):
            return index
        if text.strip("-–— *").casefold() in names:
            start = index
        elif len(text) > _SIGNATURE_CHARS or _SENTENCE.search(text):
            break
    return start


def _merged(text: str, spans: list[Span]) -> tuple[Span, ...]:
    merged: list[Span] = []
    for span in sorted(spans):
        if merged and not text[merged[-1].end : span.start].strip():
            merged[-1] = Span(merged[-1].start, max(merged[-1].end, span.end))
        else:
            merged.append(span)
    return tuple(merged)
