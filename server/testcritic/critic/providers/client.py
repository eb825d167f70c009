"""What the clients of all wire formats share."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import ClassVar

from msgspec.structs import replace

from testcritic.critic.providers.endpoint import Endpoint
from testcritic.critic.providers.errors import ProviderError
from testcritic.critic.providers.messages import Reply, Request
from testcritic.project.settings import ModelSettings
from testcritic.project.settings.naming import option
from testcritic.project.settings.sources import how_to_set

# Output caps include thinking, which many models do unasked. Without this room they are cut off before they answer.
_THINKING_TOKENS = 8192
# The providers that take a schema under a name need some name; none gives it a meaning.
SCHEMA_NAME = "verdicts"


def thinking_room(context_window: int) -> int:
    return min(_THINKING_TOKENS, context_window // 4)


class Client(ABC):
    headers: ClassVar[Mapping[str, str]] = {}

    def __init__(self, settings: ModelSettings) -> None:
        self.settings = settings
        self.endpoint = Endpoint(settings, self.headers)

    @abstractmethod
    async def ask(self, request: Request) -> Reply: ...

    async def identity(self) -> str:
        settings = self.settings
        return f"{settings.provider} {settings.base_url} {settings.model} {settings.context_window}"

    async def window(self) -> int:
        return self.settings.context_window - thinking_room(self.settings.context_window)

    def output_cap(self, request: Request) -> int:
        return request.max_output_tokens + thinking_room(self.settings.context_window)

    def checked_for_cuts(self, request: Request, reply: Reply) -> Reply:
        """Ollama's OpenAI-compatible endpoints report success after cutting an answer. The count tells."""
        is_full = reply.tokens is not None and reply.tokens.output == self.output_cap(request)
        return replace(reply, stop="cut") if is_full and reply.stop == "done" and not self.settings.hosted else reply

    def prompt_was_cut(self, read: int) -> ProviderError:
        cure = f"Give the server a larger window, or lower {how_to_set('context_window')} to the one that it has."
        if self.settings.provider != "ollama" and not self.settings.hosted:
            cure += f" For Ollama, use {option('provider', 'ollama')}."
        return self.endpoint.failure("too_large", f"the server read only {read} tokens of it", cure, status=200)

    async def aclose(self) -> None:
        await self.endpoint.aclose()
