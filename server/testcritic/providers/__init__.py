"""One request type in, one reply type out, whichever model answers."""

from testcritic.providers.errors import ProviderError
from testcritic.providers.messages import (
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
from testcritic.providers.meter import Meter, Spending
from testcritic.providers.provider import Provider, open_provider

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
