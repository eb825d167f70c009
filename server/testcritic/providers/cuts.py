"""Finds out from the token counts that a server has cut a prompt and answered as if it had read it all.

A low count alone proves nothing: tokenizers differ, and some servers do not count what they had cached. But a count
that was cut stays where it is when the prompt grows. So a doubtful count earns one more call, with a longer prompt.
"""

import os
import re
from collections.abc import Awaitable, Callable

from msgspec.structs import replace

from testcritic.providers.messages import Reply, Request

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
_PADDING_WORDS = 32


class CutDetector:
    def __init__(self, is_hosted: bool) -> None:
        self._is_hosted = is_hosted
        # The counts that prompts were shown to be cut to.
        self._cut_to: set[int] = set()

    async def cut_to(self, request: Request, reply: Reply, ask: Callable[[Request], Awaitable[Reply]]) -> int | None:
        """How many tokens the server read, if that was not the whole prompt."""
        read, text = _read(reply), request.text()
        size = len(text.encode(errors="replace"))
        if size <= _ALWAYS_FITS or read < _LEAST_LEFT:
            return None
        fewest = len(_WORD.findall(text)) * _LEAST_TOKENS_PER_WORD
        is_low = read < max(fewest, size / _MOST_BYTES_PER_TOKEN)
        if not is_low and (self._is_hosted or not _is_round(read)):
            return None
        if read not in self._cut_to and _read(await ask(_padded(request))) >= max(fewest, read + _PADDING_WORDS / 2):
            return None
        self._cut_to.add(read)
        return read


def _read(reply: Reply) -> int:
    if reply.tokens is None:
        return 0
    # Some gateways count cached tokens apart from the input.
    return reply.tokens.input + reply.tokens.cached * (reply.tokens.cached > reply.tokens.input)


def _is_round(count: int) -> bool:
    return any(count > 2 * size - 2 and (count - off) % size == 0 for size in _ROUND_SIZES for off in _NEAR)


def _padded(request: Request) -> Request:
    """The padding goes first and is never the same, so that no cache holds any of the prompt."""
    padding = f"{os.urandom(4).hex()}{' padding' * _PADDING_WORDS}\n"
    return replace(request, instructions=padding + request.instructions, max_output_tokens=1)
