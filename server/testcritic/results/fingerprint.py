"""Names a finding in a way that outlives moved lines and a formatter's run, and measures how far its flaw goes."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from hashlib import sha256
from typing import Literal, get_args

from testcritic.base.source import Source, Span
from testcritic.results.repeats import LocatedFinding

# From weak to strong: a test has no check that works, may have one in code that cannot be read, or has one.
Power = Literal["none", "opaque", "live"]

# Formatters add, drop and swap white space, quotes, parentheses, trailing commas, semicolons and backslashes.
_LAYOUT = re.compile(r"""[\s"'`(),;\\]+""")
# They also drop the prefix of `u""` and of an `f""` with no field, and move comments along with the lines.
# Baselines store these digests, so the pattern is part of their format and cannot follow a language's spec.
_PREFIX_OR_COMMENT = re.compile(r"""\b[uUfFrRbB]{1,2}(?=["'])|\s(?:#|// ).*\n""")


def code_digest(located: LocatedFinding, sources: Mapping[str, Source]) -> str:
    """Of the flawed code's own words and operators. Empty for a finding about a whole test."""
    place = located.written_place()
    if place is None:
        return ""
    return digest_of(_excerpt(sources, place.path, place.span))


def digest_of(code: str) -> str:
    return sha256(_LAYOUT.sub("", _PREFIX_OR_COMMENT.sub("", code)).lower().encode()).hexdigest()[:16]


def own_name(test_id: str) -> str:
    """Without its Python class, which differs between the heirs of one test."""
    return test_id.rpartition("::")[2]


def power_of(located: LocatedFinding) -> Power:
    """How surely its test can still fail. The model's word does not count."""
    test = located.test
    if test is None or (test.verdict == "vacuous" and test.basis != "model"):
        return "none"
    return "live" if any(check.live for check in test.checks) else "opaque"


def is_weaker(power: Power, than: Power) -> bool:
    return get_args(Power).index(power) < get_args(Power).index(than)


def loses_more_tests(located: LocatedFinding, known: Iterable[str]) -> bool:
    return bool(Counter(located.finding.lost_tests) - Counter(known))


def _excerpt(sources: Mapping[str, Source], path: str, span: Span) -> str:
    try:
        return sources[path].excerpt(span)
    except (IndexError, UnicodeError):
        # The file has changed since it was judged.
        return ""
