"""The step for `try`: which failures its handlers swallow, and which handlers nothing forces to run."""

from testcritic.analysis import form
from testcritic.analysis.evidence import Doubt, Seen
from testcritic.analysis.flow.state import Cut, Flow, Variables, step
from testcritic.analysis.flow.traces import leaves_a_trace
from testcritic.analysis.form import Handler, Node
from testcritic.analysis.values import UNKNOWN, Value, of_kind
from testcritic.analysis.walk import Usage


@step(form.Try)
def attempt(flow: Flow, node: form.Try) -> Value:
    start, before = len(flow.seen), flow.variables.copy()
    if node.handlers:
        _run_with_handlers(flow, node, before)
    else:
        flow.run(node.body)
    if node.final:
        cut, flow.cut = flow.cut, None
        interrupt(flow, before, [*node.body, *node.otherwise, *(s for handler in node.handlers for s in handler.body)])
        pending = flow.seen[start:]
        flow.run(node.final)
        if flow.cut is not None and flow.cut.how == "return" and len(flow.seen) == start + len(pending):
            # Leaving a `finally` block drops the exception that was on its way.
            for seen in pending:
                if seen.live and seen.throws != form.RECORDED and not seen.incidental:
                    seen.doubt = Doubt("swallowed-check", seen.span, cause=flow.cut.span)
        flow.cut = flow.cut or cut
    return UNKNOWN


def interrupt(flow: Flow, before: Variables, body: list[Node]) -> None:
    """Keeps only the facts that hold wherever in `body` an exception comes."""
    flow.join(before)
    flow.forget(Usage(body).writes)


def _run_with_handlers(flow: Flow, node: form.Try, before: Variables) -> None:
    start, throws_before = len(flow.seen), flow.certain_throws
    flow.depth += 1
    flow.run(node.body)
    flow.withdraw(start, lambda seen: seen.provokes)
    tried, falls_through = flow.seen[start:], flow.cut is None and flow.certain_throws == throws_before
    if not _throws(flow.cut):
        flow.run(node.otherwise)
    else:
        flow.run_apart(node.otherwise)
    is_forced = not falls_through or any(seen.doubt is None for seen in flow.seen[start:])
    cuts, flow.cut = [flow.cut], None
    interrupt(flow, before, [*node.body, *node.otherwise])

    silent = []
    for handler in node.handlers:
        inside, cut = _run_handler(flow, handler)
        cuts.append(cut)
        if not any(seen.doubt is None for seen in inside) and not _throws(cut):
            silent.append(handler)
        elif not is_forced and not _is_hammering(flow) and (cut is None or cut.how == "return"):
            _mark_unforced(flow, handler, inside)
    flow.depth -= 1
    flow.cut = None if None in cuts else next((cut for cut in cuts if cut and cut.how != "skip"), cuts[0])
    _catch(flow, node, tried, [handler for handler in silent if not leaves_a_trace(flow, node, handler, tried)], start)


def _is_hammering(flow: Flow) -> bool:
    """A worker that tries again and again tolerates the error that it inspects, and does not expect it."""
    return flow.outer is not None and flow.depth > 1


def _throws(cut: Cut | None) -> bool:
    return cut is not None and cut.how in ("fail", "throw")


def _run_handler(flow: Flow, handler: Handler) -> tuple[list[Seen], Cut | None]:
    start, before = len(flow.seen), flow.variables.copy()
    if handler.name:
        flow.bind(handler.name, of_kind("error"))
    flow.run(handler.body)
    cut, flow.cut = flow.cut, None
    flow.join(before)
    return flow.seen[start:], cut


def _mark_unforced(flow: Flow, handler: Handler, inside: list[Seen]) -> None:
    """Only a handler that says what the exception must be expects one. The others say what it must not be."""
    for seen in inside:
        if type(seen.node) is form.Check:
            holds = seen.node.holds
            expects = type(holds) is not form.Not and getattr(holds, "op", "") not in ("!=", "not in", "is not")
        else:
            is_guarded = seen.depth > flow.depth
            expects = seen.kind == "helper" or (seen.kind == "failure" and seen.throws == form.RECORDED and is_guarded)
        if expects:
            seen.unforced = handler.span


def _catch(flow: Flow, node: form.Try, tried: list[Seen], swallowing: list[Handler], start: int) -> None:
    if any(form.ANY_ERROR in handler.catches for handler in swallowing):
        flow.muffled = node
    control_flow = []
    for seen in tried:
        handler = next((handler for handler in node.handlers if _catches(handler, seen.throws)), None)
        if handler is None or not seen.live:
            continue
        swallows = any(handler is silent for silent in swallowing)
        if seen.incidental and (seen.guard is flow.guard or seen.throws in handler.catches or not swallows):
            control_flow.append(seen)
        elif swallows:
            # A helper whose failure is caught by name may itself be what is under test.
            is_expected = seen.incidental or (seen.kind == "helper" and form.ANY_ERROR not in handler.catches)
            seen.doubt = Doubt("swallowed-check", seen.span, cause=handler.span, only_alone=is_expected)
        else:
            # The handler passes the failure on in a way of its own, which no outer handler is known to catch.
            seen.throws = form.RECORDED
    if control_flow:
        flow.withdraw(start, lambda seen: seen in control_flow)


def _catches(handler: Handler, throws: str) -> bool:
    if throws == form.RECORDED:
        return False
    return throws in handler.catches or (form.ANY_ERROR in handler.catches and throws not in handler.misses)
