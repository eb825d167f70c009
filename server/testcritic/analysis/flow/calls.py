"""Steps for calls, closures and helpers, and the summaries that they rest on."""

from copy import copy

from msgspec.structs import replace

from testcritic.analysis import form
from testcritic.analysis.evidence import Doubt, Seen, Summary
from testcritic.analysis.flow.checks import prove
from testcritic.analysis.flow.mocks import call_mock, new_mock
from testcritic.analysis.flow.premises import watch_for_premise
from testcritic.analysis.flow.state import STEPS, Cut, Flow, step
from testcritic.analysis.flow.summaries import HelperSummaries, summarise
from testcritic.analysis.values import UNKNOWN, VARIES, Value, of_kind
from testcritic.analysis.walk import Usage, contains
from testcritic.languages.base import Listing
from testcritic.source import Span


def summarise_test(test: form.Function, listing: Listing) -> Summary:
    flow = Flow(test, HelperSummaries(listing))
    flow.is_test = True
    return summarise(flow)


@step(form.Call)
def call(flow: Flow, node: form.Call) -> Value:
    callee = UNKNOWN if node.callee is None else STEPS[type(node.callee)](flow, node.callee)
    if callee.run is not None:
        start = len(flow.seen)
        result = callee.run(node.span, [flow.evaluate(argument) for argument in node.arguments], True)
        if type(callee.run) is _Helper:
            callee.run.prove_arguments(node)
            for seen in flow.seen[start:]:
                watch_for_premise(flow, seen, node)
        return result
    if node.arguments:
        flow.hand_over(node.arguments)
    if callee.root is not None:
        return call_mock(callee)
    if not node.kind:
        return UNKNOWN
    return Value("bool", verdict=True) if node.pure and node.kind == "bool" else of_kind(node.kind)


@step(form.Await)
def wait(flow: Flow, node: form.Await) -> Value:
    value = flow.evaluate(node.value)
    if value.run is not None and value.kind != "function":
        return value.run(None, [], True)
    flow.lose(value)
    return value if value.echo is not None else UNKNOWN


def _callable(run: "_Callee") -> Value:
    return Value("function", VARIES, True, "kind", "function", tracked=True, run=run)


@step(form.Helper)
def helper(flow: Flow, node: form.Helper) -> Value:
    return _callable(_Helper(flow, node))


@step(form.Function)
def closure(flow: Flow, node: form.Function) -> Value:
    callee = _Closure(flow, node)
    flow.at_end.append(callee.report_if_unused)
    return _callable(callee)


class _Callee:
    """A function that the analysis can read. Its checks go to the flow that is running when it is used."""

    def __init__(self, flow: Flow, span: Span, name: str) -> None:
        self.home, self.span, self.name = flow, span, name

    @property
    def flow(self) -> Flow:
        return self.home.top.running

    def load(self) -> tuple[form.Function, Summary]:
        raise NotImplementedError

    def checks(self, span: Span, arguments: list[Value]) -> list[Seen]:
        raise NotImplementedError

    def __call__(self, span: Span | None, arguments: list[Value], direct: bool) -> Value:
        function, summary = self.load()
        checks = self.checks(span or self.span, arguments) if summary.seen else []
        for argument in arguments:
            self.flow.lose(argument)
        if direct and function.deferred:
            return self._pending(span or self.span, function.deferred, summary, checks)
        return self._enter(span or self.span, summary, checks, direct)

    def _enter(self, span: Span, summary: Summary, checks: list[Seen], direct: bool) -> Value:
        flow = self.flow
        for seen in checks:
            if not direct:
                # Whoever calls it may expect an exception, and may do so outside any `try` that is open here.
                if seen.provokes:
                    continue
                seen.throws = form.RECORDED
            seen.depth += flow.depth
            seen.guard = seen.guard or flow.guard
            flow.seen.append(seen)
        if direct and summary.ends == "skip":
            flow.cut = Cut("skip", span)
        if direct and summary.ends == "throw" and flow.expecting is not None and type(self) is _Closure:
            flow.cut = Cut("throw", span)
        flow.certain_throws += direct and summary.ends in ("throw", "fail")
        returned = summary.returns
        if returned is None:
            return UNKNOWN
        return new_mock({}, handed_over=True) if returned.kind == "mock" else copy(returned)

    def _pending(self, span: Span, kind: str, summary: Summary, checks: list[Seen]) -> Value:
        """A coroutine, generator or promise: its checks count once something takes it."""
        flow, taken = self.flow, False

        def take(_: Span | None, __: list[Value], direct: bool) -> Value:
            nonlocal taken
            taken = True
            return self._enter(span, summary, [copy(seen) for seen in checks], direct)

        def report_if_dropped() -> None:
            if not taken and any(seen.live and not seen.incidental for seen in checks):
                rule = "detached-check" if kind == "promise" else "never-called"
                flow.record(span, "helper", doubt=Doubt(rule, span, f"dropped {kind}", self.name))

        flow.at_end.append(report_if_dropped)
        return Value(kind, VARIES, True, "kind", kind, tracked=True, run=take)


