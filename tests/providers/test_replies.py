"""Each wire format's reply becomes the one `Reply`."""

import pytest

from support.model_server import Say, Status
from testcritic.critic.providers import Tokens

WIRES = ["ollama", "openai", "openai-responses", "anthropic", "bedrock"]


def chat(finish_reason="stop", usage=None, **message):
    return {"choices": [{"message": message, "finish_reason": finish_reason}], "usage": usage}


def said(text, **more):
    return {"type": "message", "content": [{"type": "output_text", "text": text}], **more}


@pytest.mark.parametrize("provider", WIRES)
@pytest.mark.parametrize("stop", ["done", "cut"])
async def test_text_stop_and_tokens(provider, stop, connect, model_server, question):
    model_server.script(Say('{"t1": "é"}', stop, tokens=(11, 7)), Say("a", tokens=None))
    model = connect(provider)
    reply = await model.ask(question)
    assert (reply.text, reply.stop, reply.tokens) == ('{"t1": "é"}', stop, Tokens(11, 7))
    assert (await model.ask(question)).tokens is None


@pytest.mark.parametrize("provider", WIRES[1:])
async def test_a_refusal(provider, connect, model_server, question):
    model_server.script(Say("No.", "refused"))
    reply = await connect(provider).ask(question)
    assert (reply.text, reply.stop) == ("No.", "refused")


@pytest.mark.parametrize(
    "provider, body, text, stop",
    [
        ("ollama", {"message": {"content": "{}", "thinking": "Hm."}, "done": True}, "{}", "done"),
        ("gemini", chat("content_filter"), "", "refused"),
        ("gemini", chat("something_new", content="{}"), "{}", "cut"),
        ("openai-compatible", chat(content="", reasoning_content="{}"), "{}", "done"),
        ("openai-compatible", chat(content="", reasoning_content="Perhaps {}"), "", "done"),
        (
            "openai-responses",
            {"output": [{"type": "reasoning"}, said("Hm.", phase="commentary"), said("{}")]},
            "{}",
            "done",
        ),
        (
            "openai-responses",
            {"output": [], "status": "incomplete", "incomplete_details": {"reason": "content_filter"}},
            "",
            "refused",
        ),
        ("anthropic", {"content": [{"type": "thinking", "thinking": "Hm."}], "stop_reason": "end_turn"}, "", "done"),
        ("anthropic", {"content": [], "stop_reason": "schema_enforcement_failed"}, "", "cut"),
        (
            "anthropic",
            {"content": [], "stop_reason": "refusal", "stop_details": {"explanation": "No."}},
            "No.",
            "refused",
        ),
    ],
)
async def test_thinking_is_set_aside_and_only_a_whole_answer_is_done(
    provider, body, text, stop, connect, model_server, question
):
    model_server.script(Status(200, body))
    reply = await connect(provider).ask(question)
    assert (reply.text, reply.stop) == (text, stop)


@pytest.mark.parametrize(
    "provider, body, usage",
    [
        (
            "openai",
            chat(),
            {"prompt_tokens": 100, "completion_tokens": 9, "prompt_tokens_details": {"cached_tokens": 60}},
        ),
        (
            "openai-responses",
            {"output": []},
            {"input_tokens": 100, "output_tokens": 9, "input_tokens_details": {"cached_tokens": 60}},
        ),
        (
            "anthropic",
            {"content": []},
            {"input_tokens": 30, "output_tokens": 9, "cache_read_input_tokens": 60, "cache_creation_input_tokens": 10},
        ),
    ],
)
async def test_cached_tokens_are_part_of_the_input(provider, body, usage, connect, model_server, question):
    model_server.script(Status(200, body | {"usage": usage}))
    assert (await connect(provider).ask(question)).tokens == Tokens(100, 9, cached=60)


async def test_thinking_that_shows_only_in_the_total_is_output(connect, model_server, question):
    model_server.script(Status(200, chat(usage={"prompt_tokens": 100, "completion_tokens": 9, "total_tokens": 509})))
    assert (await connect("gemini").ask(question)).tokens == Tokens(100, 409)


@pytest.mark.parametrize("provider", WIRES)
@pytest.mark.parametrize("body", [b"", b"<html>" + b"x" * 300, b"{}", b"[]", b"\xff\xfe", b"[" * 100_000], ids=len)
async def test_a_body_of_another_format_is_an_error_and_is_logged(provider, body, failure, model_server, caplog):
    model_server.script(Status(200, body))
    error = await failure(provider)
    assert (error.kind, error.cause) == ("bad_reply", "unreadable_answer")
    assert f"{len(body)} bytes" in caplog.text
    assert "x" * 201 not in caplog.text


async def test_an_endless_body_is_not_read_to_its_end(failure, model_server):
    model_server.script(Status(200, b" " * (17 << 20)))
    assert "more than 16 MB" in (await failure()).message


async def test_half_a_character_never_reaches_the_cache_or_a_report(failure, model_server):
    model_server.script(Say("a\ud83d"))
    assert (await failure()).kind == "bad_reply"


@pytest.mark.parametrize("provider", ["openai-compatible", "openai-responses"])
async def test_an_answer_that_fills_its_cap_was_cut(provider, connect, model_server, question):
    model_server.behaviour = Say("{}", tokens=(20, 50 + 8192))
    assert (await connect(provider).ask(question)).stop == "cut"
