"""What each check of a test demands, in enough detail to tell whether another check demands less."""

import re
from collections.abc import Sequence
from enum import IntEnum

from msgspec import Struct
from msgspec.structs import replace

from testcritic.adoption.code import Code
from testcritic.base.source import Place, Span
from testcritic.ir import form
from testcritic.ir.form import Node
from testcritic.ir.frontend import Listing
from testcritic.ir.walk import children, contains, is_nil, operands_of, unwrapped, without_negation


class Strength(IntEnum):
    UNKNOWN = 0
    # That a value is there, is true or has a type.
    PRESENCE = 1
    # A bound, a part, a pattern or one of several.
    PART = 2
    SIZE = 3
    VALUE = 4
    # That it is true, false, nil or empty. Each has many spellings, so nothing counts as less.
    FLAG = 5


class Demand(Struct, frozen=True):
    code: Code
    place: Place
    strength: Strength = Strength.UNKNOWN
    # For a check in a helper: the helper that the test itself calls.
    helper: str = ""
    # It is the call of a helper that checks.
    is_call: bool = False
    # A condition under which it is left out, with no other check in its place.
    condition: str = ""
    # It only says that a step gave no error.
    is_guard: bool = False
    is_in_callback: bool = False
    # How many conditions must all hold.
    parts: int = 1
    expects_error: bool = False
    expects_call: bool = False
    # Its condition is a variable or a field, and compares it with nothing.
    is_bare: bool = False
    # How many elements it expects, where that is written.
    size: int | None = None

    @property
    def is_firm(self) -> bool:
        """Whether it says enough to stand in for another check."""
        return self.strength is not Strength.PRESENCE and not self.is_guard


class Skip(Struct, frozen=True):
    code: Code
    # Where it is written, if it may hold for other tests too: in a helper, or above a group of tests.
    shared: Place | None = None


_PLACES = (form.Name, form.Attr, form.Item)
# For a condition that the form leaves opaque: what its claim demands, and what the opposite does.
_OF_CLAIMS: dict[form.Meaning, tuple[Strength, Strength]] = {
    **dict.fromkeys(("defined", "type", "positive"), (Strength.PRESENCE, Strength.FLAG)),
    **dict.fromkeys(("nil", "no error", "empty", "zero"), (Strength.FLAG, Strength.PRESENCE)),
    **dict.fromkeys(("in", "contains", "matches"), (Strength.PART, Strength.FLAG)),
    "length": (Strength.SIZE, Strength.PRESENCE),
    "equal": (Strength.VALUE, Strength.PRESENCE),
}
# To expect a deprecation only keeps a test quiet, until the old way goes.
DEPRECATION = re.compile(r"(?i)warns\w*\([\w.]*deprecat|deprecated_call")
_ANY_ERROR = re.compile(r"(?:Base)?Exception|Error|Warning")
# The form has no operand's text, so a test of a type, a wildcard and a tolerance are read from the source.
_TYPE = re.compile(r"(?i)\bisinstance\(|instanceof\b|\btype(?:of\b|\()|istype")
_PART = re.compile(
    r"Containing\b|MatchObject|\bANY\b|\.[aA]ny(?:thing)?\b|(?i:(?:starts|ends)with|\b(?:contain|include|match)s?\()"
)
_NUMBER = r"(\d*\.?\d+(?:[eE][-+]?\d+)?)"
_MARGINS = re.compile(
    rf"(?i)\b(?:abs|rel|\w*tol\w*|delta|eps\w*)\s*[=:]\s*{_NUMBER}|\babs\(.*\)\s*[<>]=?\s*{_NUMBER}$"
    rf"|(?:indelta|inepsilon|\.closeto|approximately)\(.*,\s*{_NUMBER}\s*(?:,\s*\"\".*)?\)"
)
_DIGITS = re.compile(r"\b(?:places|decimal)\s*=\s*(-?\d{1,2})\b|toBeCloseTo\(.*,\s*(-?\d{1,2})\s*\)")
_USUAL_MARGINS = {"toBeCloseTo": 1e-2, "approx": 1e-6, "AlmostEqual": 1e-7, "allclose": 1e-7}


