"""Compares tests with their former selves, and words what they have lost."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property, partial
from itertools import groupby, pairwise, takewhile
from operator import is_not, itemgetter
from typing import TypeVar

from msgspec.structs import replace

from testcritic.adoption.code import Code, likeness
from testcritic.adoption.demands import DEPRECATION, Demand, Strength, how_looser
from testcritic.adoption.elsewhere import Elsewhere
from testcritic.adoption.git import Diff
from testcritic.adoption.portrait import Checks, Portrait
from testcritic.base.source import Span
from testcritic.base.wording import listed
from testcritic.pipeline.ignore_comments import EVERY_RULE
from testcritic.pipeline.policy import plain_finding
from testcritic.results.fingerprint import own_name
from testcritic.results.types import Finding, Related
from testcritic.rules.added_ignore import AddedIgnore
from testcritic.rules.added_skip import AddedSkip
from testcritic.rules.defect import Defect
from testcritic.rules.deleted_test import DeletedTest
from testcritic.rules.gutted_test import GuttedTest
from testcritic.rules.loosened_check import LoosenedCheck
from testcritic.rules.removed_check import RemovedCheck

T = TypeVar("T")
# By the file's present path.
Portraits = Mapping[str, Sequence[Portrait]]
# The file, the test's id or "" for the file itself, and the finding.
Loss = tuple[str, str, Finding]

_LONGEST_QUOTE = 100
_MOST_NAMED = 3
_A_FEW = 2
# The lines above a check that are taken to lead up to it.
_STEPS = 3
# Those that may be its whole case.
_CASE = 25
# More candidates than this are a rewrite, and pairing them would take long.
_MOST_PAIRS = 250_000
_PRINTS = re.compile(r"(?i)\b(?:p?print|log|console|debug)")
_VERIFIES = re.compile(r"(?i)assert|check|verif|valid|expect|ensure|require|must|compare|match|same|equal")


def losses(before: Portraits, after: Portraits, diff: Diff) -> Iterator[Loss]:
    old = [(path, one) for path, portraits in before.items() for one in portraits]
    new = [(path, one) for path, portraits in after.items() for one in portraits]
    helpers = {demand.place.path for _, one in new for demand in one.demands}
    pairs = _take_equal(old, new, lambda item: (item[0], item[1].test.id))
    pairs += _take_equal(old, new, lambda item: item[1].body.key)
    follows = {
        id(second): first.test.id
        for files in (before, after)
        for one in files.values()
        for first, second in pairwise(one)
    }

    def kinship(first: tuple[str, Portrait], second: tuple[str, Portrait]) -> float:
        (old_path, was), (path, now) = first, second
        is_in_place = old_path == path and follows.get(id(was)) == follows.get(id(now))
        is_namesake = _title(was) == _title(now)
        return likeness(was.body.subject, now.body.subject) + 0.25 * is_in_place + 0.4 * is_namesake - 0.65

    pairs += _take_alike(old, new, kinship)
    new_checks = (demand.code for _, one in new for demand in one.demands if not demand.helper)
    elsewhere = Elsewhere(diff, {*before, *after, *helpers}, new_checks)
    former = {id(now): was for (_, was), (_, now) in pairs}

    @cache
    def grown(path: str) -> list[tuple[Portrait | None, Code]]:
        """The former self and the work of each test that now states more."""
        touched = ((former.get(id(now)), now) for now in after.get(path, ()) if now.checks)
        return [(was, now.work) for was, now in touched if now.extent > (was.extent if was else 0)]

    def is_restated(path: str, was: Portrait) -> bool:
        """Whether the code changed, and another test now says more about the same calls.

        The first alone excuses nothing: to break the code and drop the check is the very thing to report.
        """
        if not elsewhere.edits_the_code:
            return False
        return any(map(was.work.shares_calls_with, (work for other, work in grown(path) if other is not was)))

    for (_, was), (path, now) in pairs:
        pair = _Pair(path, was, now, elsewhere, partial(is_restated, path, was))
        # The findings on a test's name heed a comment anywhere in it.
        ignored = {rule for comment in now.ignores for rule in comment.rules}
        found = (one for one in pair.findings() if ignored.isdisjoint((one.rule, EVERY_RULE)))
        yield from ((path, now.test.id, finding) for finding in (*found, *_added_ignores(path, was, now)))
    for path, now in new:
        yield from ((path, now.test.id, finding) for finding in _added_ignores(path, None, now))
    was_focused = {id(now) for (_, was), (_, now) in pairs if was.test.is_focused}
    for path, portraits in after.items():
        focused = [one for one in portraits if one.test.is_focused]
        if focused and was_focused.isdisjoint(map(id, focused)):
            yield path, focused[0].test.id, plain_finding(AddedSkip(span=focused[0].test.name_span, is_focus=True))
    for path, group in groupby(old, itemgetter(0)):
        missed = _missed(path, [was for _, was in group], after.get(path, ()), elsewhere)
        if not (tests := [was for was in missed if not is_restated(path, was)]):
            continue
        # It is shown at the end of the nearest test above that is still there.
        above = takewhile(partial(is_not, tests[0]), before[path])
        ends = {one.test.id: one.test.span.end_line for one in after.get(path, ())}
        line = [1, *(ends[one.test.id] for one in above if one.test.id in ends)][-1]
        had = (one for test in tests for one in test.demands)
        checks = [one.code for one in had if not (one.helper or one.is_guard)]
        names = tuple(one.test.id for one in tests)
        finding = plain_finding(DeletedTest(span=Span(line, 0, line, 0), tests=some(names), checks=_quotes(checks[:1])))
        yield path, "", replace(finding, lost_tests=names)


def _title(portrait: Portrait) -> str:
    return own_name(portrait.test.id).rpartition(" > ")[2]


def _missed(path: str, deleted: list[Portrait], left: Sequence[Portrait], elsewhere: Elsewhere) -> Iterator[Portrait]:
    """Those of a file's deleted tests that leave their code with less of a test."""
    bodies = {one.body.key for one in left}
    able = [one for one in deleted if one.checks and one.checks.can_fail and one.body.key not in bodies]
    wholes = ((one, Code(f"{one.header.text}\n{one.work.text}", one.body.path)) for one in able)
    orphans = [one for one, whole in wholes if not elsewhere.went_with_its_code(whole, path, is_whole=True)]
    # Not every test of a feature names it.
    if 2 * len(orphans) > len(able):
        changed = frozenset[str]().union(*(one.body.words | one.header.words for one in left if one.checks))
        for was in orphans:
            if not (elsewhere.has_twin(_title(was), was.body, path) or elsewhere.is_written_anew(was.body, changed)):
                yield was


