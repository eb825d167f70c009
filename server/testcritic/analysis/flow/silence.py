"""Notes an `if` that tells right from wrong and then only prints, or does nothing."""

from functools import partial

from msgspec.structs import replace

from testcritic.analysis import form
from testcritic.analysis.evidence import Doubt, Seen
from testcritic.analysis.flow.state import Flow
from testcritic.analysis.form import Node
from testcritic.analysis.walk import unwrapped, walk

_COMPLAINTS = ("fail", "want", "expect", "wrong", "should", "mismatch", "error")
_TOLERANCE = ("as expected", "retrying", "will retry", "trying again", "waiting")


def watch_silent_branch(flow: Flow, node: form.Branch) -> None:
    statements = [unwrapped(statement) for statement in (*node.then, *node.otherwise)]
    logs = [statement for statement in statements if type(statement) is form.Log]
    exits = [s for s in statements if type(s) is form.Exit and s.how in ("return", "continue") and s.value is None]
    if len(logs) + len(exits) < len(statements) or (exits and not logs):
        return
    complaint = next((log for log in logs if any(word in log.text.lower() for word in _COMPLAINTS)), None)
    if logs and complaint is None and not _tests_for_mismatch(node.condition):
        return
    cause = (complaint or logs[0]).span if logs else None
    doubt = Doubt("silent-branch", node.span, "log" if logs else "empty", cause=cause, only_alone=True)
    seen = flow.record(node.span, "assertion", doubt=doubt)
    if complaint is not None and not exits and _reports_mismatch(complaint.text):
        flow.at_end.append(partial(_stand_beside_live_checks, flow, node, seen))


def _stand_beside_live_checks(flow: Flow, node: form.Branch, seen: Seen) -> None:
    """Unless the log only explains an outcome that is returned, or judged later."""
    flag = node.condition.operand if type(node.condition) is form.Not else node.condition
    is_judged_later = type(flag) is form.Name and flow.order.is_read_after([flag.id], node)
    is_judged_later |= _is_compared_again(flow, node)
    returns_outcome = any(value.constant is not None for value in flow.returned)
    if seen.doubt is not None and not seen.excused and not is_judged_later and not returns_outcome:
        seen.doubt = replace(seen.doubt, only_alone=False)


def _is_compared_again(flow: Flow, node: form.Branch) -> bool:
    own = next((inner for inner in walk([node.condition]) if type(inner) is form.Compare), None)
    later = (inner for inner in flow.order.after(node) if type(inner) is form.Compare)
    if own is None or form.Name not in (type(own.left), type(own.right)):
        return False
    return any((own.left, own.right) in ((again.left, again.right), (again.right, again.left)) for again in later)


def _reports_mismatch(text: str) -> bool:
    lowered = text.lower().lstrip()
    if lowered.startswith(("warn", "note", "todo")) or any(words in lowered for words in _TOLERANCE):
        return False
    names_both = "got" in lowered and ("want" in lowered or "expected" in lowered)
    return text.startswith("FAIL") or ", want " in lowered or "; want " in lowered or names_both


def _tests_for_mismatch(condition: Node) -> bool:
    """`i % 100 == 0` picks the rounds that print progress."""
    if type(condition) is form.Logic:
        return any(_tests_for_mismatch(operand) for operand in condition.operands)
    if type(condition) is form.Compare:
        return condition.op not in ("==", "is", "in") or condition.right == form.Const(None)
    return type(condition) is form.Not
