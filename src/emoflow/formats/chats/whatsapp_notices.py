"""The notices that WhatsApp itself writes into a chat, in the most common languages."""

import re
from collections.abc import Sequence

_MEDIA = (
    "image|video|audio|sticker|gif|document|contact card|bild|dokument|imagen|vídeo|documento"
    "|imagem|áudio|figurinha|vidéo|autocollant|immagine|afbeelding|изображение|видео|стикер"
)
_OMITTED = (
    r"omitted|weggelassen|omitid[oa]|ocultad[oa]|absente?|omise?|manquant|omess[oa]|weggelaten"
    "|отсутствует"
)
_ATTACHED = (
    "file attached|datei angehängt|archivo adjunto|arquivo anexado|fichier joint|file allegato"
    "|bestand bijgevoegd|файл добавлен"
)
_CALL_RESULT = (
    r"\d+ (?:sec|min|hr)s?(?: \d+ \w+)?(?: • .{1,40})?|no answer|ended|tap to call back"
    r"|answered on other device"
)
_PLACEHOLDER = re.compile(
    "|".join(
        (
            # Android in any locale: <Media omitted>, IMG-1.jpg (file attached).
            r"<[^\W\d](?:[^<>=/]{0,200}\s[^<>=/]{1,200}|[^\x00-\x7f]{1,20})>",
            r"[A-Z]{3}-\d{8}-WA\d+\.\w+ \([^()]{1,40}\)",
            rf"[^\n]{{1,200}} \((?:{_ATTACHED})\)",
            rf"(?:[^\n]{{1,200}}\.\w{{2,5}} [^\n]{{0,30}})?(?:{_MEDIA}) (?:{_OMITTED})",
            r"[^\n]{1,200}\.\w{2,5} (?:• [^<>]{1,30})?<[^<>:]{1,20}: [^<>]{1,200}>",
            r"[^:]{1,20}: ?https://maps\.google\.com/\?q=\S+",
            r"[^:]{1,200}: ?https://foursquare\.com/v/\S+",
            r"live location shared|live-standort wird geteilt|ubicación en tiempo real compartida",
            r"(?:this message was|you) deleted(?: this message)?(?: (?:by|as) (?:an )?admin.*)?",
            r"waiting for this message.*|null|you (?:received|sent) a view once .*",
            r"diese nachricht wurde gelöscht|du hast diese nachricht gelöscht",
            r"se eliminó este mensaje|eliminaste este mensaje|mensagem apagada",
            r"ce message a été supprimé|vous avez supprimé ce message",
            r"questo messaggio è stato eliminato|dit bericht is verwijderd",
            r"(?:missed|silenced) (?:group )?(?:voice|video) call(?:[.,]? tap to call back)?",
            rf"(?:group )?(?:voice|video) call[.,]? (?:{_CALL_RESULT})",
            r"verpasster (?:sprach|video)anruf|(?:video)?llamada (?:de voz )?perdida",
            r"chamada de (?:voz|vídeo) perdida|appel (?:vocal|vidéo) manqué",
            r"(?:video)?chiamata (?:vocale )?persa|gemiste (?:spraak|video)-?oproep",
        )
    ),
    re.IGNORECASE,
)
_EVENT = re.compile(
    r"end-to-end|ende-zu-ende|extremo a extremo|bout en bout|ponta a ponta|security code"
    r"|disappearing messages|^(?:missed )?(?:voice|video) call|^you (?:\w+ed|left)\b"
    r"|^(?:(?:sprach|video)anruf|(?:video)?(?:llamada|chiamata)|chamada de|appel (?:vocal|vidéo))"
    r"|^you['’]re (?:now|no longer) an admin|is a contact\.?$|(?:added|removed) you\.?$",
    re.IGNORECASE,
)
_ACTION = re.compile(
    r"\S (?:changed (?:the|this|their|his|her|your) |created (?:a |the )?(?:group|poll|event)"
    r"|(?:un)?pinned a message|joined using |reacted \S+ to|started a (?:voice |video )?call)"
)
_ATTACHMENT_NOTE = re.compile(rf"(?:{_MEDIA}) (?:{_OMITTED})|<[^<>:]{{1,20}}: [^<>]+>", re.I)
_FILE_ENDING = re.compile(r"(\.\w{2,5})(?: • .{1,30})?$")
# In every language: POLL:, the question, and lines such as OPTION: Pizza (2 votes).
_POLL_MARKER = re.compile(r"([^\W\d]{2,20}) ?[:：] ?(.*)")
_POLL_OPTION = re.compile(r"([^\W\d]{2,20}) ?[:：].*[(（][^()（）\d]{0,20}\d[^()（）]{0,20}[)）]")
_EVENT_DETAIL = re.compile(r"Event [\w ]{1,30}: .*")
_EDITED = re.compile(
    r"\s?<[^<>]{0,40}(?:edited|bearbeitet|editó|editad|modifi|bewerkt)[^<>]{0,20}>$", re.IGNORECASE
)


def is_placeholder(line: str) -> bool:
    """Whether a message's first line replaces media, a location, a call or a deleted message."""
    return _PLACEHOLDER.fullmatch(_with_plain_spaces(line).removesuffix(".")) is not None


def is_event(line: str, sender: str) -> bool:
    """Whether a line that iOS wrote itself reports an event, such as `Ana left`."""
    line = _with_plain_spaces(line)
    return sender in line or _EVENT.search(line) is not None or reports_action(line)


def reports_action(words: str) -> bool:
    """Whether the words say what someone did to the chat, as in `Ana pinned a message`."""
    return _ACTION.search(_with_plain_spaces(words)) is not None


def follows_caption(note: str, before: str) -> bool:
    """Whether `note` is an attachment's note, and `before` is not the name of the attached file."""
    if not _ATTACHMENT_NOTE.fullmatch(_with_plain_spaces(note)):
        return False
    file = _FILE_ENDING.search(_with_plain_spaces(before[-100:]))
    return not (file and (file[1] in note or note.lower().startswith(("doc", "dok"))))


def poll_or_event_text(lines: Sequence[str]) -> str | None:
    """A poll's question or an event's name. None if the message is neither."""
    marker = _POLL_MARKER.fullmatch(lines[0])
    if marker is None or marker[1] != marker[1].upper():
        return None
    is_added = _EVENT_DETAIL.fullmatch if marker[1] == "EVENT" else _is_poll_option
    added_from = next((index for index, line in enumerate(lines) if index and is_added(line)), 0)
    if not added_from or not all(map(is_added, filter(None, lines[added_from:]))):
        return None
    return "\n".join([marker[2], *lines[1:added_from]]).strip()


def _is_poll_option(line: str) -> bool:
    option = _POLL_OPTION.fullmatch(without_edit_note(line))
    return option is not None and option[1] == option[1].upper()


def _with_plain_spaces(line: str) -> str:
    """Phones put no-break spaces in names and numbers. Replace them with normal spaces."""
    return " ".join(line.split())


def without_edit_note(text: str) -> str:
    """Remove `<This message was edited>` from the end."""
    return _EDITED.sub("", text.rstrip())
