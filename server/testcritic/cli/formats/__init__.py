"""One module for each `--format`, with `render(report, options) -> str`."""

from collections.abc import Sequence

from msgspec import Struct


class ReportOptions(Struct, frozen=True):
    """What a format may need besides the report."""

    # Name every finding and every unjudged test, however many.
    verbose: bool = False
    # Sentences about the run itself.
    notes: Sequence[str] = ()
