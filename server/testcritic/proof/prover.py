"""The door to proof by execution. It is cheap to import, since every `check` calls `clear_proven`."""

from collections.abc import Callable, Collection
from typing import TYPE_CHECKING

from testcritic.proof.options import ProofOptions
from testcritic.source import Source
from testcritic.verdicts import FileResult, TestResult

if TYPE_CHECKING:
    from testcritic.cache import Store
    from testcritic.review import Analysed

PROVABLE_LANGUAGES = ("python", "go")


async def prove(
    analysed: "Analysed",
    only: Collection[str] | None,
    options: ProofOptions,
    store: "Store",
    on_progress: Callable[[TestResult], None] | None = None,
) -> FileResult:
    raise NotImplementedError


def clear_proven(result: FileResult, source: Source, store: "Store") -> FileResult:
    return result
