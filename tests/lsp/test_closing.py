import asyncio

from testcritic.lsp.server import Server


async def test_a_second_closing_does_not_wait_for_the_first_for_ever():
    server = Server({"use_model": False})
    # Work that is still cleaning up keeps the first closing going until the second has begun.
    lingering = server.reviews.judges.run(lambda: asyncio.sleep(0.3, "cleaned up"))
    ends = [asyncio.create_task(work) for work in (lingering, server.close(), server.close())]
    done, _ = await asyncio.wait(ends, timeout=10)
    assert [end.result() for end in ends if end in done] == ["cleaned up", None, None]
