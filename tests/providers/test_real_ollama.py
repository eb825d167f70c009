"""Three clients against a real Ollama, which serves all three wire formats."""

import json
from contextlib import aclosing

import httpx
import pytest
from msgspec.structs import replace

from support.cli import run
from support.files import write_files
from testcritic.cli.main import main
from testcritic.critic.providers import ProviderError, Tool, open_provider
from testcritic.critic.schemas import VERDICTS
from testcritic.project.settings import load_settings

PROVIDERS = ["ollama", "openai-compatible", "openai-responses"]
LINE = "assert calculated_total(basket) == expected_total\n"
NARROW_WINDOW = 1111


@pytest.fixture(scope="module")
def narrow(real_ollama):
    """The name of the same model with a small window, which is no round number."""
    body = {"model": "narrow", "from": real_ollama.model, "parameters": {"num_ctx": NARROW_WINDOW}, "stream": False}
    httpx.post(f"{real_ollama.url}/api/create", json=body, trust_env=False, timeout=60).raise_for_status()
    return "narrow"


@pytest.fixture
def ask(real_ollama, tmp_path):
    async def ask(provider, request, **more):
        # The window of Ollama's other endpoints, so that the model is loaded only once.
        settings = load_settings(tmp_path, real_ollama.overrides(provider, context_window=4096, **more)).model
        async with aclosing(open_provider(settings)) as model:
            return await model.ask(request)

    return ask


@pytest.mark.parametrize("provider", PROVIDERS)
async def test_the_schema_alone_shapes_the_answer(provider, ask, question):
    reply = await ask(provider, replace(question, max_output_tokens=200))
    answer = json.loads(reply.text)
    assert (reply.stop, sorted(answer)) == ("done", ["t1", "t2"])
    assert set(answer.values()) <= set(VERDICTS)
    assert reply.tokens.input > 0 and reply.tokens.output > 0


@pytest.mark.parametrize("provider", PROVIDERS)
async def test_real_refusals_are_told_apart(provider, ask, question):
    async def kind(request, **more):
        with pytest.raises(ProviderError) as caught:
            await ask(provider, request, **more)
        return caught.value.kind

    assert await kind(question, model="never-pulled") == "missing_model"
    assert await kind(replace(question, schema={"properties": {"a": {"$ref": "#/nowhere"}}})) == "schema_refused"
    assert await kind(replace(question, schema=None, tools=(Tool("a", "b", {"type": "object"}),))) == "tools_refused"


async def test_neither_prompt_nor_answer_is_cut_silently(ask, question):
    with pytest.raises(ProviderError, match="exceeds the context length") as caught:
        await ask("ollama", replace(question, turns=("word " * 5000,)))
    assert caught.value.cause == "too_large"
    assert (await ask("ollama", replace(question, max_output_tokens=2))).stop == "cut"


async def test_a_prompt_cut_to_an_odd_window_gives_no_answer(ask, question, narrow):
    provider = "openai-responses"
    assert (await ask(provider, replace(question, turns=(LINE * 42,)), model=narrow)).tokens.input < NARROW_WINDOW
    with pytest.raises(ProviderError, match="the server read only"):
        await ask(provider, replace(question, turns=(LINE * 95,)), model=narrow)


def test_check_gives_no_verdict_on_a_test_that_the_server_cut(real_ollama, narrow, tmp_path):
    write_files(tmp_path, {"pyproject.toml": "", "test_long.py": "def test_long(basket):\n" + f"    {LINE}" * 150})
    done = run(tmp_path, "check", "--format=json", *real_ollama.flags("openai-compatible"), f"--model={narrow}")
    test = done.tests["test_long"]
    assert (done.code, test["verdict"], test["cause"]) == (3, "unjudged", "too_large")
    assert "--provider ollama" in test["detail"]


def test_doctor(real_ollama, tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("TESTCRITIC_CONTEXT_WINDOW", "4096")
    monkeypatch.setenv("PATH", "")
    assert main(["doctor", str(tmp_path), *real_ollama.flags()]) == 0
    assert "It has the shape that was asked for." in capsys.readouterr().out
