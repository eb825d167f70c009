"""Runs the tests of one JavaScript or TypeScript file. Its runner starts once, and loads it afresh for each run."""

import os
import re
from collections.abc import Iterable, Sequence
from typing import Any

from testcritic.base.paths import folders_upward
from testcritic.languages.javascript import syntax
from testcritic.languages.javascript.frontend import Frontend
from testcritic.languages.javascript.listing import JavaScriptListing
from testcritic.languages.javascript.runners import UNKNOWN
from testcritic.proof.javascript.command import NODE, Command, commands_for, manifest_in
from testcritic.proof.javascript.probing import probed
from testcritic.proof.javascript.rewrite import is_typed
from testcritic.proof.javascript.session import Session
from testcritic.proof.javascript.subject import Subject
from testcritic.proof.javascript.survey import JavaScriptSurvey, is_for_compiler
from testcritic.proof.looks import seen_in
from testcritic.proof.options import ProofError
from testcritic.proof.plan import Plan, values_in
from testcritic.proof.processes import Events, last_lines, read_log
from testcritic.proof.records import Mutation, Observation, Outcome, Run, explained
from testcritic.proof.runner import Runner, unplaced_checks
from testcritic.results.types import TestResult

# What runners and compilers look for in each folder above a test.
_SETTINGS = ("package.json", "*.config.*", ".*rc*", "tsconfig*.json", "__snapshots__/*", "__mocks__/*")
# The agent ends a broken run by itself if it can, which spares a new start. It gets this much longer to do so.
_WINDING_DOWN_SECONDS = 1.0
_UNBROKEN = {"breakage": None, "forced": None, "way": True, "lenient": (), "observing": False}


