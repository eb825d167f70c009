"""What the flow analysis reports, for the rules to word and the judge to weigh."""

from typing import Literal

from msgspec import Struct

from testcritic.analysis.form import RECORDED, Misuse, Node
from testcritic.analysis.values import Constant, Value
from testcritic.source import Span


class Doubt(Struct, frozen=True):
    """The reason why a check does not work."""

    rule: str
    # What to underline.
    span: Span
    # Which of the rule's cases it is, and a kind or a name for the wording.
    reason: str = ""
    subject: str = ""
    # What causes it: the handler, the `return`, the condition.
    cause: Span | None = None
    misuse: Misuse | None = None
    # Beside a live check, this is more often deliberate than not.
    only_alone: bool = False
    # Where it sits in a helper: the helper's name, and the file that the spans are in.
    helper: str = ""
    path: str = ""
    # The helper has live checks too, so this is one flaw of the helper more than one of each test that uses it.
    shared: bool = False
    # The source at `cause`, filled in for the rule.
    cause_text: str = ""


class Seen(Struct, eq=False):
    """One way of reaching a check. The check is live if any way to it has no doubt."""

    span: Span
    # Beyond the kinds of `CheckSite`: unknown is code that may hold a check; remark is a flaw in a check that can fail.
    kind: Literal["assertion", "failure", "expectation", "helper", "implicit", "unknown", "remark"]
    # How many branches, loops and `try` blocks it sits in, and the innermost branch's condition.
    depth: int
    guard: Span | None
    throws: str = RECORDED
    doubt: Doubt | None = None
    node: Node | None = None
    excused: bool = False
    # A throw of an error that is not the framework's own.
    incidental: bool = False
    # A dropped result, which is fine where the point is to provoke an exception.
    provokes: bool = False
    # It runs no code that could raise what an enclosing block expects.
    inert: bool = False
    # The handler that it sits in, where nothing fails if the exception does not come.
    unforced: Span | None = None
    # For unknown code: what it is.
    what: str = ""

    @property
    def live(self) -> bool:
        return self.doubt is None and self.kind != "unknown"


class Summary(Struct):
    """What running a function to its end does for a test."""

    seen: list[Seen]
    returns: Value | None = None
    # How every run of it ends, if not by returning.
    ends: Literal["", "fail", "throw", "skip"] = ""
    # It does little but judge its arguments, so a call can be judged by what is known about them.
    transparent: bool = False
    # The parameters that equal a constant whenever it returns.
    proves: dict[str, Constant] = {}
    # The handler that discards every error of all its work.
    muffled: Span | None = None
    # While it is part of a cycle of helpers that is still being summarised: how deep in the stack that cycle starts.
    cycle: int | None = None