def how_looser(old: Demand, new: Demand) -> str:
    """Completes "The check now …". Empty unless `new` certainly demands less of the same thing."""
    before, after = old.code, new.code
    if before.key == after.key:
        is_switched = new.condition and not (old.condition or new.is_guard)
        return f"runs only if `{new.condition}` lets it" if is_switched else ""
    if old.expects_error and new.expects_error:
        return "accepts other errors" if _accepts_more_errors(before, after) else ""
    if old.strength is not Strength.FLAG and _margin(after) > (_margin(before) or _USUAL_MARGINS["approx"]):
        return "has a wider tolerance" if _margin(before) or old.strength is Strength.VALUE else ""
    if before.subject <= after.subject and before.reaches_into(after.value):
        # It says the same of a field by way of the whole.
        return ""
    # One new name may be that of a type or a matcher. In the place of an old one, it is another thing to look at.
    has_matcher = bool(_TYPE.search(after.bare) or _PART.search(after.bare))
    if len(after.names - before.names) > (has_matcher or before.names <= after.names) or not after.names & before.names:
        return ""
    if None not in (old.size, new.size) and old.size != new.size:
        return ""
    if new.strength is Strength.PRESENCE:
        took_nil = old.strength is Strength.PART and not before.words.isdisjoint(("None", "null", "undefined", "nil"))
        # As `a.equals(b)` does. What stands beside a bare value is only a message.
        may_compare = before.subject <= after.subject and not (new.is_bare and old.strength is Strength.VALUE)
        is_less = old.strength not in (Strength.FLAG, Strength.PRESENCE) and not (may_compare or took_nil)
        return "accepts almost any value" if is_less else ""
    has_lost_a_part = new.parts < old.parts and after.subject < before.subject
    is_less = Strength.UNKNOWN < new.strength < old.strength < Strength.FLAG
    return "accepts other values" if is_less or has_lost_a_part else ""


def _accepts_more_errors(before: Code, after: Code) -> bool:
    old, new = ([one for one in code.last_arguments if not _ANY_ERROR.fullmatch(one)] for code in (before, after))
    if len(new) == len(old):
        # Several errors stand in brackets of their own.
        return bool(new) and new[0].startswith("(") and "=>" not in new[0] and before.subject < after.subject
    is_same_form = before.bare.count("(") <= after.bare.count("(") + 1
    return len(new) < len(old) and is_same_form and all(map(_ANY_ERROR.fullmatch, after.subject - before.subject))


def _margin(code: Code) -> float:
    margins = [float("".join(found)) for found in _MARGINS.findall(code.bare)]
    margins += [10.0 ** -int("".join(found)) for found in _DIGITS.findall(code.bare)]
    return sum(margins) or next((margin for name, margin in _USUAL_MARGINS.items() if name in code.bare), 0.0)


def _strength(holds: Node, code: Code, means: form.Meaning = "") -> Strength:
    holds, negated = without_negation(holds)
    if type(holds) is form.Logic:
        if (holds.op == "and") == negated:
            return Strength.PART
        parts = [_strength(form.Not(one) if negated else one, code) for one in operands_of(holds, holds.op)]
        return min(parts) and max(parts)
    if type(holds) is form.Compare:
        return _of_comparison(holds, negated, code)
    if means in _OF_CLAIMS:
        return _OF_CLAIMS[means][negated]
    if negated:
        return Strength.FLAG
    if type(holds) is form.MockCalls:
        name = re.sub(r"\W+$", "", code.bare).lower()
        return Strength.PRESENCE if name.endswith("called") and "not" not in name else _of_calls(name)
    if _TYPE.search(code.bare):
        return Strength.PRESENCE
    if _PART.search(code.bare):
        return Strength.PART
    is_truth = type(holds) in (*_PLACES, form.Length) or means in ("truthy", "true")
    return Strength.PRESENCE if is_truth else Strength.UNKNOWN


