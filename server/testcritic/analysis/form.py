"""The neutral form that every front end lowers tests and helpers to.

A front end knows its language and test frameworks, and says which constructs are checks. The analysis knows flow,
and says whether each can fail. When in doubt, lower to `Other` (a value that nothing is known about) or `Unknown`
(code that may hold a check): both can only silence a finding.

Nodes decode from JSON as arrays, `[class name, field, …]`, and trailing fields that have defaults may be left out.
"""

from typing import Any, Literal

from msgspec import Struct

from testcritic.source import Span

# What is certain about a value's type. Give a kind only to the language's own types, whose operators are built in.
#   "": unknown.  uint: an int that is never negative.  list: any mutable built-in container.  tuple: an immutable one.
#   Never nil, and always true as a condition: function, generator, iterator, coroutine, promise, mock, error (one
#   just built or caught), object (a pointer just taken; any JavaScript object or array).
Kind = Literal[
    "", "nil", "bool", "int", "uint", "float", "str", "list", "tuple",
    "function", "generator", "iterator", "coroutine", "promise", "mock", "error", "object",
]  # fmt: skip

# `Check.throws` and `Fail.throws` name the exception that carries a failure, so that handlers can be matched.
ASSERTION_ERROR = "AssertionError"
# The failure is recorded by the runner (`t.Error`, `t.Fatal`), so that no handler can catch it.
RECORDED = ""
# In `Handler.catches`: everything that is thrown.
ANY_ERROR = "*"


class Form(Struct, tag=True, array_like=True, gc=False):
    pass


# Expressions


class Const(Form):
    """A literal. Lower a named constant from outside the test to `Other`: it is often a platform's or a switch."""

    value: bool | int | float | str | None


class Name(Form):
    """A variable. Where scopes nest, each declaration needs an id of its own, such as `err#2`."""

    id: str
    kind: Kind = ""


class Attr(Form):
    base: "Node"
    name: str
    kind: Kind = ""
    # Reading it runs no code, as with a Go field.
    plain: bool = False


class Item(Form):
    base: "Node"
    index: "Node"
    kind: Kind = ""
    plain: bool = False


class Built(Form):
    """A new value of a known kind: a container literal, a generator, a mock, a formatted string."""

    kind: Kind
    # Evaluated in order. The analysis loses track of them, unless they are constants.
    parts: "list[Node]" = []
    # How many elements it has, where that is certain.
    size: int | None = None
    # Its truth as a condition, where that is certain and does not follow from `kind` and `size`.
    truth: bool | None = None
    # `parts` are exactly its elements, in order.
    literal: bool = False
    # The field name of each part, for an object literal.
    keys: list[str] = []
    # Building it reads each iterator in `parts` to its end, as `list(…)` does.
    drains: bool = False


class Length(Form):
    of: "Node"


class AddressOf(Form):
    """A pointer to a variable, taken openly or by a method call. The variable may change at any time afterwards."""

    name: str


class Compare(Form):
    # "is" is identity (`is`, `toBe`, `===`); "==" may compare contents.
    op: Literal["==", "!=", "<", "<=", ">", ">=", "is", "is not", "in", "not in"]
    left: "Node"
    right: "Node"
    # The operands' type guarantees that a value equals itself: no NaN, and no operator of its own.
    reflexive: bool = False


class Not(Form):
    operand: "Node"


class Logic(Form):
    op: Literal["and", "or"]
    operands: "list[Node]"


class Arithmetic(Form):
    """Folded when both sides are constants. Lower to `Other` where the result could overflow or round."""

    op: Literal["+", "-", "*"]
    left: "Node"
    right: "Node"
    kind: Kind = ""


class Other(Form):
    """Any other expression, and any copy of a value type. The analysis loses track of its `parts`."""

    parts: "list[Node]" = []
    kind: Kind = ""


class Helper(Form):
    """A test helper that `Listing.helper(key)` can lower. Passing it on counts as calling it."""

    span: Span
    key: str
    name: str


class Call(Form):
    """A call. With a callee that is not a `Helper` or a local closure, it is taken to be code under test."""

    span: Span
    callee: "Node | None" = None
    # For a `Helper`, in the order of its `parameters`; a receiver goes first.
    arguments: "list[Node]" = []
    # The result's kind.
    kind: Kind = ""
    # It only computes its result, so that dropping a `bool` or an `error` from it is a mistake.
    pure: bool = False


class Await(Form):
    value: "Node"


class Function(Form, gc=True):
    """A test, a helper, or, inside either, a closure."""

    # Of its name, or of its header where it has none.
    span: Span
    name: str
    parameters: list[str]
    body: "list[Node]"
    # What a call returns in place of running the body to its end.
    deferred: Literal["", "coroutine", "generator", "promise"] = ""
    # The file that it is written in. Closures leave it out.
    path: str = ""
    # The analysis keeps its summary here, so a front end must drop the function when a file that it rests on changes.
    summary: Any = None


class Stub(Form):
    """The test tells a mock what to return. Evaluates to the mock."""

    mock: "Node"
    value: "Node"


class Shared(Form):
    """Evaluates to `value`, which other code can reach from now on, as it can a mock that is patched in."""

    value: "Node"


class Calls(Form):
    """What a mock has recorded about its calls. An assertion on a mock is a `Check` that holds this."""

    mock: "Node"
    arguments: "list[Node]" = []


class Check(Form):
    """An assertion that passes when `holds` is true. With no model of the matcher, use `Other(its arguments)`."""

    span: Span
    holds: "Node"
    throws: str = ASSERTION_ERROR
    # A failure ends the test, so the code after it may rely on `holds`.
    stops: bool = True
    # The failure message of a plain truth check, which may be an operand that was meant to be compared.
    message: "Node | None" = None
    # It may be there for a type checker (`assert x is not None`), and is not reported beside a live check.
    narrows: bool = False


