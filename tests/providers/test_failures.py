"""Each failure gets its own kind, cure and handling."""

import asyncio
import time
from contextlib import aclosing
from email.utils import formatdate

import pytest
from msgspec.structs import replace

from support.model_server import HANG_UP, Status, delayed
from testcritic.critic.providers import ProviderError, Tool, open_provider
from testcritic.project.settings import VENDORS

pytestmark = pytest.mark.usefixtures("waits")


def gemini(status, *details):
    return [{"error": {"message": "You exceeded your current quota", "status": status, "details": details}}]


@pytest.mark.parametrize(
    "provider, refusal, kind",
    [
        ("openai", Status(401), "auth"),
        ("bedrock", Status(403, {"Message": "Invalid API Key format"}), "auth"),
        ("gemini", Status(400, [{"error": {"message": "Please pass a valid API key"}}]), "auth"),
        ("openrouter", Status(402), "quota"),
        ("openai", Status(429, {"error": {"message": "Pay up", "type": "insufficient_quota"}}), "quota"),
        ("anthropic", Status(400, "Your credit balance is too low"), "quota"),
        ("gemini", Status(429, gemini("RESOURCE_EXHAUSTED", {"quotaId": "RequestsPerDayPerProject"})), "quota"),
        ("bedrock", Status(400, headers={"x-amzn-errortype": "ServiceQuotaExceededException:x"}), "quota"),
        ("openai-compatible", Status(413, b"<html>Too large</html>"), "too_large"),
        ("openai-compatible", Status(400, {"error": {"type": "exceed_context_size_error"}}), "too_large"),
        ("ollama", Status(400, "the input length exceeds the context length"), "too_large"),
        ("anthropic", Status(400, "prompt is too long: 210000 tokens > 200000 maximum"), "too_large"),
        ("openai", Status(404), "missing_model"),
        ("bedrock", Status(400, "Invocation with on-demand throughput isn't supported"), "missing_model"),
        ("anthropic", Status(400, "The compiled grammar is too large"), "schema_refused"),
        ("openai-compatible", Status(422, {"detail": "Extra inputs are not permitted"}), "schema_refused"),
        ("openrouter", Status(404, "No endpoints found that can handle the requested parameters"), "schema_refused"),
        ("ollama", Status(500, "invalid JSON schema in format"), "schema_refused"),
        ("openai", Status(405), "rejected"),
        ("openai", Status(500, headers={"x-should-retry": "false"}), "server_error"),
        ("openai", Status(429, headers={"retry-after": "3600"}), "rate_limit"),
    ],
)
async def test_a_lasting_failure_is_not_retried(provider, refusal, kind, failure, model_server):
    model_server.behaviour = refusal
    error = await failure(provider)
    assert (error.kind, len(model_server.calls)) == (kind, 1)
    assert f"HTTP {refusal.code}" in error.message


@pytest.mark.parametrize(
    "provider, outcome, kind",
    [
        ("gemini", Status(429, gemini("RESOURCE_EXHAUSTED", {"quotaId": "RequestsPerMinute"})), "rate_limit"),
        ("openai-responses", Status(200, {"error": {"code": "rate_limit_exceeded"}, "output": []}), "rate_limit"),
        ("openai-responses", Status(200, {"status": "failed", "output": []}), "server_error"),
        ("openrouter", Status(200, {"error": {"code": 502, "message": "Host down"}}), "server_error"),
        ("openrouter", Status(200, {"choices": [{"finish_reason": "error"}]}), "server_error"),
        ("anthropic", Status(529), "server_error"),
        ("bedrock", Status(408), "server_error"),
        ("ollama", Status(500, b""), "server_error"),
        ("ollama", HANG_UP, "server_error"),
        ("ollama", Status(200, b'{"message"', {"content-length": 500}), "server_error"),
        ("openai", Status(418, headers={"x-should-retry": "true"}), "rejected"),
    ],
)
async def test_a_passing_failure_is_retried_a_few_times(provider, outcome, kind, failure, model_server):
    model_server.behaviour = outcome
    error = await failure(provider)
    assert (error.kind, error.cause, len(model_server.calls)) == (kind, "model_unavailable", 4)


async def test_the_back_off_doubles_up_to_a_limit(connect, model_server, question, waits):
    model_server.script(*[Status(503)] * 6)
    assert (await connect(retries=6).ask(question)).stop == "done"
    assert waits == [pytest.approx(step + 0.05, abs=0.051) for step in (0.5, 1, 2, 4, 8, 8)]


