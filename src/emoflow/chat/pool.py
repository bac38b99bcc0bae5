"""Run jobs on threads, and return their results in the order of the inputs."""

import logging
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from typing import TypeVar

log = logging.getLogger(__name__)

T = TypeVar("T")
R = TypeVar("R")

# Extra jobs are queued, so that the workers stay busy while the oldest job is still running.
_QUEUED_PER_WORKER = 8
_thread_state = threading.local()


def map_in_order(job: Callable[[T], R], items: Iterable[T], workers: int) -> Generator[R]:
    """Like `map`, but on threads. It reads `items` only a little ahead of the results.

    After a job raises or the caller stops, no new request is sent. Requests that are already
    running are allowed to finish, because they are paid for and their replies should reach the
    cache.
    """
    stopped, errors = threading.Event(), []

    def run(item: T) -> R:
        _thread_state.stopped = stopped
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
        # Use the caller's thread, so that Ctrl-C can interrupt a local model during an answer.
        yield from map(job, items)
        return
    pool = ThreadPoolExecutor(workers)
    queue: deque[Future[R]] = deque()
    try:
        for item in items:
            queue.append(pool.submit(run, item))
            while queue and (len(queue) > _QUEUED_PER_WORKER * workers or queue[0].done()):
                yield result(queue.popleft())
        while queue:
            yield result(queue.popleft())
    finally:
        stopped.set()
        if not errors and any(future.running() for future in queue):
            log.info("waiting for running requests, to save their answers; press Ctrl-C to skip")
        pool.shutdown(cancel_futures=True)


def check_not_stopped() -> None:
    """A job calls this before each request. It raises CancelledError if the run has stopped."""
    stopped = getattr(_thread_state, "stopped", None)
    if stopped and stopped.is_set():
        raise CancelledError
