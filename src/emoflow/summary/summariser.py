"""From a corpus to its summary."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache

from emoflow.core.conversation import Analysis
from emoflow.summary.corpus import Corpus, Mention, read_words
from emoflow.summary.findings import Example, Group, Party, Reply, Shift, Summary, Theme
from emoflow.summary.periods import days_of, periods
from emoflow.summary.redaction import Redactor
from emoflow.summary.themes import examples, reach, themes

_QUOTE_CHARS = 300
_MOST_GROUPS, _MOST_PARTIES, _MOST_REPLIES = 20, 20, 10
_NO_GROUP, _OTHER_GROUPS = "(none)", "(all others)"
# In fewer conversations than this, only what recurs would leave nothing to show.
_SMALL_CORPUS = 20


class Summariser:
    def __init__(self, corpus: Corpus, *, redact: bool = False) -> None:
        corpus.check()
        self._corpus = corpus
        speakers = (name for kind, name in corpus.turns if kind == "speaker")
        self._redactor = Redactor(speakers) if redact else None
        self._period, self._periods = periods(days_of(corpus.stamps))
        self._groups = self._group_names()
        self.shown = lru_cache(maxsize=64)(self._shown)

    def _shown(self, number: int) -> Analysis:
        """A conversation as it may be shown. All of a summary's quotes are cut from these."""
        analysis = self._corpus.analyses[number]
        return self._redactor.analysis(analysis, number) if self._redactor else analysis

    def summary(self) -> Summary:
        corpus, scope = self._corpus, self._corpus.scope
        fewest = 1 if len(corpus.analyses) < _SMALL_CORPUS else 2
        causes = [own for own in themes(corpus.causes, by_mood=True) if reach(own) >= fewest]
        stock = sum(mention.phrase is None for mention in corpus.causes)
        speakers = self._parties("speaker")
        whose = [*scope.roles, *(map(self._alias, scope.speakers))]
        return Summary(
            models=sorted(corpus.models),
            whose=", ".join(whose) or None,
            redacted=self._redactor is not None,
            conversations=len(corpus.analyses),
            failures=corpus.failures,
            emotions=_counts(emotion for own in corpus.felt for emotion in own),
            triplets=len(corpus.causes),
            stock_triplets=stock,
            lone_triplets=len(corpus.causes) - stock - sum(map(len, causes)),
            period=self._period,
            periods=dict(sorted(_counts(self._periods).items())),
            by=scope.by,
            groups=self._group_totals(),
            themes=[self._theme(rank, own) for rank, own in enumerate(causes, 1)],
            roles=self._parties("role"),
            speakers=speakers,
            shifts=[Shift(*pair, n) for pair, n in sorted(corpus.shifts.items(), key=_commonest)],
            replies=len(corpus.replies),
            recoveries=sum(reply.is_recovery for reply in corpus.replies),
            before_recovery=self._before_recovery(fewest),
        )

    def _theme(self, rank: int, mentions: Sequence[Mention]) -> Theme:
        touched = {mention.conversation for mention in mentions}
        felt = {(mention.conversation, mention.emotion) for mention in mentions}
        own = list(map(self._example, examples(mentions)))
        return Theme(
            rank=rank,
            name=own[0].quote,
            conversations=len(touched),
            share=round(len(touched) / len(self._corpus.analyses), 6),
            triplets=len(mentions),
            emotions=_counts(emotion for _, emotion in felt),
            periods=dict(sorted(_counts(self._periods[number] for number in touched).items())),
            groups=_counts(self._groups[number] for number in touched),
            examples=own,
        )

    def _before_recovery(self, fewest: int) -> list[Reply]:
        """Each with all the times that it was said, since a common reply precedes everything."""
        every = themes(self._corpus.replies, by_mood=False)
        pairs = [([reply for reply in own if reply.is_recovery], len(own)) for own in every]
        pairs.sort(key=lambda pair: -len(pair[0]))
        found = []
        for recovered, said in pairs[:_MOST_REPLIES]:
            if reach(recovered) >= fewest:
                own = list(map(self._example, examples(recovered)))
                found.append(Reply(own[0].quote, said, len(recovered), own))
        return found

    def _example(self, mention: Mention) -> Example:
        analysis = self.shown(mention.conversation)
        turn = analysis.utterance(mention.turn)
        quote = " ".join(read_words(turn, mention.span).split())
        return Example(
            quote=quote[:_QUOTE_CHARS] + "…" * (len(quote) > _QUOTE_CHARS),
            emotion=mention.emotion,
            source=analysis.source,
            conversation=analysis.id,
            cause_id=mention.turn,
            emotion_id=mention.felt,
            number=mention.conversation,
        )

    def _parties(self, kind: str) -> list[Party]:
        effects = self._corpus.effects
        totals = [(party, own.total()) for party, own in effects.items() if party[0] == kind]
        return [
            Party(
                self._alias(party[1]) if kind == "speaker" else self._masked(party[1]),
                self._corpus.turns[party],
                _counts(effects[party].elements()),
            )
            for party, _ in sorted(totals, key=_commonest)[:_MOST_PARTIES]
        ]

    def _group_names(self) -> list[str | None]:
        """Each conversation's. Values that differ only in case are one, spelled as at first."""
        if not self._corpus.scope.by:
            return self._corpus.groups
        spellings: dict[str, str] = {}
        values = [spellings.setdefault(g.casefold(), g) if g else None for g in self._corpus.groups]
        names: dict[str | None, str] = {None: _NO_GROUP}
        for rank, value in enumerate(list(_counts(values))[:_MOST_GROUPS], 1):
            names[value] = value if self._masked(value) == value else f"group {rank}"
        return [names.get(value, _OTHER_GROUPS) for value in values]

    def _group_totals(self) -> list[Group]:
        felt: defaultdict[str | None, list[str]] = defaultdict(list)
        for name, emotions in zip(self._groups, self._corpus.felt, strict=True):
            felt[name] += emotions
        return [Group(name, n, _counts(felt[name])) for name, n in _counts(self._groups).items()]

    def _alias(self, speaker: str) -> str:
        return self._redactor.alias(speaker) if self._redactor else speaker

    def _masked(self, value: str) -> str:
        return self._redactor.label(value) if self._redactor else value


def _counts(names: Iterable[str | None]) -> dict[str, int]:
    return dict(sorted(Counter(filter(None, names)).items(), key=_commonest))


def _commonest(pair: tuple[object, int]) -> tuple[int, object]:
    return -pair[1], pair[0]
