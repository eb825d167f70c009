"""Plans the probes of a JavaScript test, and reads them in the light of its last observed run."""

import re

from msgspec.structs import replace

from testcritic.analysis.outline.origins import Executed
from testcritic.analysis.outline.outliner import Outline
from testcritic.analysis.outline.steps import checks_in, routes, routes_to_checks
from testcritic.analysis.outline.written import WrittenTest
from testcritic.excuses.names import is_about_trouble
from testcritic.ir import form
from testcritic.ir.walk import without_negation
from testcritic.languages.javascript.vocabulary import CHECKING_NAME
from testcritic.proof.looks import Looks
from testcritic.proof.plan import Plan
from testcritic.proof.value_probes import ValueProbes
from testcritic.results.types import CheckSite, TestResult

_ABOUT_TYPES = re.compile(r"(expectTypeOf|assertType|expectType)\b|assert\w*<.*>\(\s*(true|false)\s*\)$", re.DOTALL)


def is_for_compiler(written: WrittenTest, check: CheckSite) -> bool:
    return bool(_ABOUT_TYPES.match(written.source.excerpt(check.span)))


def _is_about_literals(check: form.Check) -> bool:
    """With a matcher that is not modelled, as in `expect(false).to.be.true()`, it can only mark a place."""
    claim = without_negation(check.holds)[0]
    return type(claim) is form.OpaqueValue and {type(part) for part in claim.parts} == {form.Const}


def outline_of(written: WrittenTest, test: TestResult, plan: Plan, executed: Executed = lambda _: None) -> Outline:
    """It gives no place to a check that is not written in order to run."""

    markers = {node.span for node in written.nodes if type(node) is form.Check and _is_about_literals(node)}

    def is_placed(check: CheckSite) -> bool:
        text = written.source.excerpt(check.span)
        if check.kind == "helper" and len(test.checks) > 1:
            # Such as a `delay()` that can be told to reject.
            return bool(CHECKING_NAME.match(text.partition("(")[0].rpartition(".")[2]))
        is_marker = check.kind != "failure" and (check.span in markers or re.match(r"\w+\.fail\(", text))
        return not (is_marker or is_for_compiler(written, check))

    checks = [check if is_placed(check) else replace(check, kind="implicit") for check in test.checks]
    outline = Outline(written, checks, plan, executed)
    for index, route in routes_to_checks(outline.body).items():
        arm, check = route[-1][0], outline.placed[index].nodes[-1:]
        # `if (error) return done(error)`, and a `catch` that denies its error, fail whenever they are reached.
        is_on_error = arm.kind == "handler" or (check and is_about_trouble(written.names_in(check[0])))
        if arm.meaning == "neutral" and is_on_error and outline.conditions.may_fail_outright(check):
            arm.meaning = "anomaly"
    # A function with no check may be sent as text to a worker or a browser, where no probe could run.
    for route in routes(outline.body):
        if any(arm.kind == "callback" and not checks_in(arm.steps) for arm, _ in route):
            for part in route[-1]:
                plan.probes.pop(part.probe, None)
    return outline


class JavaScriptSurvey:
    def __init__(self, written: WrittenTest, test: TestResult, plan: Plan, executed: Executed) -> None:
        self.outline = outline = outline_of(written, test, plan, executed)
        self.looks = Looks(outline, test, plan)
        self.routes = routes_to_checks(outline.body)
        values, placed = ValueProbes(outline, plan), {index: outline.placed[index] for index in self.routes}
        self.value_facts = {index: fact for index, check in placed.items() if (fact := values.fact(check))}
        self.values = {index: types for index, check in placed.items() if (types := values.types(check))}
        # For each check: the probe that watches it, and the probe and the way that force it to fail.
        self.watches = {
            index: plan.at("watch", check.statement) for index, check in placed.items() if check.stands == "whole"
        }
        # Those that fail by not being reached, as a `done()` in a listener does.
        ways = {node.span for node in written.nodes if type(node) is form.WayToFail}
        self.signals = [index for index in placed if test.checks[index].span in ways]
        self.forcings: dict[int, tuple[int, bool]] = {}
        for index, check in placed.items():
            if check.guard:
                self.forcings[index] = plan.at("guard", check.guard[0].span), check.guard[1]
            elif index in self.watches and any(map(_throws, check.nodes[-1:])):
                self.forcings[index] = self.watches[index], True
        # The watches of the checks whose failure nothing in the test can catch.
        self.exposed = [
            watch
            for index, watch in self.watches.items()
            if not any(arm.kind == "trap" for arm, _ in self.routes[index])
        ]


def _throws(node: form.Node) -> bool:
    return type(node) is form.Check and node.throws != form.RECORDED
