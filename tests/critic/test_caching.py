import asyncio

import pytest

from support.model_server import FAULTS, all_sound, delayed
from support.scripted_critic import asked, judging
from testcritic.critic.merge import with_failure
from testcritic.critic.opinion_cache import has_been_read
from testcritic.store.store import Store


def asked_since(server, count):
    return [test for call in server.calls[count:] for test in asked(call).values()]


async def test_a_restart_and_a_move_make_no_call_and_the_flag_moves_too(shop, model_server):
    model_server.behaviour = judging({"test_cheapest": "dead_check"})
    before = (await shop.review())["test_cheapest"].findings[0]
    calls = len(model_server.calls)
    header, *tests = (shop.root / "test_cart.py").read_text().split("\n\n\n")
    shop.write({"test_moved.py": "\n\n\n".join([header, tests[2].strip(), tests[0], tests[1]])})
    after = (await shop.review("test_moved.py"))["test_cheapest"].findings[0]
    assert len(model_server.calls) == calls
    assert (after.span, after.message) == (before.span.shifted(4), before.message)


@pytest.mark.parametrize(
    ("name", "old", "new", "expected"),
    [
        ("test_cart.py", "[1, 2]", "[2, 1]", ["test_total"]),
        ("cart.py", "min(", "max(", ["test_cheapest"]),
        ("cart.py", "never called", "still not called", []),
    ],
)
async def test_an_edit_asks_only_about_the_tests_that_it_touches(shop, model_server, name, old, new, expected):
    await shop.review()
    shop.replace(name, old, new)
    await shop.review()
    assert asked_since(model_server, 1) == expected


async def test_another_digest_or_model_is_asked_anew(shop, model_server):
    await shop.review()
    model_server.digest = "b" * 64
    await shop.review()
    await shop.review(model="qwen3.6:35b-a3b")
    assert len(model_server.calls) == 3


async def test_cached_opinions_hold_while_the_model_is_down(shop, model_server):
    await shop.review()
    model_server.go_down()
    shop.replace("test_cart.py", "[1, 2]", "[2, 1]")
    assert await shop.verdicts() == ["model_unavailable", "sound", "sound"]


async def test_recall_merges_what_is_cached_without_the_network(shop, model_server):
    await shop.review()
    shop.replace("test_cart.py", "[1, 2]", "[2, 1]")
    model_server.lookups.clear()
    async with shop.critic() as critic:
        result = await critic.recall(shop.plan())
        assert (model_server.lookups, len(model_server.calls)) == ([], 1)
        estimate = await critic.estimate([shop.plan()])
    assert [test.basis for test in result.tests] == ["analysis", "model", "model"]
    assert estimate.tests == 1


async def test_a_flag_whose_second_question_failed_is_not_cached(shop, model_server):
    model_server.script(judging({"test_total": "vacuous"}), FAULTS["500"])
    await shop.review()
    await shop.review()
    assert asked_since(model_server, 2) == ["test_total"]


async def test_a_cancelled_review_keeps_the_answers_that_arrived(shop, model_server):
    shop.write_tests(25)
    model_server.script(all_sound, delayed(600))
    progress = []
    async with shop.critic() as critic:
        review = asyncio.create_task(critic.review(shop.plan(), progress.append))
        await asyncio.to_thread(model_server.wait_for_calls, 2)
        review.cancel()
        await asyncio.wait([review])
        assert (await critic.estimate([shop.plan()])).tests == 5
    assert [(step.done, step.total) for step in progress] == [(20, 25)]


async def test_a_file_counts_as_read_only_once_it_has_an_opinion(shop, model_server):
    model_server.script(FAULTS["500"])
    seen = []
    for _ in range(2):
        await shop.review()
        seen.append(has_been_read(Store(shop.settings().cache_dir), str(shop.root / "test_cart.py")))
    assert seen == [False, True]


async def test_a_model_that_was_never_up_fails_without_a_plan_as_it_would_with_one(shop, model_server):
    model_server.go_down()
    async with shop.critic() as critic:
        failure = await critic.outage()
        assert critic.is_new
    assert with_failure(shop.plan().result, failure) == await shop.review_file()


async def test_an_outage_is_not_the_last_word_once_opinions_are_cached(shop, model_server):
    await shop.review()
    model_server.go_down()
    async with shop.critic() as critic:
        assert await critic.outage()
        assert not critic.is_new
