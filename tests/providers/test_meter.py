import asyncio

import pytest

from support.model_server import Say, Status, delayed
from testcritic.critic.providers import Meter, ProviderError, Reply, Spending, Tokens
from testcritic.project.settings import ModelSettings
from testcritic.results.types import Usage


async def test_usage_is_the_providers_own_and_cost_needs_both_prices(connect, model_server, question):
    model_server.behaviour = Say("{}", tokens=(1000, 100))
    priced, unpriced = connect(input_price=2, output_price=10), connect(input_price=2)
    for provider in (priced, priced, unpriced):
        await provider.ask(question)
    assert priced.meter.usage == Usage(2, 2000, 200, 0.006)
    assert unpriced.meter.usage == Usage(1, 1000, 100, None)


def test_cached_input_has_its_own_price():
    tokens = Tokens(3_000_000, 0, cached=2_000_000)
    assert Meter(ModelSettings(input_price=2, output_price=0)).cost(tokens) == 6
    assert Meter(ModelSettings(input_price=2, output_price=0, cached_input_price=0.5)).cost(tokens) == 3


@pytest.mark.parametrize("tokens", [None, (0, 0)])
async def test_missing_usage_is_unknown_and_not_free(tokens, connect, model_server, question):
    model_server.behaviour = Say("{}", tokens=tokens)
    provider = connect("openai", token_budget=1000, input_price=1, output_price=1)
    await provider.ask(question)
    assert (provider.meter.usage.cost_usd, provider.meter.unmetered_calls) == (None, 1)
    assert provider.meter.remaining == 1000 - question.estimated_input_tokens() - 50


async def test_a_spent_budget_stops_further_calls(connect, model_server, question):
    model_server.behaviour = Say("{}", tokens=(900, 50))
    provider = connect(token_budget=1000)
    await provider.ask(question)
    with pytest.raises(ProviderError, match=r"1,000 tokens for this run.*TESTCRITIC_TOKEN_BUDGET") as caught:
        await provider.ask(question)
    assert (caught.value.cause, len(model_server.calls)) == ("budget", 1)


async def test_calls_in_flight_cannot_overspend_together(connect, model_server, question):
    model_server.behaviour = delayed(600)
    provider = connect(token_budget=question.estimated_input_tokens() + 60, concurrency=2)
    first = asyncio.create_task(provider.ask(question))
    await asyncio.to_thread(model_server.wait_for_calls, 1)
    with pytest.raises(ProviderError, match="budget"):
        await provider.ask(question)
    # The provider may bill a call that we gave up on.
    first.cancel()
    await asyncio.wait([first])
    assert provider.meter.remaining == 10


async def test_a_refused_call_is_counted_and_costs_nothing(connect, model_server, question, waits):
    model_server.script(Status(429), Say("{}", tokens=(10, 5)))
    provider = connect(token_budget=1000)
    await provider.ask(question)
    assert (provider.meter.usage, provider.meter.remaining) == (Usage(2, 10, 5), 985)


async def test_in_the_editor_tokens_come_back_an_hour_after_their_use(question):
    async def send(_):
        return Reply("{}", tokens=Tokens(450, 0))

    now = 0
    meter = Meter(ModelSettings(token_budget=1000), Spending(3600, lambda: now))
    await meter.ask(send, question)
    now = 1800
    await meter.ask(send, question)
    with pytest.raises(ProviderError, match="for 60 minutes"):
        await meter.ask(send, question)
    now = 3600
    assert (meter.remaining, meter.usage.input_tokens) == (550, 900)
