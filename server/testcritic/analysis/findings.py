"""Words a doubt as a finding, and places it in the test's own file."""

import os
import re

from msgspec.structs import replace

from testcritic.analysis.evidence import Doubt
from testcritic.catalogue import Explanation, rules
from testcritic.languages import language_for
from testcritic.languages.base import ListedTest, Listing
from testcritic.source import Place, Source, Span
from testcritic.verdicts import Finding, Fix, Related

_LONGEST_QUOTE = 60
# By the language's line comment. Every marker starts a match, even one in a string, so that no comment is overlooked.
_COMMENTS = {"#": re.compile(r"(?=(#.*))"), "//": re.compile(r"(?=(//.*|/\*(?s:.*?)(?:\*/|\Z)))")}


def word_finding(listing: Listing, test: ListedTest | None, doubt: Doubt, check: Span) -> Finding | None:
    """`check` is the check as the test sees it: for a doubt inside a helper, the call."""
    here = listing.source.path
    home = test.home.path if test is not None and test.home is not None else here
    path = doubt.path or home
    if doubt.cause is not None:
        source = listing.source if path == here else Source.read(path)
        doubt = replace(doubt, cause_text=_quote(source, doubt.cause))
    rule = rules()[doubt.rule]
    explanation: Explanation | None = rule.module.explain(doubt.misuse or doubt)
    if explanation is None:
        return None

    message, span, related = explanation.message, doubt.span, []
    if doubt.helper:
        message, span = f"In the helper `{doubt.helper}`: {message}", check
        related.append(Related(Place(path, doubt.span), "The check in the helper."))
    if test is not None and home != here and span != test.name_span:
        message = f"Inherited from {os.path.basename(home)}: {message}"
        related.append(Related(Place(home, span), "The inherited check."))
        span = test.name_span
    if doubt.cause is not None and explanation.related:
        related.append(Related(Place(path, doubt.cause), explanation.related))
    fix = listing.repair(rule.name, doubt.span, doubt.cause) if path == here and doubt.rule != "no-check" else None
    if fix is not None and _drops_comment(listing.source, fix):
        fix = None
    origin = Place(path, doubt.span) if doubt.shared else None
    return Finding(
        rule.name, span, message, explanation.hint, rule.severity, fix=fix, related=tuple(related), origin=origin
    )


def _drops_comment(source: Source, fix: Fix) -> bool:
    """Whether an edit takes out a comment that it does not put back."""
    language = language_for(source.path)
    assert language is not None
    for edit in fix.edits:
        removed = source.excerpt(edit.span)
        comments = _COMMENTS[language.line_comment].findall(removed)
        if any(edit.text.count(comment) < removed.count(comment) for comment in comments):
            return True
    return False


def _quote(source: Source, span: Span) -> str:
    """Messages quote code and name no line, so that they stay true while lines move."""
    first, _, rest = source.excerpt(span).partition("\n")
    first = first.strip().removesuffix("{").rstrip().removesuffix(":")
    return (
        f"{first[:_LONGEST_QUOTE]}…" if len(first) > _LONGEST_QUOTE or (rest and first.endswith(("(", ","))) else first
    )
