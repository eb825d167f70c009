"""Tries again after a failure that may pass."""

import logging
from collections.abc import Awaitable, Callable
from typing import TypeVar

import stamina
from stamina.instrumentation import RetryDetails, set_on_retry_hooks

from testcritic.critic.providers.errors import ProviderError

# The back-off of the vendors' own SDKs, and the longest `Retry-After` that they wait for.
_FIRST_WAIT = 0.5
_LONGEST_BACKOFF = 8.0
_LONGEST_WAIT = 60.0

T = TypeVar("T")


async def with_retries(attempt: Callable[[], Awaitable[T]], retries: int) -> T:
    retrying = stamina.AsyncRetryingCaller(
        attempts=retries + 1, timeout=None, wait_initial=_FIRST_WAIT, wait_max=_LONGEST_BACKOFF, wait_jitter=0.1
    )
    return await retrying(_wait_after, attempt)


def _wait_after(error: BaseException) -> bool | float:
    """The seconds that the server asked for, or else whether to try again after the usual back-off."""
    if not isinstance(error, ProviderError) or not error.transient:
        return False
    if error.retry_after is None:
        return True
    return error.retry_after if error.retry_after <= _LONGEST_WAIT else False


def _log(details: RetryDetails) -> None:
    logging.getLogger(__name__).info("%s Trying again in %.1f s.", details.caused_by, details.wait_for)


set_on_retry_hooks([_log])
