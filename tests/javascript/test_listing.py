import pytest

from support.files import write_files
from testcritic.analysis.slice import Slicer
from testcritic.base.errors import Unlistable
from testcritic.base.source import Source
from testcritic.ir.frontend import Project


def ids(listing):
    return [test.id for test in listing.tests]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("describe('a', () => { context('b', function () { specify('c', () => {}) }) })", ["a > b > c"]),
        ("describe.each([1])('row %i', () => { it.concurrent.only.each([2])('is %i', () => {}) })", ["row %i > is %i"]),
        ("test.each`\na\n${1}\n`('$a', () => {}); test.for([1])('for', () => {})", ["$a", "for"]),
        ("test.skipIf(ci)('a', () => {}); (ci ? it.skip : it)('b', () => {})", ["a", "b"]),
        ("import { it as spec, describe as group } from 'vitest'; group('a', () => spec('b', () => {}))", ["a > b"]),
        ("import * as v from 'vitest'; v.describe('a', () => { v.it('b', () => {}) })", ["a > b"]),
        ("import { test as base } from 'vitest'; const dbTest = base.extend({}); dbTest('a', () => {})", ["a"]),
        (
            "const check = require('node:test'); check.describe('a', () => { check('b', { a: 1 }, () => {}) })",
            ["a > b"],
        ),
        ("import test from 'node:test'; test('a', async (s) => { await s.test('b', () => {}) })", ["a", "a > b"]),
        ("import test from 'node:test'; test(function named() {})", ["named"]),
        (
            "for (const n of [1]) it(`has ${n}`, () => {}); [1].forEach((n) => it('is ' + n, f))",
            ["has ${n}", "'is ' + n"],
        ),
        ("it('it\\'s ' + \"\\u00e9\\ud83d\\ude00\", () => {})", ["it's é😀"]),
        ("it('a', () => {}); it('a', () => {}); it('a #2', () => {})", ["a", "a #3", "a #2"]),
        ("function shared() { it('b', () => {}) } describe('a', () => { shared() })", ["a > b"]),
        ("const body = () => { it('b', () => {}) }; describe('a', body)", ["a > b"]),
        (
            "QUnit.module('a'); QUnit.test('b', f); QUnit.module('c', (hooks) => { QUnit.test.each('d', [1], f) });"
            "QUnit.skip('e', f); QUnit.module('g', { before() {} }); const { test: t } = QUnit; t('h', f)",
            ["a > b", "c > d", "a > e", "g > h"],
        ),
        (
            "Deno.test({ name: 'a', fn() {} }); Deno.test({ ignore }, function b() {}); Deno.test.only('c', {}, f);"
            "Deno.test('d', async (t) => { await t.step({ name: 'e', fn: f }) })",
            ["a", "b", "c", "d", "d > e"],
        ),
        ("import { describe as d, it } from 'jsr:@std/testing@^1/bdd'; d('a', () => { it('b', f) })", ["a > b"]),
        ("QUnit[on ? 'test' : 'skip']('a', () => {}); it[mode]('b', () => {})", ["a", "b"]),
        ("import test from 'ava'; test.after.always('x', f); test.serial.failing('a', f, 1, () => {})", ["a"]),
        (
            "import { mergeTests } from 'playwright/test'; const test = mergeTests(x, y);"
            "test.describe(() => { test.skip(({ on }) => on); test.fail(on, 'why'); test.fail('a', () => {}) })",
            ["a"],
        ),
        (
            "function slow(seconds, title, body) { (ci ? it : it.skip)(`${title}!`, body) } slow(9, 'a', () => {})",
            ["a"],
        ),
        ("function both(title, body) { it('b', f); it(title, body) } both('a', () => {})", ["b", "a"]),
        ("function timed(title, limit) { it(title, shared, limit) } timed('a', 9)", ["title"]),
        ("const group = (name, body) => describe(name, body); group('a', () => { it('b', () => {}) })", ["a > b"]),
        ("/a/.test('b'); const test = (a, b) => a + b; test('c', 1); pattern.test('d', () => {})", []),
        ("// it('a', () => {})\nconst text = \"it('b', () => {})\"", []),
    ],
)
def test_ids(listed, text, expected):
    assert ids(listed(text)) == expected


