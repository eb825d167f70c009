"""Counts tokens, and keeps calls within the budget."""

import time
from collections import deque
from collections.abc import Awaitable, Callable

from testcritic.critic.providers.errors import ProviderError
from testcritic.critic.providers.messages import Reply, Request, Tokens
from testcritic.project.settings import ModelSettings
from testcritic.project.settings.sources import how_to_set
from testcritic.results.types import Usage


class Spending:
    """The tokens that count against a budget: all that were used or, given a `period`, those of its last seconds."""

    def __init__(self, period: float | None = None, clock: Callable[[], float] = time.monotonic) -> None:
        self.period = period
        self._clock = clock
        self._charges: deque[tuple[float, int]] = deque()
        self._tokens = 0

    @property
    def tokens(self) -> int:
        while self.period and self._charges and self._charges[0][0] <= self._clock() - self.period:
            self._tokens -= self._charges.popleft()[1]
        return self._tokens

    def reserve(self, estimate: int) -> None:
        self._tokens += estimate

    def settle(self, estimate: int, charge: int) -> None:
        self._tokens += charge - estimate
        self._charges.append((self._clock(), charge))


class Meter:
    """Meters that share their `spending` share one budget."""

    def __init__(self, settings: ModelSettings, spending: Spending | None = None) -> None:
        self._settings = settings
        self._spending = spending or Spending()
        self._calls = 0
        self._total = Tokens(0, 0)
        # Replies that gave no token count. They are missing from `usage`, and the budget bears an estimate.
        self.unmetered_calls = 0

    @property
    def usage(self) -> Usage:
        total = self._total
        cost = None if self.unmetered_calls else self.cost(total)
        return Usage(self._calls, total.input, total.output, cost)

    @property
    def remaining(self) -> int:
        return max(0, self._settings.token_budget - self._spending.tokens)

    def cost(self, tokens: Tokens) -> float | None:
        """In US dollars, or None without the prices."""
        prices = self._settings
        if prices.input_price is None or prices.output_price is None:
            return None
        cached_price = prices.input_price if prices.cached_input_price is None else prices.cached_input_price
        fresh = tokens.input - tokens.cached
        return (fresh * prices.input_price + tokens.cached * cached_price + tokens.output * prices.output_price) / 1e6

    async def ask(self, send: Callable[[Request], Awaitable[Reply]], request: Request) -> Reply:
        # Reserving first keeps calls in flight from overspending together.
        estimate = request.estimated_input_tokens() + request.max_output_tokens
        if estimate > self.remaining:
            raise self._exhausted()
        self._spending.reserve(estimate)
        # A call that is cancelled, or times out, may still be billed.
        charge = estimate
        try:
            reply = await send(request)
        except ProviderError as error:
            self._calls += error.status is not None
            if error.kind not in ("timeout", "bad_reply"):
                charge = 0
            raise
        else:
            self._calls += 1
            charge = self._record(reply.tokens) or estimate
            return reply
        finally:
            self._spending.settle(estimate, charge)

    def _record(self, tokens: Tokens | None) -> int | None:
        # Some gateways fill in zeros, which would never use up the budget.
        if tokens is None or tokens.input + tokens.output <= 0:
            self.unmetered_calls += 1
            return None
        total = self._total
        self._total = Tokens(total.input + tokens.input, total.output + tokens.output, total.cached + tokens.cached)
        return tokens.input + tokens.output

    def _exhausted(self) -> ProviderError:
        period = self._spending.period
        scope = f"for {period / 60:g} minutes" if period else "for this run"
        wait = "Wait, or raise" if period else "Check fewer files at a time, or raise"
        return ProviderError(
            "budget",
            f"The budget of {self._settings.token_budget:,} tokens {scope} does not cover another call.",
            f"{wait} {how_to_set('token_budget')}.",
        )
