import pytest

from testcritic.analysis.judge import judge_test

IMPORTS = "const { a } = require('./cart');\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("() => { expect(a() === 1); }", "() => { expect(a() === 1).toBe(true); }"),
        ("() => { expect(a()).toBeNull; }", "() => { expect(a()).toBeNull(); }"),
        ("() => { expect(a).to.throw; }", "() => { expect(a).to.throw(); }"),
        ("() => { expect(a()).not.toBe([]); }", "() => { expect(a()).not.toEqual([]); }"),
        ("() => { expect(a()).to.not.equal({}); }", "() => { expect(a()).to.not.eql({}); }"),
        ("() => { expect(a()).toBe(1); a() > 0; }", "() => { expect(a()).toBe(1); expect(a() > 0).toBe(true); }"),
        ("() => { if (!a()) new Error('no'); }", "() => { if (!a()) throw new Error('no'); }"),
        ("() => { a().then((b) => expect(b).toBe(1)); }", "async () => { await a().then((b) => expect(b).toBe(1)); }"),
        (
            "() => { a().forEach(async (b) => expect(await b).toBe(1)); }",
            "async () => { await Promise.all(a().map(async (b) => expect(await b).toBe(1))); }",
        ),
    ],
)
def test_the_edit_revives_the_check(listed, before, after):
    listing = listed(f"{IMPORTS}it('x', {before});")
    (finding,) = judge_test(listing, listing.tests[0]).findings
    repaired = listing.source.edited(finding.fix.edits).text
    assert repaired == f"{IMPORTS}it('x', {after});"
    listing = listed(repaired)
    assert judge_test(listing, listing.tests[0]).verdict == "sound"


@pytest.mark.parametrize(
    "callback",
    [
        "() => { expect(a()); }",
        "() => { expect(a()).toBe; }",
        "() => { setTimeout(() => expect(a()).toBe(1)); }",
        "(done) => { a().then((b) => expect(b).toBe(1)); done(); }",
    ],
)
def test_no_edit_is_offered_where_it_would_be_a_guess(listed, callback):
    listing = listed(f"{IMPORTS}it('x', {callback});")
    (finding,) = judge_test(listing, listing.tests[0]).findings
    assert finding.fix is None
