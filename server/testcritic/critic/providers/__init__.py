"""One request type in, one reply type out, whichever model answers."""

from testcritic.critic.providers.errors import ProviderError
from testcritic.critic.providers.messages import (
    Json,
    Reply,
    Request,
    Tokens,
    Tool,
    ToolCall,
    ToolResult,
    Turn,
    estimate_tokens,
)
from testcritic.critic.providers.meter import Meter, Spending
from testcritic.critic.providers.provider import Provider, open_provider

__all__ = [
    "Json",
    "Meter",
    "Provider",
    "ProviderError",
    "Reply",
    "Request",
    "Spending",
    "Tokens",
    "Tool",
    "ToolCall",
    "ToolResult",
    "Turn",
    "estimate_tokens",
    "open_provider",
]
