"""One file's review in progress: what is settled, and what is still to be asked."""

from collections.abc import Callable, Mapping

from msgspec import Struct

from testcritic.critic.merge import merge
from testcritic.critic.opinion_cache import OpinionCache
from testcritic.critic.opinions import Opinion, Outcome, Withheld
from testcritic.critic.plan import Plan, Question
from testcritic.critic.two_pass import Answered
from testcritic.results.types import FileResult


class Progress(Struct, frozen=True):
    # Tests that the model has not read yet are as analysis left them.
    result: FileResult
    # Of the plan's questions, cached ones included.
    outcomes: Answered
    total: int

    @property
    def done(self) -> int:
        return len(self.outcomes)


OnProgress = Callable[[Progress], object]


class FileReview:
    def __init__(self, plan: Plan, cache: OpinionCache, on_progress: OnProgress | None = None) -> None:
        self.result = plan.result
        self.outcomes: Answered = []
        self._total = len(plan.questions)
        self._cache = cache
        self._on_progress = on_progress
        # Tests that read the same, as the heirs of one test often do, are asked about once.
        self._waiting: dict[str, list[Question]] = {}
        for question in plan.questions:
            self._waiting.setdefault(question.fingerprint, []).append(question)
        self._merge({name: found[0] for name, found in cache.recall(self._waiting).items() if found})
        self.cached = len(self.outcomes)
        self._merge({name: one.withheld for name, [one, *_] in self._waiting.items() if type(one.withheld) is Withheld})

    @property
    def unread(self) -> list[Question]:
        return [question for alike in self._waiting.values() for question in alike]

    @property
    def to_ask(self) -> list[Question]:
        return [alike[0] for alike in self._waiting.values()]

    def settle(self, answered: Answered) -> None:
        outcomes = {question.fingerprint: outcome for question, outcome in answered}
        self._cache.keep({name: [outcome] for name, outcome in outcomes.items() if isinstance(outcome, Opinion)})
        self._merge(outcomes)

    def _merge(self, outcomes: Mapping[str, Outcome]) -> None:
        settled = [(question, outcome) for name, outcome in outcomes.items() for question in self._waiting.pop(name)]
        if not settled:
            return
        if any(isinstance(outcome, Opinion) for outcome in outcomes.values()):
            self._cache.note_read(self.result.path)
        self.outcomes = [*self.outcomes, *settled]
        self.result = merge(self.result, settled)
        if self._on_progress:
            self._on_progress(Progress(self.result, self.outcomes, self._total))
