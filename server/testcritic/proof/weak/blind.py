"""Every check is loose, or has the code under test on both sides, and ordinary wrong values get past them all."""

import re
from collections.abc import Collection, Sequence
from functools import cached_property

from testcritic.excuses.execution import claims_no_more, is_about_races
from testcritic.ir import form
from testcritic.proof.records import WRONG_VALUE, Run, Trial
from testcritic.proof.weak.sights import NUMBER, Sight
from testcritic.proof.weak.sign import Sign, Weakness

# Hardly any check lets these through, so noticing one shows little.
_EXTREME = re.compile(
    r"""None|null|nil|undefined|NaN|0(\.0)?|-[\d.]+|b?(''|"")|\[\]|\{\}|\(\)|set\(\)|new \w+\(\[\]\)"""
)
# That a thing is there may be all that the code has to decide.
_ABOUT_PRESENCE = ("presence", "key", "field")


class Blind(Sign):
    @property
    def needs_every_breakage(self) -> bool:
        return bool(self._sights)

    def _is_refuted_by(self, trial: Trial) -> bool:
        """A check has noticed an ordinary value."""
        kinds = {sight.kind for sight in self._sights}
        # A list of statuses, or a range from 0, catches a number that we made up, and lets every real one through.
        if ("choice" in kinds or kinds >= {"size", "bound"}) and not trial.mutation.is_slip:
            return False
        extremes = [_is_extreme(text, one.real) for one, text in self._changed(trial.run) if one.check in trial.noticed]
        return bool(extremes) and not any(extremes)

    def find(self, trials: Sequence[Trial], again: Run) -> Weakness | None:
        # There is nothing to pin down in a value that differs from run to run.
        if any(self.looks.texts(sight.value, again.saw) != sight.real for sight in self._sights):
            return None
        passed = [one for one in trials if one.run.outcome == "passed" and self._changed(one.run)]
        if not passed or any(map(self._is_refuted_by, trials)) or self._is_narrow(trials, passed):
            return None
        telling = min(passed, key=lambda one: (not self._is_ordinary(one.run), self.least_telling(one)))
        if not (telling.mutation.is_slip or self.is_called(telling.mutation)):
            # A made-up value, far from what the test calls, says little about what the test is for.
            return None
        sight = self._changed(telling.run)[0][0]
        return Weakness(sight.check, "", telling.mutation, sight.value, min(sight.real) if len(sight.real) == 1 else "")

    def _is_narrow(self, trials: Sequence[Trial], passed: Sequence[Trial]) -> bool:
        """Slips that leave nothing where there should be something may be what it is there to catch."""
        checks = {sight.check for sight in self._sights}
        caught = sum(one.mutation.is_slip for one in trials if one.noticed & checks)
        # Some field of a rich object changes with nearly any slip.
        if any("<" in text for sight in self._sights for text in sight.real):
            return caught > 0
        missed = [
            one.mutation for one in passed if WRONG_VALUE not in one.mutation.description and self._is_ordinary(one.run)
        ]
        is_about_presence = any(sight.kind in _ABOUT_PRESENCE for sight in self._sights)
        return caught >= max(len(missed), 1) and (is_about_presence or not any(map(self.is_called, missed)))

    def _changed(self, run: Run) -> list[tuple[Sight, str]]:
        return [(one, text) for one in self._sights for text in sorted(self.looks.texts(one.value, run.saw) - one.real)]

    def _is_ordinary(self, run: Run) -> bool:
        return any(not _is_extreme(text, sight.real) for sight, text in self._changed(run))

    @cached_property
    def _sights(self) -> list[Sight]:
        """Empty if any check pins something down, or the test's name claims no more than it checks."""
        each = [self.sights.of(index) for index in self.checks]
        found = [sight for sights in each for sight in sights or ()]
        is_excused = any(claims_no_more(self.test.id, sight.kind) for sight in found)
        if None in each or is_excused or is_about_races(self.written.names):
            return []
        # That an object is there is only the way to its fields.
        owners = {self.written.root(sight.value) for sight in found if type(sight.value) is form.Attr}
        return [sight for sight in found if type(sight.value) is not form.Name or sight.value.id not in owners]


def _is_extreme(text: str, real: Collection[str]) -> bool:
    if all(map(NUMBER.fullmatch, (text, *real))) and float(text) > 10 * max(map(float, real)) + 100:
        return True
    return bool(_EXTREME.fullmatch(text))
