"""The service's Prometheus metrics. No label holds text from a request."""

from collections.abc import Sequence

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from emoflow.core.failure import Failure, Result
from emoflow.web.service.request_queue import RequestQueue


class Metrics:
    def __init__(self, queue: RequestQueue) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter(
            "emoflow_requests", "Calls of the /v1 routes", ["status"], registry=registry
        )
        self.seconds = Histogram(
            "emoflow_request_seconds",
            "The time to answer a call, with its wait in the queue",
            buckets=(0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300),
            registry=registry,
        )
        self._conversations = Counter(
            "emoflow_conversations", "Conversations, by outcome", ["outcome"], registry=registry
        )
        self._utterances = Counter(
            "emoflow_utterances", "Utterances in those conversations", registry=registry
        )
        queue_size = Gauge("emoflow_queue_taken", "Requests that wait or run", registry=registry)
        queue_size.set_function(lambda: queue.size)
        Gauge(
            "emoflow_queue_places", "The most requests that may wait or run", registry=registry
        ).set(queue.capacity)

    def count(self, results: Sequence[Result]) -> None:
        for result in results:
            self._conversations.labels(
                "failed" if isinstance(result, Failure) else "analysed"
            ).inc()
            self._utterances.inc(len(result.utterances))
