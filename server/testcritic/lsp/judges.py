"""The critic, the prover and their store, all used on the judges' thread."""

import asyncio
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING

from testcritic.base.source import Source
from testcritic.critic.opinion_cache import has_been_read
from testcritic.critic.plan import Plan
from testcritic.critic.providers import Spending
from testcritic.ir.frontend import Analysed
from testcritic.lsp.threads import JudgeThread
from testcritic.project.settings import ModelSettings, Settings
from testcritic.proof.options import proof_options
from testcritic.proof.prover import clear_proven, prove, still_hold
from testcritic.results.types import FileResult, TestResult
from testcritic.store.store import Store

if TYPE_CHECKING:
    from testcritic.critic.critic import Critic
    from testcritic.critic.file_review import Progress

BUDGET_SECONDS = 3600


class Judges:
    """The model's flags come back without those that a stored proof refutes."""

    def __init__(self) -> None:
        self._thread = JudgeThread()
        self._stores: dict[str | None, Store] = {}
        # One budget holds for all projects, and through every change of settings.
        self._spending = Spending(BUDGET_SECONDS)
        self._critics: dict[tuple[ModelSettings, Store], Critic] = {}

    async def have_read(self, path: str, settings: Settings) -> bool:
        async def work() -> bool:
            return has_been_read(self._store(settings), path)

        return await self._thread.run(work)

    async def recall(self, plan: Plan, source: Source, settings: Settings) -> FileResult:
        async def work() -> FileResult:
            return clear_proven(await self._critic(settings).recall(plan), source, self._store(settings))

        return await self._thread.run(work)

    async def review(
        self, plan: Plan, source: Source, settings: Settings, on_answers: Callable[[FileResult], None]
    ) -> FileResult:
        """`on_answers` is called on the caller's thread, with all that is known so far."""
        loop = asyncio.get_running_loop()

        def on_progress(progress: "Progress") -> None:
            loop.call_soon_threadsafe(on_answers, clear_proven(progress.result, source, self._store(settings)))

        async def work() -> FileResult:
            return clear_proven(await self._critic(settings).review(plan, on_progress), source, self._store(settings))

        return await self._thread.run(work)

    async def prove(
        self, analysed: Analysed, ids: Collection[str], settings: Settings, python: str | None
    ) -> FileResult:
        options = proof_options(settings, python)
        return await self._thread.run(lambda: prove(analysed, ids, options, self._store(settings)))

    async def still_hold(self, proven: Collection[tuple[Source, TestResult]], settings: Settings) -> bool:
        async def work() -> bool:
            return still_hold(proven, self._store(settings))

        return await self._thread.run(work)

    async def close(self) -> None:
        async def work() -> None:
            while self._critics:
                await self._critics.popitem()[1].aclose()
            while self._stores:
                self._stores.popitem()[1].close()

        await self._thread.finish()
        await self._thread.run(work)

    def _store(self, settings: Settings) -> Store:
        directory = settings.cache_dir if settings.use_cache else None
        if directory not in self._stores:
            self._stores[directory] = Store(directory)
        return self._stores[directory]

    def _critic(self, settings: Settings) -> "Critic":
        # The first diagnostics should not wait for httpx and pydantic.
        from testcritic.critic.critic import Critic

        key = (settings.model, self._store(settings))
        if key not in self._critics:
            self._critics[key] = Critic(*key, self._spending)
        return self._critics[key]
