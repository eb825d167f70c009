"""Asks about tests, and doubts every flag with a second question."""

from collections.abc import AsyncIterator, Sequence

from msgspec.structs import replace

from testcritic.analysis.slice import Snippet
from testcritic.critic import requests
from testcritic.critic.answers import BadAnswer, read_explained, read_findings
from testcritic.critic.circuit_breaker import CircuitBreaker
from testcritic.critic.ladder import Ladder, failure
from testcritic.critic.opinions import Counters, Failure, ModelVerdict, Opinion, Outcome
from testcritic.critic.plan import Question
from testcritic.critic.providers import Json, ProviderError

Answered = list[tuple[Question, Outcome]]

_WITHDRAWN = Opinion(withdrawn=True)


class TwoPassAsker:
    def __init__(self, breaker: CircuitBreaker, counters: Counters, sentence: Json) -> None:
        self._breaker = breaker
        self._ladder = Ladder(breaker, counters)
        self._sentence = sentence

    async def examine(self, batch: Sequence[Question]) -> AsyncIterator[Answered]:
        """Yields outcomes as they are settled, so that a cancelled review keeps what it has paid for."""
        first = list(zip(batch, await self._first_verdicts(batch), strict=True))
        yield [
            (question, verdict if isinstance(verdict, Failure) else Opinion())
            for question, verdict in first
            if not _is_flag(verdict)
        ]
        for question, verdict in first:
            if _is_flag(verdict):
                yield [(question, await self._doubt(question))]

    async def examine_file(self, file: Snippet) -> tuple[list[Opinion], int] | Failure:
        """The findings in a file whose tests are not listed, and how many entries had to be dropped."""
        try:
            entries = await self._ladder.answer(requests.unkeyed_request(file, self._sentence), read_findings)
        except (ProviderError, BadAnswer) as error:
            return failure(error)
        written = {number for number, line in enumerate(file.text.split("\n"), 1) if line.strip()}
        usable = [entry for entry in entries if entry and (entry.verdict == "sound" or entry.line in written)]
        flags = {entry.line: entry for entry in usable if entry.verdict != "sound"}
        opinions = [Opinion(flag.verdict, line - 1, flag.reason, flag.hint) for line, flag in sorted(flags.items())]
        return opinions, len(entries) - len(usable)

    async def _first_verdicts(self, batch: Sequence[Question]) -> list[ModelVerdict | Failure]:
        try:
            return list((await self._ladder.verdicts(requests.keyed(batch))).values())
        except ProviderError as error:
            if error.kind != "too_large" or len(batch) == 1:
                return [failure(error)] * len(batch)
        # The window is smaller than we were told, or this source takes more tokens than most.
        middle = len(batch) // 2
        return await self._first_verdicts(batch[:middle]) + await self._first_verdicts(batch[middle:])

    async def _doubt(self, question: Question) -> Outcome:
        if question.needs_no_check:
            return _WITHDRAWN
        if question.unseen:
            # No second answer could make the flag stand.
            return Opinion("vacuous")
        try:
            request = requests.second_request(question, self._sentence, await self._breaker.window())
            return await self._ladder.answer(request, lambda text: _second_opinion(question, text))
        except (ProviderError, BadAnswer) as error:
            return replace(failure(error), flagged=True)


def _is_flag(verdict: ModelVerdict | Failure) -> bool:
    return verdict in ("vacuous", "dead_check")


def _second_opinion(question: Question, reply: str) -> Opinion:
    answer = read_explained(reply)
    if answer.verdict == "sound":
        return _WITHDRAWN
    cited = None if answer.line is None else question.check_at(answer.line)
    if answer.line is not None and cited in question.open_checks:
        return Opinion(answer.verdict, answer.line - question.definition.line, answer.reason, answer.hint)
    if answer.verdict == "vacuous":
        return Opinion("vacuous", None, answer.reason, answer.hint)
    if cited is None:
        raise BadAnswer("unreadable_answer", "called a check dead on a line that holds none")
    # Analysis has already reported that check, or excused it.
    return _WITHDRAWN
