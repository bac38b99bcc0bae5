"""The bounded queue in front of the one model."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from fastapi import HTTPException, Request
from starlette.requests import ClientDisconnect

T = TypeVar("T")


class Line:
    """Only the event loop's thread touches it."""

    def __init__(self, places: int, workers: int) -> None:
        self.places, self.taken = places, 0
        self._free = asyncio.Semaphore(workers)
        self._threads = ThreadPoolExecutor(workers)

    @contextmanager
    def place(self) -> Iterator[None]:
        """Taken before a body is read, so that the bodies in memory are bounded too."""
        if self.taken >= self.places:
            raise HTTPException(503, "the queue is full; try again shortly", {"Retry-After": "1"})
        self.taken += 1
        try:
            yield
        finally:
            self.taken -= 1

    async def run(self, job: Callable[[], T], request: Request) -> T:
        async with self._free:
            if await request.is_disconnected():
                raise ClientDisconnect
            return await asyncio.wrap_future(self._threads.submit(job))