class _Pair:
    def __init__(
        self, path: str, was: Portrait, now: Portrait, elsewhere: Elsewhere, is_restated: Callable[[], bool]
    ) -> None:
        self._path, self._was, self._now = path, was, now
        self._elsewhere, self._is_restated = elsewhere, is_restated

    def findings(self) -> Iterator[Finding]:
        was, now = self._was, self._now
        old, new = was.checks, now.checks
        if was.test.skipped or (old and old.cause == "skipped"):
            return
        is_skipped = now.test.skipped or bool(new and new.cause == "skipped")
        skips = [[*one.switches, *(one.checks.skips if old and new and one.checks else ())] for one in (was, now)]
        if is_switched := is_skipped or len(skips[1]) > len(skips[0]):
            _take_equal(skips[0], skips[1], lambda skip: skip.code.key)
            by = _quotes([one.code for one in skips[1][:1]])
            finding = plain_finding(AddedSkip(span=now.test.name_span, by=by, is_always=is_skipped))
            shared = skips[1][0].shared if skips[1] else None
            yield replace(
                finding,
                origin=shared,
                related=(Related(shared, "It holds for each test that it reaches."),) if shared else (),
            )
        if old and new and not is_switched and not new.rules and (wait := self._lost_wait(old, new)):
            yield plain_finding(RemovedCheck(span=now.test.name_span, checks=_quotes([wait]), lost="wait"))
        # The mark that expects a failure is no check.
        if old and new and old.can_fail and not is_skipped and (old.demands or not was.switches):
            is_as_meant = old.expects_no_error and new.expects_no_error and not new.rules
            if new.can_fail or is_as_meant or self._may_still_check(old, new):
                yield from () if is_switched else (*self._weaker_checks(old, new), *self._lost_rows())
            elif not new.rules or new.rules - {rule for comment in now.ignores for rule in comment.rules}:
                yield from self._gutted([one.code for one in old.demands if not one.is_call])

    def _lost_wait(self, old: Checks, new: Checks) -> Code | None:
        """Only where the checks stay, and the test has gained no other way to wait."""
        was, now = self._was.body.key, self._now.body.key
        waits_anew = any(
            now.count(f" {word} ") > was.count(f" {word} ") for word in ("await", "return", "yield", "done")
        )
        if len(new.waits) >= len(old.waits) or waits_anew or self._novelty > _A_FEW:
            return None
        lost = (one for one in old.waits if now.count(one.key) < was.count(one.key))
        has_late_check = any(one.is_in_callback for one in new.demands)
        for wait in lost:
            awaited = wait.key.partition(" await ")[2]
            if awaited in now if awaited else has_late_check:
                return wait
        return None

    def _gutted(self, checks: list[Code]) -> Iterator[Finding]:
        outlived = [
            one
            for one in checks
            if DEPRECATION.search(one.bare) and self._elsewhere.went_with_its_code(one, self._path)
        ]
        if not checks or outlived != checks:
            yield plain_finding(GuttedTest(span=self._now.test.name_span, checks=_quotes(checks)))

    def _may_still_check(self, old: Checks, new: Checks) -> bool:
        """Code that cannot be read holds no check if the test only used its value."""
        # What a fixture asserts may only guard its own work, so another may take its place.
        has_new_fixture = (
            new.cause == "opaque" or not old.demands
        ) and not self._now.header.words <= self._was.header.words
        is_unread = any(old.unknowns.get(what, True) for what in new.unknowns)
        return has_new_fixture or is_unread or (not new.rules - {"no-check"} and any(self._handovers(new)))

    def _handovers(self, new: Checks) -> Iterator[str]:
        """The functions that are new to the test, and are given what its checks looked at. Each may be a helper."""
        looked_at = self._taken_out(self._was.body.text.split("\n")).names
        known = self._was.body.words.union(new.helpers, *(one.code.words for one in new.demands))
        for callee, code in self._now.body.steps():
            name = callee.rpartition(".")[2]
            if not (name in known or _PRINTS.search(callee)):
                given = Code(" ".join(next((one.items for one in code.brackets()), ())), code.path)
                if f"{name}`" in new.detail or given.names & looked_at:
                    yield name

    def _weaker_checks(self, old: Checks, new: Checks) -> Iterator[Finding]:
        lost, gained = list(old.demands), list(new.demands)
        _take_equal(lost, gained, lambda one: (one.code.key, bool(one.condition)))
        # The call of a helper stands for its checks.
        helpers = {one.helper for one in new.demands}
        lost = [one for one in lost if not one.helper or one.helper in helpers]
        pairs = [(first, second, how_looser(first, second)) for first, second in _take_alike(lost, gained, _succession)]
        loosened = [(first, second, how) for first, second, how in pairs if how]
        rewritten = [(first, second) for first, second, how in pairs if not how and first.code.key != second.code.key]
        # These may do the work of what was lost.
        recast = [two for one, two in rewritten if two.strength > one.strength or two.code.names != one.code.names]
        spare = [one.code for one in (*gained, *recast) if one.is_firm]
        conditions = set[str]()
        for first, second, how in loosened:
            if first.code.key == second.code.key:
                is_quiet = bool(spare or recast) or self._novelty > _A_FEW or second.condition in conditions
                conditions.add(second.condition)
            else:
                is_quiet = any(one.names & first.code.names for one in spare) or self._is_explained(first)
            if not is_quiet:
                before, after = _contrasted(first.code, second.code)
                yield self._placed(LoosenedCheck(span=second.place.span, how=how, before=before, after=after), second)
        if not lost or spare or recast or self._may_check_otherwise(old, new) or self._is_restated():
            return
        if _takes_new_steps(old.helpers.values(), new.helpers.values()):
            lost = [one for one in lost if not one.helper]
        heirs = [second.code for _, second in rewritten]
        yield from self._removed([one for one in lost if not self._is_absorbed(one, heirs)], new)

    def _may_check_otherwise(self, old: Checks, new: Checks) -> bool:
        """A test that has been reworked cannot have its checks counted off."""
        return (
            (bool(new.demands) and _takes_new_steps([self._was.body], [self._now.body]))
            or any(is_called and what not in old.unknowns for what, is_called in new.unknowns.items())
            or any(f"{one}`" in new.detail or _VERIFIES.search(one) for one in self._handovers(new))
        )

    def _lost_rows(self) -> Iterator[Finding]:
        """Only where the table has gained nothing, and the rest of the test no new name."""
        lost, gained = self._was.rows, self._now.rows
        kept = {row.key for row, _ in _take_equal(lost, gained, lambda row: row.key)}
        if kept and lost and not (gained or self._novelty or self._is_restated()):
            elsewhere = self._elsewhere
            lost = [
                row
                for row in lost
                if not (row.key in kept or elsewhere.went_with_its_code(row, self._path, is_whole=True))
            ]
            if rows := [_quote(row.line[:-1]) for row in lost if not elsewhere.is_written_anew(row)]:
                yield plain_finding(RemovedCheck(span=self._now.test.name_span, checks=some(rows), lost="rows"))

    def _removed(self, lost: list[Demand], new: Checks) -> Iterator[Finding]:
        explained = [one for one in lost if self._is_explained(one)]
        # That a value is there goes with the checks of that value.
        gone = frozenset[str]().union(*(one.code.names for one in explained))
        lost = [
            one
            for one in lost
            if one not in explained
            and not (one.strength is Strength.PRESENCE and one.code.names and one.code.names <= gone)
        ]
        for helper in dict.fromkeys(one.helper for one in lost):
            checks = _quotes([one.code for one in lost if one.helper == helper])
            finding = plain_finding(RemovedCheck(span=self._now.test.name_span, checks=checks, helper=helper))
            home = next((one.place for one in new.demands if helper and one.helper == helper), None)
            yield replace(finding, origin=home, related=(Related(home, "In the helper."),) if home else ())

    @cached_property
    def _novelty(self) -> int:
        """How many names are new to the test."""
        was, now = self._was, self._now
        return len(now.body.names - was.body.words - was.header.words)

    def _is_absorbed(self, lost: Demand, rewritten: list[Code]) -> bool:
        if lost.is_guard:
            # A step that can no longer give an error needs no guard.
            return self._now.body.key.count(" _ ") <= self._was.body.key.count(" _ ")
        if lost.strength is Strength.PRESENCE and self._now.body.reaches_into(lost.code.value):
            # The test still fails without the value. Such a check is often there only for a type checker.
            return True
        return any(lost.code.names <= one.words or lost.code.literals & one.literals for one in rewritten)

    def _is_explained(self, lost: Demand) -> bool:
        was, now, code = self._was.body, self._now.body, lost.code
        if self._elsewhere.went_with_its_code(code, self._path) or (
            lost.expects_call and self._elsewhere.is_called_less(code)
        ):
            return True
        lines = was.text.rpartition(code.text.removeprefix("if "))[0].split("\n")
        # The steps that were taken out with it.
        case = self._taken_out(lines[-_CASE:])
        if not lost.helper and self._elsewhere.went_with_its_code(case, self._path):
            return True
        steps = Code("\n".join(lines[-_STEPS - 1 :]), code.path)
        if not lost.helper and now.key.count(code.key) >= was.key.count(code.key):
            return False
        return self._elsewhere.has_moved(code, steps) or (
            steps.key not in now.key and self._elsewhere.is_written_anew(Code(steps.text + code.text, code.path))
        )

    def _taken_out(self, lines: list[str]) -> Code:
        kept = set(map(str.strip, self._now.body.text.split("\n")))
        return Code("\n".join(line for line in lines if line.strip() not in kept), self._was.body.path)

    def _placed(self, defect: Defect, check: Demand) -> Finding:
        """A check that is written in a helper or another file is shown on the test's name."""
        finding = plain_finding(defect)
        if not check.helper and check.place.path == self._path:
            return finding
        origin = check.place if check.helper else None
        return replace(
            finding, span=self._now.test.name_span, related=(Related(check.place, "The check."),), origin=origin
        )


