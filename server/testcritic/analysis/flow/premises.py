"""Spares the checks that show something about a test's own data or mock before the test puts it to use."""

from functools import partial

from testcritic.analysis import form
from testcritic.analysis.evidence import Seen
from testcritic.analysis.flow.state import Flow
from testcritic.analysis.walk import Usage


def watch_for_premise(flow: Flow, seen: Seen, check: form.Check | form.Call) -> None:
    doubt = seen.doubt
    if doubt is not None and (doubt.reason in ("constant", "unused") or doubt.subject == "empty"):
        flow.at_end.append(partial(_excuse_if_used, flow, seen, check))


def _excuse_if_used(flow: Flow, seen: Seen, check: form.Check | form.Call) -> None:
    if seen.doubt is None or seen.doubt.rule not in ("always-true", "mock-only"):
        return
    subjects = Usage([check.holds] if isinstance(check, form.Check) else check.arguments).reads
    if flow.order.is_used_after(subjects, check) or any(
        name in flow.captured or name in flow.volatile for name in subjects
    ):
        seen.doubt, seen.excused = None, True
