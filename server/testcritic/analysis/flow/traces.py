"""Decides whether later code could tell that a handler ran, as a retry loop or a list of errors can."""

from testcritic.analysis.evidence import CheckPath
from testcritic.analysis.flow.state import Flow
from testcritic.analysis.values import UNKNOWN
from testcritic.ir import form
from testcritic.ir.form import Handler, Node
from testcritic.ir.walk import Usage, unwrapped, walk

_ONLY_LOOK = (form.Check, form.Log, form.Fail)
_OUTCOMES = (form.Fail, form.Exit, form.Assign, form.Store)
_COMPOUND = (form.Branch, form.Loop, form.With, form.Try)


def leaves_a_trace(flow: Flow, node: form.Try, handler: Handler, tried: list[CheckPath]) -> bool:
    work = Usage([statement for statement in handler.body if not _only_looks(statement)])
    if (
        node.otherwise
        or handler.gives_result
        or (any(map(_leaves, walk(handler.body))) and any(type(n) in _OUTCOMES for n in flow.order.after(node)))
    ):
        return True
    if _is_the_last_word(flow, node, tried):
        own_lists = {name for name in _receivers(handler.body) if flow.variables.get(name, UNKNOWN).kind == "list"}
        is_passed_on = handler.name in work.reads and work.reads - {handler.name} != (own_lists or None)
        return is_passed_on or any(type(inner) is form.Store for inner in walk(handler.body))
    if handler.name in work.reads:
        return True
    cut_short = _from_first_check(node.body, tried)
    if any(map(_is_visible, walk([*cut_short, *handler.body]))) or any(map(_leaves, walk(cut_short))):
        return True
    skipped = [s for index, s in enumerate(cut_short) if type(s) in _COMPOUND or index]
    skipped = [statement for statement in skipped if not _only_looks(statement)]
    touched = {*work.reads, *work.writes, *Usage(skipped).writes, *_receivers(skipped)}
    if flow is not flow.top:
        return bool(touched & flow.top.usage.reads)
    # A helper's caller may look at whatever it passed in.
    given = () if flow.is_test else flow.function.parameters
    return not touched.isdisjoint(given) or flow.order.is_read_after(touched, node)


def _is_the_last_word(flow: Flow, node: form.Try, tried: list[CheckPath]) -> bool:
    """Nothing runs after it that could fail, also in a later round. A `while` loop could fail by never ending."""
    if not flow.is_test or node.final or flow.captured or next(flow.order.after(node), None) is not None:
        return False
    if not flow.depth:
        return True
    is_alone = all(path in tried for path in flow.paths)
    return is_alone and not any(type(inner) is form.Loop and inner.over is None for inner in walk(flow.function.body))


def _only_looks(statement: Node) -> bool:
    return type(unwrapped(statement)) in _ONLY_LOOK or (type(statement) is form.Exit and statement.is_ignored)


def _is_visible(node: Node | Handler) -> bool:
    return type(node) is form.Store or (type(node) is form.Exit and node.value is not None and not node.is_ignored)


def _leaves(node: Node | Handler) -> bool:
    return type(node) is form.Exit and node.how != "skip"


def _from_first_check(body: list[Node], tried: list[CheckPath]) -> list[Node]:
    """The statements that a failed check would cut short."""
    spans = {path.span for path in tried}
    for index, statement in enumerate(body):
        if any(getattr(node, "span", None) in spans for node in walk([statement])):
            return body[index:]
    return body


def _receivers(statements: list[Node]) -> set[str]:
    """The variables whose methods are called, as in `passed.append(case)`."""
    callees = [node.callee for node in walk(statements) if type(node) is form.Call]
    return Usage([callee for callee in callees if type(callee) is form.Attr]).reads
