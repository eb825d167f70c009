"""What the table of a Go library holds beyond that of any language."""

from msgspec import Struct, field

from testcritic.ir.library import Library


class Applier(Struct, frozen=True):
    """A function that applies a matcher, as `c.Assert(got, Equals, 3)` and `Expect(got).To(Equal(3))` do."""

    # How many of its operands come before the matcher.
    subjects: int = 0
    stops: bool = True
    negated: bool = False


class GoLibrary(Library, frozen=True):
    # Go declarations that stand in for its source, which is not read. They give types to the values that carry
    # assertions. A function that is declared here, and is in no other field, checks nothing.
    outline: str = ""
    # Its types through which a test can be failed.
    handles: tuple[str, ...] = ()
    appliers: dict[str, Applier] = field(default_factory=dict)
    # The functions that start a chain, each with the position of the subject. -1 where the subject is polled.
    chain_starts: dict[str, int] = field(default_factory=dict)
    # The functions that skip the test.
    skips: tuple[str, ...] = ()
    # Any code can fail the test through it, without being given a handle.
    is_ambient: bool = False
    # The functions that `go test` must reach for any of its tests to run. The first is the usual one.
    runners: tuple[str, ...] = ()