def _succession(old: Demand, new: Demand) -> float:
    """Where checks can be paired in several ways, the one that loosens none is the likelier."""
    return likeness(old.code.subject, new.code.subject) * (0.5 if how_looser(old, new) else 1)


def _takes_new_steps(before: Iterable[Code], after: Iterable[Code]) -> bool:
    known = frozenset[str]().union(*(one.words for one in before))
    return any(not _PRINTS.match(name) for one in after for name in one.calls - known)


def _added_ignores(path: str, was: Portrait | None, now: Portrait) -> Iterator[Finding]:
    had = Counter(rule for comment in (was.ignores if was else ()) for rule in comment.rules)
    if now.place.path == path and EVERY_RULE not in had:
        for comment in now.ignores:
            if Counter(comment.rules) - had:
                yield plain_finding(AddedIgnore(span=comment.span, rules=listed(sorted(comment.rules - {EVERY_RULE}))))
            had -= Counter(comment.rules)


def _take_equal(old: list[T], new: list[T], key: Callable[[T], Hashable]) -> list[tuple[T, T]]:
    """Takes the pairs out of both lists."""
    if not (old and new):
        return []
    waiting: dict[Hashable, list[T]] = {}
    for one in reversed(new):
        waiting.setdefault(key(one), []).append(one)
    return _taken(old, new, ((one, waiting[key(one)].pop()) for one in old if waiting.get(key(one))))


