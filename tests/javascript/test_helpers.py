import pytest

from testcritic.analysis.judge import judge_test
from testcritic.ir.frontend import Project


def outcome(listing):
    result = judge_test(listing, listing.tests[0])
    return result.cause or result.verdict


@pytest.mark.parametrize(
    ("use", "helper"),
    [
        ("import { full } from './bag.js'; it('a', () => { full(1) })", "export function full(n: number) { CHECK }"),
        ("import full from './bag'; it('a', () => { full(1) })", "export default (n) => { CHECK }"),
        ("import * as bag from './bag'; it('a', () => { bag.b(1) })", "const a = (n) => { CHECK }; export { a as b }"),
        ("const full = require('./bag'); it('a', () => { full(1) })", "module.exports = function (n) { CHECK }"),
        ("const { a: b } = require('./bag'); it('a', () => { b(1) })", "module.exports = { a(n) { CHECK } }"),
        ("it('a', async () => { (await import('./bag')).a(1) })", "exports.a = void 0; exports.a = (n) => { CHECK }"),
    ],
)
def test_a_helper_is_read_through_each_kind_of_import(listed, frontend, use, helper):
    outcomes = []
    for check in ("expect(n).toBe(size());", "expect(n).toBeNull;"):
        frontend.refresh()
        listing = listed(use, others={"bag.ts": helper.replace("CHECK", check)})
        frontend.refresh()
        outcomes.append(outcome(frontend.list_tests(listing.source, Project(listing.source.path.rpartition("/")[0]))))
    assert outcomes == ["sound", "vacuous"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("import { matches } from '@acme/test-kit'; it('a', () => { matches(1) })", "opaque"),
        ("import { fits } from './missing/test-utils'; it('a', () => { fits(1) })", "opaque"),
        ("it('a', () => { installedBySetup(1) })", "opaque"),
        ("it.each(rows)('a', ({ run }) => { run(1) })", "opaque"),
        ("it('a', buildTest(1))", "opaque"),
        ("import { add } from 'cart'; it('a', () => { add(1) })", "vacuous"),
        ("import { add } from './cart'; it('a', () => { add(1) })", "vacuous"),
        ("it('a', function () { this.skip(); })", "skipped"),
        ("import test from 'ava'; test('a', (t) => { t.is(one(), 1) })", "sound"),
    ],
)
def test_only_unreadable_test_code_makes_a_test_opaque(listed, text, expected):
    assert outcome(listed(text)) == expected


def test_the_settings_can_name_a_check(listed):
    text = "import { cart } from './cart'; it('a', () => { cart.audit(1) })"
    assert [outcome(listed(text, helpers=names)) for names in ((), ("aud*",))] == ["vacuous", "sound"]


def test_imports_in_a_cycle_end(listed):
    others = {"a.js": "export * from './b'", "b.js": "export * from './a'"}
    assert outcome(listed("import { add } from './a'; it('a', () => { add() })", others=others)) == "vacuous"


def test_dependencies_hold_what_was_read_and_what_was_missing(listed, tmp_path):
    listing = listed("import { full } from './bag'; it('a', () => { full() })", others={"bag.js": "export let full"})
    outcome(listing)
    assert {str(tmp_path / "project" / name) for name in ("bag.ts", "bag.js")} <= set(listing.dependencies())


@pytest.mark.parametrize(("runner", "expected"), [("jest", "vacuous"), ("vitest", "sound")])
def test_the_manifest_says_whose_global_expect_it_is(listed, runner, expected):
    manifest = {"package.json": f'{{"devDependencies": {{"{runner}": "1"}}}}'}
    assert outcome(listed("it('a', () => { expect(load.all()).resolves.toBe(1) })", others=manifest)) == expected


PATHS = '"paths": {"#/*": ["nowhere/*"], "#/kit/*": ["gone/*", "kit/*"]}'


@pytest.mark.parametrize(
    ("specifier", "configs", "expected"),
    [
        ("#/kit/bag", {"tsconfig.json": f'{{"compilerOptions": {{{PATHS}}}}}'}, "vacuous"),
        ("#/kit/bag", {"tsconfig.json": f'\ufeff// why\n{{"compilerOptions": {{{PATHS}, /* x */ }},}}'}, "vacuous"),
        ("bag", {"jsconfig.json": '{"compilerOptions": {"baseUrl": "kit"}}'}, "vacuous"),
        (
            "bag",
            {
                "tsconfig.json": '{"extends": "./config/base"}',
                "config/base.json": '{"extends": "../tsconfig", "compilerOptions": {"paths": {"bag": ["../kit/bag"]}}}',
            },
            "vacuous",
        ),
        (
            "#/kit/bag",
            {
                "tsconfig.json": '{"references": [{"path": "app.json"}]}',
                "app.json": f'{{"compilerOptions": {{{PATHS}}}}}',
            },
            "vacuous",
        ),
        ("#/kit/bag", {"tsconfig.json": '{"compilerOptions": '}, "opaque"),
        ("#/kit/bag", {}, "opaque"),
    ],
)
def test_a_helper_is_read_through_a_path_alias(listed, specifier, configs, expected):
    text = f"import {{ expectFull }} from '{specifier}'; it('a', () => {{ expectFull(1) }})"
    others = {"kit/bag.ts": "export function expectFull(n) { expect(n).toBeNull; }", **configs}
    assert outcome(listed(text, name="src/cart.test.ts", others=others)) == expected
