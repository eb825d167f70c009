"""What each provider receives, checked against the vendors' own SDK types."""

import json
from collections.abc import Iterator
from functools import cache

import pytest
from msgspec.structs import replace
from pydantic import TypeAdapter

from support.files import write_files
from support.model_server import Say, Status
from testcritic.cli.main import main
from testcritic.critic.providers import Tool, ToolResult
from testcritic.critic.schemas import tool_schema, verdicts_schema
from testcritic.project.settings import VENDORS

SCHEMA = verdicts_schema(["t1", "t2"])
NAMED = {"name": "verdicts", "strict": True, "schema": SCHEMA}
CHAT = ("/v1/chat/completions", "response_format", {"type": "json_schema", "json_schema": NAMED})
OUTPUT_CONFIG = ("output_config", {"format": {"type": "json_schema", "schema": SCHEMA}})
EXPECTED = {
    "ollama": ("/api/chat", "format", SCHEMA),
    **dict.fromkeys(("openai", "gemini", "openrouter", "openai-compatible"), CHAT),
    "openai-responses": ("/v1/responses", "text", {"format": {"type": "json_schema", **NAMED}}),
    "anthropic": ("/v1/messages", *OUTPUT_CONFIG),
    "bedrock": ("/model/scripted/invoke", *OUTPUT_CONFIG),
}
# What a provider documents and the SDK of its wire format lacks.
BEYOND_SDK = {
    "ollama": {"truncate": False, "shift": False},
    "openrouter": {"provider": {"require_parameters": True}},
    "bedrock": {"anthropic_version": "bedrock-2023-05-31"},
}
TOOL = Tool("record", "Records verdicts.", tool_schema(["t1"]))


@cache
def sdk_type(wire):
    """Imported here, because each SDK takes seconds to load."""
    if wire == "ollama":
        from ollama._types import ChatRequest as Body
    elif wire == "chat":
        from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming as Body
    elif wire == "responses":
        from openai.types.responses.response_create_params import ResponseCreateParamsNonStreaming as Body
    else:
        from anthropic.types.message_create_params import MessageCreateParamsNonStreaming as Body
    return TypeAdapter(Body)


def settled(value):
    """Pydantic checks an `Iterable` only as it is consumed."""
    if hasattr(value, "model_dump"):
        return value.model_dump(exclude_unset=True)
    if isinstance(value, dict):
        return {name: settled(item) for name, item in value.items()}
    return [settled(item) for item in value] if isinstance(value, list | Iterator) else value


def as_the_sdk_reads_it(provider, body):
    """Validation drops each field that the SDK does not know, so a valid body comes back unchanged."""
    if provider != "bedrock":
        return settled(sdk_type(VENDORS[provider].wire).validate_python(body))
    known = as_the_sdk_reads_it("anthropic", {"model": "in the path", **body})
    del known["model"]
    return known