@pytest.mark.parametrize(
    "refusal, seconds",
    [
        (Status(429, headers={"retry-after": "7"}), 7),
        (Status(429, headers={"retry-after": "7", "retry-after-ms": "250"}), 0.25),
        (Status(429, headers={"retry-after": "nan"}), 0),
        (Status(429, headers={"retry-after": "Sun, 06 Nov 1994 08:49:37 GMT"}), 0),
        (
            lambda _: Status(503, headers={"retry-after": formatdate(time.time() + 40, usegmt=True)}),
            pytest.approx(35, abs=5),
        ),
        (Status(429, headers={"retry-after": "soon"}), pytest.approx(0.55, abs=0.051)),
        (Status(429, gemini("RESOURCE_EXHAUSTED", {"retryDelay": "36.4s"})), 36.4),
    ],
)
async def test_the_server_says_how_long_to_wait(refusal, seconds, connect, model_server, question, waits):
    model_server.script(refusal)
    await connect("gemini").ask(question)
    assert waits == [seconds]


async def test_a_refusal_is_blamed_only_on_what_was_sent(failure, model_server, question):
    model_server.behaviour = Status(400)
    plain = replace(question, schema=None)
    assert (await failure(request=plain)).kind == "rejected"
    assert (await failure(request=replace(plain, tools=(Tool("a", "b", {}),)))).kind == "tools_refused"


@pytest.mark.parametrize(
    "provider, status, cure",
    [
        ("ollama", 404, "`ollama pull scripted`"),
        ("bedrock", 404, "inference profile"),
        ("openai-compatible", 404, "/v1"),
        ("openai", 401, "TESTCRITIC_API_KEY"),
        ("ollama", 413, "TESTCRITIC_CONTEXT_WINDOW"),
    ],
)
async def test_the_cure_is_exact(provider, status, cure, failure, model_server):
    model_server.behaviour = Status(status)
    assert cure in (await failure(provider)).cure


async def test_a_server_that_is_down_is_tried_once(failure, model_server, waits):
    model_server.go_down()
    error = await failure()
    assert (error.kind, error.general, waits) == ("unreachable", True, [])
    assert model_server.url in error.message and "`ollama serve`" in error.cure


async def test_a_vendor_that_cannot_be_reached_is_tried_again(model_server, tmp_path, question, waits):
    settings = model_server.model_settings(tmp_path, "openai-compatible", api_key="any")
    model_server.go_down()
    async with aclosing(open_provider(replace(settings, hosted=True))) as provider:
        with pytest.raises(ProviderError, match="Check the network"):
            await provider.ask(question)
    assert len(waits) == 3


async def test_https_to_a_plain_server_says_so(failure, model_server):
    error = await failure(base_url=model_server.url.replace("http", "https"))
    assert (error.kind, "speaks https" in error.cure) == ("unreachable", True)


async def test_a_slow_answer_ends_at_the_deadline(failure, model_server, waits):
    model_server.behaviour = delayed(600)
    error = await failure("openai", timeout=0.05)
    assert (error.kind, "TESTCRITIC_TIMEOUT" in error.cure, waits) == ("timeout", True, [])


@pytest.mark.parametrize("name", [name for name, vendor in VENDORS.items() if vendor.key_variables])
async def test_a_vendor_is_sent_nothing_without_its_key(name, model_server, tmp_path, question):
    provider = open_provider(replace(model_server.model_settings(tmp_path, name), hosted=True))
    with pytest.raises(ProviderError, match=f"No API key .* Set {VENDORS[name].key_variables[0]}"):
        await provider.ask(question)
    assert model_server.calls == model_server.lookups == []


async def test_a_servers_words_stay_one_short_line(failure, model_server):
    model_server.behaviour = Status(401, "bad\x1b[2J\nkey\u202e" + "!" * 5000)
    message = (await failure()).message
    assert message.isprintable() and "key" in message and len(message) < 400


async def test_a_cancelled_call_frees_its_slot(connect, model_server, question):
    model_server.script(delayed(600))
    provider = connect(concurrency=1)
    first, second = asyncio.create_task(provider.ask(question)), asyncio.create_task(provider.ask(question))
    await asyncio.to_thread(model_server.wait_for_calls, 1)
    assert (len(model_server.calls), second.done()) == (1, False)
    first.cancel()
    assert (await second).stop == "done"
    assert first.cancelled()
