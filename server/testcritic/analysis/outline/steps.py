"""The shape of a test: what must happen before each of its checks runs."""

from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

# What it says about the code under test that an arm is entered.
#   expected: it gave a certain value or type (`kind == "break"`), something to loop over, or called back.
#   neutral: cannot be told from the condition (`if result`, `n > 0`).
#   anomaly: something went wrong (`got != want`, `err != nil`), so the arm is not meant to run.
#   unrelated: nothing. The platform, the environment or the test's own table decides.
BranchMeaning = Literal["expected", "neutral", "anomaly", "unrelated"]
# A block is entered whenever its step runs. A trap is a block that may stop an exception: a `try` or a `with`.
ArmKind = Literal["branch", "loop", "callback", "handler", "block", "trap"]
# jump: `break` or `continue`. leave: a skip, a `goto`, or anything else that explains why the rest did not run.
StepKind = Literal["plain", "return", "jump", "leave"]
# Whether a branch's condition examines a value from the code under test, and by comparing it with another.
Judging = Literal["", "value", "mismatch"]


class Arm(Struct):
    """A list of steps that runs as a whole or not at all."""

    kind: ArmKind
    # The probe that fires when it is entered.
    probe: int
    steps: "list[Step]" = []
    meaning: BranchMeaning = "unrelated"
    # Why it is not entered, as in "`n > 0` was never true".
    why_not_entered: str = ""
    judges: Judging = ""

    @property
    def may_stop_failure(self) -> bool:
        return self.kind in ("callback", "trap")


class Step(Struct):
    """A statement."""

    line: int
    # The probe that fires when it runs.
    probe: int
    kind: StepKind = "plain"
    checks: list[int] = []
    arms: list[Arm] = []


# The steps that lead to a check, outermost first, each with the arm that it lies in.
Route = list[tuple[Arm, Step]]


def routes(arm: Arm) -> Iterator[Route]:
    """The route to every step in `arm`."""
    for step in arm.steps:
        yield [(arm, step)]
        for inner in step.arms:
            for route in routes(inner):
                yield [(arm, step), *route]


def routes_to_checks(body: Arm) -> dict[int, Route]:
    return {check: route for route in routes(body) for check in route[-1][1].checks}


def checks_in(steps: Sequence[Step]) -> set[int]:
    found = {check for step in steps for check in step.checks}
    return found.union(*(checks_in(arm.steps) for step in steps for arm in step.arms))
