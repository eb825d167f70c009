"""The one request that goes to any model, and the one reply that comes back."""

from typing import Any, Literal

import msgspec
from msgspec import Struct

Json = dict[str, Any]
# cut: it ran out of room or was aborted, so the text is never a whole answer. refused: the model declined.
Stop = Literal["done", "cut", "refused"]

# Source code takes three to four bytes a token. The low figure errs towards too many tokens.
_BYTES_PER_TOKEN = 3


def estimate_tokens(text: str) -> int:
    return -(-len(text.encode(errors="replace")) // _BYTES_PER_TOKEN)


class Tool(Struct, frozen=True):
    name: str
    description: str
    # A JSON schema under the same limits as `Request.schema`.
    parameters: Json


class ToolCall(Struct, frozen=True):
    id: str
    name: str
    # JSON text as the model wrote it, which may not parse.
    arguments: str


class ToolResult(Struct, frozen=True):
    call: ToolCall
    text: str


class Tokens(Struct, frozen=True):
    """The provider's own count. `input` includes `cached`, and `output` includes reasoning."""

    input: int
    output: int
    cached: int = 0


class Reply(Struct, frozen=True):
    # Without the thinking that the provider reports apart. For a refusal, its reason, if one was given.
    text: str
    stop: Stop = "done"
    tool_calls: tuple[ToolCall, ...] = ()
    # None when the provider did not say.
    tokens: Tokens | None = None
    # The turn as the provider wrote it. It is replayed unchanged, or thinking signatures would be lost.
    native: tuple[Json, ...] = ()


# Text is the user's turn. A reply with tool calls is followed by one result for each call.
Turn = str | Reply | ToolResult


class Request(Struct, frozen=True):
    instructions: str
    turns: tuple[Turn, ...]
    # For the answer alone: each client adds room for thinking.
    max_output_tokens: int
    # None makes a plain call. Every object must require all its properties and allow no others.
    schema: Json | None = None
    # Offered, never forced.
    tools: tuple[Tool, ...] = ()

    def text(self) -> str:
        """What every server counts as input. Only some count the schema and the tools."""
        return "\n".join([self.instructions, *(turn if isinstance(turn, str) else turn.text for turn in self.turns)])

    def estimated_input_tokens(self) -> int:
        return estimate_tokens(self.text() + msgspec.json.encode([self.schema, self.tools]).decode())
