"""Find the purpose of each column of a table: the text, the speaker, the time and so on."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from emoflow.core import limits
from emoflow.core.errors import InputError, short_list, short_repr
from emoflow.formats.document import NoConversationError
from emoflow.formats.options import ReadOptions

# Names of a column that can hold a whole thread in one cell.
THREAD_COLUMNS = (
    "thread transcript chattranscript conversation history comments messages chat dialogue"
)
# A row with such a column is a whole ticket or review, not one message among others.
WHOLE_TEXT_COLUMNS = f"{THREAD_COLUMNS} description ticketdescription review complaint feedback"
REQUESTER_COLUMNS = "requester reporter requestername customer requesterid reporterid".split()

# The known names for each purpose, as `column_key` spells them, with the most likely first. If a
# name fits two purposes, the earlier purpose gets the column.
_KNOWN_NAMES = {
    "text": "text utterance message messagetext messagebody commentbody commenttext comment"
    " plainbody bodytext body textbody content contents fulltext htmlbody bodyhtml msg tweet"
    f" sentence parts dialog nachricht mensaje texto texte {WHOLE_TEXT_COLUMNS}",
    "conversation": "conversationid dialogueid dialogid ticketid threadid chatid sessionid callid"
    " caseid convid interactionid ticketnumber casenumber issuekey conversation ticket thread"
    " dialogue session case",
    "speaker": "speaker speakername authorname author sendername sender from fromname username user"
    " participant character who speakerid authorid senderid authoremail fromemail fromaddress"
    " senderemail senderaddress userid"
    # A record's creator can be the program that stored the message, so any author comes first.
    " createdby createdbyname createdbyid creator"
    " requester requestername reporter name",
    "address": "fromaddress fromemail senderaddress senderemail authoremail",
    "html": "htmlbody bodyhtml",
    "role": "role authorrole speakerrole senderrole participantrole authortype sendertype usertype"
    " speakertype direction inbound incoming isincoming isagent iscustomer",
    "time": "timestamp datetime sentat messagedate sentdate createdat created createdtime"
    " createddate createdutc messagetime timestampms sent ts date time",
    "clock": "time",
    "start": "starttime start starts begin",
    "end": "endtime end ends",
    "turn": "utteranceid turn turnid turnnumber turnindex sequence seq",
    "id": "messageid tweetid commentid postid id",
    "reply": "inresponsetotweetid inreplytostatusid inreplytoid inreplyto replytoid replyto"
    " parentid parentmessageid parent",
    "emotion": "emotion",
    "opening": "description ticketdescription",
}
_ALL_KNOWN_NAMES = frozenset(" ".join(_KNOWN_NAMES.values()).split())


@dataclass(frozen=True)
class Columns:
    text: str
    conversation: str | None = None
    speaker: str | None = None
    address: str | None = None
    """The sender's mail address. It names the speaker in a row with no name."""
    html: str | None = None
    """The text as HTML. It is read in a row with no plain text."""
    role: str | None = None
    time: str | None = None
    clock: str | None = None
    """The time of day, where `time` holds only the date."""
    start: str | None = None
    end: str | None = None
    turn: str | None = None
    id: str | None = None
    reply: str | None = None
    emotion: str | None = None
    opening: str | None = None
    """A ticket's first message, where `text` holds the thread that follows it."""

    def describe(self) -> str:
        shown = ("text", "speaker", "conversation", "time", "role", "reply")
        return ", ".join(
            f"{purpose} in {short_repr(c)}" for purpose in shown if (c := getattr(self, purpose))
        )


def column_key(name: object) -> str:
    """A column's name without its case, spaces and punctuation."""
    return "".join(filter(str.isalnum, str(name).casefold()))


def known_column(purposes: str, names: Iterable[str]) -> str | None:
    """The best match among `names`, for the first of the space-separated purposes with one."""
    keys = {column_key(name): name for name in names}
    known = (name for purpose in purposes.split() for name in _KNOWN_NAMES[purpose].split())
    return next((keys[name] for name in known if name in keys), None)


