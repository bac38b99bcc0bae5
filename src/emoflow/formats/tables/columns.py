"""Which column of a table holds what."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from emoflow.core.errors import InputError, short_list, short_repr
from emoflow.formats.document import NoConversationError
from emoflow.formats.options import ReadOptions

THREADS = "thread transcript chattranscript conversation history comments messages chat dialogue"
# A row with such a column is a whole ticket or review, not one message among others.
WHOLE_TEXTS = f"{THREADS} description ticketdescription review complaint feedback"

# Likeliest first, as `key` spells them. An earlier entry chooses its column before a later one.
_USUAL = {
    "text": "text utterance message messagetext messagebody commentbody commenttext comment"
    " plainbody bodytext body textbody content contents fulltext htmlbody msg tweet sentence"
    f" dialog nachricht mensaje texto texte {WHOLE_TEXTS}",
    "conversation": "conversationid dialogueid dialogid ticketid threadid chatid sessionid callid"
    " caseid convid interactionid ticketnumber casenumber issuekey conversation ticket thread"
    " dialogue session case",
    "speaker": "speaker speakername authorname author sendername sender from username user"
    " participant character createdby who speakerid authorid senderid userid authoremail"
    " createdbyname createdbyid fromname fromemail"
    " requester requestername reporter name",
    "role": "role authorrole speakerrole senderrole participantrole authortype sendertype usertype"
    " speakertype direction inbound incoming isagent iscustomer",
    "time": "timestamp datetime sentat createdat created createdtime createddate createdutc"
    " messagetime timestampms sent ts date time",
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
_ALL_USUAL = frozenset(" ".join(_USUAL.values()).split())


@dataclass(frozen=True)
class Columns:
    text: str
    conversation: str | None = None
    speaker: str | None = None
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
        shown_ones = ("text", "speaker", "conversation", "time", "role", "reply")
        return ", ".join(
            f"{job} in {short_repr(c)}" for job in shown_ones if (c := getattr(self, job))
        )


def column_key(name: object) -> str:
    """A column's name without its case, spaces and punctuation."""
    return "".join(filter(str.isalnum, str(name).casefold()))


def usual_column(jobs: str, names: Iterable[str]) -> str | None:
    """The likeliest of `names` for the first of the space-separated jobs that has one."""
    keys = {column_key(name): name for name in names}
    usual = (name for job in jobs.split() for name in _USUAL[job].split())
    return next((keys[name] for name in usual if name in keys), None)


def _named(options: ReadOptions) -> dict[str, str]:
    jobs = ("text", "conversation", "speaker", "role", "time")
    return {job: name for job in jobs if (name := getattr(options, f"{job}_column"))}


def header_score(cells: Iterable[object], options: ReadOptions) -> int:
    """How many of the cells name a known column; 0 unless one names the text."""
    keys = {column_key(cell) for cell in cells if isinstance(cell, str) and ": " not in cell[:80]}
    named = {job: column_key(name) for job, name in _named(options).items()}
    texts = [named["text"]] if "text" in named else _USUAL["text"].split()
    return len(keys & (_ALL_USUAL | set(named.values()))) if keys.intersection(texts) else 0


def unique_names(cells: Sequence[object]) -> list[str]:
    """A name for every column, including unnamed and repeated ones."""
    uses: Counter[str] = Counter()
    names = []
    for position, cell in enumerate(cells, 1):
        name = ("" if cell is None else str(cell).strip()) or f"column {position}"
        uses[name] += 1
        names.append(name if uses[name] == 1 else f"{name} ({uses[name]})")
    return names


def find_columns(names: Sequence[str], options: ReadOptions) -> Columns:
    free = {column_key(name): name for name in reversed(names)}
    chosen = {}
    for job, wanted in _named(options).items():
        column = (
            wanted
            if wanted in names
            else next((n for n in names if column_key(n) == column_key(wanted)), None)
        )
        if column is None:
            raise InputError(
                f"no column is named {short_repr(wanted)};"
                f" give --{job}-column one of {_listed(names)}"
            )
        chosen[job] = column
        free.pop(column_key(column), None)
    for job, usual in _USUAL.items():
        if job not in chosen and (found := next((k for k in usual.split() if k in free), None)):
            chosen[job] = free.pop(found)
    if "text" not in chosen:
        raise no_text_column(names)
    if options.text_column or column_key(chosen["text"]) not in THREADS.split():
        chosen.pop("opening", None)
    if options.text_column is None and f"{chosen['text']} (2)" in names:
        raise InputError(
            f"several columns are named {short_repr(chosen['text'])}; pass one to --text-column,"
            f" such as {short_repr(chosen['text'] + ' (2)')} for the second"
        )
    return Columns(**chosen)


def no_text_column(names: Sequence[str]) -> InputError:
    return NoConversationError(
        f"no column is known to hold the text; give --text-column one of {_listed(names)}"
    )


def _listed(names: Sequence[str]) -> str:
    return short_list([short_repr(name, 24) for name in names], most=20)
