"""A comparison whose branch is empty or only logs.

## Why it matters
The test sees the wrong result and passes all the same.

## Example
    if got != want {
        t.Logf("got %q, want %q", got, want)
    }

## Instead
Call `t.Errorf`.

## Not reported
A branch that skips the test. A lone log under a test for equality, which mostly picks the rounds that print progress.
A log in the place of the checks, for a missing value or a `select` that runs out of time, is only information.
"""

import re
from typing import Literal

from testcritic import excuses
from testcritic.excuses.types import Excuse
from testcritic.ir import effects, form
from testcritic.ir.walk import contains, is_nil, names_read, unwrapped, without_negation
from testcritic.results.types import Severity
from testcritic.rules.defect import Defect, Explanation


class SilentBranch(Defect, frozen=True):
    """Its `cause` is the log, unless the branch is empty."""

    UNFINISHED = True
    FIX = "fail instead of logging"
    EXCUSES = (
        *(excuses.NOTES_ENVIRONMENT, excuses.EXPLAINS_FAILURE, excuses.ANNOUNCES_SKIP, excuses.PROGRESS_LOG),
        *(excuses.JUDGED_LATER, excuses.TOLERATED, excuses.EXPECTS_NO_EXCEPTION, excuses.RUN_BY_HAND),
        *(excuses.NOTES_OUTCOME, excuses.UNCHECKED_ANYWAY),
    )

    # It prints both sides of a comparison that has failed, or follows a wrong error message, and the test goes on.
    shows_mismatch: bool = False
    # Its other arm has checks, which do not run if a value is missing or the time runs out.
    skips_checks: Literal["", "value", "time"] = ""

    def severity(self) -> Severity:
        return "information" if self.skips_checks else "warning"

    def excuses(self) -> tuple[Excuse, ...]:
        if self.skips_checks:
            return (excuses.NOTES_ENVIRONMENT, excuses.ANNOUNCES_SKIP, excuses.TOLERATED, excuses.UNCHECKED_ANYWAY)
        vague = (excuses.PROGRESS_LOG, excuses.EXPECTS_NO_EXCEPTION)
        return tuple(excuse for excuse in self.EXCUSES[:-1] if not (self.shows_mismatch and excuse in vague))

    def explain(self, cause: str) -> Explanation:
        if self.skips_checks:
            event = "the time runs out" if self.skips_checks == "time" else "the value is missing"
            return Explanation(
                f"If {event}, the checks of the other branch do not run, and nothing fails.", "Report a failure here."
            )
        if self.cause is None:
            return Explanation(
                "This comparison cannot fail the test: its branch is empty.", "Report a failure in the branch."
            )
        return Explanation(
            f"This comparison cannot fail the test: its branch only logs, with `{cause.partition('(')[0]}`.",
            "Report a failure instead of logging.",
            "This only logs.",
        )


def find(branch: form.Branch, is_in_test: bool) -> SilentBranch | None:
    """An `if` that tells right from wrong, and then only prints or does nothing."""
    statements = [unwrapped(statement) for statement in (*branch.then, *branch.otherwise)]
    logs = [statement for statement in statements if type(statement) is form.Log]
    exits = [s for s in statements if type(s) is form.Exit and s.how in ("return", "continue") and s.value is None]
    if len(logs) + len(exits) < len(statements) or (exits and not logs):
        return None
    if not logs:
        return SilentBranch(span=branch.span)
    comparison, negated = without_negation(branch.condition)
    if type(comparison) is form.Compare and comparison.op in ("==", "!=", "is", "is not", "like"):
        is_failed = negated == (comparison.op in ("==", "is", "like"))
        arm = [unwrapped(statement) for statement in (branch.then if is_failed else branch.otherwise)]
        telling = [log for log in arm if type(log) is form.Log and _prints_both_sides(log, comparison)]
        if telling:
            return SilentBranch(span=branch.span, cause=telling[0].span, shows_mismatch=not exits)
    # A helper that starts or stops something sorts its errors in this way, to log the unusual ones.
    if is_in_test and _misses_in_message(comparison, negated) and not branch.otherwise:
        return SilentBranch(span=branch.span, cause=logs[0].span, shows_mismatch=not exits)
    if _tests_for_mismatch(branch.condition):
        return SilentBranch(span=branch.span, cause=logs[0].span)
    return SilentBranch(span=branch.span, cause=logs[-1].span) if branch.otherwise else None


def find_skipping(branch: form.Branch) -> SilentBranch | None:
    """`if !found { t.Log(…) } else { …checks… }`."""
    missing = branch.condition.operand if type(branch.condition) is form.Not else None
    is_skipping = type(missing) is form.Name and missing.kind == "bool" and effects.may_check(branch.otherwise)
    return SilentBranch(skips_checks="value", span=branch.span) if is_skipping else None


def _misses_in_message(search: form.Node, negated: bool) -> bool:
    """`!strings.Contains(err.Error(), want)`."""
    return negated and type(search) is form.Compare and search.op in ("in", "like") and contains([search], form.Message)


def _prints_both_sides(log: form.Log, comparison: form.Compare) -> bool:
    printed = names_read(*log.parts)

    def is_printed(side: form.Node) -> bool:
        if type(side) is form.Const:
            is_in_text = re.search(rf"(?<![\w%.]){re.escape(str(side.value))}(?!\w)", log.text) is not None
            return side.value not in (None, "") and (side in log.parts or is_in_text)
        variables = names_read(side)
        return bool(variables) and variables <= printed

    return is_printed(comparison.left) and is_printed(comparison.right)


def _tests_for_mismatch(condition: form.Node) -> bool:
    """`i % 100 == 0` picks the rounds that print progress."""
    if type(condition) is form.Logic:
        return any(map(_tests_for_mismatch, condition.operands))
    if type(condition) is form.Compare:
        return condition.op not in ("==", "is", "in", "like") or is_nil(condition.right)
    return type(condition) is form.Not
