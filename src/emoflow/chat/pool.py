"""Jobs that wait on an LLM, run side by side and handed back in order."""

import logging
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from typing import TypeVar

log = logging.getLogger(__name__)

T = TypeVar("T")
R = TypeVar("R")

# So that one slow answer at the head of the queue leaves no worker idle.
_QUEUED_A_WORKER = 8
_worker = threading.local()


def in_order(job: Callable[[T], R], items: Iterable[T], workers: int) -> Generator[R]:
    """`map` on threads, which reads `items` only a little ahead.

    Once a job raises or the caller stops, no new request is sent. Those under way are waited for,
    since they are paid for and belong in the cache.
    """
    stopped, errors = threading.Event(), []

    def run(item: T) -> R:
        _worker.stopped = stopped
        try:
            return job(item)
        except BaseException as error:
            errors.append(error)
            stopped.set()
            raise

    def result(future: Future[R]) -> R:
        if future.exception():
            raise errors[0]
        return future.result()

    if workers == 1:
        # On this thread, Ctrl-C also stops a local model in mid-answer.
        yield from map(job, items)
        return
    pool = ThreadPoolExecutor(workers)
    queue: deque[Future[R]] = deque()
    try:
        for item in items:
            queue.append(pool.submit(run, item))
            while queue and (len(queue) > _QUEUED_A_WORKER * workers or queue[0].done()):
                yield result(queue.popleft())
        while queue:
            yield result(queue.popleft())
    finally:
        stopped.set()
        if not errors and any(future.running() for future in queue):
            log.info("waiting for the answers under way, to keep them; Ctrl-C drops them")
        pool.shutdown(cancel_futures=True)


def check_not_stopped() -> None:
    """For a job to call before each request."""
    stopped = getattr(_worker, "stopped", None)
    if stopped and stopped.is_set():
        raise CancelledError
