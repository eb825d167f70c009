"""One scenario, written in each language, gives the same findings and uses the same excuses."""

import textwrap

import pytest

from support.files import write_files
from support.go import GO_MOD, analysed
from support.tools import require_tool

PYTHON = """import logging, sys
from shop import items, total, pay
{top}
def test_case():
{body}
"""
JAVASCRIPT = """import assert from "node:assert";
import {{ items, total, pay }} from "./shop.js";
{top}
test("case", () => {{
{body}
}});
"""
GO = """package shop

import ("runtime"; "testing"; "github.com/stretchr/testify/require")
{top}
func TestCase(t *testing.T) {{
{body}
}}
"""
SHOP = {
    "go.mod": GO_MOD,
    "shop.go": "package shop\nfunc items() []int { return nil }\nfunc total() int { return 1 }\nfunc pay() {}\n",
    "shop.py": "def items(): return []\ndef total(): return 1\ndef pay(): pass\n",
    "shop.js": "export const items = () => [], total = () => 1, pay = () => {};\n",
}
FILES = {"test_shop.py": PYTHON, "shop.test.js": JAVASCRIPT, "shop_test.go": GO}

# What is expected, then Python, JavaScript and Go. Anything before "---" stands outside the test.
SCENARIOS = {
    "a live check": ("", "assert total() == 30", "assert.equal(total(), 30);", "require.Equal(t, 30, total())"),
    "no check": ("no-check", "pay()", "pay();", "pay()"),
    "two constants": ("always-true", "assert 2 == 2", "assert.strictEqual(2, 2);", "require.Equal(t, 2, 2)"),
    "a length is never negative": (
        "always-true",
        "assert len(items()) >= 0",
        "assert.ok(items().length >= 0);",
        "require.True(t, len(items()) >= 0)",
    ),
    "a value against itself": (
        "self-comparison",
        "count = int(total())\nassert count == count",
        "const count = total();\nassert.strictEqual(count, count);",
        "count := total()\nrequire.Equal(t, count, count)",
    ),
    "after a return": (
        "unreachable-check (switched-off)",
        "return\nassert total() == 30",
        "return;\nassert.equal(total(), 30);",
        "return\nrequire.Equal(t, 30, total())",
    ),
    "a dropped comparison": ("dropped-result", "total() == 30", "total() === 30;", "_ = total() == 30"),
    "a dropped answer of a helper": (
        "dropped-result",
        "def is_thirty(n): return n == 30\n---\nis_thirty(total())",
        "function isThirty(n) { return n === 30; }\n---\nisThirty(total());",
        "func isThirty(n int) bool { return n == 30 }\n---\nisThirty(total())",
    ),
    "a closure that nothing calls": (
        "never-called",
        "def verify():\n    assert total() == 30",
        "const verify = () => { assert.equal(total(), 30); };",
        "verify := func() { require.Equal(t, 30, total()) }\n_ = verify",
    ),
    "a returned check that is dropped": (
        "never-called",
        "def later():\n    def verify():\n        assert total() == 30\n    return verify\n---\nlater()",
        "function later() { return () => { assert.equal(total(), 30); }; }\n---\nlater();",
        "func later(t *testing.T) func() { return func() { require.Equal(t, 30, total()) } }\n---\nlater(t)",
    ),
    "an empty table beside an empty test": (
        "empty-loop",
        "CASES = []\ndef test_later(): pass\n---\nfor case in CASES:\n    assert total() == case",
        'const cases = [];\ntest("later", () => {});\n---\nfor (const one of cases) assert.equal(total(), one);',
        "var cases []int\nfunc TestLater(t *testing.T) {}\n---\nfor range cases { require.Zero(t, total()) }",
    ),
    "a table that another test fills": (
        "",
        "CASES = []\ndef test_fill(): CASES.append(1)\n---\nfor case in CASES:\n    assert total() == case",
        'const cases = [];\ntest("fill", () => { cases.push(1); });\n---\nfor (const c of cases) assert.ok(c);',
        "var cases []int\nfunc TestFill(t *testing.T) { cases = []int{1} }\n---\n"
        "for range cases { require.Zero(t, total()) }",
    ),
    "a loop over what must be empty": (
        "empty-loop",
        "xs = items()\nassert len(xs) == 0\nfor x in xs:\n    assert x == 1",
        "const xs = items();\nassert.strictEqual(xs.length, 0);\nfor (const x of xs) assert.equal(x, 1);",
        "xs := items()\nrequire.Empty(t, xs)\nfor _, x := range xs { require.Equal(t, 1, x) }",
    ),
    "a loop over what was empty and is fetched again": (
        "",
        "xs = items()\nassert not xs\nxs = items()\nfor x in xs:\n    assert x == 1",
        "let xs = items();\nassert.strictEqual(xs.length, 0);\nxs = items();\nfor (const x of xs) assert.equal(x, 1);",
        "xs := items()\nrequire.Empty(t, xs)\nxs = items()\nfor _, x := range xs { require.Equal(t, 1, x) }",
    ),
    "a false condition whose comment and variable sound like the platform": (
        "unreachable-check",
        "conversion = 1\nif conversion > 2:  # WINTER sale\n    assert total() == 30",
        "const conversion = 1;\nif (conversion > 2) { // WINTER sale\nassert.equal(total(), 30); }",
        "conversion := 1\nif conversion > 2 { // WINTER sale\nrequire.Equal(t, 30, total()) }",
    ),
    "a false condition about the platform": (
        "(environment)",
        'if False and sys.platform == "win32":\n    assert total() == 30',
        'if (false && process.platform === "win32") assert.equal(total(), 30);',
        'if count := 1; count > 2 && runtime.GOOS == "windows" { require.Equal(t, 30, total()) }',
    ),
    "a flag that switches off the only check": (
        "unreachable-check (switched-off)",
        "STRICT = False\n---\nif STRICT:\n    assert total() == 30",
        "const strict = false;\n---\nif (strict) assert.equal(total(), 30);",
        "const strict = false\n---\nif strict { require.Equal(t, 30, total()) }",
    ),
    "a flag beside a live check": (
        "(debug-switch)",
        "STRICT = False\n---\nassert items()\nif STRICT:\n    assert total() == 30",
        "const strict = false;\n---\nassert.ok(items());\nif (strict) assert.equal(total(), 30);",
        "const strict = false\n---\nrequire.NotEmpty(t, items())\nif strict { require.Equal(t, 30, total()) }",
    ),
    "a mismatch that is only logged, in German": (
        "silent-branch",
        'assert items()\nist, soll = total(), total()\nif ist != soll:\n    print(f"ist {ist}, soll {soll}")',
        "assert.ok(items());\nconst ist = total(), soll = total();\n"
        "if (ist !== soll) console.log(`${ist} statt ${soll}`);",
        "require.NotEmpty(t, items())\nist, soll := total(), total()\n"
        'if ist != soll { t.Logf("%d statt %d", ist, soll) }',
    ),
    "a log that sounds like a failure and shows no mismatch": (
        "(progress-log)",
        'assert items()\nif total() != 30:\n    print("FAIL: got less, want more")',
        'assert.ok(items());\nif (total() !== 30) console.log("FAIL: got less, want more");',
        'require.NotEmpty(t, items())\nif total() != 30 { t.Log("FAIL: got less, want more") }',
    ),
    "a marker on the good path": (
        "(marker)",
        "if total():\n    assert True\nelse:\n    assert False",
        "if (total()) assert.ok(true);\nelse assert.fail();",
        "if total() > 0 { require.True(t, true) } else { t.Fatal() }",
    ),
    "a premise about the test's own data": (
        "(premise)",
        "count = 2\nassert count == 2\nassert total(count)",
        "const count = 2;\nassert.strictEqual(count, 2);\nassert.ok(total(count));",
        "count := 2\nrequire.Equal(t, 2, count)\nrequire.Equal(t, 30, total()+count)",
    ),
    "a comment that expects no exception": (
        "(expects-no-exception)",
        "pay()  # should not raise",
        "pay(); // should not throw",
        "pay() // should not panic",
    ),
    "that comment, beside a dropped comparison on another line": (
        "dropped-result",
        "pay()  # should not raise\ntotal() == 30",
        "pay(); // should not throw\ntotal() === 30;",
        "pay() // should not panic\n_ = total() == 30",
    ),
    "that comment, on the dropped comparison": (
        "(must-not-raise) (expects-no-exception)",
        "total() == 30  # must not raise",
        "total() === 30; // must not throw",
        "_ = total() == 30 // must not panic",
    ),
}


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_each_language_gives_the_same_findings(tmp_path, scenario):
    require_tool("go")
    expected, *bodies = SCENARIOS[scenario]
    for (name, template), text in zip(FILES.items(), bodies, strict=True):
        top, _, body = text.rpartition("---\n")
        write_files(tmp_path, {name: template.format(top=top, body=textwrap.indent(body, "    "))})
    write_files(tmp_path, SHOP)

    found = {}
    for name in FILES:
        test = analysed(tmp_path, name).result.tests[-1]
        found[name] = " ".join([*(finding.rule for finding in test.findings), *(f"({x.excuse})" for x in test.excused)])
    assert found == dict.fromkeys(FILES, expected)
