"""Puts what the runs of one test showed into a judgement, findings and words."""

import os
from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from testcritic.analysis.outline.steps import Route, routes_to_checks
from testcritic.base.source import Edit, Span
from testcritic.base.wording import counted
from testcritic.languages import Sources
from testcritic.project.withholding import Withholding
from testcritic.proof.findings import DeadCheck, flaw_in, observed
from testcritic.proof.pointer import Settlement
from testcritic.proof.reach import find_obstacle, was_evaluated
from testcritic.proof.records import UNLISTED_CHECK, WRONG_VALUE, Mutation, Observation, explained
from testcritic.proof.runner import Runner
from testcritic.proof.search import Search
from testcritic.proof.weak.sign import Weakness
from testcritic.results.types import Breakage, Finding, Fix, TestResult
from testcritic.results.verdict import Attempt, Judgement

_UNNOTICED_SHOWN = 5
_DIFF_LINES = 8
_VALUE_SHOWN = 120
_NOTHING_TO_BREAK = (
    "No breakage changes anything in the code that it executes or the files that it reads. Code that runs at import "
    "or in an extension is left alone."
)
_STOPS = {
    "exhausted": "That is all there are in the code that it executes; a test that something does not happen, or of a "
    "constant, can survive them all.",
    "patience": "The search stops there; `testcritic prove` with a larger --timeout tries more.",
    "time": "The search ran out of time; `testcritic prove` with a larger --timeout has more.",
}


