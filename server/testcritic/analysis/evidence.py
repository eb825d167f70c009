"""What the interpreter records about each check, for the judge to weigh."""

from typing import Literal

from msgspec import Struct

from testcritic.analysis.values import Constant, Value
from testcritic.base.source import Span
from testcritic.excuses.types import Excuse
from testcritic.ir.form import RECORDED, Node
from testcritic.results.types import Excused
from testcritic.rules.defect import Defect


class CheckPath(Struct, eq=False):
    """One way of reaching a check. The check is live if any way to it has no defect."""

    span: Span
    # Beyond the kinds of `CheckSite`: unknown is code that may hold a check; remark is a flaw in a check that can fail.
    kind: Literal["assertion", "failure", "expectation", "helper", "implicit", "unknown", "remark"]
    # How many branches, loops and `try` blocks it sits in, and the innermost branch's condition.
    depth: int
    guard: Span | None
    throws: str = RECORDED
    defect: Defect | None = None
    node: Node | None = None
    # Excuses that fit the defect, and wait for what only the whole test can show.
    pending: tuple[Excuse, ...] = ()
    # The excuse that makes its defect information.
    softened_by: Excuse | None = None
    # Where the defect is in a helper: the helper's name, and the file that the defect's spans are in.
    helper: str = ""
    file: str = ""
    # That helper has live checks too, so this is one flaw of the helper more than one of each test that uses it.
    is_shared: bool = False
    # No other judge may report it either.
    excused: bool = False
    # A throw of an error that is not the framework's own.
    is_plain_throw: bool = False
    # It runs no code that could raise what an enclosing block expects.
    inert: bool = False
    # The handler that it sits in, where nothing fails if the exception does not come.
    unforced: Span | None = None
    # For unknown code: what it is.
    what: str = ""

    @property
    def live(self) -> bool:
        return self.defect is None and self.kind != "unknown"


class Summary(Struct):
    """What running a function to its end does for a test."""

    paths: list[CheckPath]
    excused: list[Excused] = []
    returns: Value | None = None
    # How every run of it ends, if not by returning.
    ends: Literal["", "fail", "throw", "skip"] = ""
    # It does little but judge its arguments, so a call can be judged by what is known about them.
    transparent: bool = False
    # All its checks are in the function that it returns.
    only_returns_checks: bool = False
    # The parameters that equal a constant whenever it returns.
    proves: dict[str, Constant] = {}
    # The handler that discards every error of all its work.
    catch_all: Span | None = None
    # While it is part of a cycle of helpers that is still being summarised: how deep in the stack that cycle starts.
    cycle: int | None = None
