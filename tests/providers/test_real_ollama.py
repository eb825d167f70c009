"""Three clients against a real Ollama, which serves all three wire formats."""

import json
from contextlib import aclosing

import httpx
import pytest
from msgspec.structs import replace

from testcritic.cli.main import main
from testcritic.critic.schemas import VERDICTS
from testcritic.providers import ProviderError, Tool, open_provider
from testcritic.settings import load_settings

PROVIDERS = ["ollama", "openai-compatible", "openai-responses"]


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


@pytest.mark.parametrize("provider", PROVIDERS[1:])
async def test_a_prompt_cut_to_an_odd_window_gives_no_answer(provider, ask, question, real_ollama):
    narrow = {"model": "narrow", "from": real_ollama.model, "parameters": {"num_ctx": 700}, "stream": False}
    async with httpx.AsyncClient(trust_env=False, timeout=60) as client:
        (await client.post(f"{real_ollama.url}/api/create", json=narrow)).raise_for_status()
    line = "assert calculated_total(basket) == expected_total\n"
    assert (await ask(provider, replace(question, turns=(line * 42,)), model="narrow")).tokens.input < 700
    with pytest.raises(ProviderError, match="the server read only"):
        await ask(provider, replace(question, turns=(line * 120,)), model="narrow")


def test_doctor(real_ollama, tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("TESTCRITIC_CONTEXT_WINDOW", "4096")
    monkeypatch.setenv("PATH", "")
    assert main(["doctor", str(tmp_path), *real_ollama.flags()]) == 0
    assert "It has the shape that was asked for." in capsys.readouterr().out
