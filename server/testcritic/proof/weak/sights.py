"""The values that a test's checks look at without pinning them down."""

import re
from collections.abc import Sequence

from msgspec import Struct

from testcritic.ir import form
from testcritic.ir.form import Node
from testcritic.proof.looks import Mirror
from testcritic.proof.looseness import Loose
from testcritic.proof.records import Observation

NUMBER = re.compile(r"\d+(\.\d+)?")
_MAPPING = re.compile(r'\{("[^"]*"| [\w$]+| "[^"]*"): ')
_BOOLEANS = {"True", "False", "true", "false"}
_LOOKUPS = ("get", "Get")


class Sight(Struct, frozen=True):
    """A value that a check looks at, and its texts in the unbroken run."""

    check: int
    kind: str
    value: Node
    real: frozenset[str]


class Sights:
    def __init__(self, observation: Observation) -> None:
        self._observation, self._looks = observation, observation.looks
        self._written, self._origins = self._looks.outline.test, self._looks.outline.origins

    def of(self, check: int) -> list[Sight] | None:
        """None for a check that pins something down, or whose values could not be seen."""
        if (mirror := self._looks.mirrors.get(check)) and self._asks_alike(mirror):
            loose = [("mirror", mirror.sides[0])]
        elif check in self._looks.loose and not any(map(self._is_tight, self._looks.loose[check])):
            loose = [(self._kind(one), one.value) for one in self._looks.loose[check]]
        else:
            return None
        sights = [Sight(check, kind, value, self._real(value)) for kind, value in loose if kind != "name"]
        # The second half of an `or` may not have been evaluated.
        seen = [sight for sight in sights if sight.real]
        return None if (sights and not seen) or any(map(self._is_a_claim, seen)) else seen

    def _real(self, value: Node) -> frozenset[str]:
        return self._looks.texts(value, self._observation.run.saw)

    def _is_tight(self, loose: Loose) -> bool:
        """A bound within a factor of two of the real number was chosen with that number in view."""
        limit, numbers = loose.limit, map(float, filter(NUMBER.fullmatch, self._real(loose.value)))
        return isinstance(limit, int | float) and any(limit / 2 < number < limit * 2 for number in numbers)

    def _kind(self, loose: Loose) -> str:
        """A field of a function's result is like a key."""
        made = self._written.described(self._origins.resolved(loose.value))
        is_result = made.shape == "call" and self._origins.is_subject(made) and made.name[:1].islower()
        return "field" if loose.kind == "name" and is_result else loose.kind

    def _is_a_claim(self, sight: Sight) -> bool:
        """It is loose only in form: a yes or no, or a search of a text or a list."""
        if sight.kind == "key":
            return not all(map(_MAPPING.match, sight.real))
        value = self._origins.resolved(sight.value, or_part=True)
        written = self._written.described(value.value if type(value) is form.Await else value)
        is_query = written.shape == "each" or (written.arguments and written.name not in _LOOKUPS)
        is_search = is_query and not self._origins.is_subject(written)
        return sight.kind in ("presence", "size", "bound") and bool(is_search or sight.real <= _BOOLEANS)

    def _asks_alike(self, mirror: Mirror) -> bool:
        """Both sides ask one function the same, and nothing else happens between the calls."""
        left, right = map(self._arguments_seen, mirror.calls)
        calls = [self._written.described(call) for side in mirror.calls for call in side]
        spans = {call.span for call in calls}
        others = {self._written.described(call).span for call in self._origins.subject_calls} - spans
        # With no argument, the answer comes from a state that any statement between could change.
        is_undisturbed = all(span < min(spans) for span in others) and (left or max(spans).line <= min(spans).line + 1)
        receivers = {self._written.source.excerpt(call.callee).rpartition(".")[0] for call in calls if call.callee}
        functions = {mutation.function.rpartition(".")[2] for mutation in self._observation.mutations}
        # Two names may be one function. If they are not, a breakage parts the sides.
        is_one_function = len(functions & {call.name for call in calls}) == 1
        return left == right and all(left) and is_one_function and len(receivers) == 1 and bool(is_undisturbed)

    def _arguments_seen(self, calls: Sequence[Node]) -> list[set[str]]:
        columns = zip(*map(self._written.arguments, calls), strict=True)
        return [{text for one in column for text in self._real(one)} for column in columns]
