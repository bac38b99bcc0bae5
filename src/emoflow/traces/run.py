"""Traces for a whole file, on top of what an earlier run and its reviewers left."""

from collections import Counter
from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import NamedTuple

from emoflow.chat.pool import in_order
from emoflow.core import review
from emoflow.core.conversation import Analysis, Conversation
from emoflow.core.errors import InputError, short_repr
from emoflow.core.failure import Failure, build_failure
from emoflow.traces import history
from emoflow.traces.pipeline import Made, Pipeline


class Job(NamedTuple):
    gold: Analysis
    earlier: Analysis | None


@dataclass
class Run:
    pipeline: Pipeline
    records: dict[tuple[str | None, str], Analysis | None]
    """What the output is to hold, in order. An earlier trace stays until a new one has passed."""
    jobs: list[Job]
    failures: list[Failure] = field(default_factory=list)
    outcomes: Counter[tuple[str, str]] = field(default_factory=Counter)
    """By stage and outcome, of this run alone."""

    @classmethod
    def plan(
        cls, pipeline: Pipeline, gold: Sequence[Analysis], earlier: Iterable[Conversation]
    ) -> "Run":
        records: dict[tuple[str | None, str], Analysis | None] = dict.fromkeys(map(_key, gold))
        if len(records) < len(gold):
            raise InputError("the gold has files of one name with the same ids; rename one")
        for record in earlier:
            if not (isinstance(record, Analysis) and history.is_made(record)) or (
                record.trace["style"] != pipeline.settings.style
            ):
                raise InputError(
                    f"its conversation {short_repr(record.id)} has no {pipeline.settings.style}"
                    " trace"
                    " from this command; write to another path"
                )
            records[_key(record)] = record
        jobs = (Job(analysis, records[_key(analysis)]) for analysis in gold)
        return cls(pipeline, records, [job for job in jobs if not _stands(job, pipeline)])

    def work(self) -> Generator[None]:
        """Yields as each job is done."""
        workers = self.pipeline.settings.concurrency if self.pipeline.roles else 1
        for job, made in zip(self.jobs, in_order(self._make, self.jobs, workers), strict=True):
            self.outcomes.update((event["stage"], event["outcome"]) for event in made.events)
            events, made_by = _events(job) + _replaced(job) + made.events, self.pipeline.made_by
            if made.reasoning is None:
                failure = build_failure(job.gold, made_by["teacher"], made.problem)
                self.failures.append(replace(failure, trace={"history": events}))
            else:
                # A review of the labels is no review of this trace.
                gold = replace(job.gold, review=None)
                self.records[_key(gold)] = history.with_trace(gold, made.reasoning, made_by, events)
            yield

    def _make(self, job: Job) -> Made:
        sent_back = [event for event in _events(job) if event.get("outcome") == review.REGENERATE]
        advice = str(sent_back[-1].get("note", "")) if sent_back else ""
        return self.pipeline.make(job.gold, advice, len(sent_back))


def _key(conversation: Conversation) -> tuple[str | None, str]:
    """By the file's name alone, so that another spelling of its path is the same source."""
    return PurePath(conversation.source or "").name, conversation.id


def _events(job: Job) -> list[history.Event]:
    return list(job.earlier.trace["history"]) if job.earlier else []


def _replaced(job: Job) -> list[history.Event]:
    """A text that a reviewer has worked on is kept when a new one takes its place."""
    if job.earlier is None or not review.status(job.earlier):
        return []
    return [{"stage": "review", "outcome": "replaced", "text": job.earlier.trace["text"]}]


def _stands(job: Job, pipeline: Pipeline) -> bool:
    """A trace stands if its gold is unchanged, and it was approved or made by the same models."""
    gold, earlier = job
    if earlier is None or (earlier.utterances, earlier.triplets) != (
        gold.utterances,
        gold.triplets,
    ):
        return False
    if review.status(earlier):
        return review.is_approved(earlier)
    return bool(earlier.trace["made_by"] == pipeline.made_by)
