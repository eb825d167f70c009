from contextlib import aclosing

import pytest

from support.files import write_files
from testcritic.critic.critic import Critic
from testcritic.critic.plan import make_plan
from testcritic.languages import refresh_languages
from testcritic.pipeline.review import analyse_path
from testcritic.project.settings import load_settings
from testcritic.store.store import Store

CART = """
    def total(prices):
        return sum(prices)


    def cheapest(prices):
        return min(prices)


    def unrelated():
        return "never called by a test"
"""

TESTS = """
    from cart import cheapest, total


    def test_total():
        assert total([1, 2]) == 3


    def test_cheapest():
        assert cheapest([4, 2]) == 2
        for price in range(total([])):
            assert price > 0


    def test_empty():
        assert total([]) == 0
"""


class Shop:
    """A small project, and a critic for it that asks the scripted model."""

    def __init__(self, root, server):
        self.root = root
        self.server = server
        self.counters = None
        self.write({"pyproject.toml": "", "cart.py": CART, "test_cart.py": TESTS})

    def write(self, files):
        write_files(self.root, files)

    def replace(self, name, old, new):
        text = (self.root / name).read_text()
        assert old in text
        (self.root / name).write_text(text.replace(old, new))

    def write_tests(self, count, name="test_cart.py"):
        tests = [f"def test_{number}():\n    assert total([{number}]) == {number}\n" for number in range(count)]
        self.write({name: "\n\n".join(["from cart import total", *tests])})

    def settings(self, **overrides):
        return load_settings(str(self.root), self.server.overrides(**{"retries": 0, **overrides}))

    def critic(self, spending=None, **overrides):
        """Each has a store of its own over the same folder, as after a restart."""
        settings = self.settings(**overrides)
        return aclosing(Critic(settings.model, Store(settings.cache_dir), spending))

    def plan(self, name="test_cart.py"):
        refresh_languages()
        return make_plan(analyse_path(str(self.root / name), self.settings()))

    async def review_file(self, name="test_cart.py", **overrides):
        async with self.critic(**overrides) as critic:
            self.counters = critic.counters
            return await critic.review(self.plan(name))

    async def review(self, name="test_cart.py", **overrides):
        return {test.id: test for test in (await self.review_file(name, **overrides)).tests}

    async def verdicts(self, name="test_cart.py", **overrides):
        """The cause stands for the verdict where there is one."""
        return [test.cause or test.verdict for test in (await self.review(name, **overrides)).values()]


@pytest.fixture
def shop(tmp_path, model_server):
    return Shop(tmp_path, model_server)
