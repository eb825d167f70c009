"""Against scripted models, each figure must come out as it must. The plants are proven once, by real runs."""

import asyncio
import sys
from contextlib import aclosing

import pytest

from support.bench_suites import PYTHON_SUITE
from support.files import write_files
from support.model_server import FAULTS, Status
from support.scripted_critic import flags_everything, judging, skips_silently
from testcritic.bench.advice import conclude
from testcritic.bench.figures import Unmeasured, rate
from testcritic.bench.planting import Recipe, plant
from testcritic.bench.trials import Bench
from testcritic.ir.frontend import Project
from testcritic.pipeline.review import analyse_path
from testcritic.project.settings import Settings, load_settings
from testcritic.proof.options import ProofOptions

# Six tests, two of them planted, over two runs.
RUNS, LISTED, PLANTED, UNPLANTED = 2, 12, 4, 8


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    root = write_files(tmp_path_factory.mktemp("suite"), PYTHON_SUITE)
    settings = Settings(Project(str(root)))
    options = ProofOptions(Project(str(root)), str(tmp_path_factory.mktemp("cache")), sys.executable)
    original = analyse_path(str(root / "test_words.py"), settings)
    return asyncio.run(plant(original, settings, Recipe(2, ("deleted",), 0), options))


@pytest.fixture
def truth(planted):
    return dict.fromkeys((plant.test for plant in planted.plants), "vacuous")


@pytest.fixture
def measure(planted, model_server, tmp_path):
    async def run(behaviour, judge="model", **overrides):
        model_server.behaviour = behaviour
        model = load_settings(str(tmp_path), model_server.overrides(retries=0, **overrides)).model
        async with aclosing(Bench([planted], judge, model)) as bench:
            trial = await bench.run(RUNS, lambda: None)
        return conclude(trial)

    return run


def headline(tally):
    assert (tally.planted, tally.tests_listed) == (PLANTED, LISTED)
    return tally.caught, tally.false_flags, tally.tests_judged


async def test_a_perfect_model(measure, truth, model_server):
    figures = await measure(judging(truth), input_price=1, output_price=1)
    assert headline(figures) == headline(figures.before_second_question) == (PLANTED, 0, LISTED)
    assert (figures.kinds["deleted"].caught, figures.agreement.share, figures.missed) == (PLANTED, 1, [])
    # The cache is off: each run asks one batch and two second questions.
    assert figures.usage.calls == len(model_server.calls) == 3 * RUNS
    assert figures.usage.cost_usd == pytest.approx((figures.usage.input_tokens + figures.usage.output_tokens) / 1e6)
    assert "promising" in figures.advice


async def test_a_model_that_flags_everything(measure):
    figures = await measure(flags_everything)
    assert headline(figures) == (PLANTED, UNPLANTED, LISTED)
    assert [case.runs for case in figures.flagged_unplanted] == [RUNS] * 4
    assert figures.usage.cost_usd is None
    assert "is not a critic: it flagged 8 of 8" in figures.advice


async def test_a_model_that_flags_nothing(measure):
    figures = await measure(judging({}))
    assert headline(figures) == (0, 0, LISTED)
    assert "is not a critic: it caught 0 of 4" in figures.advice


async def test_the_second_question_shows_in_the_figures(measure, truth):
    figures = await measure(lambda call: judging(truth) if "<test " in call.prompt else flags_everything)
    assert headline(figures.before_second_question) == (PLANTED, UNPLANTED, LISTED)
    assert headline(figures) == (PLANTED, 0, LISTED)
    assert figures.withdrawn == UNPLANTED


@pytest.mark.parametrize(
    ("behaviour", "cause", "unreadable"),
    [(skips_silently, "incomplete_answer", 0), (FAULTS["prose"], "unreadable_answer", 2 * RUNS)],
    ids=["skips", "prose"],
)
async def test_a_model_that_does_not_answer_has_judged_nothing(measure, behaviour, cause, unreadable):
    figures = await measure(behaviour)
    assert headline(figures) == (0, 0, 0)
    assert (figures.unreadable_answers, figures.reasks, figures.tool_loops) == (unreadable, RUNS, RUNS)
    assert [(gap.cause, gap.tests) for gap in figures.unjudged] == [(cause, LISTED)]
    assert (figures.false_flag_rate, figures.agreement) == (None, None)
    assert "is not a critic: it judged only 0 of 12" in figures.advice


async def test_runs_that_differ_lower_the_agreement(measure, truth, model_server):
    model_server.script(judging({}))
    figures = await measure(judging(truth))
    assert (figures.caught, figures.agreement.share) == (2, pytest.approx(4 / 6, abs=0.001))


async def test_a_model_gets_no_credit_for_what_analysis_caught(measure):
    figures = await measure(judging({}), judge="all")
    assert headline(figures) == (PLANTED, 0, LISTED)
    assert "its worth is unknown" in figures.advice


@pytest.mark.parametrize("judge", ["model", "all"])
@pytest.mark.parametrize("answered", [0, 1])
@pytest.mark.parametrize(
    "fault",
    [
        FAULTS["401"],
        FAULTS["500"],
        Status(200, b"<html>Back soon</html>"),
        Status(200, b'{"message": {"content": "{"}, "done": false}'),
    ],
)
async def test_a_model_that_was_down_for_any_call_has_no_figures(measure, truth, model_server, judge, answered, fault):
    model_server.script(*[judging(truth)] * answered)
    result = await measure(fault, judge)
    assert isinstance(result, Unmeasured)
    assert "got no answer from it" in result.advice


async def test_a_model_that_read_no_whole_prompt_has_no_figures(measure):
    assert isinstance(await measure(FAULTS["overlong"], "all"), Unmeasured)


def test_the_interval_is_wilsons_and_repeating_a_run_does_not_narrow_it():
    assert (rate(8, 10).low, rate(8, 10).high) == pytest.approx((0.490, 0.943), abs=0.001)
    assert rate(24, 30, runs=3) == rate(8, 10)
