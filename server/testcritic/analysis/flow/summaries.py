"""Runs a function to its end, and keeps the outcome for each helper."""

from msgspec.structs import replace

from testcritic.analysis import form
from testcritic.analysis.evidence import Seen, Summary
from testcritic.analysis.flow.state import Flow
from testcritic.analysis.values import ALWAYS_TRUE_KINDS, ANSWER, UNKNOWN, Constant, Value, Varies
from testcritic.languages.base import Listing
from testcritic.source import Span

_LONGEST_TRANSPARENT = 4


def summarise(flow: Flow) -> Summary:
    flow.run(flow.function.body)
    cut, flow.cut = flow.cut, None
    while flow.at_end:
        flow.at_end.pop()()
    if flow.fallbacks and not any(seen.live and seen.unforced is None for seen in flow.seen):
        start = len(flow.seen)
        for fallback in flow.fallbacks:
            flow.run([*fallback.body, *(fallback.lower() if fallback.lower else ())])
        flow.withdraw(start, lambda seen: seen.doubt is not None)
    summary = Summary(flow.seen)
    if not flow.left_early:
        if cut is not None and cut.how == "skip":
            summary.ends = "skip"
        elif any(seen.kind == "failure" and not seen.depth for seen in flow.seen):
            summary.ends = "fail"
        elif cut is not None and cut.how == "throw":
            summary.ends = "throw"
    if flow.is_test:
        summary.muffled = _muffler(flow)
    else:
        summary.returns = _returned(flow) if cut is not None else None
        if not flow.left_early and not flow.function.deferred:
            summary.proves = _proven_parameters(flow)
        summary.transparent = _is_transparent(flow)
    if flow.outer is None:
        # Flows and their values refer to each other. Freeing them now is far cheaper than leaving it to the collector.
        for member in flow.family:
            vars(member).clear()
    return summary


def _is_transparent(flow: Flow) -> bool:
    """One check of its own and little else, so that judging it anew for each call is cheap."""
    is_single = len(flow.seen) == 1 and flow.seen[0].live and flow.seen[0].kind != "helper"
    return is_single and len(flow.function.body) <= _LONGEST_TRANSPARENT


def _proven_parameters(flow: Flow) -> dict[str, Constant]:
    proven = {name: flow.variables.get(name, UNKNOWN).proven for name in flow.function.parameters}
    return {
        name: value for name, value in proven.items() if not isinstance(value, Varies) and flow.usage.writes[name] == 1
    }


def _returned(flow: Flow) -> Value | None:
    """Only what no caller can change: that it is an answer, a mock, or a value of an always-true kind."""
    values = flow.returned
    if not values:
        return None
    if all(value.verdict or isinstance(value.constant, bool) for value in values):
        varies = any(value.verdict for value in values) or len({value.constant for value in values}) > 1
        return ANSWER if varies and not flow.has_effects and not flow.seen else None
    kind = values[0].kind
    if any(value.kind != kind for value in values):
        return None
    if kind == "mock":
        return Value("mock")
    if all(value.truth for value in values) and (kind == "tuple" or kind in ALWAYS_TRUE_KINDS - {"object", "error"}):
        return Value(kind, truth=True, proof="kind", subject=kind)
    return None


def _muffler(flow: Flow) -> Span | None:
    if flow.muffled is None:
        return None
    work = [node for node in flow.function.body if type(node) not in (form.Assign, form.Implicit, form.Fallback)]
    return flow.muffled.handlers[0].span if len(work) == 1 and work[0] is flow.muffled else None


class HelperSummaries:
    """Summarises each helper once. Helpers that call each other in a cycle all get the checks of the whole cycle."""

    def __init__(self, listing: Listing) -> None:
        self._listing = listing
        # The helpers of this stack that are unfinished, or in a cycle with one that is.
        self._open: dict[int, tuple[form.Function, Summary]] = {}
        self._cycle_start = 0

    def summary(self, key: str) -> tuple[form.Function, Summary]:
        function = self._listing.helper(key)
        if function.summary is not None:
            return function, function.summary
        if id(function) not in self._open:
            self._summarise(function)
        if function.summary is not None:
            return function, function.summary
        provisional = self._open[id(function)][1]
        assert provisional.cycle is not None
        self._cycle_start = min(self._cycle_start, provisional.cycle)
        return function, provisional

    def _summarise(self, function: form.Function) -> None:
        position, outer_start = len(self._open), self._cycle_start
        self._open[id(function)] = function, Summary([], cycle=position)
        self._cycle_start = position + 1
        summary = summarise(Flow(function, self))
        summary.seen = _distinct(summary.seen)
        start, self._cycle_start = self._cycle_start, outer_start
        if start < position:
            self._open[id(function)] = function, replace(summary, cycle=start)
            return
        if start == position:
            # What is dead in a cycle would depend on where the analysis entered it.
            summary = Summary([seen for seen in summary.seen if seen.doubt is None])
        while len(self._open) > position:
            self._open.popitem()[1][0].summary = summary


def _distinct(checks: list[Seen]) -> list[Seen]:
    """One entry for each way in which a caller can treat them, so that chains of helpers do not multiply them."""
    live_spans = {seen.span for seen in checks if seen.live and seen.kind != "helper"}
    distinct: dict[object, Seen] = {}
    for seen in checks:
        doubt = seen.doubt
        if doubt is None:
            key: object = (seen.kind == "unknown", seen.throws, seen.incidental, seen.unforced is None)
            distinct.setdefault(key, replace(seen, node=None, inert=False, excused=False))
        elif seen.span not in live_spans or seen.kind == "remark":
            distinct.setdefault((doubt.rule, doubt.path, doubt.span), replace(seen, node=None))
    kept = list(distinct.values())
    if any(seen.doubt is None for seen in kept):
        return [seen for seen in kept if seen.doubt is None or not seen.doubt.only_alone]
    return kept
