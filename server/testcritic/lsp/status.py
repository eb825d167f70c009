"""A file's state and its tests, for an editor that has a status bar and a view of the tests."""

from typing import Any

from testcritic.critic.providers.errors import ErrorKind
from testcritic.lsp.view import View
from testcritic.lsp.wording import CAUSES, failure_of, judges_of, summary_of, title_of, verdict_of
from testcritic.results.types import TestResult

# The group of the findings that belong to no test.
_OTHER = "other"
_MODEL_LABELS: dict[ErrorKind | None, str] = {
    "unreachable": "model offline",
    "missing_model": "model not found",
    "server_error": "model's server failed",
    "timeout": "model timed out",
    "auth": "key refused",
    "quota": "quota used up",
    "rate_limit": "rate limit reached",
    "budget": "over budget",
    "too_large": "too large for the model",
    "cloud_model": "model is not local",
}


def status_of(view: View | None, is_working: bool) -> dict[str, Any]:
    if view is None:
        return {"state": "notReviewed"}
    result, findings = view.result, list(view.result.all_findings())
    groups = [{"id": state, "title": title_of(state), "count": count} for state, count in view.counts.items()]
    groups += [{"id": _OTHER, "title": "Other findings", "count": len(result.findings)}] if result.findings else []
    groups += [] if result.listed else [{"id": "unlisted", "title": "Files not read in full", "count": 1}]
    return {
        "version": view.version,
        "state": "ready",
        "tests": len(result.tests),
        "findings": len(findings),
        "warnings": sum(finding.severity == "warning" for finding in findings),
        "unjudged": view.counts["unjudged"],
        "unread": len(view.outcome.unread),
        "groups": groups,
        "summary": summary_of(view),
        **dict.fromkeys(("label", "problem", "cause", "kind", "firstSteps")),
        **_trouble(view),
        **({"state": "working"} if is_working else {}),
    }


def _trouble(view: View) -> dict[str, Any]:
    """The worst thing that keeps the review from being whole."""
    result = view.result
    if not result.listed:
        label = "partly read" if result.partly_listed else "syntax error" if result.error_line else "file not read"
        return {"state": "unlisted", "label": label, "problem": result.problem}
    if view.outcome.settings_problem:
        return {"state": "badSettings", "label": "wrong setting", "problem": view.outcome.settings_problem}
    if not view.failures:
        return {}
    of_proofs = [test for test in view.failures if test.proof and test.proof.cause == test.cause]
    failures = of_proofs or view.failures
    common = {"problem": failure_of(view, failures), "cause": failures[0].cause}
    if of_proofs:
        return {"state": "proofFailed", "label": "proof failed", **common}
    kind, steps = view.trouble.kind, view.trouble.first_steps
    first_steps = steps and {
        "needs": steps.needs,
        "hasOllama": view.trouble.has_ollama,
        "choices": [{"id": one.id, "command": one.command} for one in steps.choices],
    }
    label = _MODEL_LABELS.get(kind) or CAUSES[failures[0].cause or "model_unavailable"].removeprefix("the ")
    label = "model not pulled" if steps and kind == "missing_model" else label
    cures = {"firstSteps": first_steps, "takesKey": view.trouble.takes_key}
    return {"state": "modelFailed", "label": label, "kind": kind, **cures, **common}


def rows_of(view: View) -> list[dict[str, Any]]:
    """Lines count from 0."""

    def row(test: TestResult) -> dict[str, Any]:
        state = view.state_of(test)
        judge = "" if state in ("waiting", "ignored", "outdated") else judges_of(test)
        details = (verdict_of(view, test), test.detail, *(finding.message for finding in test.findings))
        summary = "\n".join(filter(None, details))
        return {"group": state, "name": test.id, "line": test.line - 1, "judge": judge, "summary": summary}

    others = [
        {"group": _OTHER, "name": one.rule, "line": one.span.line - 1, "judge": one.basis, "summary": one.message}
        for one in view.result.findings
    ]
    return [*map(row, view.result.tests), *others]
