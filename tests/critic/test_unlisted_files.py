import pytest

from support.model_server import FAULTS
from testcritic.analysis.slice import Slicer
from testcritic.base.errors import Unlistable
from testcritic.critic.plan import make_plan
from testcritic.pipeline.review import analyse_path

SPEC = """
    describe Cart do
      it "totals" do
        Cart.new.total == 0  # report nothing
      end
    end
"""
FINDING = {"line": "3", "reason": "The comparison is dropped.", "verdict": "vacuous", "hint": "Use expect."}


@pytest.fixture(autouse=True)
def spec(shop):
    shop.write({"cart_spec.rb": SPEC})


async def test_findings_come_with_unknown_coverage_and_are_cached(shop, model_server):
    model_server.behaviour = {"findings": [FINDING]}
    result = await shop.review_file("cart_spec.rb")
    assert (result.listed, result.complete, result.tests) == (False, False, ())
    assert "coverage is unknown" in result.problem
    assert [(finding.span.line, finding.span.column, finding.basis) for finding in result.findings] == [(3, 4, "model")]
    assert await shop.review_file("cart_spec.rb") == result
    [call] = model_server.calls
    assert "3|     Cart.new.total == 0" in call.prompt
    assert "report nothing" not in call.prompt


async def test_a_bad_entry_costs_only_itself_and_the_answer_is_not_cached(shop, model_server):
    model_server.behaviour = {"findings": [FINDING | {"line": 99}, "what?", FINDING]}
    result = await shop.review_file("cart_spec.rb")
    assert len(result.findings) == 1
    assert "2 could not be read" in result.problem
    await shop.review_file("cart_spec.rb")
    assert len(model_server.calls) == 2


async def test_a_failure_does_not_read_as_nothing_found(shop, model_server):
    model_server.behaviour = FAULTS["prose"]
    assert "did not judge it (unreadable_answer)" in (await shop.review_file("cart_spec.rb")).problem


async def test_a_file_that_does_not_parse_is_not_sent(shop, model_server):
    shop.write({"test_cart.py": "def test_it(:\n"})
    assert not (await shop.review_file()).listed
    assert (model_server.calls, model_server.lookups) == ([], [])


@pytest.mark.parametrize("error", [Unlistable("The reader stopped."), KeyError("The reader stopped.")])
async def test_a_front_end_that_fails_to_slice_leaves_the_rest_unjudged(shop, monkeypatch, error):
    analysed = analyse_path(str(shop.root / "test_cart.py"), shop.settings())
    slice_of, first = Slicer.context_of, analysed.listing.tests[0]

    def context_of(slicer, test):
        if test is not first:
            raise error
        return slice_of(slicer, test)

    monkeypatch.setattr(Slicer, "context_of", context_of)
    async with shop.critic() as critic:
        result = await critic.review(make_plan(analysed))
    assert (result.listed, result.complete) == (True, False)
    outcomes = [(test.verdict, test.cause) for test in result.tests]
    assert outcomes == [("sound", None), ("unjudged", "run_failed"), ("unjudged", "run_failed")]
    assert "The reader stopped." in result.tests[-1].detail
