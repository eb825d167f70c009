"""One table for each assertion library. `ir/library.py` says what a table holds."""

from functools import cache

from testcritic.ir import form
from testcritic.ir.library import Library, libraries_in
from testcritic.languages.javascript.vocabulary import CONTEXT

# They give whichever `assert` and `expect` the runner has.
_GLOBAL_SOURCES = ("", CONTEXT)


@cache
def table_of(module: str) -> Library | None:
    """None for a library without one: its `equal` may compare contents, and its failures may not be thrown."""
    own = next((library for library in libraries_in(__name__) if module in library.modules), None)
    if own is not None and not own.by_name:
        return own
    return common_names() if own is not None or module in _GLOBAL_SOURCES else None


@cache
def common_names() -> Library:
    """Runners re-export each other's libraries, so those that count by name share one table."""
    libraries = [library for library in libraries_in(__name__) if library.by_name]
    checks = {name: claim for library in libraries for name, claim in library.checks.items()}
    matchers = {name: claim for library in libraries for name, claim in library.matchers.items()}
    return Library((), checks, matchers, form.ASSERTION_ERROR, by_name=True)


@cache
def asynchronous_words(module: str = "") -> frozenset[str]:
    """The words that make an `expect` chain of this library return a promise, which has to be waited for."""
    tables = (common_names(), table_of(module) or common_names())
    return frozenset(name for table in tables for name, claim in table.matchers.items() if claim.is_async)
