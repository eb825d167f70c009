import pytest

from testcritic.analysis.judge import judge_test

IMPORTS = "import { expect } from '@jest/globals';\nimport { a } from './cart';\n"
EACH = "(async (b) => expect(await b).toBe(1))"

SAFE = [
    ("() => { expect(a() === 1); }", "() => { expect(a() === 1).toBe(true); }"),
    (
        "() => { const b = jest.fn(); a(b); expect(b).toHaveBeenCalled; }",
        "() => { const b = jest.fn(); a(b); expect(b).toHaveBeenCalled(); }",
    ),
    (
        "() => { jest.spyOn(a, 'b'); a(); expect(a.b).toHaveBeenCalled; }",
        "() => { jest.spyOn(a, 'b'); a(); expect(a.b).toHaveBeenCalled(); }",
    ),
    ("() => { expect(a()).toBeNull; }", "() => { expect(a()).toBeNull(); }"),
    ("() => { expect(() => a()).to.throw; }", "() => { expect(() => a()).to.throw(); }"),
    ("() => { expect(a()).rejects.toBe(1); }", "async () => { await expect(a()).rejects.toBe(1); }"),
    (
        "() => { expect(document.querySelector('a')).toBeDefined(); }",
        "() => { expect(document.querySelector('a')).not.toBeNull(); }",
    ),
]
GUESSES = [
    (
        "() => { const b = a().querySelector('a'); expect(b).toBeDefined(); }",
        "() => { const b = a().querySelector('a'); expect(b).not.toBeNull(); }",
    ),
    ("() => { expect(a()).not.toBe([]); }", "() => { expect(a()).not.toEqual([]); }"),
    ("() => { expect(a()).to.not.equal({}); }", "() => { expect(a()).to.not.eql({}); }"),
    ("() => { expect(a()).toBe(1); a() > 0; }", "() => { expect(a()).toBe(1); expect(a() > 0).toBe(true); }"),
    ("() => { if (!a()) new Error('no'); }", "() => { if (!a()) throw new Error('no'); }"),
    ("() => { a().then((b) => expect(b).toBe(1)); }", "async () => { await a().then((b) => expect(b).toBe(1)); }"),
    (
        "() => { expect(a()).rejects.toBe(1); expect(a.busy).toBe(true); }",
        "async () => { await expect(a()).rejects.toBe(1); expect(a.busy).toBe(true); }",
    ),
    (
        f"() => {{ const all = [a()]; all.forEach{EACH}; }}",
        f"async () => {{ const all = [a()]; await Promise.all(all.map{EACH}); }}",
    ),
]


def only_finding(listed, text):
    listing = listed(text)
    (finding,) = judge_test(listing, listing.tests[0]).findings
    return listing.source, finding


@pytest.mark.parametrize(("before", "after"), SAFE + GUESSES)
def test_the_edit_revives_the_check(listed, before, after):
    source, finding = only_finding(listed, f"{IMPORTS}it('x', {before});")
    repaired = source.edited(finding.fix.edits).text
    assert (repaired, finding.fix.safe) == (f"{IMPORTS}it('x', {after});", (before, after) in SAFE)
    listing = listed(repaired)
    assert judge_test(listing, listing.tests[0]).verdict == "sound"


@pytest.mark.parametrize(
    "callback",
    [
        "() => { expect(a()); }",
        "() => { expect(a()).toBe; }",
        "() => { expect(a()).to.not.throw; }",
        "() => { expect(a()).toBeTrue; }",
        "() => { expect((b) => a(b.c)).not.toThrow; }",
        "() => { expect(async () => a()).toThrow; }",
        "() => { expect(a.b).toHaveBeenCalled; }",
        "() => { expect(a()).rejects.toThrow; }",
        "() => { a().calledWith(1); }",
        "() => { setTimeout(() => expect(a()).toBe(1)); }",
        "() => { expect(a()).rejects.toBe(1); a.abort(); }",
        f"() => {{ a().forEach{EACH}; }}",
        f"() => {{ new Set([1]).forEach{EACH}; }}",
        f"() => {{ const all = new Map(); all.forEach{EACH}; }}",
    ],
)
def test_no_edit_is_offered_where_it_could_break_a_correct_test(listed, callback):
    assert only_finding(listed, f"{IMPORTS}it('x', {callback});")[1].fix is None


def test_function_that_is_declared_void_is_not_made_async(listed):
    listing = listed("it('x', (): void => { a().then((b) => expect(b).toBe(1)); });", "cart.test.ts")
    (finding,) = judge_test(listing, listing.tests[0]).findings
    assert finding.fix is None


def test_function_that_takes_done_is_not_made_async(listed):
    assert only_finding(listed, "it('x', (done) => { done(); a().then((b) => expect(b).toBe(1)); });")[1].fix is None


@pytest.mark.parametrize(
    ("rest", "title"),
    [
        ("import { expect } from 'chai';", "Add `.to.equal(true)`"),
        ("it('y', () => expect(a()).to.be.ok);", "Add `.to.equal(true)`"),
        ("it('y', () => expect(a()).toBe(1));", "Add `.toBe(true)`"),
        ("", None),
    ],
)
def test_matcher_is_added_only_in_a_known_style(listed, rest, title):
    fix = only_finding(listed, f"it('x', () => {{ expect(a() === 1); }});\n{rest}")[1].fix
    assert (fix and fix.title) == title