class LanguageRunner(Runner):
    _session: Session | None = None

    @staticmethod
    def root_to_copy(path: str, root: str) -> str:
        """A package of a workspace needs the others, and the settings and packages that they share."""
        for folder in folders_upward(root):
            marks = (os.path.join(folder, name) for name in ("pnpm-workspace.yaml", "lerna.json"))
            if "workspaces" in manifest_in(folder) or any(map(os.path.isfile, marks)):
                return folder
        homes = [one for one in folders_upward(root) if os.path.isdir(os.path.join(one, "node_modules"))]
        homes = [one for one in homes if manifest_in(one) and one != os.path.expanduser("~")]
        # Without a workspace too, a repository's packages share what is installed and written at its top.
        tops = (one for one in homes if os.path.exists(os.path.join(one, ".git")))
        return next(tops, homes[0] if homes else root)

    @staticmethod
    def equality(check: str, actual: str, expected: str) -> str | None:
        is_deep = expected.startswith(("[", "{", "new "))
        if found := re.match(r"(t\.)?assert\b", check):
            return f"{found[0]}.{'deepStrictEqual' if is_deep else 'strictEqual'}({actual}, {expected})"
        if re.match(r"expect\(.*\)\s*(\.not)?\.to\.", check, re.DOTALL):
            return f"expect({actual}).to.{'deep.' * is_deep}equal({expected})"
        return f"expect({actual}).{'toEqual' if is_deep else 'toBe'}({expected})" if check[:7] == "expect(" else None

    async def start(self) -> None:
        scratch = self.scratch
        scratch.replace(self.source.path, self.source.text.encode())
        self._file = scratch.in_copy(self.source.path)
        # A front end of its own, since the editor's analysis uses the shared one on another thread.
        listing = Frontend().list_tests(self.source, self.options.project)
        assert isinstance(listing, JavaScriptListing)
        self._listing, self._written, plan = listing, self.written_tests(listing), Plan(self.source)
        self._surveys = {
            test.id: JavaScriptSurvey(self._written[test.id], test, plan, lambda _: None) for test in self.tests
        }
        self._text = probed(listing, plan.probes.values(), is_selecting=True).unchecked_text(self._file)
        self._subject = Subject(scratch, listing.context.module)
        # The tests that get a new process for each run, and what the last run was.
        self._unrepeatable: set[str] = set()
        self._was_broken, self._last_detail = False, ""
        for folder in folders_upward(os.path.dirname(self._file)):
            for pattern in _SETTINGS if len(folder) >= len(scratch.copy) else ():
                scratch.footprint.add("names", folder, pattern)
        title = None if listing.context.runner is UNKNOWN else listing.context.runner.title
        await self._connect(commands_for(self._file, scratch.copy, title, os.path.join(scratch.writable, "cache")))

    async def _connect(self, commands: Sequence[Command]) -> None:
        """Keeps the first command that loads the file."""
        problems = []
        for self._command in commands:
            await self._open(is_untouched=False)
            events, took = await self._turn([], self.options.timeout, False)
            outcome, detail = self._outcome(events, took, None)
            hindrances = self.scratch.take_hindrances(self._subject.variables if detail else (), detail)
            if events["declared"] and outcome not in ("failed", "timed_out"):
                # What the project was kept from as it was loaded may skip or fail any of its tests.
                self._early_hindrances = hindrances
                return
            if outcome == "timed_out":
                cure = explained(hindrances) or "Allow more with --timeout."
                raise ProofError(f"{self._command.runner} did not load the file in time. {cure}")
            cure = explained(hindrances) or "Check that the package's test script can run it."
            problems.append(f"{self._command.runner} cannot load the file. {cure} {detail}")
        raise ProofError(problems[0])

    async def _open(self, is_untouched: bool) -> None:
        def text_of(path: str) -> str | None:
            if path != self._file:
                return None if is_untouched else self._subject.text_of(path)
            return probed(self._listing, (), is_selecting=True).unchecked_text(path) if is_untouched else self._text

        await self.close()
        self._session = Session(self.scratch, self._command, self._file, text_of)

    async def close(self) -> None:
        session, self._session = self._session, None
        if session:
            await session.close()

    def keeps_loaded(self, path: str) -> bool:
        return path in self._subject.loaded

    async def run_untouched(self, test: TestResult) -> Run:
        await self._open(is_untouched=True)
        try:
            return (await self._ask(test, self.options.timeout))[0]
        finally:
            await self._open(is_untouched=False)

    async def _observe(self, test: TestResult) -> Observation:
        run, events = await self._unbroken(test, may_retry=True, observing=True)
        executed = self._subject.executed(events["reached"])

        def asks_environment(name: str) -> bool | None:
            return any(site.asks_environment() for site in executed[name]) if name in executed else None

        written = self._written[test.id]
        survey = JavaScriptSurvey(written, test, Plan(self.source, run.ran, values_in(events)), asks_environment)
        if run.outcome == "passed" and test.checks and all(is_for_compiler(written, one) for one in test.checks):
            run = Run("skipped", "its checks are about types, which only the compiler can judge")
        for kind, path in events["look"]:
            self.scratch.footprint.add(kind, path, "*" if kind == "names" else "")
        self.scratch.footprint.add_variables({"NODE_OPTIONS", "NODE_ENV", "TZ", *self._subject.variables})
        names = written.names.union(*written.full.declarations.values())
        return Observation(
            run,
            survey.looks,
            partial=any(outcome == "skipped" for outcome, _ in events["outcome"]),
            mutations=self._subject.mutations(events["reached"], names, self.source.excerpt(test.span)),
            value_facts=survey.value_facts,
            values=survey.values,
            own_errors=survey.looks.own_errors(),
        )

    async def _run(
        self, test: TestResult, seconds: float, mutation: Mutation | None, force: int | None, lenient: bool
    ) -> Run:
        assert self._session
        survey = self._surveys[test.id]
        request: dict[str, Any] = {"lenient": survey.exposed if lenient else ()}
        if mutation is None and force is None:
            return (await self._unbroken(test, may_retry=not self._was_broken, **request))[0]
        if mutation:
            site, how, is_early = mutation.key.split()
            path, way = os.path.join(self.scratch.copy, mutation.path), int(how) if how.isdigit() else how
            request["breakage"] = {"path": path, "site": int(site), "how": way, "early": is_early == "1"}
        elif force is not None and force in survey.forcings:
            request["forced"], request["way"] = survey.forcings[force]
        else:
            return Run("unchanged")
        if not self._session.is_waiting and test.id not in self._unrepeatable:
            # A first run in a process compiles the files, for which a broken one has no time.
            await self._turn([], self.options.timeout, False)
        last_detail = self._last_detail
        run = (await self._ask(test, seconds, **request))[0]
        self._was_broken = mutation is not None
        # The same crash twice: a stub or a server that broken code left behind would spoil every later run.
        is_suspect = (
            run.outcome == "failed" and not run.failed and run.detail == last_detail and self._session.is_waiting
        )
        if is_suspect and (await self._ask(test, self.options.timeout))[0].outcome != "passed":
            await self._session.stop()
        return run

    async def _unbroken(self, test: TestResult, may_retry: bool, **request: Any) -> tuple[Run, Events]:
        """A test that fails only in a process that has run it before gets a new one for each run.

        Straight after a broken run that failure stands, since the broken run may have failed for the same reason.
        """
        assert self._session
        is_reused, self._was_broken = self._session.is_waiting, False
        run, events = await self._ask(test, self.options.timeout, **request)
        # node:test is in a suite of ours even the first time.
        is_wrapped = self._command.runner == NODE and test.id not in self._unrepeatable
        if (is_reused or is_wrapped) and run.outcome in ("failed", "timed_out", "missing"):
            # A first run may have failed over what another test left behind.
            self._unrepeatable.update([test.id] if is_wrapped or not request.get("observing") else [])
            await self._session.stop()
            if may_retry:
                await self.scratch.restore()
                return await self._ask(test, self.options.timeout, **request)
        return run, events

    async def _turn(self, ids: list[str], seconds: float, is_last: bool, **request: Any) -> tuple[Events, float | None]:
        assert self._session
        asked = {**_UNBROKEN, **request, "tests": ids, "seconds": seconds, "isLast": is_last}
        limit = seconds if is_last or not asked["breakage"] else 2 * seconds + _WINDING_DOWN_SECONDS
        return await self._session.run(asked, limit, self.options.timeout)

    async def _ask(self, test: TestResult, seconds: float, **request: Any) -> tuple[Run, Events]:
        # A subtest runs only inside its test, whose passing says nothing of it.
        declared, own = self._listing.declared, self._listing.declared[test.id].call
        ids = [name for name, one in declared.items() if syntax.within(one.call, own) or syntax.within(own, one.call)]
        events, took = await self._turn(ids, seconds, test.id in self._unrepeatable, **request)
        outcome, detail = self._outcome(events, took, test)
        if outcome == "passed" and ids[0] != test.id and (why := dict(events["outcome"]).get("skipped")) is not None:
            outcome, detail = "skipped", why
        survey, ran, self._last_detail = self._surveys[test.id], frozenset(probe for (probe,) in events["ran"]), detail
        failed = {index for failure in events["failed"] for index in self._checks_behind(test, *failure)}
        reached = {index for index, route in survey.routes.items() if route[-1][1].probe in ran}
        if outcome == "failed":
            failed |= {index for index in reached if test.checks[index].kind == "failure"}
        if {kind for _, kind, _ in events["failed"]} == {"timeout"} and (missed := set(survey.signals) - reached):
            outcome, failed = "failed", missed
        gave = events["gave"][0][0] if events["gave"] else ""
        asked_for = () if outcome == "passed" else self._subject.variables
        hindrances = (*self.scratch.take_hindrances(asked_for, detail), *self._early_hindrances)
        run = Run(outcome, detail, took or seconds, ran, frozenset(failed), gave, hindrances, seen_in(events))
        return run, events

    def _outcome(self, events: Events, took: float | None, test: TestResult | None) -> tuple[Outcome, str]:
        if took is None:
            return "timed_out", ""
        details = dict(reversed(events["outcome"]))
        if not events["finished"] and "failed" not in details:
            said = re.sub(r"\x1b\[[\d;]*m|\n\s+at .*", "", read_log(self.scratch.log))
            return "failed", last_lines(said.replace(self.scratch.copy, self.scratch.root)) or "Node.js ended."
        if test and [test.id] not in events["declared"] and "failed" not in details:
            return "skipped", "the code that declares it does not run"
        wanted: Outcome
        for wanted in ("timed_out", "failed", "unchanged", "passed", "skipped"):
            if wanted in details:
                return wanted, details[wanted].replace(self.scratch.copy, self.scratch.root)
        return "missing", f"{self._command.runner} did not run it."

    def _checks_behind(
        self, test: TestResult, watch: int | None, kind: str, frames: list[tuple[str, int]]
    ) -> Iterable[int]:
        """`frames` are those of the project's files, innermost first."""
        # An assertion inside the code under test is a crash.
        if kind in ("crash", "timeout") or (frames and self._subject.holds(frames[0][0])):
            return []
        watched = [index for index, number in self._surveys[test.id].watches.items() if number == watch]
        among = watched or [index for index, check in enumerate(test.checks) if check.kind != "implicit"]
        lines = [line - is_typed(path) for path, line in frames if path == self._file]
        placed = next(filter(None, (_checks_on(line, test, among) for line in lines)), watched)
        if kind == "assertion":
            return placed or unplaced_checks(test)
        # Any other error may be one that the test's own stub throws.
        return [index for index in placed if test.checks[index].kind in ("failure", "helper")]


def _checks_on(line: int, test: TestResult, among: Iterable[int]) -> list[int]:
    """Of checks that are written inside each other, only the innermost."""
    spans = {index: span for index in among if (span := test.checks[index].span).line <= line <= span.end_line}
    fewest = min((span.end_line - span.line for span in spans.values()), default=0)
    return [index for index, span in spans.items() if span.end_line - span.line == fewest]
