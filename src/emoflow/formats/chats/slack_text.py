"""The words of a Slack post. They can be in its text, its blocks or its attachments."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import msgspec

_MARKUP = re.compile(r"<([^<>|]*+)(?:\|([^<>]*+))?>")
# What Slack puts in `text` if an app sent only blocks.
_NO_TEXT = re.compile(r"This content can['’]t be displayed\.?")
# Older exports describe an upload in the text. Only the comment after it was typed.
_UPLOAD_NOTICE = re.compile(r"<@[^<>]+> (?:uploaded|shared) a file: <[^<>]+>(?: and commented: )?")
_PARAGRAPHS = ("rich_text_section", "rich_text_quote", "rich_text_preformatted")
_MAX_NAME_CHARS = 100
_CONTROLS = ("actions", "button", "context_actions", "image", "input")


class _Field(msgspec.Struct):
    title: str | None = None
    value: str | int | float | None = None


class _Attachment(msgspec.Struct):
    pretext: str | None = None
    title: str | None = None
    text: str | None = None
    fallback: str | None = None
    fields: list[_Field] | None = None
    blocks: list[Any] | None = None
    from_url: str | None = None
    """Set on a link's preview and on a shared post. The sender did not write these."""


class Content(msgspec.Struct, kw_only=True):
    text: str | None = None
    blocks: list[Any] | None = None
    attachments: list[_Attachment] | None = None
    bot_id: str | None = None


def text_of(post: Content, names: Mapping[str, str]) -> str:
    """The text that Slack shows. `names` has each user id's name."""
    text = post.text or ""
    if notice := _UPLOAD_NOTICE.match(text):
        text = text[notice.end() :]
    if not text.strip() or _NO_TEXT.fullmatch(text):
        text = "\n".join(_block_lines(post.blocks))
    attachments: Sequence[_Attachment] = post.attachments or ()
    if text.strip():
        # An app often posts a heading, with the message itself in an attachment.
        attachments = [a for a in attachments if post.bot_id and not a.from_url]
    paragraphs = [text, *(line for a in attachments for line in _attachment_lines(a))]
    return _without_markup("\n".join(filter(None, dict.fromkeys(paragraphs))), names).strip()


def _attachment_lines(attachment: _Attachment) -> list[str]:
    fields = (
        ": ".join(str(part) for part in (field.title, field.value) if part is not None)
        for field in attachment.fields or ()
    )
    lines = [attachment.pretext, attachment.title, attachment.text, *fields]
    shown = [line for line in (*lines, *_block_lines(attachment.blocks)) if line]
    return shown or [attachment.fallback or ""]


def _block_lines(block: Any) -> Iterator[str]:
    """The text of a block or a list of blocks, in Slack's markup."""
    match block:
        case str():
            yield block
        case list():
            for child in block:
                yield from _block_lines(child)
        case {"type": kind, "elements": list(elements)} if kind in _PARAGRAPHS:
            yield "".join(map(_as_markup, elements))
        case {"type": kind} if kind not in _CONTROLS:
            for key in ("text", "fields", "elements", "rows"):
                yield from _block_lines(block.get(key))


def _as_markup(element: Any) -> str:
    match element:
        case {"type": "emoji", "name": name}:
            return f":{name}:"
        case {"text": str(text)} | {"type": "link", "url": str(text)}:
            return text.replace("&", "&amp;").replace("<", "&lt;")
        case {"user_id": id} | {"usergroup_id": id}:
            return f"<@{id}>"
        case {"channel_id": id}:
            return f"<#{id}>"
        case {"type": "broadcast", "range": audience}:
            return f"<!{audience}>"
    return ""


def _without_markup(text: str, names: Mapping[str, str]) -> str:
    """Replace Slack's markup for mentions and links with the text that Slack shows."""

    def shown_text(markup: re.Match[str]) -> str:
        target, label = markup.groups()
        if target.startswith(("@", "#")):
            return target[0] + (names.get(target[1:], "")[:_MAX_NAME_CHARS] or label or target[1:])
        if not target.startswith("!") and ":" not in target:
            return markup[0]  # It is no link. Some converters leave a typed < unescaped.
        return label or re.sub("^!", "@", target)

    # Slack escapes these three and no others.
    return (
        _MARKUP.sub(shown_text, text)
        .replace("&lt;", "<")
        .replace("&gt;", ">")
        .replace("&amp;", "&")
    )
