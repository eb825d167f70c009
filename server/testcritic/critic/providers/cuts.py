"""Finds out from the token counts that a server has cut a prompt and answered as if it had read it all.

A low count alone proves nothing: tokenizers differ, and some servers do not count what they had cached. But a count
that was cut stays where it is when the prompt grows. So a doubtful count earns a probe: the same prompt, made longer.
"""

import os
import re
from collections.abc import Awaitable, Callable

from msgspec.structs import replace

from testcritic.critic.providers.messages import Reply, Request
from testcritic.project.settings import ModelSettings

# No window is too small for a prompt of this many bytes.
_ALWAYS_FITS = 2000
# A lower count is a gateway's placeholder, or all that a cache left to do: our instructions alone take more.
_LEAST_LEFT = 110
# Our prompts take under four and a half bytes a token.
_MOST_BYTES_PER_TOKEN = 5
# A word takes a token, if not several.
_LEAST_TOKENS_PER_WORD = 0.8
_WORD = re.compile(r"[^\W_]+")
# Servers cut to their window or to half of it, give or take a few tokens. People choose round windows.
_ROUND_SIZES = (500, 512)
_NEAR = range(-1, 4)
_SMALLEST_ODD_WINDOW = 1000
_USUAL_WINDOWS = [1 << power for power in range(11, 19)]
_PADDING_WORDS = 32

Ask = Callable[[Request], Awaitable[Reply]]


class CutDetector:
    def __init__(self, settings: ModelSettings) -> None:
        self._is_hosted = settings.hosted
        # Vendors refuse what does not fit, and Ollama's own API is told to. Of any other server we know nothing.
        self._is_unknown = not settings.hosted and settings.provider != "ollama"
        # The counts that prompts were shown to be cut to.
        self._cut_to: set[int] = set()
        # The server's window is at least this large.
        self._most_read = 0

    async def cut_to(self, request: Request, reply: Reply, ask: Ask) -> int | None:
        """How many tokens the server held, if that was not the whole prompt for the whole of the answer."""
        read = self._read(reply)
        if _size(request) <= _ALWAYS_FITS or read < _LEAST_LEFT:
            return None
        if self._is_doubtful(request, read) and await self._stays_put(request, read, ask):
            self._cut_to.add(read)
            return read
        return await self._overrun(request, read, reply.tokens.output if reply.tokens else 0, ask)

    def _is_doubtful(self, request: Request, read: int) -> bool:
        is_low = read < max(_fewest_tokens(request), _size(request) / _MOST_BYTES_PER_TOKEN)
        is_longest_yet = self._is_unknown and read == self._most_read >= _SMALLEST_ODD_WINDOW
        return is_low or is_longest_yet or (not self._is_hosted and _is_round(read))

    async def _stays_put(self, request: Request, read: int, ask: Ask) -> bool:
        if read in self._cut_to:
            return True
        longer = self._read(await ask(_padded(request, _PADDING_WORDS)))
        if longer > read + 4 * _PADDING_WORDS and self._is_doubtful(request, longer):
            # The first count left out what was cached, so it is this one that has to grow.
            read, longer = longer, self._read(await ask(_padded(request, 2 * _PADDING_WORDS)))
        return longer < max(_fewest_tokens(request), read + _PADDING_WORDS / 2)

    async def _overrun(self, request: Request, read: int, written: int, ask: Ask) -> int | None:
        """The window that the answer outgrew. The server then made room by dropping part of the prompt."""
        passed = [window for window in _USUAL_WINDOWS if self._most_read <= window < read + written]
        if not self._is_unknown or not passed:
            return None
        longer = self._read(await ask(_padded(request, written + _PADDING_WORDS)))
        return passed[-1] if longer <= passed[-1] else None

    def _read(self, reply: Reply) -> int:
        if reply.tokens is None:
            return 0
        # Some gateways count cached tokens apart from the input.
        read = reply.tokens.input + (reply.tokens.cached if reply.tokens.cached > reply.tokens.input else 0)
        self._most_read = max(self._most_read, read)
        return read


def _size(request: Request) -> int:
    return len(request.text().encode(errors="replace"))


def _fewest_tokens(request: Request) -> float:
    return len(_WORD.findall(request.text())) * _LEAST_TOKENS_PER_WORD


def _is_round(count: int) -> bool:
    return any(count > 2 * size - 2 and (count - off) % size == 0 for size in _ROUND_SIZES for off in _NEAR)


def _padded(request: Request, words: int) -> Request:
    """Each word is one token. They go first and never start alike, so that no cache holds any of the prompt."""
    padding = f"{os.urandom(4).hex()}{' word' * words}\n"
    return replace(request, instructions=padding + request.instructions, max_output_tokens=1)
