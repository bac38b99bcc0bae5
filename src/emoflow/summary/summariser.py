"""From a corpus to its summary, for all emotions or for one."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from emoflow.core.triage import ENDINGS
from emoflow.summary.categories import Category
from emoflow.summary.corpus import Corpus, Mention
from emoflow.summary.findings import Example, Group, Party, Reply, Shift, Summary, Theme
from emoflow.summary.naming import Namer
from emoflow.summary.periods import days_of, periods
from emoflow.summary.presenter import Presenter, RedactingPresenter
from emoflow.summary.themes import choose_examples, count_conversations, find_clusters

_MAX_GROUPS, _MAX_PARTIES, _MAX_REPLIES = 20, 20, 10
_MAX_QUOTE_NAME_WORDS = 6
_NO_GROUP, _OTHER_GROUPS = "(none)", "(all others)"
# In a smaller corpus few causes recur, so one conversation is enough for a theme.
_SMALL_CORPUS = 20

# Each theme's index in `clusters`, with its mentions that have the chosen emotion.
_Themes = list[tuple[int, list[Mention]]]


class Summariser:
    """Finds the themes once, from all emotions. So a theme is the same for each emotion."""

    def __init__(
        self,
        corpus: Corpus,
        categories: Sequence[Category] = (),
        *,
        emotion: str | None = None,
        redact: bool = False,
    ) -> None:
        corpus.check()
        self.corpus, self._emotion = corpus, emotion
        self.presenter = RedactingPresenter(corpus) if redact else Presenter(corpus)
        self._period, self._periods = periods(days_of(corpus.start_times))
        self._groups = self._group_names()
        self._min_conversations = 1 if len(corpus.analyses) < _SMALL_CORPUS else 2
        self.clusters = [
            cluster
            for cluster in find_clusters(corpus.causes, categories, by_mood=True)
            if cluster.category or count_conversations(cluster.mentions) >= self._min_conversations
        ]
        self._namer = Namer(self.clusters, self.presenter.may_show)
        self._name = cache(self._find_name)
        has_recovery = any(reply.is_recovery for reply in corpus.replies)
        self._reply_kinds = find_clusters(corpus.replies, by_mood=False) if has_recovery else []

    def summary(self, emotion: str | None = None, max_themes: int | None = None) -> Summary:
        """With an emotion, here or in the constructor, every count is of that one alone.

        `max_themes` saves the work on themes that are not shown. It never drops a category.
        """
        emotion = emotion or self._emotion
        corpus, scope, presenter = self.corpus, self.corpus.scope, self.presenter
        causes = _of_emotion(corpus.causes, emotion)
        themes = self._ranked_themes(emotion)
        in_themes = [mention for _, mentions in themes for mention in mentions]
        stock_count = _count_stock(causes) - _count_stock(in_themes)
        emotions = [own & {emotion} if emotion else own for own in corpus.emotions]
        endings = Counter(
            ending
            for ending, own in zip(corpus.endings, emotions, strict=True)
            if own or not emotion
        )
        shifts = [pair for pair in corpus.shifts.items() if not emotion or emotion in pair[0]]
        replies = _answering(corpus.replies, emotion)
        whose = [*map(presenter.role, scope.roles), *map(presenter.speaker, scope.speakers)]
        return Summary(
            models=sorted(corpus.models),
            whose=", ".join(whose) or None,
            emotion=emotion,
            redacted=isinstance(presenter, RedactingPresenter),
            conversations=len(corpus.analyses),
            failures=corpus.failures,
            emotions=_counts(name for own in emotions for name in own),
            endings={ending: endings[ending] for ending in ENDINGS},
            triplets=len(causes),
            stock_triplets=stock_count,
            lone_triplets=len(causes) - stock_count - len(in_themes),
            period=self._period,
            periods=dict(sorted(_counts(self._periods).items())),
            by=scope.by,
            groups=self._group_totals(emotions, themes),
            theme_count=len(themes),
            themes=[
                self._theme(rank, index, mentions)
                for rank, (index, mentions) in enumerate(themes, 1)
                if max_themes is None or rank <= max_themes or self.clusters[index].category
            ],
            roles=self._parties("role", emotion),
            speakers=self._parties("speaker", emotion),
            shifts=[
                Shift(*pair, count) for pair, count in sorted(shifts, key=_most_frequent_first)
            ],
            replies=len(replies),
            recoveries=sum(reply.is_recovery for reply in replies),
            before_recovery=self._before_recovery(emotion),
        )

    def _ranked_themes(self, emotion: str | None) -> _Themes:
        themes = []
        for index, cluster in enumerate(self.clusters):
            mentions = _of_emotion(cluster.mentions, emotion)
            if mentions or cluster.category:
                themes.append((index, mentions))
        return sorted(themes, key=lambda theme: (-count_conversations(theme[1]), -len(theme[1])))

    def _theme(self, rank: int, index: int, mentions: Sequence[Mention]) -> Theme:
        numbers = {mention.conversation for mention in mentions}
        felt = {(mention.conversation, mention.emotion) for mention in mentions}
        examples = self._examples(mentions)
        return Theme(
            rank=rank,
            name=self._name(index),
            quote=examples[0].quote if examples else None,
            is_category=self.clusters[index].category is not None,
            conversations=len(numbers),
            share=round(len(numbers) / len(self.corpus.analyses), 6),
            triplets=len(mentions),
            emotions=_counts(emotion for _, emotion in felt),
            periods=dict(sorted(_counts(self._periods[number] for number in numbers).items())),
            groups=_counts(self._groups[number] for number in numbers),
            examples=examples,
        )

    def _find_name(self, index: int) -> str:
        cluster = self.clusters[index]
        name = cluster.category or self._namer.name(cluster)
        if name:
            return name
        quote = self.presenter.example(cluster.mentions[0]).quote
        return " ".join(quote.split()[:_MAX_QUOTE_NAME_WORDS])

    def _examples(self, mentions: Sequence[Mention]) -> list[Example]:
        return list(map(self.presenter.example, choose_examples(mentions)))

    def _before_recovery(self, emotion: str | None) -> list[Reply]:
        """Each kind has the count of all its uses, since a frequent reply precedes any outcome."""
        kinds = []
        for cluster in self._reply_kinds:
            replies = _answering(cluster.mentions, emotion)
            recoveries = [reply for reply in replies if reply.is_recovery]
            if count_conversations(recoveries) >= self._min_conversations:
                kinds.append((recoveries, len(replies)))
        kinds.sort(key=lambda kind: -len(kind[0]))
        leading = []
        for recoveries, uses in kinds[:_MAX_REPLIES]:
            examples = self._examples(recoveries)
            leading.append(Reply(examples[0].quote, uses, len(recoveries), examples))
        return leading

    def _parties(self, kind: str, emotion: str | None) -> list[Party]:
        corpus = self.corpus
        show = self.presenter.speaker if kind == "speaker" else self.presenter.role
        totals = [
            (party, caused[emotion] if emotion else caused.total())
            for party, caused in corpus.caused.items()
            if party.kind == kind
        ]
        return [
            Party(
                name=show(party.name),
                turns=corpus.turns[party],
                caused={emotion: total} if emotion else _counts(corpus.caused[party].elements()),
            )
            for party, total in sorted(totals, key=_most_frequent_first)[:_MAX_PARTIES]
            if total
        ]

    def _group_names(self) -> list[str | None]:
        """One for each conversation. Values that differ only in case get the first spelling."""
        if not self.corpus.scope.by:
            return self.corpus.groups
        spellings: dict[str, str] = {}
        values = [spellings.setdefault(g.casefold(), g) if g else None for g in self.corpus.groups]
        names: dict[str | None, str] = {None: _NO_GROUP}
        for rank, value in enumerate(list(_counts(values))[:_MAX_GROUPS], 1):
            names[value] = self.presenter.group(value, rank)
        return [names.get(value, _OTHER_GROUPS) for value in values]

    def _group_totals(self, emotions: Sequence[frozenset[str]], themes: _Themes) -> list[Group]:
        by_group: defaultdict[str | None, list[str]] = defaultdict(list)
        for name, own in zip(self._groups, emotions, strict=True):
            by_group[name] += own
        theme_sizes: defaultdict[str | None, Counter[int]] = defaultdict(Counter)
        for index, mentions in themes:
            for number in {mention.conversation for mention in mentions}:
                theme_sizes[self._groups[number]][index] += 1
        groups = []
        sizes = _counts(self._groups)
        for name in sorted(sizes, key=lambda name: name in (_NO_GROUP, _OTHER_GROUPS)):
            largest = [self._name(index) for index, _ in theme_sizes[name].most_common(1)]
            felt = _counts(by_group[name])
            groups.append(Group(name, sizes[name], felt, next(iter(largest), None)))
        return groups


def _of_emotion(causes: Iterable[Mention], emotion: str | None) -> list[Mention]:
    return [cause for cause in causes if emotion in (None, cause.emotion)]


def _answering(replies: Iterable[Mention], emotion: str | None) -> list[Mention]:
    return [reply for reply in replies if emotion in (None, reply.answers)]


def _count_stock(mentions: Iterable[Mention]) -> int:
    return sum(mention.phrase is None for mention in mentions)


def _counts(names: Iterable[str | None]) -> dict[str, int]:
    return dict(sorted(Counter(filter(None, names)).items(), key=_most_frequent_first))


def _most_frequent_first(pair: tuple[Any, int]) -> tuple[int, Any]:
    return -pair[1], pair[0]
