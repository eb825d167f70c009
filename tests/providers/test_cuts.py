"""A prompt that the server cut gives no answer, and an honest count is never refused."""

import json

import pytest
from msgspec.structs import replace

from support.cli import run
from support.files import write_files
from support.model_server import Say
from support.scripted_critic import flags_everything

WIRES = ["ollama", "openai-compatible", "openai-responses", "anthropic", "bedrock"]
LINE = "assert calculated_total(basket) == expected_total\n"


def counting(count):
    """`count` gives the reported tokens from the bytes of the prompt."""
    return lambda call: Say("{}", tokens=(int(count(len(call.prompt))), 2))


@pytest.fixture
def long(question):
    """About 4,300 tokens, at three and a half bytes each."""
    return replace(question, turns=(LINE * 300,))


@pytest.mark.parametrize("provider", WIRES)
@pytest.mark.parametrize("left", [2050, 4096, 4095, 4000, 2777, 125])
async def test_a_cut_prompt_gives_no_answer(provider, left, failure, model_server, long):
    model_server.behaviour = counting(lambda size: min(size / 3.5, left))
    error = await failure(provider, long)
    assert (error.kind, f"read only {left} tokens" in error.message) == ("too_large", True)


async def test_a_cut_of_whole_blocks_is_seen_although_the_count_grows(failure, model_server, long):
    model_server.behaviour = counting(lambda size: size / 3.5 - 3500)
    assert (await failure("openai-compatible", long)).kind == "too_large"


@pytest.mark.parametrize(
    ("count", "calls"),
    [(lambda size: size / 4.5, 2), (lambda size: size / 7, 2), (lambda size: 0, 1), (lambda size: 10, 1)],
    ids=["usual", "efficient tokenizer", "no count", "placeholder"],
)
async def test_an_honest_reply_stands(connect, model_server, long, count, calls):
    model_server.behaviour = counting(count)
    provider = connect("openai-compatible")
    assert (await provider.ask(long)).text == "{}"
    assert provider.meter.usage.calls == len(model_server.calls) == calls


@pytest.mark.parametrize("count", [400, 4096], ids=["the rest was cached", "round by chance"])
async def test_a_doubtful_count_stands_if_a_longer_prompt_counts_more(connect, model_server, long, count):
    model_server.script(Say("first", tokens=(count, 2)))
    model_server.behaviour = counting(lambda size: size / 3.5)
    assert (await connect().ask(long)).text == "first"
    assert not model_server.calls[1].prompt.startswith(long.instructions)


async def test_a_prompt_cache_does_not_hide_a_cut(failure, model_server, long):
    model_server.script(Say("{}", tokens=(2900, 2)))
    model_server.behaviour = counting(lambda size: 4096)
    assert (await failure("openai-compatible", long)).kind == "too_large"


@pytest.mark.parametrize("left", [4096, 2050])
async def test_an_answer_that_outgrew_the_window_pushed_the_prompt_out(failure, model_server, long, left):
    model_server.script(Say("{}", tokens=(3900, 300)))
    model_server.behaviour = counting(lambda size: left)
    assert (await failure("openai-compatible", long)).kind == "too_large"


async def test_a_window_that_held_a_long_answer_is_probed_once(connect, model_server, long):
    model_server.behaviour = lambda call: Say("{}", tokens=(int(len(call.prompt) / 3.85), 300))
    provider = connect("openai-compatible")
    assert [(await provider.ask(long)).text for _ in range(2)] == ["{}", "{}"]
    assert len(model_server.calls) == 4


async def test_a_slight_cut_to_any_window_is_seen(failure, model_server, long):
    model_server.behaviour = counting(lambda size: min(size / 3.5, 4211))
    assert (await failure("openai-compatible", long)).kind == "too_large"


@pytest.mark.parametrize(("provider", "calls"), [("ollama", 3), ("openai-compatible", 4)])
async def test_a_window_that_was_shown_to_hold_a_prompt_is_not_probed_again(
    connect, model_server, long, provider, calls
):
    model_server.behaviour = counting(lambda size: size / 3.5)
    model = connect(provider)
    for lines in (300, 300, 200):
        await model.ask(replace(long, turns=(LINE * lines,)))
    assert len(model_server.calls) == calls


def test_check_asks_again_in_batches_that_the_server_reads_whole(tmp_path, model_server):
    tests = "".join(f"def test_{n}(basket):\n" + f"    {LINE}" * 20 for n in range(24))
    write_files(tmp_path, {"pyproject.toml": "", "test_long.py": tests + "def test_huge():\n" + f"    {LINE}" * 400})

    def halving(call):
        """Only what it reads whole is flagged, so an answer to a cut prompt would show as sound."""
        tokens = len(call.prompt) * 2 // 7
        if tokens > 4096:
            return Say(json.dumps(dict.fromkeys(call.schema["properties"], "sound")), tokens=(2050, 9))
        return flags_everything(call)

    model_server.behaviour = halving
    done = run(tmp_path, "check", "--format=json", *model_server.flags("openai-compatible"))
    assert (done.code, done.tests["test_huge"]["cause"]) == (3, "too_large")
    assert [test["verdict"] for test in done.tests.values()] == ["vacuous"] * 24 + ["unjudged"]
