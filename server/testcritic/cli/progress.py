"""A progress bar on stderr, for a person who has been waiting for a while."""

import sys
import time
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from rich.progress import Progress

_QUIET_SECONDS = 0.7
_REDRAW_SECONDS = 0.1


class ProgressBar:
    """Draws only from `advance`: a thread of its own would not be safe beside the pool's forks."""

    def __init__(self, label: str, total: int) -> None:
        self._label = label
        self._total = total
        self._done = 0
        self._next_draw = time.monotonic() + _QUIET_SECONDS if sys.stderr.isatty() else float("inf")
        self._bar: Progress | None = None

    def advance(self, count: int = 1) -> None:
        self._done += count
        if time.monotonic() >= self._next_draw:
            self._bar = self._bar or self._start()
            self._bar.update(self._bar.task_ids[0], completed=self._done, refresh=True)
            self._next_draw = time.monotonic() + _REDRAW_SECONDS

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.stop()

    def _start(self) -> "Progress":
        from rich.console import Console
        from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

        columns = (self._label, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
        bar = Progress(
            *columns, console=Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False
        )
        bar.add_task(self._label, total=self._total, completed=self._done)
        bar.start()
        return bar