def test_a_test_function_is_followed_through_a_relative_import(listed):
    fixtures = "import { test as base } from 'vitest'; export const withCart = base.extend({});"
    listing = listed("import { withCart } from './setup.js'; withCart('a', () => {})", others={"setup.ts": fixtures})
    assert ids(listing) == ["a"]


def test_only_markers_that_always_skip_count_as_skipped(listed):
    listing = listed("""
        it.skip('skip', () => {}); xit('x', () => {}); test.todo('todo'); it('pending');
        describe.skip('suite', () => { it('inner', () => {}) });
        test('option', { skip: 'later' }, () => {});
        test('maybe', { skip: onWindows }, () => {}); it.skipIf(ci)('if', () => {}); it.only('only', () => {});
    """)
    assert [test.id for test in listing.tests if not test.skipped] == ["maybe", "if", "only"]


def test_spans_count_bytes(listed):
    listing = listed("/* é */ it('a', () => expect(1).toBe(one()));\nit('b', async function () { await b(); });")
    assert [listing.source.excerpt(test.name_span) for test in listing.tests] == ["'a'", "'b'"]
    assert [listing.source.excerpt(test.body) for test in listing.tests] == ["expect(1).toBe(one())", "{ await b(); }"]


@pytest.mark.parametrize("name", ["a.test.js", "a.test.ts", "a.test.tsx"])
def test_a_syntax_error_names_its_line(listed, name):
    with pytest.raises(Unlistable, match="line 2"):
        listed("it('a', () => {\n  expect(1 +).toBe(2);\n});\n", name)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.test.ts", "const real = await importOriginal<typeof import('./cart')>();"),
        ("a.test.ts", "let items: import('./cart').Item<string>[];"),
        ("a.test.ts", "export type * from './cart';"),
        ("a.test.ts", "interface Box<in out T> {}"),
        ("a.test.ts", "interface Pick {\n  size: number\n  <T>(items: T[]): T\n}"),
        ("a.test.ts", "const total = <number>sum();"),
        ("a.test.ts", "for (let i = 0; i < unique.length; i++) {}"),
        ("a.test.ts", "using cart: Cart = open();"),
        ("a.test.ts", "let format: (number) => unknown;"),
        ("a.test.ts", "let item: import('./cart')['item'];"),
        ("a.test.ts", "class Cart { static accessor size = 1 }"),
        ("a.test.ts", "test.each<{ a: number }>`\na\n${1}`('table', () => {});"),
        ("a.test.tsx", "const page = <p>Tea & cake, R&D</p>;"),
        ("a.test.js", "const page = <p>Tea & cake, R&D</p>;"),
        ("a.test.js", "// @flow\nconst total: number = sum();"),
        ("a.test.mjs", "import rows from './rows.json' assert { type: 'json' };"),
    ],
)
def test_valid_syntax_at_the_edge_of_the_grammar_is_listed(listed, name, text):
    assert ids(listed(f"{text}\nit('last', () => {{}});", name)) == ["table"] * ("table" in text) + ["last"]


def test_an_earlier_listing_outlives_edits_of_its_file(listed, frontend):
    first = listed("it('a', () => { one(); });\nit('b', () => { two(); });\n")
    for text in ("it('é', () => {});\n" + first.source.text, first.source.text.replace("'a'", "'longer'")):
        source = Source(first.source.path, text)
        assert (
            frontend.list_tests(source, Project("/")).tests == type(frontend)().list_tests(source, Project("/")).tests
        )
    assert Slicer(first).context_of(first.tests[1])[0].text == "it('b', () => { two(); });"


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("src/cart.test.tsx", True),
        ("src/cart.spec.mjs", True),
        ("src/cart_test.js", True),
        ("src/__tests__/cart.js", True),
        ("test/cart.cjs", True),
        ("src/latest.js", False),
        ("test/types.d.ts", False),
        ("test/fixtures/broken.js", False),
        ("node_modules/cart/cart.test.js", False),
    ],
)
def test_test_files(frontend, path, expected):
    assert frontend.is_test_file(f"/tests/shop/{path}", Project("/tests/shop")) is expected


def test_a_script_in_a_test_folder_is_no_test_file(frontend, tmp_path):
    write_files(tmp_path, {"test/data.js": "gettext('test' +);", "test/cart.js": "it.only('a', () => {});"})
    found = [path.name for path in tmp_path.glob("test/*") if frontend.is_test_file(str(path), Project(str(tmp_path)))]
    assert found == ["cart.js"]
