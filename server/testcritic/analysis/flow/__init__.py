"""Interprets the neutral form abstractly: what is known about each value, and which checks can fail.

Each module registers the steps for some node types. A step records checks as it meets them, as if they were live.
The construct around them (a `try`, a dead branch, a thread) then finds fault with those recorded inside it.
"""

from testcritic.analysis.flow import checks, control, expressions, handlers, loops, scopes
from testcritic.analysis.flow.calls import summarise_test

__all__ = ["checks", "control", "expressions", "handlers", "loops", "scopes", "summarise_test"]