def _take_alike(old: list[T], new: list[T], score: Callable[[T, T], float]) -> list[tuple[T, T]]:
    """As `_take_equal`, for the pairs that score above 0, the best first."""
    candidates = [(first, second) for first in old for second in new] if len(old) * len(new) <= _MOST_PAIRS else []
    scored = [(points, pair) for pair in candidates if (points := score(*pair)) > 0]
    return _taken(old, new, (pair for _, pair in sorted(scored, key=lambda one: -one[0])))


def _taken(old: list[T], new: list[T], candidates: Iterable[tuple[T, T]]) -> list[tuple[T, T]]:
    pairs, used = [], set[int]()
    for pair in candidates:
        if used.isdisjoint(map(id, pair)):
            pairs.append(pair)
            used.update(map(id, pair))
    old[:], new[:] = ([one for one in side if id(one) not in used] for side in (old, new))
    return pairs


def _quote(line: str) -> str:
    return f"`{line[:_LONGEST_QUOTE]}{'…' * (len(line) > _LONGEST_QUOTE)}`"


def _quotes(codes: Sequence[Code]) -> str:
    return some(list(dict.fromkeys(_quote(code.line) for code in codes)))


def some(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return listed([*names[:_MOST_NAMED], f"{more:,} more"] if more > 0 else names)


def _contrasted(before: Code, after: Code) -> tuple[str, str]:
    """Long checks are quoted from just before the place where they part."""
    shared = next(
        (index for index, pair in enumerate(zip(before.line, after.line, strict=False)) if len(set(pair)) > 1), 0
    )
    start = shared - 20 if shared > _LONGEST_QUOTE - 30 else 0
    first, second = (_quote("…" * bool(start) + code.line[start:]) for code in (before, after))
    return first, second
