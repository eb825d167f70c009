"""The critic's line to the provider. It finds out once that the model is down, and then stops calling."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from testcritic.critic.providers import Provider, ProviderError, Reply, Request
from testcritic.critic.requests import size
from testcritic.project.settings.sources import how_to_set

# One time-out or server error costs only its batch. This many in a row, each already retried, mean an outage.
FAILURES_IN_A_ROW = 3
_PASSING = ("timeout", "rate_limit", "server_error", "rejected", "bad_reply")

T = TypeVar("T")


class CircuitBreaker:
    """Lasts one run: what it has learnt about the model's health is never unlearnt."""

    def __init__(self, provider: Provider) -> None:
        self._provider = provider
        self._lookup = asyncio.Lock()
        self._scout = asyncio.Lock()
        self._has_answered = False
        self._failures = 0
        self._identity: str | None = None
        self._window: int | None = None
        # Why no further call is made.
        self.outage: ProviderError | None = None

    async def identity(self) -> str:
        async with self._lookup:
            if self._identity is None:
                self._identity = await self._required(self._provider.identity)
            return self._identity

    async def window(self) -> int:
        async with self._lookup:
            if self._window is None:
                self._window = await self._required(self._provider.window)
            return self._window

    async def ask(self, request: Request) -> Reply:
        window = await self.window()
        # Some servers cut an overlong prompt silently, so it is never sent.
        if size(request) > window:
            raise ProviderError(
                "too_large",
                f"The source to be read does not fit the model's window of {window:,} tokens.",
                f"Split it, or raise {how_to_set('context_window')} if the model holds more.",
            )
        # Until the model has answered once, calls go one at a time.
        async with self._scout:
            if not self._has_answered:
                return await self._send(request)
        return await self._send(request)

    async def _required(self, fetch: Callable[[], Awaitable[T]]) -> T:
        self._stop_if_down()
        try:
            return await fetch()
        except ProviderError as error:
            self.outage = error
            raise

    async def _send(self, request: Request) -> Reply:
        self._stop_if_down()
        try:
            reply = await self._provider.ask(request)
        except ProviderError as error:
            self._failures += error.kind in _PASSING
            if error.general or error.kind == "budget" or self._failures >= FAILURES_IN_A_ROW:
                self.outage = self.outage or error
            raise
        self._has_answered, self._failures = True, 0
        return reply

    def _stop_if_down(self) -> None:
        if self.outage:
            raise self.outage.with_traceback(None)