def _size(holds: Node) -> int | None:
    match holds:
        case form.Compare("==" | "is", form.Length(), form.Const(int(size))):
            return size
        case form.Compare("==", _, form.NewValue(size=size)):
            return size
    return None


def _of_calls(name: str) -> Strength:
    return Strength.VALUE if "with" in name else Strength.SIZE if name.endswith("once") else Strength.UNKNOWN


def _of_comparison(holds: form.Compare, negated: bool, code: Code) -> Strength:
    sides = (holds.left, holds.right)
    constants = [side.value for side in sides if type(side) is form.Const]
    is_flag = any(value is None or type(value) is bool for value in constants)
    is_size = any(type(side) is form.Length for side in sides)
    if holds.op in ("in", "not in"):
        return _OF_CLAIMS["in"][(holds.op == "not in") != negated]
    if holds.op[0] in "<>":
        is_any = constants == [0] or (is_size and constants == [1] and holds.op == ("<" if negated else ">="))
        return Strength.PRESENCE if is_any else Strength.PART
    if (holds.op in ("!=", "is not")) != negated:
        return Strength.PRESENCE
    if is_flag or (is_size and constants == [0]):
        return Strength.FLAG
    if _TYPE.search(code.bare):
        return Strength.PRESENCE
    return Strength.PART if _PART.search(code.bare) else Strength.SIZE if is_size else Strength.VALUE


class _Context(Struct, frozen=True):
    path: str
    helper: str = ""
    condition: str = ""
    is_in_callback: bool = False

    def demand(self, span: Span, code: Code, holds: Node | None = None, means: form.Meaning = "") -> Demand:
        place = Place(self.path, span)
        demand = Demand(code, place, helper=self.helper, condition=self.condition, is_in_callback=self.is_in_callback)
        if holds is None:
            return demand
        return replace(
            demand,
            strength=_strength(holds, code, means),
            is_guard=_is_guard(holds, code, means),
            parts=len(operands_of(holds, "and")),
            size=_size(holds),
            expects_call=type(holds) is form.MockCalls and not re.search(r"(?i)_not_|\bnot|never", code.bare),
            is_bare=type(holds) in _PLACES,
            expects_error=means in ("throws", "warns") and not without_negation(holds)[1],
        )


