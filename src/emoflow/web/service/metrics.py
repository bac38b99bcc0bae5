"""The service's Prometheus metrics. No label comes from a request."""

from collections.abc import Sequence

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from emoflow.core.failure import Failure, Result
from emoflow.web.service.line import Line


class Metrics:
    def __init__(self, line: Line) -> None:
        self.registry = own = CollectorRegistry()
        ProcessCollector(registry=own)
        self.requests = Counter(
            "emoflow_requests", "Calls of /v1/analyze", ["status"], registry=own
        )
        self.seconds = Histogram(
            "emoflow_request_seconds",
            "Of answered calls, waiting included",
            buckets=(0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300),
            registry=own,
        )
        self._conversations = Counter(
            "emoflow_conversations", "By outcome", ["outcome"], registry=own
        )
        self._utterances = Counter("emoflow_utterances", "In those conversations", registry=own)
        taken = Gauge("emoflow_queue_taken", "Requests that wait or run", registry=own)
        taken.set_function(lambda: line.taken)
        Gauge("emoflow_queue_places", "The most that may", registry=own).set(line.places)

    def count(self, results: Sequence[Result]) -> None:
        for result in results:
            self._conversations.labels(
                "failed" if isinstance(result, Failure) else "analysed"
            ).inc()
            self._utterances.inc(len(result.utterances))
