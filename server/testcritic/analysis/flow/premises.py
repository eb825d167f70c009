"""Spares the checks that show something about a test's own data or mock before the test puts it to use."""

from functools import partial

from testcritic.analysis import form
from testcritic.analysis.evidence import Seen
from testcritic.analysis.flow.state import Flow
from testcritic.analysis.form import Node
from testcritic.analysis.walk import Usage, contains, nodes_after, walk


def watch_for_premise(flow: Flow, seen: Seen, check: form.Check | form.Call) -> None:
    doubt = seen.doubt
    if doubt is not None and (doubt.reason in ("constant", "unused") or doubt.subject == "empty"):
        flow.at_end.append(partial(_excuse_if_used, flow, seen, check))


def _excuse_if_used(flow: Flow, seen: Seen, check: form.Check | form.Call) -> None:
    if seen.doubt is None or seen.doubt.rule not in ("always-true", "mock-only"):
        return
    subjects = Usage([check.holds] if isinstance(check, form.Check) else check.arguments).reads
    later = nodes_after(flow.function.body, check)
    uses = [node.id for node in later if type(node) is form.Name]
    looks: list[Node] = [node.holds for node in later if type(node) is form.Check and not contains([node], form.Call)]
    only_looked_at = [node.id for node in walk(looks) if type(node) is form.Name]
    is_used = any(uses.count(name) > only_looked_at.count(name) for name in subjects)
    if is_used or subjects & (flow.captured | flow.volatile):
        seen.doubt, seen.excused = None, True
