"""Landlock, which any user may apply: no write, Unix socket or signal leads out of the sandbox."""

import os
from collections.abc import Sequence

import py_landlock
from py_landlock import AccessFs, PathBeneathAttr, RulesetAttr, Scope

# The first version of Landlock that covers each.
MOVES, TRUNCATION, SCOPES, UNIX_PATHS = 2, 3, 6, 9

_RESOLVE_UNIX = 1 << 16
_FOR_FILES = int(AccessFs.WRITE_FILE | AccessFs.TRUNCATE) | _RESOLVE_UNIX
_WRITES = AccessFs.WRITE_FILE + sum(right for right in AccessFs if str(right.name).startswith(("MAKE", "REMOVE")))


def version() -> int:
    """0 where the kernel has none."""
    try:
        return py_landlock.get_abi_version()
    except py_landlock.LandlockError:
        return 0


def restrict(writable: Sequence[str], keeps_network: bool, known: int) -> None:
    later = {MOVES: AccessFs.REFER, TRUNCATION: AccessFs.TRUNCATE, UNIX_PATHS: 0 if keeps_network else _RESOLVE_UNIX}
    rights = _WRITES + sum(right for first, right in later.items() if known >= first)
    scopes = Scope.SIGNAL | (0 if keeps_network else Scope.ABSTRACT_UNIX_SOCKET)
    rules = py_landlock.create_ruleset(RulesetAttr(rights, 0, scopes if known >= SCOPES else 0))
    for path in writable:
        allowed = rights if os.path.isdir(path) else rights & _FOR_FILES
        py_landlock.add_rule(rules, PathBeneathAttr(allowed, os.open(path, os.O_PATH)))
    py_landlock.restrict_self(rules, None)
