"""Make traces for a whole file, keeping the results of earlier runs and reviews."""

from collections import Counter
from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import NamedTuple

from emoflow.chat.pool import map_in_order
from emoflow.core import review
from emoflow.core.conversation import Analysis, Conversation
from emoflow.core.errors import InputError, short_repr
from emoflow.core.failure import Failure, build_failure
from emoflow.traces import history, rules
from emoflow.traces.pipeline import Pipeline, TraceResult


class Job(NamedTuple):
    gold: Analysis
    earlier: Analysis | None


@dataclass
class Run:
    pipeline: Pipeline
    records: dict[tuple[str | None, str], Analysis | None]
    """The records to write, in order. An earlier trace is kept until a new one passes."""
    jobs: list[Job]
    failures: list[Failure] = field(default_factory=list)
    outcomes: Counter[tuple[str, str]] = field(default_factory=Counter)
    """The number of attempts in this run, by stage and outcome."""

    @classmethod
    def plan(
        cls, pipeline: Pipeline, gold: Sequence[Analysis], earlier: Iterable[Conversation]
    ) -> "Run":
        records: dict[tuple[str | None, str], Analysis | None] = dict.fromkeys(map(_key, gold))
        if len(records) < len(gold):
            raise InputError(
                "two labelled files have the same name and the same conversation ids; rename one"
            )
        for record in earlier:
            if not (isinstance(record, Analysis) and history.has_generated_trace(record)) or (
                record.trace["style"] != pipeline.settings.style
            ):
                raise InputError(
                    f"its conversation {short_repr(record.id)} has no {pipeline.settings.style}"
                    " trace from this command; write to another path"
                )
            records[_key(record)] = record
        jobs = (Job(analysis, records[_key(analysis)]) for analysis in gold)
        return cls(pipeline, records, [job for job in jobs if not _can_keep_earlier(job, pipeline)])

    def work(self) -> Generator[None]:
        """Run the jobs, and yield once after each, so that the caller can show progress."""
        workers = self.pipeline.settings.concurrency if self.pipeline.roles else 1
        for job, result in zip(
            self.jobs, map_in_order(self._make, self.jobs, workers), strict=True
        ):
            self.outcomes.update((event["stage"], event["outcome"]) for event in result.events)
            events = _earlier_events(job) + _replacement_events(job) + result.events
            made_by = self.pipeline.made_by
            if result.reasoning is None:
                failure = build_failure(job.gold, made_by["teacher"], result.problem)
                self.failures.append(replace(failure, trace={"history": events}))
            else:
                # An existing review was of the labels, not of this new trace, so it is dropped.
                gold = replace(job.gold, review=None)
                self.records[_key(gold)] = history.with_trace(
                    gold, result.reasoning, made_by, events
                )
            yield

    def _make(self, job: Job) -> TraceResult:
        sent_back = [
            event for event in _earlier_events(job) if event.get("outcome") == review.REGENERATE
        ]
        advice = str(sent_back[-1].get("note", "")) if sent_back else ""
        return self.pipeline.make(job.gold, advice, len(sent_back))


def _key(conversation: Conversation) -> tuple[str | None, str]:
    """Uses only the file's name, so that the same file under another path still matches."""
    return PurePath(conversation.source or "").name, conversation.id


def _earlier_events(job: Job) -> list[history.Event]:
    return list(job.earlier.trace["history"]) if job.earlier else []


def _replacement_events(job: Job) -> list[history.Event]:
    """An event that saves a reviewed text in the history before a new text replaces it."""
    if job.earlier is None or not review.status(job.earlier):
        return []
    return [{"stage": "review", "outcome": "replaced", "text": job.earlier.trace["text"]}]


def _can_keep_earlier(job: Job, pipeline: Pipeline) -> bool:
    """A trace is kept if its gold is unchanged, and it was approved or made by the same models.

    One that was not approved must also follow today's states.
    """
    gold, earlier = job
    if earlier is None:
        return False
    if earlier.utterances != gold.utterances or earlier.triplets != gold.triplets:
        return False
    if review.status(earlier):
        return review.is_approved(earlier)
    return earlier.trace["made_by"] == pipeline.made_by and not rules.outdated_entry_faults(earlier)
