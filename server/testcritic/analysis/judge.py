"""Turns what the flow analysis saw into a test's findings and verdict."""

from msgspec.structs import replace

from testcritic.analysis.evidence import Doubt, Seen, Summary
from testcritic.analysis.findings import word_finding
from testcritic.analysis.flow import summarise_test
from testcritic.analysis.intent import expects_no_exception
from testcritic.languages import language_for
from testcritic.languages.base import ListedTest, Listing
from testcritic.source import Source, Span
from testcritic.verdicts import Cause, CheckSite, Finding, TestResult


def judge_file(listing: Listing) -> tuple[Finding, ...]:
    """The findings that belong to no listed test."""
    doubts = (Doubt(misuse.rule, misuse.span, misuse=misuse) for misuse in listing.misuses)
    return tuple(filter(None, (word_finding(listing, None, doubt, doubt.span) for doubt in doubts)))


def judge_test(listing: Listing, test: ListedTest) -> TestResult:
    if test.skipped:
        return _unjudged(test, "skipped", "It is always skipped.")
    summary = summarise_test(listing.lower(test), listing)
    if summary.ends == "skip" and not any(
        seen.live and not seen.excused and seen.kind != "implicit" for seen in summary.seen
    ):
        return _unjudged(test, "skipped", "It is always skipped.")
    if summary.seen and all(seen.live and seen.unforced is None for seen in summary.seen):
        return TestResult(test.id, test.span, test.name_span, checks=_sites(test, summary.seen), home=test.home)
    return _weigh(listing, test, summary)


def _unjudged(test: ListedTest, cause: Cause, detail: str) -> TestResult:
    return TestResult(test.id, test.span, test.name_span, "unjudged", cause=cause, detail=detail, home=test.home)


def _sites(test: ListedTest, checks: list[Seen]) -> tuple[CheckSite, ...]:
    sites: dict[Span, CheckSite] = {}
    for seen in checks:
        if seen.kind != "unknown" and seen.kind != "remark":
            span = test.name_span if seen.kind == "implicit" else seen.span
            if span not in sites or (seen.doubt is None and not sites[span].live):
                sites[span] = CheckSite(span, seen.kind, seen.doubt is None, seen.guard, seen.excused)
    return tuple(sites[span] for span in sorted(sites))


def _weigh(listing: Listing, test: ListedTest, summary: Summary) -> TestResult:
    kept, findings = _standing(listing, test, summary.seen)
    sites = _sites(test, kept)
    position = {site.span: index for index, site in enumerate(sites)}
    numbered = tuple(replace(finding, check=position.get(span)) for span, finding in findings)
    result = TestResult(test.id, test.span, test.name_span, findings=numbered, checks=sites, home=test.home)
    unknown = next((seen for seen in kept if seen.kind == "unknown"), None)
    is_live = any(seen.live for seen in kept)
    if findings:
        return replace(result, verdict="dead_check" if is_live or unknown else "vacuous")
    if is_live:
        return result
    if test.exempt:
        return replace(result, detail=test.exempt)
    if summary.muffled is None and _says_no_exception(listing, test):
        return replace(result, detail="It says that it only expects no exception.")
    if unknown is not None:
        return _unjudged(test, "opaque", f"It has no check of its own, but it uses {unknown.what}.")
    doubt = Doubt("no-check", test.name_span, "muffled" if summary.muffled else "", cause=summary.muffled)
    finding = word_finding(listing, test, doubt, test.name_span)
    return replace(result, verdict="vacuous", findings=(finding,) if finding else ())


def _standing(listing: Listing, test: ListedTest, checks: list[Seen]) -> tuple[list[Seen], list[tuple[Span, Finding]]]:
    """Drops the doubts that have an innocent reading, and words the rest, each beside the span of its check."""
    reached = {seen.span for seen in checks if seen.live}
    working = [seen for seen in checks if seen.doubt is None and seen.kind != "implicit"]
    may_provoke = any(seen.provokes for seen in checks) and (test.exempt or _says_no_exception(listing, test))
    kept: list[Seen] = []
    findings: dict[tuple[str, str, Span, Span | None], tuple[Span, Finding]] = {}
    for seen in (*checks, *_unforced(listing, test, checks)):
        doubt = seen.doubt
        if doubt is not None:
            has_live_way = seen.span in reached and not doubt.helper and seen.kind != "remark"
            if has_live_way or (doubt.only_alone and any(_outweighs(other, doubt) for other in working)):
                continue
            if seen.provokes and may_provoke:
                continue
            finding = word_finding(listing, test, doubt, seen.span)
            if finding is None:
                continue
            key = (doubt.rule, doubt.path, doubt.span, seen.span if doubt.helper else None)
            findings.setdefault(key, (seen.span, finding))
        kept.append(seen)
    return kept, sorted(findings.values(), key=lambda pair: pair[1].span)


def _outweighs(working: Seen, doubt: Doubt) -> bool:
    """A set-up helper that panics on bad input does not make a silent comparison deliberate."""
    return not (working.incidental and working.kind == "helper" and doubt.rule == "silent-branch")


def _unforced(listing: Listing, test: ListedTest, checks: list[Seen]) -> list[Seen]:
    """A remark on the first check, if every check sits in a handler that need not run."""
    own = [seen for seen in checks if seen.doubt is None and seen.kind != "implicit"]
    if not own or not all(seen.unforced for seen in own) or _says_no_exception(listing, test):
        return []
    first = own[0]
    cause = None if first.unforced == first.span else first.unforced
    return [replace(first, kind="remark", doubt=Doubt("unforced-handler", first.span, cause=cause))]


def _says_no_exception(listing: Listing, test: ListedTest) -> bool:
    source, span = listing.source, test.span
    if test.home is not None:
        span = test.home.span
        source = source if test.home.path == source.path else Source.read(test.home.path)
    language = language_for(source.path)
    marker = language.line_comment if language else "#"
    first = span.line
    while first > 1 and source.lines[first - 2].lstrip().startswith((marker, "/*", "*")):
        first -= 1
    text = "\n".join(source.lines[first - 1 : span.end_line])
    return expects_no_exception(test.id, text, marker)
