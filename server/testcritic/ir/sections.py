"""How a front end divides a file, so that an edit costs only the parts that rest on it."""

from msgspec import Struct

# The first line and the last.
Lines = tuple[int, int]
EVERY_LINE: Lines = (0, 2**31 - 1)


class Section(Struct, frozen=True, gc=False):
    """A part of a file that other parts reach only by naming it, or because it serves them."""

    line: int
    end_line: int
    # A section whose text holds one of these words rests on this one.
    names: tuple[str, ...] = ()
    # The sections on these lines rest on it without naming it, as tests do on a hook.
    serves: tuple[Lines, ...] = ()
    # What lowering learns about it from text outside its lines, such as whether any code changes a variable.
    facts: tuple[bool, ...] = ()