class Fail(Form):
    """Fails the test when it is reached: `t.Error`, `fail()`, `assert False`, or any `raise`, `throw` or `panic`."""

    span: Span
    parts: "list[Node]" = []
    throws: str = ASSERTION_ERROR
    stops: bool = True
    # False for throwing an error that is not the framework's own. That is a check only where it is guarded.
    deliberate: bool = True


class Log(Form):
    """Prints, and cannot fail the test."""

    span: Span
    parts: "list[Node]" = []
    # Its literal text or format string.
    text: str = ""


class Unknown(Form):
    """Test code that cannot be read and may hold a check. A test with no other check is then `opaque`."""

    span: Span
    # Completes "…but it uses ", as in "`checks.verify`, which is not in this project".
    what: str
    parts: "list[Node]" = []


class Misuse(Form):
    """A flaw that a rule of one language has found. The analysis reports it unless it sits in code that never runs."""

    span: Span
    rule: str
    # What the rule's `explain` needs to word its message.
    details: list[str] = []
    parts: "list[Node]" = []
    # It stands where a check was meant, and counts as a dead one. False for a remark on a check that can still fail.
    dead: bool = True
    # Report it only in a test that has no live check.
    only_alone: bool = False


# Statements. An expression may stand as a statement too; wrap it in `Discard` if dropping its value could be a flaw.


class Discard(Form):
    """An expression statement. Not for `_ = x`, which drops the value on purpose."""

    span: Span
    value: "Node"


class Assign(Form):
    """Afterwards `name` is an alias of the value. Only for the function's own variables, and a closure's captured ones.

    Use `Store` for a variable that other code can reach: one of the package, the module or a `describe` block.
    """

    name: str
    value: "Node"


class Unpack(Form):
    """Several names at once: pairwise from a literal tuple of the same size, and otherwise to unknown values."""

    names: list[str]
    value: "Node"


class Store(Form):
    """Assigns to a field or an element of `base`, or to something that outlives the function."""

    base: "Node"
    # Empty for an element.
    name: str
    value: "Node"


class Branch(Form):
    """An `if`. Lower a `switch` or `match` to a chain of them."""

    # Of the condition.
    span: Span
    condition: "Node"
    then: "list[Node]"
    otherwise: "list[Node]" = []
    # The condition asks about the platform, a version or a mode of the run.
    platform: bool = False


class Loop(Form):
    # Of what it loops over, or of the condition.
    span: Span
    body: "list[Node]"
    # Bound anew in each round.
    names: list[str] = []
    over: "Node | None" = None
    condition: "Node | None" = None
    # Runs after each round, also after `continue`.
    step: "list[Node]" = []
    # Runs unless the loop is left by `break`.
    otherwise: "list[Node]" = []


class Handler(Struct, array_like=True, gc=False):
    # Of its header.
    span: Span
    # The exceptions that it catches, by name, or `ANY_ERROR`. List `ASSERTION_ERROR` only where that is certain.
    catches: list[str]
    body: "list[Node]" = []
    name: str = ""
    # Exceptions that get past `ANY_ERROR`, as pytest's `Failed` gets past `except Exception`.
    misses: list[str] = []


class Try(Form):
    """Also a `with suppress(…)`, and the rest of a Go function after a deferred `recover`."""

    body: "list[Node]"
    handlers: list[Handler] = []
    otherwise: "list[Node]" = []
    final: "list[Node]" = []


class Scope(Form):
    """A `with` block."""

    # Of the manager.
    span: Span
    manager: "Node"
    body: "list[Node]"
    name: str = ""
    # Whether the manager stops an exception from the body. "yes" is for a check that expects one.
    suppresses: Literal["yes", "no", "unknown"] = "unknown"
    # The exception that it expects may be a check's own failure.
    expects_failure: bool = False


class Defer(Form):
    """Runs when the function or the test ends, or beside it, and its failures count: `defer`, a cleanup, `go`."""

    body: "list[Node]"


class Spawn(Form):
    """Runs where a failure is lost, or may come after the test has ended."""

    span: Span
    body: "list[Node]"
    where: Literal["thread", "task", "timer", "promise", "callback"]
    # A failure also cuts short work whose result the test may check, so report it only where nothing else is live.
    only_alone: bool = False


class Implicit(Form):
    """Fixtures, hooks and decorators. Their checks count for the test, but their flaws are not reported on it."""

    body: "list[Node]"


class Fallback(Form, gc=True):
    """Run only for a test that has no live check, because it is slow to lower, or a weak reason to think of one."""

    body: "list[Node]" = []
    # A function that gives more of the body, for a front end that runs in this process.
    lower: Any = None


class Exit(Form):
    """Lower a labelled `break` or `continue`, and a `break` out of a `switch`, to a "goto" and a `Label`."""

    span: Span
    how: Literal["return", "break", "continue", "goto", "skip"]
    value: "Node | None" = None


class Label(Form):
    """Control may arrive here from anywhere, so all facts are forgotten."""


Node = (
    Const | Name | Attr | Item | Built | Length | AddressOf | Compare | Not | Logic | Arithmetic | Other
    | Helper | Call | Await | Function | Stub | Shared | Calls | Check | Fail | Log | Unknown | Misuse
    | Discard | Assign | Unpack | Store | Branch | Loop | Try | Scope | Defer | Spawn | Implicit | Fallback
    | Exit | Label
)  # fmt: skip
