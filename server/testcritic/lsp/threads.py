"""Where the work runs, so that the thread which talks to the editor is always free."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine, Hashable
from concurrent.futures import ThreadPoolExecutor
from threading import Thread
from typing import Any, ParamSpec, TypeVar

from testcritic.base.garbage import collector_off

P = ParamSpec("P")
T = TypeVar("T")

logger = logging.getLogger(__name__)


class FrontEndThread:
    """A front end takes one call at a time and may block, as Go's does while it is built. So each has a thread."""

    def __init__(self) -> None:
        self._executor = ThreadPoolExecutor(max_workers=1, thread_name_prefix="front-end")

    def run(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> "asyncio.Future[T]":
        """The call is queued at once, whether or not the result is awaited."""

        return asyncio.wrap_future(self._executor.submit(collector_off()(work), *args, **kwargs))

    async def drained(self) -> None:
        await self.run(lambda: None)


class JudgeThread:
    """An event loop for the model and for proofs. Building prompts or copying a project would stall the editor's."""

    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        Thread(target=self._loop.run_forever, name="judges", daemon=True).start()

    async def run(self, work: Callable[P, Awaitable[T]], *args: P.args, **kwargs: P.kwargs) -> T:
        """Cancelling the caller cancels the work."""

        async def started() -> T:
            return await work(*args, **kwargs)

        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(started(), self._loop))

    async def finish(self) -> None:
        """Waits for cancelled work to clean up after itself, as a proof does by killing its children."""

        async def wait_for_others() -> None:
            await asyncio.gather(*(asyncio.all_tasks() - {asyncio.current_task()}), return_exceptions=True)

        await self.run(wait_for_others)


class Tasks:
    """Background tasks, at most one for each key."""

    def __init__(self, on_error: Callable[[BaseException], None]) -> None:
        self._on_error = on_error
        self._by_key: dict[Hashable, asyncio.Task[object]] = {}
        # Also holds the tasks that are cancelled and have not yet ended.
        self._alive: set[asyncio.Task[object]] = set()

    def running(self, key: Hashable) -> asyncio.Task[object] | None:
        task = self._by_key.get(key)
        return task if task and not task.done() else None

    async def wait_for(self, *keys: Hashable) -> None:
        """Waits until no task has any of the keys. Cancelling the caller leaves them running."""
        while running := list(filter(None, map(self.running, keys))):
            await asyncio.wait(running)

    def start(self, key: Hashable, work: Coroutine[Any, Any, object]) -> None:
        """Cancels the task that has the same key."""
        self.cancel(key)
        task = self._by_key[key] = asyncio.create_task(work)
        self._alive.add(task)
        task.add_done_callback(lambda _: self._forget(key, task))

    def cancel(self, *keys: Hashable) -> None:
        for key in keys:
            if task := self._by_key.pop(key, None):
                task.cancel()

    async def cancel_all(self) -> None:
        self.cancel(*self._by_key)
        await asyncio.gather(*self._alive, return_exceptions=True)

    def _forget(self, key: Hashable, task: asyncio.Task[object]) -> None:
        self._alive.discard(task)
        if self._by_key.get(key) is task:
            del self._by_key[key]
        if not task.cancelled() and (error := task.exception()):
            logger.error("A background task failed.", exc_info=error)
            self._on_error(error)