class Reading:
    """The checks and skips of one test, its helpers' included. Those of fixtures and hooks are not the test's own."""

    def __init__(self, listing: Listing, function: form.Function, path: str) -> None:
        self._listing = listing
        # By a helper's key: whether it judges more than its own steps.
        self._judges: dict[str, bool] = {}
        self.demands: list[Demand] = []
        self.skips: list[Skip] = []
        # The lines by which it waits for checks: one that ends the test from a callback, or awaits unread checks.
        self.waits: list[Code] = []
        # What it cannot read, each with whether it is called for its effect, as a check would be.
        self.unknowns: dict[str, bool] = {}
        # What its own loops with checks in them run over.
        self.loops: list[Code] = []
        # The helpers that it could read, by name.
        self.helpers: dict[str, Place] = {}
        self._read_block(function.body, _Context(path))

    def _code(self, at: _Context, span: Span, lead: str = "") -> Code:
        return Code(lead + self._listing.source_at(at.path).excerpt(span), at.path)

    def _skip(self, at: _Context, span: Span) -> None:
        self.skips.append(Skip(self._code(at, span), Place(at.path, span) if at.helper else None))

    def _read_block(self, block: Sequence[Node], at: _Context) -> None:
        for node in block:
            self._read(node, at, is_statement=True)
            if type(node) is form.Branch and _leaves_quietly(node):
                at = replace(at, condition=self._code(at, node.span).line)

    def _read(self, node: Node | form.Handler, at: _Context, is_statement: bool = False) -> None:
        match node:
            case form.Implicit() | form.IfNoOtherCheck():
                return
            # To fail where the code throws is what any test does.
            case form.Handler() if node.body and type(unwrapped(node.body[-1])) is form.Fail:
                return
            case form.Branch():
                self._read_branch(node, at)
                return
            case form.Check() if type(node.holds) is not form.Completes:
                code = self._code(at, node.span)
                if re.match(r"[\w.]*xfail\(", code.bare):
                    self._skip(at, node.span)
                else:
                    self.demands.append(
                        at.demand(node.span, code, node.holds, "truthy" if node.is_plain else node.means)
                    )
            case form.Fail(deliberate=True):
                self.demands.append(at.demand(node.span, self._code(at, node.span)))
            case form.Exit(how="skip"):
                self._skip(at, node.span)
            case form.Function():
                at = replace(at, is_in_callback=True)
            case form.Finish() if at.is_in_callback and not at.helper:
                self.waits.append(self._code(at, node.span))
            case form.Await(value=form.Unknown(span=span) | form.Call(span=span)) if not at.helper:
                if re.match(r"expect|assert|verify|should", self._code(at, span).text):
                    self.waits.append(self._code(at, span, "await "))
            case form.Loop(condition=None) if not at.helper and _may_check(node.body):
                self.loops.append(self._code(at, node.span))
            case form.Unknown():
                self.unknowns[node.what] = is_statement or self.unknowns.get(node.what, False)
            case form.Helper():
                self._read_helper(node, at)
            case form.Call(callee=form.Helper() as callee) if is_statement and self._read_helper(callee, at):
                self.demands.append(replace(at.demand(node.span, self._code(at, node.span)), is_call=True))
        body = getattr(node, "body", ())
        inside = set(map(id, body))
        for child in children(node):
            if id(child) not in inside:
                self._read(child, at, is_statement and isinstance(node, form.Discard | form.Await))
        self._read_block(body, at)

    def _read_branch(self, branch: form.Branch, at: _Context) -> None:
        self._read(branch.condition, at)
        code = self._code(at, branch.span, "if ")
        arms = [(branch.then, form.Not(branch.condition)), (branch.otherwise, branch.condition)]
        is_checked_anyway = _may_check([branch.condition]) or all(_may_check(arm) for arm, _ in arms)
        for arm, holds in arms:
            if failure := next((one for one in map(unwrapped, arm) if type(one) is form.Fail), None):
                # A flag such as `ok` says nothing of what was compared.
                is_flag = type(without_negation(holds)[0]) is form.Name
                self.demands.append(at.demand(failure.span, code, form.Not(form.Const(False)) if is_flag else holds))
            else:
                self._read_block(arm, at if is_checked_anyway else replace(at, condition=code.line[3:]))

    def _read_helper(self, node: form.Helper, at: _Context) -> bool:
        function = self._listing.helper(node.key)
        self.helpers[node.name.rpartition(".")[2]] = Place(function.path, function.span)
        if node.key not in self._judges:
            self._judges[node.key], known = False, len(self.demands)
            self._read_block(function.body, _Context(function.path, at.helper or node.name))
            self._judges[node.key] = not all(one.is_guard for one in self.demands[known:])
        return self._judges[node.key]


def _may_check(block: Sequence[Node]) -> bool:
    return contains(block, form.Check, form.Fail, form.Helper)


def _leaves_quietly(branch: form.Branch) -> bool:
    last = unwrapped(branch.then[-1]) if branch.then else None
    return type(last) is form.Exit and last.how in ("return", "continue") and not _may_check(branch.then)


def _is_guard(holds: Node, code: Code, means: form.Meaning) -> bool:
    holds, negated = without_negation(holds)
    if means == "no error":
        return not negated
    if re.fullmatch(r"(?:done|.*\.ifError)\(\w+\)", code.bare) or DEPRECATION.search(code.bare):
        return True
    if type(holds) is not form.Compare or not is_nil(holds.right) or (holds.op in ("is", "==")) == negated:
        return False
    return any(kind.is_error for kind in holds.types) or bool(re.search(r"\berr\d*\b", code.bare))
