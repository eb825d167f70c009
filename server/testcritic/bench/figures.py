"""Counts a trial. The structs here are the JSON report."""

from collections import Counter
from collections.abc import Callable, Sequence
from math import sqrt
from statistics import NormalDist
from typing import Any

from msgspec import Struct, to_builtins
from msgspec.structs import asdict

from testcritic.bench.faults import KINDS, Kind
from testcritic.bench.trials import Judge, ReviewedTest, Trial
from testcritic.results.types import Usage
from testcritic.results.verdict import Basis, Cause

CONFIDENCE = 0.95


class Rate(Struct, frozen=True):
    share: float
    low: float
    high: float


class Tally(Struct, frozen=True):
    """Summed over runs. A rate is None where there was nothing to count."""

    planted: int
    caught: int
    catch_rate: Rate | None
    unplanted: int
    false_flags: int
    false_flag_rate: Rate | None
    tests_listed: int
    tests_judged: int
    judged_rate: Rate | None


class KindTally(Struct, frozen=True):
    planted: int
    judged: int
    caught: int
    caught_before_second_question: int
    catch_rate: Rate | None


class Case(Struct, frozen=True):
    """A plant that was missed, or an unplanted test that was flagged, in `runs` of the runs."""

    path: str
    test: str
    kind: Kind | None
    runs: int
    # These two are for a flag.
    basis: Basis | None
    message: str | None


class Unjudged(Struct, frozen=True):
    cause: Cause
    tests: int
    # The first such test's.
    detail: str


class Figures(Tally, frozen=True):
    judge: Judge
    provider: str | None
    model: str | None
    runs: int
    before_second_question: Tally
    kinds: dict[Kind, KindTally]
    missed: list[Case]
    flagged_unplanted: list[Case]
    unjudged: list[Unjudged]
    # Tests that no figure counts, since they or their code are withheld from the model.
    withheld: int
    withdrawn: int
    unreadable_answers: int
    reasks: int
    plain_calls: int
    tool_loops: int
    # Of the tests that every run judged, the share that always got the same verdict. None for one run.
    agreement: Rate | None
    usage: Usage
    seconds: float
    advice: str


class Unmeasured(Struct, frozen=True):
    """A model about which the trial shows nothing."""

    judge: Judge
    provider: str
    model: str
    unjudged: list[Unjudged]
    withheld: int
    usage: Usage
    advice: str


def as_json(result: Figures | Unmeasured) -> dict[str, Any]:
    """Every entry has every key. Those of a model that was not measured are null."""
    return {"measured": isinstance(result, Figures), **dict.fromkeys(Figures.__struct_fields__), **to_builtins(result)}


def rate(hits: int, total: int, runs: int = 1) -> Rate | None:
    """Wilson's interval. Runs repeat the same tests, so they sharpen the share but do not enlarge the sample."""
    if not total:
        return None
    share, sample = hits / total, max(1, total / runs)
    spread = NormalDist().inv_cdf((1 + CONFIDENCE) / 2) ** 2 / sample
    middle = (share + spread / 2) / (1 + spread)
    margin = sqrt(spread * share * (1 - share) + spread**2 / 4) / (1 + spread)
    return Rate(round(share, 4), round(max(0.0, middle - margin), 4), round(min(1.0, middle + margin), 4))


def count(trial: Trial, advice: str) -> Figures:
    tests, runs = trial.tests, len(trial.runs)
    after = _tally(tests, runs, lambda one: one.flagged, lambda one: one.judged)
    by_kind = {kind: [one for one in tests if one.kind == kind] for kind in KINDS}
    return Figures(
        **asdict(after),
        judge=trial.judge,
        provider=trial.model.provider if trial.model else None,
        model=trial.model.model if trial.model else None,
        runs=runs,
        before_second_question=_tally(tests, runs, lambda one: one.first_flagged, lambda one: one.first_judged),
        kinds={kind: _kind_tally(plants, runs) for kind, plants in by_kind.items() if plants},
        missed=_cases([one for one in tests if one.kind and not one.flagged]),
        flagged_unplanted=_cases([one for one in tests if not one.kind and one.flagged]),
        unjudged=gaps_in(tests),
        withheld=trial.withheld,
        withdrawn=sum(one.first_flagged and not one.flagged and one.judged for one in tests),
        unreadable_answers=trial.counters.unreadable,
        reasks=trial.counters.reasks,
        plain_calls=trial.counters.plain_calls,
        tool_loops=trial.counters.tool_loops,
        agreement=_agreement(trial.runs),
        usage=trial.usage,
        seconds=round(trial.seconds, 2),
        advice=advice,
    )


def _tally(
    tests: Sequence[ReviewedTest],
    runs: int,
    is_flagged: Callable[[ReviewedTest], bool],
    is_judged: Callable[[ReviewedTest], bool],
) -> Tally:
    planted = [one for one in tests if one.kind]
    unplanted = [one for one in tests if not one.kind]
    caught, false_flags = sum(map(is_flagged, planted)), sum(map(is_flagged, unplanted))
    judged = sum(map(is_judged, tests))
    return Tally(
        planted=len(planted),
        caught=caught,
        catch_rate=rate(caught, len(planted), runs),
        unplanted=len(unplanted),
        false_flags=false_flags,
        # A test that was never judged could not be flagged, and must not make the judge look careful.
        false_flag_rate=rate(false_flags, sum(is_judged(one) or is_flagged(one) for one in unplanted), runs),
        tests_listed=len(tests),
        tests_judged=judged,
        judged_rate=rate(judged, len(tests), runs),
    )


def _kind_tally(plants: Sequence[ReviewedTest], runs: int) -> KindTally:
    caught = sum(one.flagged for one in plants)
    judged, at_first = sum(one.judged for one in plants), sum(one.first_flagged for one in plants)
    return KindTally(len(plants), judged, caught, at_first, rate(caught, len(plants), runs))


def _cases(tests: Sequence[ReviewedTest]) -> list[Case]:
    runs = Counter((one.path, one.test.id) for one in tests)
    cases = []
    for (path, test_id), one in {(one.path, one.test.id): one for one in tests}.items():
        finding = next(iter(one.test.findings), None)
        basis, message = (finding.basis, finding.message) if finding else (None, None)
        cases.append(Case(path, test_id, one.kind, runs[path, test_id], basis, message))
    return cases


def gaps_in(tests: Sequence[ReviewedTest]) -> list[Unjudged]:
    details: dict[Cause, list[str]] = {}
    for one in tests:
        if one.test.cause and not one.judged:
            details.setdefault(one.test.cause, []).append(one.test.detail)
    return [Unjudged(cause, len(found), found[0]) for cause, found in details.items()]


def _agreement(runs: Sequence[Sequence[ReviewedTest]]) -> Rate | None:
    if len(runs) < 2:
        return None
    judged = [same for same in zip(*runs, strict=True) if all(one.judged for one in same)]
    return rate(sum(len({one.test.verdict for one in same}) == 1 for same in judged), len(judged))
