"""A check of which error came back, in a test that passes when none does.

## Why it matters
The test exists to show that the call fails. If the call starts to succeed, the check is skipped and the test is green.

## Example
    _, err := Parse("")
    if err != nil && err.Error() != "empty input" {
        t.Errorf("got %v", err)
    }

## Instead
Fail when there is no error too: `err == nil || err.Error() != "empty input"`.

## Not reported
A comparison with a package's own error, which only tolerates it, as in `err != nil && err != io.EOF`. A fixed message
in a test that has other checks. Errors that the test looks at anywhere else.
"""

from collections.abc import Sequence

from testcritic import excuses
from testcritic.excuses.types import Situation
from testcritic.ir import effects, form
from testcritic.ir.walk import Usage, contains, names_read, operands_of, unwrapped, walk, without_negation
from testcritic.rules.defect import Defect, Explanation


class UnforcedError(Defect, frozen=True):
    OWNER = "languages.go"
    UNFINISHED = True
    EXCUSES = (excuses.PERMITTED_ERROR,)

    variable: str

    def explain(self, cause: str) -> Explanation:
        return Explanation(
            f"This checks the error only when there is one: nothing fails when `{self.variable}` is nil.",
            f"Fail the test when `{self.variable} == nil` too.",
        )


def find(branch: form.Branch, at: Situation) -> UnforcedError | None:
    """`if err != nil && err.Error() != want {…}` or `&& !row.wantErr`, or `if err == nil { return }` before checks."""
    first, *others = operands_of(branch.condition, "and")
    if type(first) is not form.Compare or type(first.left) is not form.Name:
        return None
    error = first.left.id
    if first.op == "is not" and not others and _holds_the_rows_wish(branch, error, at):
        return UnforcedError(error.partition("#")[0], span=branch.span)
    if branch.otherwise:
        return None
    inspection: Sequence[form.Node]
    if first.op == "is" and not others and _only_returns(branch.then):
        inspection = guarded = at.order.neighbours(branch)[1]
    else:
        inspection, guarded = others or branch.then, branch.then
    if first.op == "is" and guarded is branch.then:
        return None
    is_waived = len(others) == 1 and type(others[0]) is form.Not and _is_only_use(others[0].operand, others, at.whole)
    is_demand = len(others) == 1 and (is_waived or _rejects_others(others[0], error)) and effects.may_check(guarded)
    if not (is_demand if others else _only_inspect(guarded, error)):
        return None
    source = _source_seen_only_by([branch, *guarded], error, at.function)
    if source is None:
        return None

    reads_message = contains(inspection, form.Message)
    has_expected_value = _compares_with_variable(inspection, error)
    if is_waived:
        is_expected = True
    elif type(source) is form.Unpack and any(name != error and name in at.usage.reads for name in source.names):
        # A check of another result may be what notices a success.
        is_expected = reads_message and has_expected_value
    else:
        is_expected = has_expected_value or (reads_message and _holds_every_check([branch, *guarded], at.whole))
    return UnforcedError(error.partition("#")[0], span=branch.span) if is_expected else None


def _holds_the_rows_wish(branch: form.Branch, error: str, at: Situation) -> bool:
    """`if err != nil { assert.EqualError(t, err, row.want); return }`, where nothing else asks what the row wants."""
    steps = [step for step in map(unwrapped, branch.then) if type(step) not in (form.Exit, form.Log)]
    match steps:
        case [form.Check(holds=asked)]:
            pass
        case [form.Branch(condition=condition)] if effects.may_check(steps):
            asked = without_negation(condition)[0]
        case _:
            return False
    wishes = [node for node in walk([asked]) if type(node) is form.Attr and error not in names_read(node)]
    if len(wishes) != 1 or not (asked is wishes[0] or _only_inspect(steps, error)):
        return False
    # A loop starts by assigning its key and its row.
    heads = (step for loop in walk(at.outermost.body) if type(loop) is form.Loop for step in loop.body[:2])
    rows = {head.name.partition("#")[0] for head in heads if type(head) is form.Assign and not names_read(head)}
    if type(row := wishes[0].base) is not form.Name or row.id.partition("#")[0] not in rows:
        return False
    return _is_only_use(wishes[0], steps, at.whole) and _source_seen_only_by([branch], error, at.function) is not None


