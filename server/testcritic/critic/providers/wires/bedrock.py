"""Anthropic's models on Amazon Bedrock: the same body and reply, with the model named in the path."""

from collections.abc import Mapping
from typing import ClassVar
from urllib.parse import quote

from testcritic.critic.providers.messages import Json
from testcritic.critic.providers.wires.anthropic import AnthropicClient

# Bedrock's own name for the API version, sent in the body. Older models refuse Anthropic's newer strings.
_VERSION = "bedrock-2023-05-31"


class BedrockClient(AnthropicClient):
    headers: ClassVar[Mapping[str, str]] = {"accept": "application/json"}

    def route(self) -> tuple[str, Json]:
        # The id is one path segment, yet a profile's id can hold ":" and its ARN "/".
        return f"/model/{quote(self.settings.model, safe='')}/invoke", {"anthropic_version": _VERSION}


CLIENT = BedrockClient
