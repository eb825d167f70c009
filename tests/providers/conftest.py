import pytest

from testcritic.critic.providers import ProviderError, Request, open_provider
from testcritic.critic.schemas import verdicts_schema


@pytest.fixture
def question():
    return Request("Judge.", ("def test_a(): pass",), 50, verdicts_schema(["t1", "t2"]))


@pytest.fixture
async def connect(model_server, tmp_path):
    """Opens the whole provider stack on the scripted server."""
    opened = []

    def connect(provider="ollama", timeout=30, **more):
        opened.append(open_provider(model_server.model_settings(tmp_path, provider, timeout=timeout, **more)))
        return opened[-1]

    yield connect
    for provider in opened:
        await provider.aclose()


@pytest.fixture
def failure(connect, question):
    async def failure(provider="ollama", request=question, **more):
        with pytest.raises(ProviderError) as caught:
            await connect(provider, **more).ask(request)
        return caught.value

    return failure


@pytest.fixture
def waits(monkeypatch):
    """The waits between retries, which are recorded and skipped."""
    recorded = []

    async def record(seconds):
        recorded.append(seconds)

    monkeypatch.setattr("stamina._core._smart_sleep", record)
    return recorded