def _only_returns(body: list[form.Node]) -> bool:
    steps = [step for step in map(unwrapped, body) if type(step) is not form.Log]
    return len(steps) == 1 and type(steps[0]) is form.Exit and steps[0].how == "return" and steps[0].value is None


def _is_only_use(flag: form.Node, place: Sequence[form.Node], test: form.Function) -> bool:
    """It is a row's field, and nothing outside `place` asks for it."""
    if type(flag) is not form.Attr or type(flag.base) is not form.Name or "#" not in flag.base.id:
        return False
    nodes = list(walk(test.body))
    fields = [node for node in nodes if type(node) is form.Attr and node.base == flag.base]
    is_handed_on = nodes.count(flag.base) > len(fields)
    return fields.count(flag) == list(walk(place)).count(flag) and not is_handed_on


def _rejects_others(condition: form.Node, error: str) -> bool:
    """It holds when the error is not a certain one."""
    is_negative = type(condition) is form.Not or (type(condition) is form.Compare and condition.op in ("!=", "is not"))
    return is_negative and error in names_read(condition)


def _only_inspect(body: Sequence[form.Node], error: str) -> bool:
    """Each statement checks which error it is, or takes a part from the error for such a check."""
    parts = {error}
    for step in map(unwrapped, body):
        if isinstance(step, form.Assign | form.Unpack) and error in names_read(step):
            parts |= Usage([step]).writes.keys()
        elif type(step) is form.Branch and not effects.may_check(step.otherwise) and effects.may_check(step.then):
            if not any(_rejects_others(step.condition, part) for part in parts):
                return False
        elif type(step) is not form.Check or error not in names_read(step) or not _names_an_error(step.holds):
            return False
    return effects.may_check(body)


def _names_an_error(holds: form.Node) -> bool:
    """It says what the error is, and not what it is not, nor that there is none."""
    if type(holds) is form.Compare:
        return holds.op in ("==", "like", "in")
    return type(holds) is not form.Not


def _source_seen_only_by(statements: list[form.Node], error: str, function: form.Function) -> form.Node | None:
    """The assignment that gives `statements` their error, unless anything else reads that error too."""
    inside = set(map(id, walk(statements)))
    source: form.Node | None = None
    is_read_elsewhere = is_past = False
    for node in walk(function.body):
        is_past |= node is statements[0]
        if (type(node) is form.Assign and node.name == error) or (type(node) is form.Unpack and error in node.names):
            if is_past:
                break
            source, is_read_elsewhere = node, False
        elif type(node) is form.Name and node.id == error and id(node) not in inside:
            is_read_elsewhere = True
    return None if is_read_elsewhere else source


def _compares_with_variable(inspection: Sequence[form.Node], error: str) -> bool:
    """With a row's field or a variable of the test. A package's own error, such as `io.EOF`, is only tolerated."""
    conditions = [node.condition for node in walk(inspection) if type(node) is form.Branch]
    conditions += [node.holds for node in walk(inspection) if type(node) is form.Check]
    conditions += [node for node in inspection if isinstance(node, form.Compare | form.Not)]
    nodes = list(walk(conditions))
    results = set(map(id, walk([node for node in nodes if type(node) is form.Call])))
    variables = {node.id for node in nodes if type(node) is form.Name and id(node) not in results and "#" in node.id}
    return bool(variables - {error} - Usage(inspection).writes.keys())


def _holds_every_check(statements: list[form.Node], function: form.Function) -> bool:
    inside = set(map(id, walk(statements)))
    return all(id(node) in inside for node in walk(function.body) if type(node) in (form.Check, form.Fail, form.Helper))
