"""The model is asked about one text: its questions, and the answers as they come."""

import gc
from collections.abc import Callable, Iterable

from msgspec.structs import replace

from testcritic.base.source import Source
from testcritic.critic.opinions import Failure
from testcritic.critic.plan import Plan, Question, make_plan
from testcritic.lsp.document import Document
from testcritic.lsp.judgement_cache import TestKey, key_of
from testcritic.lsp.threads import FrontEndThread
from testcritic.lsp.view import ModelTrouble
from testcritic.pipeline.review import analyse, with_listing
from testcritic.project.settings import Settings
from testcritic.project.withholding import Withholding
from testcritic.results.types import FileResult, TestResult

# A keystroke waits for the prompts of at most this many tests.
_TESTS_AT_A_TIME = 4


class ModelRequest:
    def __init__(self, document: Document, source: Source, settings: Settings, plan: Plan) -> None:
        self.document = document
        self.source = source
        self.settings = settings
        self._plan = plan
        # The questions that have neither an answer nor a failure yet.
        self.unread = list(plan.questions)
        self.failures: list[TestResult] = []

    @classmethod
    async def prepare(
        cls,
        document: Document,
        source: Source,
        settings: Settings,
        front_end: FrontEndThread,
        wanted: Callable[[str], bool] | None,
    ) -> "ModelRequest":
        """`wanted` picks the tests by their ids. None takes them all."""
        if (known := document.listed) and known.source.text == source.text:
            # The document keeps the results but not the syntax tree, which the prompts need.
            analysed = await front_end.run(with_listing, source, settings, lambda _: known.result)
        else:
            analysed = await front_end.run(analyse, source, settings)
        withholding = Withholding()
        plan = await front_end.run(make_plan, analysed, (), withholding)
        ids = list(filter(wanted, dict.fromkeys(test.id for test in analysed.result.tests)))
        for start in range(0, len(ids), _TESTS_AT_A_TIME):
            part = await front_end.run(make_plan, analysed, ids[start : start + _TESTS_AT_A_TIME], withholding)
            plan = replace(part, questions=plan.questions + part.questions)
        document.prompt_dependencies |= withholding.dependencies.union(plan.dependencies)
        # The syntax tree is large and has cycles, and many files may be read before the collector comes to it.
        del analysed
        await front_end.run(gc.collect)
        return cls(document, source, settings, plan)

    @property
    def is_unkeyed(self) -> bool:
        """The file's language has no lister, so the model reads it whole."""
        return self._plan.unlisted is not None

    def key(self, question: Question) -> TestKey:
        return key_of(self.source, question.test)

    def plan_for(self, questions: Iterable[Question]) -> Plan:
        asked = tuple(questions)
        tests = tuple(question.test for question in asked)
        return replace(self._plan, result=replace(self._plan.result, tests=tests), questions=asked)

    def take(self, result: FileResult, failure: Failure | None = None) -> None:
        """Hands the answers in `result` to the document, unless they are from a model that it no longer uses."""
        document = self.document
        if document.model != self.settings.model:
            return
        if failure:
            from testcritic.critic.first_steps import first_steps, this_machine
            from testcritic.project.settings.model import takes_stored_key

            machine = this_machine()
            steps = first_steps(self.settings.model, failure.kind, machine)
            takes_key = takes_stored_key(self.settings.model.provider, self.settings.model.hosted)
            document.trouble = ModelTrouble(failure.kind, steps, machine.has_ollama, takes_key)
        if self.is_unkeyed:
            document.accept_unkeyed(self.source, result)
        answers = {(test.id, test.span): test for test in result.tests if test.opinion}
        unread = []
        for question in self.unread:
            if answer := answers.get((question.test.id, question.test.span)):
                document.opinions.record(self.source, question.test, answer)
                document.lapsed.discard(self.key(question))
                self.failures += [] if answer.complete else [answer]
            else:
                unread.append(question)
        self.unread = unread

    def drop_outdated(self) -> None:
        """After the cached answers are taken, any other answer was about code that has since changed."""
        document = self.document
        if not self._plan.result.was_read:
            return
        unread = set(map(self.key, self.unread))
        # A failure is kept, since the test is still not judged.
        document.lapsed.update(document.opinions.forget(lambda key, test: key in unread and test.complete))
        keys = {key_of(self.source, test) for test in self._plan.result.tests}
        if document.listed:
            keys |= {key_of(document.listed.source, test) for test in document.listed.result.tests}
        document.opinions.forget(lambda key, _test: key not in keys)
        document.lapsed &= keys

    def edited_first(self) -> tuple[list[Question], list[Question]]:
        """The unread tests that the user has edited, and the other unread ones."""
        edited: list[Question] = []
        others: list[Question] = []
        for question in self.unread:
            (edited if self.document.was_edited(self.key(question)) else others).append(question)
        return edited, others
