"""Says in one sentence what a trial means. The thresholds are our own judgement, not measurements."""

from collections.abc import Sequence

from testcritic.bench.figures import Figures, Unmeasured, count, gaps_in, rate
from testcritic.bench.trials import ReviewedTest, Trial
from testcritic.critic.opinions import Failure

LEAST_ANSWERED = 0.9
LEAST_CAUGHT = 1 / 3
MOST_FALSE = 0.1
GOOD_CAUGHT = 0.75
GOOD_FALSE = 0.02


_NO_PLANT = "No plant could be proven, so nothing was measured: name test files that execute the project's own code."


def conclude(trial: Trial) -> Figures | Unmeasured:
    """A model gets figures only if it was there for the whole trial. Otherwise they would be those of the analysis."""
    tests = trial.tests
    if trial.model is None:
        return count(trial, _on_analysis(tests) if any(one.kind for one in tests) else _NO_PLANT)
    name, asked = trial.model.model, [one for one in tests if one.outcome is not None]
    if obstacle := _obstacle(trial, asked):
        advice = f"{name} was not measured. {obstacle}"
        return Unmeasured(trial.judge, trial.model.provider, name, gaps_in(tests), trial.withheld, trial.usage, advice)
    return count(trial, _on_model(name, asked, len(trial.runs)))


def _obstacle(trial: Trial, asked: Sequence[ReviewedTest]) -> str | None:
    failures = [one.outcome for one in asked if isinstance(one.outcome, Failure)]
    if unheard := sum(failure.unheard for failure in failures):
        return f"{unheard} of {len(asked)} tests got no answer from it, so cure that and run again."
    has_plants = any(one.kind for one in trial.tests)
    if trial.withheld and not (has_plants and asked):
        return "Too few tests are left that it may read in full: name tests whose code is not withheld."
    if not has_plants:
        return _NO_PLANT
    if not asked:
        return "Analysis left it no test to read: try `--judge model` or `--kinds all`."
    if sum(failure.cause == "too_large" for failure in failures) == len(asked):
        return "No test fits its window."
    return None


def _on_analysis(tests: Sequence[ReviewedTest]) -> str:
    missed = sorted({one.kind for one in tests if one.kind and not one.flagged})
    if missed:
        return f"Analysis alone misses some of these faults ({', '.join(missed)}): try a model on them, or `prove`."
    return "Analysis alone catches all of these faults, so you need no model for them."


def _on_model(name: str, asked: Sequence[ReviewedTest], runs: int) -> str:
    """Counts only what reached the model, and holds against it no flag that analysis confirms."""
    causes = [one.outcome.cause for one in asked if isinstance(one.outcome, Failure)]
    fitting = len(asked) - causes.count("too_large")
    answered = [one for one in asked if not isinstance(one.outcome, Failure)]
    if len(answered) < LEAST_ANSWERED * fitting:
        return f"{name} is not a critic: it judged only {len(answered)} of {fitting} tests."
    sound = [one for one in answered if not one.kind and not one.analysis_flags]
    false_flags = sum(one.flagged for one in sound)
    if false_flags > MOST_FALSE * len(sound):
        return f"{name} is not a critic: it flagged {false_flags} of {len(sound)} tests that hold no plant."
    plants = [one for one in asked if one.kind and one.test.verdict != "unjudged"]
    plants = [one for one in plants if not any(finding.basis == "analysis" for finding in one.test.findings)]
    caught = sum(one.flagged for one in plants)
    caught_rate = rate(caught, len(plants), runs)
    if caught_rate is None:
        return f"No plant was left for {name} to catch, so its worth is unknown: try `--judge model` or `--kinds all`."
    record = f"it caught {caught} of {len(plants)} plants and flagged {false_flags} of {len(sound)} other tests"
    if caught_rate.share < LEAST_CAUGHT:
        return f"{name} is not a critic: {record}."
    if caught_rate.share < GOOD_CAUGHT or false_flags > GOOD_FALSE * len(sound):
        return f"{name} gives hints at best, so confirm its flags with `prove`: {record}."
    if caught_rate.low < LEAST_CAUGHT * 2:
        return f"{name} looks promising, but plant more before you rely on it: {record}."
    return f"{name} is a useful critic here: {record}."