@pytest.mark.parametrize("provider", VENDORS)
def test_check_sends_the_schema_in_the_providers_own_field(provider, model_server, tmp_path, capsys, waits):
    source = "def test_a(cart):\n    assert cart.total() == 1\n\ndef test_b(cart):\n    assert cart.size() == 2\n"
    write_files(tmp_path, {"pyproject.toml": "", "test_cart.py": source})
    # The schema has to survive a retry too.
    model_server.script(Status(503))

    code = main(["check", str(tmp_path), "--format=json", *model_server.flags(provider)])

    report = json.loads(capsys.readouterr().out)
    assert [(test["verdict"], test["basis"]) for test in report["files"][0]["tests"]] == [("sound", "model")] * 2
    first, call = model_server.calls
    assert (code, first.body, report["usage"]["input_tokens"]) == (0, call.body, call.size // 4)
    path, field, value = EXPECTED[provider]
    assert (call.path, call.body[field]) == (path, value)
    assert "cart.size() == 2" in call.prompt
    assert not {"tools", "tool_choice", "think"} & call.body.keys()
    assert call.body.get("temperature") == (0 if provider == "openai-compatible" else None)
    assert as_the_sdk_reads_it(provider, call.body) | BEYOND_SDK.get(provider, {}) == call.body


def test_the_sdk_check_notices_a_wrong_body():
    body = {"model": "m", "max_tokens": 1, "messages": [{"role": "user", "content": "a", "invented": 1}]}
    assert as_the_sdk_reads_it("anthropic", body) != body
    with pytest.raises(ValueError, match="role"):
        as_the_sdk_reads_it("anthropic", body | {"messages": [{"role": "tool", "content": "a"}]})


@pytest.mark.parametrize("provider", VENDORS)
async def test_a_tool_loop_is_offered_and_replayed(provider, connect, model_server, question):
    model_server.script(Say("Recording.", tool_calls=[("record", {"n": 1}), ("record", {"n": 2})]))
    model, request = connect(provider), replace(question, schema=None, tools=(TOOL,))

    reply = await model.ask(request)
    results = [ToolResult(call, f"result {json.loads(call.arguments)['n']}") for call in reply.tool_calls]
    await model.ask(replace(request, turns=(*request.turns, reply, *results, "Go on.")))

    call = model_server.calls[1]
    assert (reply.stop, call.tools, call.schema) == ("done", ["record"], None)
    assert call.prompt.endswith("Recording.\nresult 1\nresult 2\nGo on.")
    assert not {"tool_choice", "provider", "temperature"} & call.body.keys()
    known = as_the_sdk_reads_it(provider, call.body)
    # Only the turns are compared whole, because Ollama's SDK keeps just a part of a tool's schema.
    turns = "input" if provider == "openai-responses" else "messages"
    assert known[turns] == call.body[turns]
    assert len(known["tools"]) == 1


async def test_anthropics_thinking_is_replayed_with_its_signature_and_results_share_a_turn(
    connect, model_server, question
):
    blocks = [{"type": "thinking", "thinking": "Hm.", "signature": "abc"}]
    blocks += [{"type": "tool_use", "id": name, "name": "record", "input": {}} for name in "ab"]
    model_server.script(Status(200, {"content": blocks, "stop_reason": "tool_use"}))
    model = connect("anthropic")
    reply = await model.ask(question)
    await model.ask(replace(question, turns=("Go.", reply, *(ToolResult(call, "ok") for call in reply.tool_calls))))
    _, assistant, results = model_server.calls[1].body["messages"]
    assert assistant == {"role": "assistant", "content": blocks}
    assert [block["tool_use_id"] for block in results["content"]] == ["a", "b"]


@pytest.mark.parametrize(
    "provider, fields",
    [
        ("openai", {"max_completion_tokens": 50 + 8192, "store": False}),
        ("gemini", {"max_tokens": 50 + 8192}),
        ("openai-responses", {"max_output_tokens": 50 + 8192, "store": False}),
        ("anthropic", {"max_tokens": 50 + 8192}),
    ],
)
async def test_the_cap_has_room_for_thinking_and_nothing_is_stored(provider, fields, connect, model_server, question):
    await connect(provider).ask(question)
    body = model_server.calls[0].body
    assert {name: value for name, value in body.items() if name.startswith(("max_", "store"))} == fields


async def test_anthropic_gets_its_version_once_in_the_path_and_in_a_header(connect, model_server, question):
    await connect("anthropic", base_url=f"{model_server.url}/v1/").ask(question)
    [call] = model_server.calls
    assert (call.path, call.headers["anthropic-version"]) == ("/v1/messages", "2026-10-21")


async def test_bedrock_names_the_model_in_one_path_segment(connect, model_server, question):
    await connect("bedrock", model="arn:aws:bedrock:us-east-1:1:inference-profile/us.a-v1:0").ask(question)
    [call] = model_server.calls
    assert call.path == "/model/arn%3Aaws%3Abedrock%3Aus-east-1%3A1%3Ainference-profile%2Fus.a-v1%3A0/invoke"
    assert not {"model", "stream"} & call.body.keys()


async def test_half_a_character_from_an_editor_does_not_fail_the_call(connect, model_server, question):
    await connect().ask(replace(question, turns=("é \ud83d",)))
    assert model_server.calls[0].prompt.endswith("é \ud83d")