class Evidence(Struct, frozen=True):
    runner: Runner
    # With its dead checks.
    test: TestResult
    observation: Observation
    dead_checks: Sequence[DeadCheck]
    found: Search
    weakness: Weakness | None
    settlement: Settlement | None
    # Set for the cache, which may be uploaded: it gets no value, and no text of a file that is withheld.
    withholding: Withholding | None = None

    def for_keeping(self) -> "Evidence":
        return replace(self, withholding=self.runner.withholding)

    def judged(self) -> TestResult:
        test, settled = self.test, self.settlement
        caught = (settled.found.caught if settled else {}) | self.found.caught
        weak = list(self._weak_findings())
        said = flaw_in(test, tuple(caught)) or self._without_dead_check(tuple(caught), bool(weak))
        is_settled = settled and not settled.doubt
        proof = replace(
            said,
            evidence=(*self._about_checks(caught), *(() if caught else self._unnoticed())),
            note=settled.doubt if settled else "",
            guards=test.opinion.guards if test.opinion and is_settled else None,
            attempts=tuple(self._attempts()),
            stopped=self.found.stopped,
        )
        example = next(map(self._breakage, self.found.unnoticed), None) if said.says == "vacuous" else None
        findings = (replace(one, breakage=example) if one.basis == "execution" else one for one in test.findings)
        return replace(test, findings=tuple(findings)).judged(proof=proof, findings=weak)

    def _without_dead_check(self, live: tuple[int, ...], is_weak: bool) -> Judgement:
        if live or is_weak:
            return Judgement("weak" if is_weak else "sound", live=live)
        tried, hindered = self.found.tried, explained(self.observation.run.hindrances)
        detail = "" if self.observation.unbreakable else _NOTHING_TO_BREAK
        if tried:
            broken = "the one breakage" if tried == 1 else f"any of {tried} breakages"
            detail = f"No check failed under {broken}. {_STOPS[self.found.stopped]}"
        return Judgement(
            "unjudged", "inconclusive", " ".join(filter(None, (detail, self.observation.unbreakable, hindered)))
        )

    def _weak_findings(self) -> Iterator[Finding]:
        test, weakness = self.test, self.weakness
        flag = next((one for one in test.findings if one.basis == "model"), None)
        if flag and self.settlement and (mutation := self.settlement.confirmation):
            finding = observed("weak-test", f"still passes when {self._described(mutation)}", flag.span)
            yield replace(
                finding, message=f"{finding.message} {flag.message}", hint=flag.hint, breakage=self._breakage(mutation)
            )
        elif weakness:
            span = test.name_span if test.home else test.checks[weakness.check].span
            finding = observed("weak-test", self._fact(weakness), span)
            breakage = weakness.unnoticed and self._breakage(weakness.unnoticed)
            yield replace(
                finding, hint=weakness.hint or finding.hint, breakage=breakage, fix=self._stronger_check(weakness)
            )

    def _fact(self, weakness: Weakness) -> str:
        if not weakness.unnoticed:
            return weakness.fact
        passes = f"still passes when {self._described(weakness.unnoticed)}"
        fact = f"{weakness.fact}, and {passes}" if weakness.fact else passes
        if not (weakness.value and weakness.got) or self.withholding:
            return fact
        written = self.observation.looks.outline.test
        got = weakness.got if len(weakness.got) <= _VALUE_SHOWN else f"{weakness.got[:_VALUE_SHOWN]}…"
        return f"{fact}. Unbroken, {written.quoted(written.described(weakness.value).span)} is {got}"

    def _stronger_check(self, weakness: Weakness) -> Fix | None:
        """It pins what the code does now, so a person has to see that the value is right."""
        is_literal = weakness.got and not any(sign in weakness.got for sign in "<…")
        if not (weakness.value and is_literal) or self.withholding or self.test.home:
            return None
        outline = self.observation.looks.outline
        source, guard = outline.test.source, outline.placed[weakness.check].guard
        span = guard[0].span if guard else self.test.checks[weakness.check].span
        actual = source.excerpt(outline.test.described(weakness.value).span)
        is_alone = not guard or guard[1]
        text = is_alone and self.runner.equality("" if guard else source.excerpt(span), actual, weakness.got)
        return Fix(f"Check that it is {weakness.got}", (Edit(span, text),)) if text else None

    def _path(self, mutation: Mutation) -> str:
        return os.path.join(self.runner.scratch.root, mutation.path)

    def _is_withheld(self, mutation: Mutation) -> bool:
        return bool(self.withholding and self.withholding.reason(self._path(mutation), self.runner.source.path))

    def _described(self, mutation: Mutation) -> str:
        if self._is_withheld(mutation):
            return "the code is broken"
        return mutation.description if self.withholding else mutation.with_value

    def _placed(self, mutation: Mutation) -> str:
        return f"{self._described(mutation)} ({mutation.path}:{mutation.line})"

    def _breakage(self, mutation: Mutation) -> Breakage | None:
        edit = mutation.shown
        if edit is None or self._is_withheld(mutation) or edit.span.end_line - edit.span.line >= _DIFF_LINES:
            return None
        source, span = Sources()[self._path(mutation)], edit.span
        if span.end_line > len(source.lines):
            return None
        value = mutation.gave if mutation.gave and not self.withholding else WRONG_VALUE
        text = edit.text.replace(WRONG_VALUE, f"<{value}>" if value[0].isalpha() and " " in value else value)
        after = Span(span.line, 0, span.line + text.count("\n"), 0)
        return Breakage(
            source.path, span.line, source.whole_lines(span), source.edited([Edit(span, text)]).whole_lines(after)
        )

    def _attempts(self) -> Iterator[Attempt]:
        for trial in (*(self.settlement.found.trials if self.settlement else ()), *self.found.trials):
            mutation, noticed = trial.mutation, tuple(sorted(trial.noticed))
            outcome = "noticed" if noticed else "unnoticed" if trial.run.outcome == "passed" else "crashed"
            yield Attempt(self._path(mutation), mutation.line, self._described(mutation), outcome, noticed)

    def _about_checks(self, caught: dict[int, Mutation]) -> Iterator[str]:
        routes = routes_to_checks(self.observation.body)
        dead_by_check = {index: dead_check for dead_check in self.dead_checks for index in dead_check.checks}
        for index, check in sorted(enumerate(self.test.checks), key=lambda pair: pair[1].span):
            name = "A check in a fixture or decorator" if check.kind == "implicit" else f"Line {check.span.line}"
            if dead_check := dead_by_check.get(index):
                yield dead_check.said_of(name)
            elif index in caught:
                yield f"{name} fails when {self._placed(caught[index])}."
            elif check.live and index in routes:
                yield f"{name} {self._undecided(index, routes[index])}."
        if UNLISTED_CHECK in caught:
            yield f"A check in a helper fails when {self._placed(caught[UNLISTED_CHECK])}."

    def _undecided(self, index: int, route: Route) -> str:
        ran, types, tried = self.observation.run.ran, self.observation.values.get(index), self.found.tried
        if not was_evaluated(route, self.test.checks[index], ran) and (obstacle := find_obstacle(route, ran)):
            return f"did not run, which may be intended: {obstacle.reason}"
        return f"ran{f' on {types}' if types else ''}" + (
            f", and survived {counted(tried, 'breakage')}" if tried else ""
        )

    def _unnoticed(self) -> Iterator[str]:
        unnoticed = self.found.unnoticed
        yield from (f"Unnoticed: {self._placed(mutation)}." for mutation in unnoticed[:_UNNOTICED_SHOWN])
        if len(unnoticed) > _UNNOTICED_SHOWN:
            yield f"Unnoticed: {len(unnoticed) - _UNNOTICED_SHOWN} more."