def _named_by_user(options: ReadOptions) -> dict[str, str]:
    purposes = ("text", "conversation", "speaker", "role", "time")
    return {
        purpose: name for purpose in purposes if (name := getattr(options, f"{purpose}_column"))
    }


def header_score(cells: Iterable[object], options: ReadOptions) -> int:
    """How many cells are known column names. 0 if none of them names the text column."""
    named = {purpose: column_key(name) for purpose, name in _named_by_user(options).items()}
    # A cell with a colon is a line of a transcript, unless the user named it as a column.
    keys = {
        column_key(cell)
        for cell in cells
        if isinstance(cell, str) and (": " not in cell[:80] or column_key(cell) in named.values())
    }
    texts = [named["text"]] if "text" in named else _KNOWN_NAMES["text"].split()
    return len(keys & (_ALL_KNOWN_NAMES | set(named.values()))) if keys.intersection(texts) else 0


def unique_names(cells: Iterable[tuple[int, object]]) -> list[str]:
    """A name for every (position, header cell), including unnamed and repeated ones."""
    uses: Counter[str] = Counter()
    names = []
    for position, cell in cells:
        name = (
            "" if cell is None else str(cell).strip()[: limits.NAME_CHARS]
        ) or f"column {position}"
        uses[name] += 1
        names.append(name if uses[name] == 1 else f"{name} ({uses[name]})")
    return names


def find_columns(names: Sequence[str], options: ReadOptions) -> Columns:
    unused = {column_key(name): name for name in reversed(names)}
    chosen = {}
    for purpose, wanted in _named_by_user(options).items():
        similar = (name for name in names if column_key(name) == column_key(wanted))
        column = wanted if wanted in names else next(similar, None)
        if column is None:
            raise InputError(
                f"no column is named {short_repr(wanted)};"
                f" give --{purpose}-column one of {_listed(names)}"
            )
        chosen[purpose] = column
        unused.pop(column_key(column), None)
    for purpose, known in _KNOWN_NAMES.items():
        if purpose not in chosen and (
            found := next((k for k in known.split() if k in unused), None)
        ):
            chosen[purpose] = unused.pop(found)
    if "text" not in chosen:
        raise _no_text_column(names)
    chosen = _corrected(chosen, names, options)
    if options.text_column is None and f"{chosen['text']} (2)" in names:
        raise InputError(
            f"several columns are named {short_repr(chosen['text'])}; pass one to --text-column,"
            f" such as {short_repr(chosen['text'] + ' (2)')} for the second"
        )
    return Columns(**chosen)


def _corrected(
    chosen: dict[str, str], names: Sequence[str], options: ReadOptions
) -> dict[str, str]:
    """Apply the rules in which one column's purpose depends on another column."""
    text, speaker = column_key(chosen["text"]), column_key(chosen.get("speaker"))
    unwanted = {
        "opening": options.text_column or text not in THREAD_COLUMNS.split(),
        "html": options.text_column,
        "address": options.speaker_column,
    }
    chosen = {purpose: name for purpose, name in chosen.items() if not unwanted.get(purpose)}
    # An agent or a program can create a ticket, but its description is the requester's.
    if text in WHOLE_TEXT_COLUMNS.split() and speaker.startswith("createdby"):
        requesters = [name for name in names if column_key(name) in REQUESTER_COLUMNS]
        if requesters and not options.speaker_column:
            chosen["speaker"] = requesters[0]
    return chosen


def _no_text_column(names: Sequence[str]) -> InputError:
    return NoConversationError(
        f"no column is known to hold the text; give --text-column one of {_listed(names)}"
    )


def _listed(names: Sequence[str]) -> str:
    return short_list([short_repr(name, 24) for name in names], max_items=20)
