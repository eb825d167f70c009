"""The critic as the command line, the editor and the bench use it."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress

from testcritic.analysis.slice import Snippet
from testcritic.critic.batches import BatchQueue
from testcritic.critic.channel import CircuitBreaker
from testcritic.critic.estimate import Estimate, estimate
from testcritic.critic.examiner import TwoPassAsker
from testcritic.critic.file_review import FileReview, OnProgress
from testcritic.critic.ladder import failure
from testcritic.critic.memory import Memory
from testcritic.critic.merge import merge_unkeyed, unsent, with_failure
from testcritic.critic.opinions import Counters, Failure, Opinion
from testcritic.critic.plan import Plan, file_fingerprint
from testcritic.critic.providers import ProviderError, Spending, open_provider
from testcritic.critic.requests import room_for_source
from testcritic.critic.schemas import sentence_schema
from testcritic.project.settings import ModelSettings
from testcritic.results.types import FileResult, Usage
from testcritic.store.store import Store


class Critic:
    """Never raises for a model's failure: the tests get a cause, and a `detail` with the cure.

    Its life is one run, so a model that is down is tried once. Given the `spending` to go on from, as in the editor,
    each review is a run of its own. Apply the project's policy to the results that it returns.
    """

    def __init__(self, settings: ModelSettings, store: Store, spending: Spending | None = None) -> None:
        self.counters = Counters()
        self._settings = settings
        self._store = store
        self._provider = open_provider(settings, spending)
        self._run_channel = CircuitBreaker(self._provider) if spending is None else None
        # A slot is held for a batch and its second questions, so a budget is not all spent on first answers.
        self._slots = asyncio.Semaphore(settings.concurrency)

    @property
    def usage(self) -> Usage:
        return self._provider.meter.usage

    @property
    def unmetered_calls(self) -> int:
        return self._provider.meter.unmetered_calls

    async def lasting_failure(self) -> Failure | None:
        """Why no plan is worth making: the model cannot be reached, and has left no opinion in the cache."""
        if not Memory.of_last_seen(self._store, self._settings).is_blank:
            return None
        try:
            await self._channel().identity()
        except ProviderError as error:
            return failure(error)
        return None

    async def recall(self, plan: Plan) -> FileResult:
        """Merges the cached opinions, without touching the network. Other tests are as analysis left them."""
        memory = Memory.of_last_seen(self._store, self._settings)
        return _recall_file(plan, memory) or FileReview(plan, memory).result

    async def estimate(self, plans: Iterable[Plan]) -> Estimate:
        """Nothing is spent on a model that is down, so then the estimate is zero."""
        channel, budget = self._channel(), self._provider.meter.remaining
        unread = await self._unread(list(plans), channel)
        try:
            return estimate(unread, await channel.window() if any(map(_asks, unread)) else 0, budget)
        except ProviderError:
            return Estimate(0, 0, budget)

    async def review(self, plan: Plan, on_progress: OnProgress | None = None) -> FileResult:
        """Can be cancelled, and run for several files at once. Each answer is cached as it arrives."""
        if plan.unlisted:
            return await self._review_unlisted(plan, plan.unlisted)
        return (await self.examine(plan, on_progress)).result

    async def examine(self, plan: Plan, on_progress: OnProgress | None = None) -> FileReview:
        """`review` for a listed file, keeping the outcome of each question."""
        channel = self._channel()
        review = FileReview(plan, await self._memory([plan], channel), on_progress)
        self.counters.cached += review.cached
        review.settle([(question, question.withheld) for question in review.to_ask if question.withheld])
        if review.to_ask:
            # A failure to learn the window is kept as the channel's outage.
            with suppress(ProviderError):
                batches = BatchQueue(review.to_ask, room_for_source(await channel.window()))
                async with asyncio.TaskGroup() as workers:
                    for _ in range(self._settings.concurrency):
                        workers.create_task(self._work(batches, review, channel))
        if channel.outage:
            review.settle([(question, failure(channel.outage)) for question in review.to_ask])
        return review

    async def aclose(self) -> None:
        await self._provider.aclose()

    def _channel(self) -> CircuitBreaker:
        return self._run_channel or CircuitBreaker(self._provider)

    def _examiner(self, channel: CircuitBreaker) -> TwoPassAsker:
        return TwoPassAsker(channel, self.counters, sentence_schema(self._settings.provider))

    async def _memory(self, plans: list[Plan], channel: CircuitBreaker) -> Memory:
        """What a model said while it was up still holds when it is down."""
        if any(map(_asks, plans)):
            with suppress(ProviderError):
                return Memory.of_current(self._store, self._settings, await channel.identity())
        return Memory.of_last_seen(self._store, self._settings)

    async def _unread(self, plans: list[Plan], channel: CircuitBreaker) -> list[Plan]:
        memory = await self._memory(plans, channel)
        return [
            Plan(
                plan.result,
                tuple(question for question in FileReview(plan, memory).unread if not question.withheld),
                None if plan.withheld or _recall_file(plan, memory) else plan.unlisted,
            )
            for plan in plans
        ]

    async def _work(self, batches: BatchQueue, review: FileReview, channel: CircuitBreaker) -> None:
        while True:
            async with self._slots:
                if channel.outage or (batch := await batches.take()) is None:
                    return
                async for answered in self._examiner(channel).examine(batch):
                    self.counters.withdrawn += sum(isinstance(one, Opinion) and one.withdrawn for _, one in answered)
                    review.settle(answered)

    async def _review_unlisted(self, plan: Plan, file: Snippet) -> FileResult:
        if plan.withheld:
            return unsent(plan.result, plan.withheld)
        channel = self._channel()
        memory = await self._memory([plan], channel)
        if recalled := _recall_file(plan, memory):
            return recalled
        async with self._slots:
            answer = await self._examiner(channel).examine_file(file)
        if isinstance(answer, Failure):
            return with_failure(plan.result, answer)
        opinions, dropped = answer
        if not dropped:
            memory.keep({file_fingerprint(file): opinions})
            memory.note_read(file.path)
        return merge_unkeyed(plan.result, file.text, opinions, dropped)


def _asks(plan: Plan) -> bool:
    return any(not question.withheld for question in plan.questions) or bool(plan.unlisted and not plan.withheld)


def _recall_file(plan: Plan, memory: Memory) -> FileResult | None:
    if plan.unlisted and not plan.withheld:
        for opinions in memory.recall([file_fingerprint(plan.unlisted)]).values():
            return merge_unkeyed(plan.result, plan.unlisted.text, opinions)
    return None
