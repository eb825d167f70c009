"""Tries again after a failure that may pass."""

import logging
import random
from asyncio import sleep
from collections.abc import Awaitable, Callable
from typing import TypeVar

from testcritic.critic.providers.errors import ProviderError

# The back-off of the vendors' own SDKs, and the longest `Retry-After` that they wait for.
_FIRST_WAIT = 0.5
_LONGEST_BACKOFF = 8.0
_LONGEST_WAIT = 60.0

_log = logging.getLogger(__name__)
T = TypeVar("T")


async def with_retries(attempt: Callable[[], Awaitable[T]], retries: int) -> T:
    backoff = _FIRST_WAIT
    for _ in range(retries):
        try:
            return await attempt()
        except ProviderError as error:
            # The jitter keeps calls that failed together from coming back together.
            wait = backoff * random.uniform(0.75, 1) if error.retry_after is None else error.retry_after
            if not error.transient or wait > _LONGEST_WAIT:
                raise
            _log.info("%s Trying again in %.1f s.", error.message, wait)
        await sleep(wait)
        backoff = min(backoff * 2, _LONGEST_BACKOFF)
    return await attempt()
