"""A test's verdict, who judged it, why, and how to repair it."""

from collections.abc import Iterator

from lsprotocol import types

from testcritic.base.wording import counted
from testcritic.lsp.markup import fenced, labelled, prose
from testcritic.lsp.view import View
from testcritic.lsp.wording import CERTAINTY, summary_of, verdict_of
from testcritic.results.types import CheckSite, Finding, TestResult
from testcritic.results.verdict import Basis

MOST_CHECKS = 8
MOST_HEIRS = 3


def hover_at(view: View, position: types.Position) -> types.Hover | None:
    """Answers on a test's header, on a finding, and at the start of any line of a test.

    The names inside a test's body are left to the language's own server, whose hover ours would crowd.
    """
    line = position.line + 1
    tests = view.tests_at(line)
    findings = view.findings_on(line, line)
    if tests and (findings or line <= tests[0].name_span.end_line or _is_in_first_word(view, position)):
        is_shared = len(tests) > 1
        blocks = [block for test in _distinct(view, tests) for block in _about_test(view, test, is_shared)]
    else:
        blocks = []
    blocks += [block for test, one in findings if test not in tests for block in _about_finding(one, None)]
    if not blocks:
        return None
    if not view.result.was_read:
        blocks.insert(0, prose(summary_of(view)))
    return types.Hover(contents=types.MarkupContent(kind=types.MarkupKind.Markdown, value="\n\n".join(blocks)))


def explanation_of(view: View, test: TestResult) -> str:
    """The hover's gist on one line, for a message."""
    findings = [f"Line {finding.span.line}: {finding.message} {finding.hint}" for finding in test.findings]
    live = sum(check.live for check in test.checks)
    checks = [f"It has {counted(live, 'live check')}."] if live and not findings else []
    unread = ["The model has not read it."] if _awaits_model(view, test) else []
    parts = [f"{test.id}: {verdict_of(view, test)}.", test.detail, *findings, *checks, *test.evidence, *unread]
    return " ".join(filter(None, parts))


def _awaits_model(view: View, test: TestResult) -> bool:
    """Beside a proof, the lack of an opinion is not worth a mention."""
    return test.id in view.unread and test.basis != "execution"


def _is_in_first_word(view: View, position: types.Position) -> bool:
    text = "".join(view.source.lines[position.line : position.line + 1])
    indent = len(text) - len(text.lstrip())
    keyword = len("assert") if text.startswith("assert ", indent) else 0
    return position.character <= indent + keyword


def _distinct(view: View, tests: list[TestResult]) -> list[TestResult]:
    """One heir of an inherited test for each verdict, the flagged ones first."""
    by_verdict: dict[str, TestResult] = {}
    for test in sorted(tests, key=lambda test: not test.findings):
        by_verdict.setdefault(verdict_of(view, test), test)
    return list(by_verdict.values())[:MOST_HEIRS]


def _about_test(view: View, test: TestResult, is_shared: bool) -> Iterator[str]:
    stale = " (before the last edits)" if view.carried_over else ""
    yield f"**testcritic: {verdict_of(view, test)}**{stale}"
    if is_shared:
        yield fenced(test.id)
    if test.id in view.waiting:
        yield "It is judged when you save it by hand, edit elsewhere, or pause for ten seconds."
    if test.detail:
        # A failure's detail may quote the endpoint.
        yield prose(test.detail) if test.complete else fenced(test.detail)
    for finding in test.findings:
        yield from _about_finding(finding, test.basis)
    if test.evidence:
        yield labelled("**What execution saw:**", fenced("\n".join(test.evidence)))
    if test.verdict in ("sound", "dead_check") and (live := [check for check in test.checks if check.live]):
        more = [f"and {len(live) - MOST_CHECKS} more"] if len(live) > MOST_CHECKS else []
        shown = [_about_check(view, test, check) for check in live[:MOST_CHECKS]]
        yield labelled(f"**{counted(len(live), 'live check')}:**", fenced("\n".join(shown + more)))
    if _awaits_model(view, test):
        yield "The model has not read this text of the test yet."


def _about_finding(finding: Finding, heading: Basis | None) -> Iterator[str]:
    """Names the judge only where the heading does not."""
    shown = prose if finding.basis == "analysis" else fenced
    certainty = "" if finding.basis == heading else f" ({CERTAINTY[finding.basis]})"
    yield labelled(f"**Line {finding.span.line}**, `{finding.rule}`{certainty}:", shown(finding.message))
    if finding.hint:
        yield labelled("**To repair it:**", shown(finding.hint))


def _about_check(view: View, test: TestResult, check: CheckSite) -> str:
    if check.kind == "implicit":
        return "in a fixture, hook or decorator"
    if test.home and test.home.path != view.source.path:
        return f"line {check.span.line} of the file that it is inherited from"
    lines = view.source.lines[check.span.line - 1 : check.span.line]
    return f"line {check.span.line}: {''.join(lines).strip()[:80]}"
