"""What a runner reports, in the same terms for every language."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from testcritic.analysis.outline.steps import Arm
from testcritic.base.source import Edit
from testcritic.proof.looks import Looks, Seen
from testcritic.proof.snapshots import ValueFact

# Stands for a check that the analysis did not list, such as one in a helper that it cannot read.
UNLISTED_CHECK = -1
# In a mutation's description, until a run shows the value.
WRONG_VALUE = "a wrong value"
# Ends the description of a mutation that has an effect only where the argument is of the result's type.
ECHO = "returns its argument"
# Ends that of one that takes a function's whole body away. It ranks as subtle: to notice it shows little.
IDLES = "does nothing"
# The key of a mutation that empties its whole file.
EMPTIED = "emptied"
_FLAGS_SHOWN = 4
_OF_A_CONSTANT = 3

# missing: the runner has no such test. unchanged: the mutation had no effect, as when a value has no wrong twin.
Outcome = Literal["passed", "failed", "skipped", "timed_out", "missing", "unchanged"]


class Mutation(Struct, frozen=True):
    """One change to the code under test. Users know it as a breakage. It holds for any runner of the project."""

    # Relative to the project's root.
    path: str
    # Tells it from the file's other mutations.
    key: str
    line: int
    function: str
    # As in "`total()` returns a wrong value".
    description: str
    # From 0, for a change that most checks notice, to 3 or more, for one that few do.
    subtlety: int = 0
    # The first wrong value that it gave in a run. It is made from a real one, which may be a secret.
    gave: str = ""
    # The change as a reader sees it, with `WRONG_VALUE` for the value that is given.
    shown: Edit | None = None
    # Further lines that it changes the outcome of.
    other_lines: tuple[int, ...] = ()

    @property
    def lines(self) -> tuple[int, ...]:
        """Those whose work it puts to the test."""
        if self.description.endswith(IDLES):
            return ()
        last = self.shown.span.end_line if self.shown else self.line
        return (*range(self.line, last + 1), self.line, *self.other_lines)

    @property
    def gives_a_value(self) -> bool:
        return WRONG_VALUE in self.description or self.description.endswith(ECHO)

    @property
    def is_slip(self) -> bool:
        """It changes the code's logic, as a person might, and not merely a value."""
        return not self.gives_a_value and self.subtlety < _OF_A_CONSTANT

    @property
    def with_value(self) -> str:
        return self.description.replace(WRONG_VALUE, self.gave or WRONG_VALUE)


class Hindrance(Struct, frozen=True, order=True):
    """Something that the confinement kept from a run."""

    # Completes "It …".
    deed: str
    flag: str


def explained(hindrances: Sequence[Hindrance]) -> str:
    """Names one deed for each flag, and is empty if there are none."""
    deeds = {one.flag: one.deed for one in reversed(hindrances)}
    flags = list(dict.fromkeys(one.flag for one in hindrances))[:_FLAGS_SHOWN]
    if not flags:
        return ""
    done = ", and ".join(deeds[flag] for flag in flags)
    return f"The sandbox hindered it: it {done}. Allow that with {' '.join(flags)}."


class Run(Struct, frozen=True):
    outcome: Outcome
    # Why it did not pass.
    detail: str = ""
    seconds: float = 0.0
    # The probes that fired.
    ran: frozenset[int] = frozenset()
    # The checks that failed, whether or not the test then did. A crash is no failed check.
    failed: frozenset[int] = frozenset()
    # The first wrong value that the mutation gave, as in "0".
    gave: str = ""
    hindrances: tuple[Hindrance, ...] = ()
    saw: Seen = {}


class Trial(Struct, frozen=True):
    """A run of broken code."""

    mutation: Mutation
    run: Run
    # The checks that failed because of the mutation.
    noticed: frozenset[int] = frozenset()


class Observation(Struct, frozen=True):
    """An unbroken run, watched closely."""

    run: Run
    looks: Looks
    # A parameter or a subtest was skipped, so more may run on another machine.
    partial: bool = False
    # Of the code that it executed, the most telling first.
    mutations: tuple[Mutation, ...] = ()
    value_facts: dict[int, ValueFact] = {}
    # The types of each check's values, where the language shows them only at run time.
    values: dict[int, str] = {}
    # For a check that accepts any error: one that the test's own line raised, as in "its own NameError".
    own_errors: dict[int, str] = {}
    # Why some of the code that it executed cannot be broken, and the cure.
    unbreakable: str = ""

    @property
    def body(self) -> Arm:
        return self.looks.outline.body
