"""Source and keys go to the chosen server alone, and a key never comes back out."""

import json
import logging
from base64 import b64encode
from traceback import format_exception

import pytest

from support.model_server import ModelServer, Say, Status
from testcritic.critic.providers.endpoint import may_use_proxy
from testcritic.project.settings import VENDORS

KEY = "sk-own/0123456789+abcdef"


@pytest.fixture
def bystander():
    server = ModelServer()
    yield server
    server.close()


@pytest.mark.parametrize("provider", VENDORS)
async def test_a_custom_url_gets_only_its_own_key(provider, connect, model_server, question, monkeypatch):
    for vendor in VENDORS.values():
        for variable in vendor.key_variables:
            monkeypatch.setenv(variable, "sk-vendor")
    await connect(provider).ask(question)
    monkeypatch.setenv("TESTCRITIC_API_KEY", KEY)
    await connect(provider).ask(question)
    assert [call.headers.get("authorization") for call in model_server.calls] == [None, f"Bearer {KEY}"]
    assert "sk-vendor" not in repr(model_server.calls)


@pytest.mark.parametrize(
    "echo",
    [
        Status(401, f"Incorrect API key: {KEY}"),
        Status(401, "Incorrect API key: sk-own********cdef"),
        Status(401, "x" * 280 + KEY),
        Status(500, json.dumps({"error": KEY}).replace("/", "\\/").encode(), {"x-seen": KEY}),
        Status(200, f"<html>Bearer {KEY}</html>".encode()),
        Status(302, headers={"location": f"/login/{KEY}"}),
    ],
)
async def test_an_echoed_key_is_in_no_error_or_log(echo, failure, model_server, caplog, waits):
    caplog.set_level(logging.DEBUG)
    model_server.behaviour = echo
    error = await failure("openai-compatible", api_key=KEY)
    assert "sk-own" not in "".join([*format_exception(error), repr(vars(error)), caplog.text])
    assert "(hidden)" in error.message + caplog.text


async def test_an_echoed_key_is_not_in_the_answer(connect, model_server, question):
    model_server.script(Say(f"You sent {KEY}", tool_calls=[("record", {"reason": KEY})]))
    provider = connect("openai-compatible", api_key=KEY)
    reply = await provider.ask(question)
    assert reply.text == "You sent (hidden)"
    assert "sk-own" not in repr(reply) + await provider.identity()


async def test_a_placeholder_key_does_not_garble_the_answer(connect, question):
    assert json.loads((await connect("openai-compatible", api_key="t1").ask(question)).text)["t1"] == "sound"


async def test_a_urls_login_and_query_are_sent_and_never_shown(failure, model_server, caplog):
    caplog.set_level(logging.DEBUG)
    model_server.behaviour = lambda call: Status(401, f"{call.path} {call.headers['authorization']} p@ss")
    url = model_server.url.replace("//", "//me:p%40ss@") + "/v1?token=query-secret"
    error = await failure("openai-compatible", base_url=url)
    [call] = model_server.calls
    login = b64encode(b"me:p@ss").decode()
    assert (call.path, call.headers["authorization"]) == ("/v1/chat/completions?token=query-secret", f"Basic {login}")
    assert [secret for secret in ("p@ss", "p%40ss", login, "query-secret") if secret in f"{error}{caplog.text}"] == []


async def test_a_redirect_is_not_followed(failure, model_server, bystander):
    model_server.behaviour = Status(307, headers={"location": f"{bystander.url}/v1/chat/completions"})
    error = await failure("openai-compatible", api_key=KEY)
    assert (f"redirects to {bystander.url}" in error.message, bystander.calls) == (True, [])


async def test_a_proxy_never_sees_a_local_call(connect, model_server, bystander, question, monkeypatch):
    for variable in ("HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy"):
        monkeypatch.setenv(variable, bystander.url)
    for variable in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(variable, raising=False)
    await connect().ask(question)
    assert (len(model_server.calls), bystander.calls, bystander.lookups) == (1, [], [])


def test_only_https_to_another_machine_may_use_a_proxy():
    direct = ["http://gpu.example", "https://localhost", "https://a.localhost.", "https://127.0.0.2", "https://[::1]"]
    assert list(filter(may_use_proxy, [*direct, "https://gateway.example"])) == ["https://gateway.example"]
