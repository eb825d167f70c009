"""Runs the tests of one Python file through the agent."""

import os
import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from testcritic.languages.python.frontend import Frontend
from testcritic.project.root import ROOT_MARKERS
from testcritic.proof.looks import seen_in
from testcritic.proof.options import ProofError, ProofOptions
from testcritic.proof.plan import Plan, values_in
from testcritic.proof.processes import Events
from testcritic.proof.python.definitions import DEFINED, may_define, of_definitions
from testcritic.proof.python.mutations import Change, changes_in, replacement
from testcritic.proof.python.session import Session, find_interpreter
from testcritic.proof.python.subject import Modules, Subject, SubjectFunction
from testcritic.proof.python.survey import PythonSurvey
from testcritic.proof.records import UNLISTED_CHECK, Mutation, Observation, Outcome, Run
from testcritic.proof.runner import Runner, unplaced_checks
from testcritic.proof.search import ranked
from testcritic.results.types import TestResult

_CODING = re.compile(r"\A((?:.*\n)?[ \t]*#.*?coding[:=][ \t]*)[-\w.]+")
_NOT_FORCED = (None, True)


class LanguageRunner(Runner):
    _session: Session | None = None

    @staticmethod
    def root_to_copy(path: str, root: str) -> str:
        """A project with no marker file has its tests' own folder as its root, which may lack the code."""
        while os.path.exists(os.path.join(root, "__init__.py")) or _is_bare_test_folder(root):
            if os.path.dirname(root) in (root, os.path.expanduser("~")):
                break
            root = os.path.dirname(root)
        return root

    @staticmethod
    def check_options(options: ProofOptions) -> None:
        root = options.project.root
        find_interpreter(options, LanguageRunner.root_to_copy(root, root))

    @staticmethod
    def equality(check: str, actual: str, expected: str) -> str | None:
        if check.startswith("self.assert"):
            return f"self.assertEqual({actual}, {expected})"
        operator = "is" if expected in ("True", "False", "None") else "=="
        return f"assert {actual} {operator} {expected}" if re.match(r"assert\b", check) else None

    async def start(self) -> None:
        self.scratch.replace(self.source.path, _CODING.sub(r"\1utf-8", self.source.text).encode())
        self._modules = Modules(self.scratch.copy, self.source.path)
        self._changes: dict[SubjectFunction, dict[str, Change]] = {}
        # The project's files that the last observed run had imported.
        self._imported: list[str] = []
        # The code that it executed only while it imported a module.
        self._at_import = Subject(self._modules, {})
        test_file = self.scratch.in_copy(self.source.path)
        # With the files that tests are inherited from, and those whose helpers they turn out to call.
        self._test_files = {test_file, *(self.scratch.in_copy(test.home.path) for test in self.tests if test.home)}
        # A front end of its own, since the editor's analysis uses the shared one on another thread.
        self._written = self.written_tests(Frontend().list_tests(self.source, self.options.project))
        by_source = {written.source: Plan(written.source) for written in self._written.values()}
        nothing = Subject(self._modules, {})
        self._surveys = {
            one.id: self._survey(one, by_source[self._written[one.id].source], nothing) for one in self.tests
        }
        plans = {self.scratch.in_copy(source.path): [*plan.probes.values()] for source, plan in by_source.items()}
        are_cases = all("::" in test.id for test in self.tests) and "pytest" not in self.source.text
        self._session = Session(self.scratch, self.options, test_file, {test_file: [], **plans}, are_cases)
        await self._session.start()

    async def close(self) -> None:
        if self._session:
            await self._session.close()

    def _survey(self, test: TestResult, plan: Plan, subject: Subject) -> PythonSurvey:
        return PythonSurvey(self._written[test.id], test, plan, subject, self._is_subject)

    def _is_subject(self, file: str) -> bool:
        return os.path.isabs(file) and file not in self._test_files and self._modules.is_subject(self._relative(file))

    async def _observe(self, test: TestResult) -> Observation:
        run, events = await self._ask(test, self.options.timeout, observing=True)
        called, at_import, imported = events["executed"][0] if events["executed"] else ({}, {}, [])
        lines = {file: [*called.get(file, ()), *at_import.get(file, ())] for file in (*called, *at_import)}
        subject = self._subject(test, lines)
        survey = self._survey(test, Plan(self._written[test.id].source, run.ran, values_in(events)), subject)
        only_at_import = {file: {*at_import[file]}.difference(called.get(file, ())) for file in at_import}
        self._at_import = self._executed(only_at_import)
        mutations = self._mutations_of(self._executed(called) if at_import else subject)
        self.scratch.footprint.add_files([*lines, *imported])
        self._imported = imported
        return Observation(
            run,
            survey.looks,
            partial=any(outcome == "skipped" for outcome, _ in events["outcome"]),
            mutations=ranked(mutations, survey.outline.test.names, self.source.path),
            value_facts=survey.value_facts,
            values=survey.values,
            own_errors=survey.looks.own_errors(),
            unbreakable=self._unbreakable(subject),
        )

    def _mutations_of(self, subject: Subject) -> Iterator[Mutation]:
        found = (change.mutation for one in subject.functions for change in self._changes_of(one).values())
        return (one for one in found if one.line in subject.lines[one.path])

    def last_resorts(self, test: TestResult) -> tuple[Mutation, ...]:
        names = self._written[test.id].names
        files = (file for file in self._imported if may_define(file, names) and self._is_subject(file))
        modules = filter(None, (self._modules.get(self._relative(file)) for file in files))
        defined = (one for module in modules for one in of_definitions(module, names))
        at_import = self._mutations_of(self._at_import)
        return (*ranked(defined, (), self.source.path), *ranked(at_import, names, self.source.path))

    def _unbreakable(self, subject: Subject) -> str:
        unread = (path for path in subject.lines if not self._modules.get(path))
        path = next((path for path in unread if os.path.exists(os.path.join(self.scratch.root, path))), "")
        cure = "Install testcritic with the Python version that the project uses."
        return path and f"It executes {path}, which the Python that runs testcritic cannot parse. {cure}"

    def _executed(self, lines: Mapping[str, Collection[int]]) -> Subject:
        return Subject(self._modules, {self._relative(file): lines[file] for file in filter(self._is_subject, lines)})

    def _subject(self, test: TestResult, lines: dict[str, list[int]]) -> Subject:
        subject, names = self._executed(lines), self._surveys[test.id].helpers
        helpers = [one for name in names for one in subject.by_name.get(name, ()) if one.holds_check]
        self._test_files |= {os.path.join(self.scratch.copy, helper.module.path) for helper in helpers}
        return self._executed(lines) if helpers else subject

    def _changes_of(self, function: SubjectFunction) -> dict[str, Change]:
        if function not in self._changes:
            self._changes[function] = {change.mutation.key: change for change in changes_in(function)}
        return self._changes[function]

    def _find(self, mutation: Mutation) -> tuple[SubjectFunction, Change]:
        module = self._modules.get(mutation.path)
        for function in module.functions if module else ():
            if function.name == mutation.function and (change := self._changes_of(function).get(mutation.key)):
                return function, change
        raise ProofError(f"{mutation.path} changed during the run. Try again.")

    async def run_untouched(self, test: TestResult) -> Run:
        return await self.run(test)

    async def _run(
        self, test: TestResult, seconds: float, mutation: Mutation | None, force: int | None, lenient: bool
    ) -> Run:
        survey = self._surveys[test.id]
        if force is not None and force not in survey.forcings:
            return Run("unchanged")
        request: dict[str, Any] = {"lenient": survey.exposed if lenient else []}
        if force is not None:
            request["forced"] = survey.forcings[force]
        if mutation is None:
            return (await self._ask(test, seconds, **request))[0]
        path = os.path.join(self.scratch.copy, mutation.path)
        if mutation.key.startswith(DEFINED):
            request["spoiled"] = (path, mutation.function, int(mutation.key.removeprefix(DEFINED)))
        else:
            function, change = self._find(mutation)
            request["replacement"] = (path, *replacement(function, change.edit))
        return (await self._ask(test, seconds, aborting=survey.exposed, **request))[0]

    async def _ask(self, test: TestResult, seconds: float, **request: Any) -> tuple[Run, Events]:
        assert self._session
        defaults = {"observing": False, "lenient": [], "aborting": [], "forced": _NOT_FORCED, "replacement": None}
        span = test.home.span if test.home else test.span
        # Where conditions choose among definitions of one name, pytest knows them all by one id.
        which = {"test": test.id.partition(" #")[0], "lines": (span.line, span.end_line)}
        events, took = await self._session.run({**which, **defaults, **request}, seconds)
        outcome, detail = _outcome(events) if took is not None else ("timed_out", "")
        ran = frozenset(probe for (probe,) in events["ran"])
        failed = frozenset(index for failure in events["failed"] for index in self._checks_behind(test, *failure))
        gave = events["gave"][0][0] if events["gave"] else ""
        hindrances = self._session.take_hindrances(detail)
        return Run(outcome, detail, took or seconds, ran, failed, gave, hindrances, seen_in(events)), events

    def _checks_behind(self, test: TestResult, watch: int, file: str, function: str) -> list[int]:
        survey = self._surveys[test.id]
        # An assertion inside the code under test is a crash, unless the test calls it as a helper.
        if self._is_subject(file) and not (function.startswith("assert") and function in survey.outline.test.names):
            return []
        if watch != UNLISTED_CHECK:
            return [index for index, number in survey.watches.items() if number == watch]
        return unplaced_checks(test)


def _outcome(events: Events) -> tuple[Outcome, str]:
    outcomes: tuple[Outcome, ...] = ("failed", "passed", "skipped") if events["finished"] else ("failed",)
    for wanted in outcomes:
        for outcome, detail in events["outcome"]:
            if outcome == wanted:
                return wanted, detail
    return ("missing", "Its runner did not collect it.") if events["finished"] else ("failed", "The interpreter died.")


def _is_bare_test_folder(folder: str) -> bool:
    is_marked = any(os.path.exists(os.path.join(folder, marker)) for marker in ROOT_MARKERS)
    return not is_marked and not {"test", "tests"}.isdisjoint(folder.split(os.sep)[-2:])