class _Helper(_Callee):
    def __init__(self, flow: Flow, node: form.Helper) -> None:
        super().__init__(flow, node.span, node.name)
        self.key = node.key

    def load(self) -> tuple[form.Function, Summary]:
        return self.home.helpers.summary(self.key)

    def prove_arguments(self, call: form.Call) -> None:
        function, summary = self.load()
        for name, argument in zip(function.parameters, call.arguments, strict=False):
            if name in summary.proves and type(argument) is form.Name:
                prove(self.flow, argument, summary.proves[name], call.span)

    def checks(self, span: Span, arguments: list[Value]) -> list[Seen]:
        """To the test, the call is the check."""
        function, summary = self.load()
        inner = self._judge_arguments(function, arguments) if summary.transparent else None
        inside = summary.seen if inner is None else inner
        checks = []
        for seen in inside:
            doubt = seen.doubt
            if doubt is not None and not doubt.helper:
                doubt = replace(doubt, helper=self.name, path=function.path, shared=any(s.live for s in inside))
            kind = "failure" if summary.ends == "fail" else "helper"
            kind = seen.kind if seen.kind in ("unknown", "remark") else kind
            guard, unforced = span if seen.incidental else None, seen.unforced and span
            checks.append(replace(seen, span=span, kind=kind, depth=0, guard=guard, doubt=doubt, unforced=unforced))
        return checks

    def _judge_arguments(self, function: form.Function, arguments: list[Value]) -> list[Seen] | None:
        if len(arguments) != len(function.parameters) or any(value.run is not None for value in arguments):
            return None
        known = [value for value in arguments if value is not UNKNOWN]
        if len(known) == len(set(map(id, known))) and not any(v.kind or v.origin or v.echo for v in known):
            return None
        flow = Flow(function, self.home.helpers)
        for name, value in zip(function.parameters, arguments, strict=True):
            flow.bind(name, value)
        seen = summarise(flow).seen
        if len(seen) != 1 or seen[0].incidental or (doubt := seen[0].doubt) is None:
            return None
        if doubt.rule in ("unreachable-check", "empty-loop"):
            # The caller has switched the check off, which is no flaw, but leaves this call without one.
            return []
        if doubt.reason in ("constant", "alternative") and _chooses_by_arguments(function):
            return None
        # What settled the argument is in the caller's file, not the helper's.
        return [replace(seen[0], doubt=replace(doubt, cause=None) if doubt.reason == "stale" else doubt)]


def _chooses_by_arguments(helper: form.Function) -> bool:
    """It guards its arguments, picks a result by them, or takes a flag that says whether its check applies."""
    return contains(helper.body, form.Exit) or (
        contains(helper.body, form.Logic) and contains(helper.body, form.Branch)
    )


class _Closure(_Callee):
    def __init__(self, flow: Flow, function: form.Function) -> None:
        super().__init__(flow, function.span, function.name)
        self.function = function
        self.summary: Summary | None = None
        self._at_definition = flow.variables.copy()

    def load(self) -> tuple[form.Function, Summary]:
        if self.summary is None:
            # What a recursive call sees.
            self.summary = Summary([])
            self.summary = self._summarise()
        return self.function, self.summary

    def _summarise(self) -> Summary:
        """Once for all calls, so it takes facts from outside only about variables that are never assigned again."""
        home, usage = self.home, Usage([self.function])
        top = home.top
        inner = Flow(self.function, home.helpers, home)
        own = set(self.function.parameters)
        shared = [name for name, count in usage.writes.items() if name not in own and top.usage.writes[name] > count]
        inner.volatile.update(shared)
        for name in (usage.reads - own) & self._at_definition.keys():
            value = self._at_definition[name]
            is_known = value.kind or value.origin
            is_stable = not value.tracked and value.root is None and value.size is None
            if is_known and is_stable and top.usage.writes[name] == 1:
                inner.variables[name] = value
        scope: Flow | None = home
        while scope is not None:
            scope.captured |= usage.reads - own
            for name in (usage.reads - own) & scope.variables.keys():
                value = scope.variables[name]
                if value.kind == "function" and value.run is not None and top.usage.writes[name] == 1:
                    inner.variables.setdefault(name, value)
                else:
                    scope.lose(value)
            scope.make_volatile(shared)
            scope = scope.outer
        outer, top.running = top.running, inner
        summary = summarise(inner)
        top.running = outer
        # Closures that each call the next one twice would double these at every level.
        summary.seen = list(
            {(seen.span, seen.kind, seen.throws, id(seen.doubt)): seen for seen in summary.seen}.values()
        )
        return summary

    def checks(self, span: Span, arguments: list[Value]) -> list[Seen]:
        return [copy(seen) for seen in self.load()[1].seen]

    def report_if_unused(self) -> None:
        if self.summary is not None:
            return
        for seen in self.load()[1].seen:
            if seen.kind not in ("unknown", "remark") and not seen.incidental and not seen.provokes:
                doubt = Doubt("never-called", seen.span, "closure", self.name, cause=self.span)
                self.home.seen.append(replace(seen, doubt=doubt))
