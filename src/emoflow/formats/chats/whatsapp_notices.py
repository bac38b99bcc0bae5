"""The notices that WhatsApp itself writes into a chat, in the most common languages."""

import re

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
_PLACEHOLDER = re.compile(
    "|".join(
        (
            # Android in any locale: <Media omitted>, IMG-1.jpg (file attached).
            r"<[^\W\d](?:[^<>=/]{0,200}\s[^<>=/]{1,200}|[^\x00-\x7f]{1,20})>",
            r"[A-Z]{3}-\d{8}-WA\d+\.\w+ \([^()]{1,40}\)",
            rf"[^\n]{{1,200}} \((?:{_ATTACHED})\)",
            rf"(?:[^\n]{{1,200}}\.\w{{2,5}} [^\n]{{0,30}})?(?:{_MEDIA}) (?:{_OMITTED})",
            r"[^:]{1,20}: ?https://(?:maps\.google\.com/\?q=|foursquare\.com/v/)\S+",
            r"live location shared|live-standort wird geteilt|ubicación en tiempo real compartida",
            r"(?:this message was|you) deleted(?: this message)?|waiting for this message.*|null",
            r"diese nachricht wurde gelöscht|du hast diese nachricht gelöscht",
            r"se eliminó este mensaje|eliminaste este mensaje|mensagem apagada",
            r"ce message a été supprimé|vous avez supprimé ce message",
            r"questo messaggio è stato eliminato|dit bericht is verwijderd",
            r"missed (?:group )?(?:voice|video) call|verpasster (?:sprach|video)anruf",
        )
    ),
    re.IGNORECASE,
)
_EVENT = re.compile(
    r"end-to-end|ende-zu-ende|extremo a extremo|bout en bout|ponta a ponta|security code"
    r"|disappearing messages|^(?:missed )?(?:voice|video) call|^you (?:\w+ed|left)\b",
    re.IGNORECASE,
)
_EDITED = re.compile(
    r"\s?<[^<>]{0,40}(?:edited|bearbeitet|editó|editad|modifi|bewerkt)[^<>]{0,20}>$", re.IGNORECASE
)


def is_placeholder(line: str) -> bool:
    """Whether a message's first line replaces media, a location, a call or a deleted message."""
    return _PLACEHOLDER.fullmatch(_with_plain_spaces(line).removesuffix(".")) is not None


def is_event(line: str, sender: str) -> bool:
    """Whether a line that iOS wrote itself reports an event, such as `Ana left`."""
    return sender in _with_plain_spaces(line) or _EVENT.search(_with_plain_spaces(line)) is not None


def _with_plain_spaces(line: str) -> str:
    """Phones put no-break spaces in names and numbers. Replace them with normal spaces."""
    return " ".join(line.split())


def without_edit_note(text: str) -> str:
    """Remove `<This message was edited>` from the end."""
    return _EDITED.sub("", text.rstrip())
