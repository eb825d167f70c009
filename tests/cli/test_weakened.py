"""`--changed` compares each test with its former self."""

from textwrap import indent

import pytest

from support.cli import apply_change, check, check_json, commit_all, edit, git, project
from support.files import write_files
from support.tools import require_tool

GUTTED, REMOVED, LOOSENED, SKIP = "gutted-test", "removed-check", "loosened-check", "added-skip"
EQUAL = "assert total() == 3"
SIZE = "assert len(items()) == 2"
LOOP = "rows = [{}]\nfor a, b in rows:\n    assert total(a) == b"

# A body before and after, and the finding. All the cases of a language are one change, to keep the test short.
PYTHON = [
    (EQUAL, "total()", GUTTED),
    (EQUAL, "total()  # should not raise", GUTTED),
    (EQUAL, "total()  # should not raise\nassert True", GUTTED),
    (EQUAL, f"return\n{EQUAL}", GUTTED),
    (f"{EQUAL}\n{SIZE}", EQUAL, REMOVED),
    (f"verify(items())\n{SIZE}", SIZE, REMOVED),
    (f"{EQUAL}\n{SIZE}", f"{EQUAL}\nprint(len(items()))", REMOVED),
    (f"assert items('a') == 1\n{EQUAL}", f"case.stock = dict(a=1)\n{EQUAL}", None),
    (f"{SIZE}\nassert case.ids[0] == 1", "assert case.first_id == 1", None),
    (EQUAL, f"if case.paid:\n    {EQUAL}\nif case.free:\n    assert total().cents == 0", None),
    (LOOP.format("(1, 'a, b'), (7, 'seven')"), LOOP.format("(1, 'a, b')"), REMOVED),
    (LOOP.format("(1, 'a'), (2, 'b'), (9, 'c')"), LOOP.format("(1, 'a'), (2, 'd')"), None),
    ("assert items() == [(1, 2), (8, 6)]", "assert items() == [(1, 2)]", None),
    ("assert isinstance(case.paid, int)\nassert case.paid.real == 3", "assert case.paid.real == 3", None),
    ("assert case.owed is not None\nassert case.paid == 3", "assert case.paid == 3", REMOVED),
    ("assert case.paid == 3", "assert case is not None", LOOSENED),
    ("assert case.log.ids == [1]", "assert isinstance(case.log, Log)\nassert case.entries == [1, 3]", None),
    (EQUAL, "assert total() is not None", LOOSENED),
    (EQUAL, "assert total()", LOOSENED),
    (EQUAL, "assert total() >= 3", LOOSENED),
    (EQUAL, "assert total() in (3, 4)", LOOSENED),
    (EQUAL, "assert total() == 3 or total() == 4", LOOSENED),
    (EQUAL, "assert isinstance(total(), int)", LOOSENED),
    (EQUAL, f"if items():\n    {EQUAL}", LOOSENED),
    (EQUAL, f"if not items():\n    return\n{EQUAL}", LOOSENED),
    (SIZE, "assert len(items()) > 0", LOOSENED),
    ("assert items() == [1, 2]", SIZE, LOOSENED),
    (f"{EQUAL} and items() == [1]", EQUAL, LOOSENED),
    ("assert total() == approx(3, abs=0.01)", "assert total() == approx(3, abs=0.5)", LOOSENED),
    ("assert total() == approx(3)", "assert total() == approx(3, rel=1e-1)", LOOSENED),
    ("assert abs(total() - 3) < 0.01", "assert abs(total() - 3) < 1", LOOSENED),
    ("case.assertAlmostEqual(total(), 3, places=5)", "case.assertAlmostEqual(total(), 3, places=1)", LOOSENED),
    ("case.assertEqual(total(), 5)", "case.assertTrue(total())", LOOSENED),
    ("with raises(KeyError):\n    total()", "with raises(Exception):\n    total()", LOOSENED),
    ("with raises(KeyError):\n    total()", "with raises((KeyError, TypeError)):\n    total()", LOOSENED),
    ("with raises(KeyError, match='a'):\n    total()", "with raises(KeyError):\n    total()", LOOSENED),
    (
        "with pytest.warns(UserWarning, match='a'):\n    total()",
        "with pytest.warns(UserWarning):\n    total()",
        LOOSENED,
    ),
    ("case.send.assert_called_once_with(3)", "case.send.assert_called()", LOOSENED),
    (EQUAL, f"if items():\n    pytest.skip('flaky')\n{EQUAL}", SKIP),
    (EQUAL, f"pytest.skip('flaky')\n{EQUAL}", SKIP),
    (EQUAL, f"pytest.xfail('flaky')\n{EQUAL}", SKIP),
    (EQUAL, "assert total() == 4", None),
    ("assert items() == []", "assert len(items()) == 1", None),
    ("assert case.deleted == [1]", "assert len(case.written) == 1", None),
    ("assert items()['stop'] == 5", "assert 'stop' not in items()", None),
    ("assert len(case.found) >= 1", "assert case.found", None),
    ("assert case.parent is None or case.parent == {}", "assert case.parent is not None", None),
    (EQUAL, "assert total() is None", None),
    (EQUAL, "assert total() != 3", None),
    (EQUAL, "assert total() == approx(3)", None),
    (EQUAL, "found = total()\nassert found == 3, 'why'", None),
    (EQUAL, "case.assertEqual(total(), 3)", None),
    (EQUAL, "verify(total())", None),
    (EQUAL, "elsewhere.assert_total(total())", None),
    (EQUAL, "elsewhere.verify(total())", None),
    (EQUAL, "elsewhere.same(total(), 3)", None),
    (f"{EQUAL}\n{SIZE}", f"{EQUAL}\nelsewhere.validate(items())", None),
    (EQUAL, "elsewhere.keep(total())", REMOVED),
    (EQUAL, "print(total())", GUTTED),
    (EQUAL, "total()\nelsewhere.reset()", GUTTED),
    (EQUAL, "assert math.isclose(total(), 3)", None),
    (EQUAL, "assert total() is not None\nassert total().cents == 3", None),
    ("assert total() is True", "assert total()", None),
    ("assert items() == []", "assert not items()", None),
    ("assert total(1) == 1\nassert total(2) == 4", "for a, b in [(1, 1), (2, 4)]:\n    assert total(a) == b", None),
    ("assert items()[0] == 1\nassert items()[1] == 5\n" + SIZE, "assert items() == [1, 5]", None),
    ("assert total() == approx(3, abs=0.5)", "assert total() == approx(4, abs=0.1)", None),
    ("with raises(KeyError):\n    total()", "with raises(TypeError):\n    total()", None),
    ("case.send.assert_called_with(3, 4)", "case.send.assert_called_with(3)", None),
    ("try:\n    total()\nexcept KeyError:\n    pytest.fail('no')", "total()", None),
]
PYTHON_HEAD = """\
import math, pytest, elsewhere
from pytest import approx, raises
from shop import items, total

def verify(value):
    assert value == 3
"""
EXPECT = "expect(total()).toBe(3);"
JAVASCRIPT = [
    (EXPECT, "total(); // should not throw", GUTTED),
    ("expect(unread()).toBe(3);", "unread();", GUTTED),
    (f"{EXPECT}\nexpect(items()).toHaveLength(2);", EXPECT, REMOVED),
    (EXPECT, "expect(total()).toBeDefined();", LOOSENED),
    (EXPECT, "expect(total()).toBeTruthy();", LOOSENED),
    (EXPECT, "expect(total()).toBeGreaterThan(0);", LOOSENED),
    (EXPECT, "expect(() => total()).not.toThrow();", GUTTED),
    ("assert.strictEqual(total(), 3);", "assert.ok(total());", LOOSENED),
    ("expect(items()).toEqual({ a: 1 });", "expect(items()).toEqual(expect.any(Object));", LOOSENED),
    ("expect(items()).toEqual({ a: 1 });", "expect(items()).toMatchObject({ a: 1 });", LOOSENED),
    ("expect(() => total()).toThrow(TypeError);", "expect(() => total()).toThrow();", LOOSENED),
    ("await expect(total()).rejects.toThrow('a');", "await expect(total()).rejects.toThrow(Error);", LOOSENED),
    ("expect(total()).to.equal(3);", "expect(total()).to.be.a('number');", LOOSENED),
    ("assert.equal(total().name, 'pear');", "assert.ok(total().name, 'pear');", LOOSENED),
    ("assert.equal(total(), items());", "assert.ok(total().equals(items()));", None),
    ("assert.throws(total, RangeError);", "assert.throws(total);", LOOSENED),
    ("expect(total()).toBeCloseTo(3, 5);", "expect(total()).toBeCloseTo(3, 0);", LOOSENED),
    ("expect(items).toHaveBeenCalledWith(3);", "expect(items).toHaveBeenCalled();", LOOSENED),
    (f"await expectRevert(total());\n{EXPECT}", f"expectRevert(total());\n{EXPECT}", REMOVED),
    (f"await {EXPECT}", EXPECT, None),
    (EXPECT, f"this.skip();\n{EXPECT}", SKIP),
    (EXPECT, "expect(total()).toBe(4);", None),
    ("expect(total().tax).toBe(3);", "expect(total()).toMatchObject({ tax: 3 });", None),
    (EXPECT, "await shop.same(total(), 3);", None),
    (
        "expect(() => total()).not.toThrow();\nexpect(spy).not.toHaveBeenCalled();",
        "expect(() => total()).not.toThrow();",
        REMOVED,
    ),
    (EXPECT, "console.log(total());", GUTTED),
    (EXPECT, "assert.equal(total(), 3);", None),
    ("expect(items).toHaveBeenCalledWith(3);", "expect(items).not.toHaveBeenCalled();", None),
    ("expect(() => total()).not.toThrow();", "total();", None),
]
JAVASCRIPT_HEAD = "import assert from 'node:assert';\nimport { items, total } from './shop';\n"
IF = 'if got := Total(); got != 3 {\n t.Errorf("got %d", got)\n}'
REQUIRE = "require.Equal(t, 3, Total())"
RANGE = "rows := []struct{ a, b int }{\n{1, 2},\n%s}\nfor _, row := range rows {\nrequire.Equal(t, row.a, Total())\n}"
GO = [
    (RANGE % "{71, 72},\n", RANGE % "", REMOVED),
    (IF, "Total() // must not panic", GUTTED),
    (f"{IF}\nrequire.Len(t, Items(), 2)", IF, REMOVED),
    (f"require.NoError(t, Save())\n{REQUIRE}", f"_ = Save()\n{REQUIRE}", REMOVED),
    (IF, IF.replace("!= 3", "< 0"), LOOSENED),
    (IF, IF.replace("!= 3", "== 0"), LOOSENED),
    ("require.Equal(t, 5, Total())", "require.NotZero(t, Total())", LOOSENED),
    ("require.ErrorIs(t, Save(), ErrFull)", "require.Error(t, Save())", LOOSENED),
    ('require.EqualError(t, Save(), "full")', "require.Error(t, Save())", LOOSENED),
    ("require.InDelta(t, 3, Total(), 0.01)", "require.InDelta(t, 3, Total(), 2)", LOOSENED),
    ("require.Equal(t, []int{1, 2}, Items())", "require.Contains(t, Items(), 1)", LOOSENED),
    ('require.Equal(t, "a", unread.Name())', "require.NotEmpty(t, unread.Name())", LOOSENED),
    (IF, f't.Skip("flaky")\n{IF}', SKIP),
    (IF, IF.replace("3", "4"), None),
    (IF, REQUIRE, None),
    (IF, "unread.Verify(Total())", None),
    (IF, "unread.Three(t)", None),
    (IF, "t.Log(Total())", GUTTED),
    ("require.NoError(t, Save())", "require.Error(t, Save())", None),
    ("require.Equal(t, []int{1}, Items())", "require.ElementsMatch(t, []int{1}, Items())", None),
    (f"require.NoError(t, Save())\n{REQUIRE}", REQUIRE, None),
]
GO_HEAD = 'package m\n\nimport (\n"testing"\n"example.com/unread"\n"github.com/stretchr/testify/require"\n)\n'
CODE = {
    "shop.py": "def total(*a): ...\ndef items(): ...\n",
    "shop.js": "export function total() { return work(); }\nexport function items() { return work(); }\n",
    "go.mod": "module m\n\ngo 1.21\n",
    "m.go": "package m\nvar ErrFull error\nfunc Total() int { return 3 }\n"
    "func Items() []int { return nil }\nfunc Save() error { return nil }\n",
}
LANGUAGES = {
    "test_a.py": (PYTHON_HEAD, "\ndef test_{}(case):\n{}\n", PYTHON),
    "a.test.js": (JAVASCRIPT_HEAD, "\nit('test_{}', async function () {{\n{}\n}});\n", JAVASCRIPT),
    "a_test.go": (GO_HEAD, "\nfunc Test_{}(t *testing.T) {{\n{}\n}}\n", GO),
}
TOTAL = f"def test_total():\n    {EQUAL}\n"
COUNT = f"def test_count():\n    fill('apples')\n    {SIZE}\n"
HEAD = "import pytest\nfrom shop import fill, items, total\n\n"
SHOP = "def total(): ...\ndef items(): ...\ndef fill(what): ...\n"


@pytest.fixture(autouse=True)
def needs_git():
    require_tool("git")


@pytest.fixture
def repository(tmp_path):
    commit_all(project(tmp_path, {"shop.py": SHOP, "test_a.py": f"{HEAD}{TOTAL}\n{COUNT}", "test_b.py": HEAD + TOTAL}))
    return tmp_path


def reported(root, *arguments):
    result = check_json(root, *arguments, "--changed")
    assert result.report["complete"]
    of_files = [finding["rule"] for file in result.report["files"] for finding in file["findings"]]
    return of_files + [rule for _, rule in result.findings if rule != "no-check"]


@pytest.mark.parametrize("name", LANGUAGES)
def test_tells_a_weaker_test_from_one_that_only_changed(tmp_path, name):
    if name.endswith(".go"):
        require_tool("go")
    head, shape, cases = LANGUAGES[name]

    def text(side):
        return head + "".join(shape.format(number, indent(case[side], "    ")) for number, case in enumerate(cases))

    commit_all(project(tmp_path, CODE | {name: text(0)}))
    (tmp_path / name).write_text(text(1))
    ours = (GUTTED, REMOVED, LOOSENED, SKIP)
    found = [
        (int(test.partition("_")[2]), rule) for test, rule in check_json(tmp_path, "--changed").findings if rule in ours
    ]
    assert {(*cases[number][:2], rule) for number, rule in found} == {case for case in cases if case[2]}


def test_gutted_test_fails_the_run_whatever_the_excuse_or_the_baseline(repository):
    edit(repository / "test_a.py", EQUAL, "total()  # should not raise")
    check(repository, "--write-baseline", "known.json")
    result = check_json(repository, "--changed", "--baseline", "known.json")
    assert (result.code, result.verdicts) == (1, {"test_total": "vacuous"})
    assert f"It had `{EQUAL}`" in result.tests["test_total"]["findings"][0]["message"]


@pytest.mark.parametrize("comment", ["ignore", "ignore[gutted-test]", "ignore[no-check]"])
def test_ignore_comment_silences_it_and_is_shown_itself(repository, comment):
    edit(repository / "test_a.py", f"():\n    {EQUAL}", f"():  # testcritic: {comment}\n    total()")
    assert reported(repository) == ["added-ignore"]
    commit_all(repository)
    edit(repository / "test_a.py", "    total()", "    total()\n    items()")
    assert reported(repository) == []


def test_ignore_comment_that_silences_only_a_loss_is_not_called_needless(repository):
    edit(repository / "test_a.py", EQUAL, "total()  # testcritic: ignore")
    assert "needless-ignore" not in (rules := reported(repository))
    assert "added-ignore" in rules


@pytest.mark.parametrize(
    ("before", "after", "said"),
    [
        ("", 'ignore = ["gutted-test", "added-ignore"]', "switches off added-ignore and gutted-test"),
        ('select = ["no-check", "added-ignore"]', 'select = ["added-ignore"]', "switches off no-check"),
        ("", 'severity = { gutted-test = "information" }', "keeps gutted-test from failing"),
        ('exclude = ["old"]', 'exclude = ["old", "test_a.py"]', "leaves `test_a.py` out"),
        ("", 'assertion-helpers = ["*"]', "any call of `*`"),
        ('ignore = ["no-check"]', 'severity = { no-check = "warning" }', None),
        ('ignore = ["added-ignore"]', 'ignore = ["added-ignore", "no-check"]', None),
    ],
)
def test_setting_that_makes_it_report_less_is_shown(repository, before, after, said):
    write_files(repository, {"unit/pyproject.toml": f"[tool.testcritic]\n{before}\n"})
    commit_all(repository)
    write_files(repository, {"unit/pyproject.toml": f"[tool.testcritic]\n{after}\n"})
    result = check(repository, "--changed", "--strict", "--format=concise")
    assert result.code == bool(said)
    assert (result.out.startswith("unit/pyproject.toml:2:") and said in result.out) if said else not result.out


def test_finding_on_a_whole_line_has_no_columns_for_github(repository):
    edit(repository / "test_a.py", COUNT, "")
    assert "line=5,endLine=5,title=testcritic (deleted-test)" in check(repository, "--changed", "--format=github").out


def test_another_warning_is_not_doubled(repository):
    edit(repository / "test_a.py", EQUAL, "assert (total() == 3, 'why')")
    assert reported(repository) == ["always-true"]


def test_shows_the_check_before_and_after_and_fails_only_when_strict(repository):
    edit(repository / "test_a.py", "== 3", "is not None")
    result = check(repository, "--changed")
    assert f"It was `{EQUAL}`, and is `assert total() is not None`" in result.out
    assert (result.code, check(repository, "--changed", "--strict").code) == (0, 1)


CLASS = "class TestCart:\n" + indent(TOTAL.replace("()", "(self)", 1), "    ")
JS = "import { total } from './shop';\ndescribe('cart', () => {\n  it('sums', () => {\n    " + EXPECT + "\n  });\n});\n"
LISTENS = "it('a', ({}) => {{\n  source.subscribe((n) => {{\n    expect(n).toBe(3);\n    {}\n  }});\n}});\n"
TABLE = "@pytest.mark.parametrize('what, size', [('apples', 2), ('pears', 1)])\n"
TABLE += "def test_sizes(what, size):\n    fill(what)\n    assert len(items()) == size\n"
HELPED = "from helpers import verify\n\ndef test_one():\n    verify(f())\n\ndef test_two():\n    verify(g())\n"
HELPER = "def verify(cart):\n    assert cart.total == 3\n    assert cart.size == 1\n"
FIXTURES = f"@pytest.fixture\ndef guarded():\n    yield\n    {EQUAL}\n\n@pytest.fixture\ndef plain(): ...\n\n"
CAPPED = f"def test_capped():\n    fill('limes')\n    {EQUAL}\n    assert items() == ['lime']\n"
UNCAPPED = "def test_uncapped(crate, price):\n    fill(crate.of(price))\n    assert total(crate.kind) == 70\n"
LEGACY = "def test_old():\n    assert total().legacy == 1\n"
EDIT = {"shop.py": ("total(): ...", "total(): return 4")}
# Further files, what becomes of some (None deletes, and a pair replaces), and the findings.
CHANGES = {
    "deleted": ({}, {"test_a.py": (COUNT, "")}, ["deleted-test"]),
    "commented out": ({}, {"test_a.py": (COUNT, indent(COUNT, "# "))}, ["deleted-test"]),
    "file deleted": ({}, {"test_a.py": None}, ["deleted-test"]),
    "deleted beside a new test": ({}, {"test_a.py": (COUNT, TOTAL.replace("total", "sum", 1))}, ["deleted-test"]),
    "gone with its code": (
        {},
        {"test_a.py": HEAD.replace("fill, ", "") + TOTAL, "shop.py": ("def fill", "def top")},
        [],
    ),
    "check gone with its code": (
        {"test_c.py": HEAD + TOTAL + "    assert total().legacy == 1\n", "cart.py": "legacy = 1\n"},
        {"test_c.py": HEAD + TOTAL, "cart.py": ""},
        [],
    ),
    "case gone with its code": (
        {"test_c.py": f"{HEAD}{TOTAL}    fill(legacy=True)\n    {SIZE}\n", "cart.py": "legacy = 1\n"},
        {"test_c.py": HEAD + TOTAL, "cart.py": ""},
        [],
    ),
    "check gone with its data": (
        {"test_c.py": f"{HEAD}{TOTAL}    assert 'pear-2' in items()\n", "stock.json": '["pear-2"]\n'},
        {"test_c.py": HEAD + TOTAL, "stock.json": "[]\n"},
        [],
    ),
    **{
        f"check of a mock, with {code}": (
            {
                "test_c.py": f"{HEAD}{TOTAL}    mock_send_mail.assert_called_once()\n\nmock_send_mail = make()\n",
                "cart.py": "send_mail()\n",
            },
            {"test_c.py": ("    mock_send_mail.assert_called_once()\n", ""), "cart.py": f"{code}\n"},
            expected,
        )
        for code, expected in (("pass", []), ("send_mail(1)", [REMOVED]))
    },
    "fixture with a guard exchanged": (
        {"test_c.py": f"{HEAD}{FIXTURES}def test_c(guarded):\n    fill('figs')\n"},
        {"test_c.py": ("c(guarded)", "c(plain)")},
        [],
    ),
    "fixture with a check dropped": (
        {"test_c.py": f"{HEAD}{FIXTURES}def test_c(guarded):\n    fill('figs')\n"},
        {"test_c.py": ("c(guarded)", "c()")},
        [GUTTED],
    ),
    **{
        f"{what}, {why}": ({"test_c.py": HEAD + CAPPED}, {"test_c.py": HEAD + left + more} | code, [rule] * is_reported)
        for what, left, rule in (
            ("check dropped", CAPPED.replace(f"    {EQUAL}\n", ""), REMOVED),
            ("test dropped", "", "deleted-test"),
        )
        for why, code, more, is_reported in (
            ("code edited", EDIT, "", True),
            ("code edited, other calls checked", EDIT, "def test_e():\n    assert pytest.main() == 0\n", True),
            ("code edited, same calls barely checked", EDIT, UNCAPPED.replace("== 70", "is not None"), True),
            ("code edited, same calls checked", EDIT, UNCAPPED, False),
            ("code untouched, same calls checked", {}, UNCAPPED, True),
        )
    },
    "check dropped beside a new value": (
        {"test_c.py": HEAD + CAPPED},
        {"test_c.py": ("3\n    assert items() == ['lime']", "4")} | EDIT,
        [REMOVED],
    ),
    "check dropped beside a new name": (
        {"test_c.py": f"{HEAD}{TOTAL}    found = items()\n    assert found == [1]\n"},
        {"test_c.py": f"{HEAD}{TOTAL}    unused = items()\n"},
        [REMOVED],
    ),
    "check gone with a part of its message": (
        {"test_c.py": f"{HEAD}{TOTAL}    assert 'is full' in items()\n", "cart.py": "say('The cart is full.')\n"},
        {"test_c.py": HEAD + TOTAL, "cart.py": "say('')\n"},
        [],
    ),
    **{
        f"{count} deleted beside one that went with its code": (
            {"test_c.py": HEAD + LEGACY + others, "cart.py": "legacy = 1\n"},
            {"test_c.py": None, "cart.py": ""},
            expected,
        )
        for count, others, expected in ((1, CAPPED, []), (2, CAPPED + UNCAPPED, ["deleted-test"]))
    },
    "helper gone with its code": (
        {
            "test_c.py": f"{HEAD}{LEGACY.replace('test_', 'run_')}\ndef test_c():\n    run_old()\n",
            "cart.py": "legacy = 1\n",
        },
        {"test_c.py": HEAD, "cart.py": ""},
        [],
    ),
    "helper reworked": (
        {"helpers.py": HELPER, "test_c.py": HELPED},
        {"helpers.py": ("    assert cart.total == 3\n", "    cart = cart.reloaded()\n")},
        [],
    ),
    "twin deleted": ({}, {"test_b.py": None}, []),
    "renamed": ({}, {"test_a.py": ("test_count", "test_size")}, []),
    "renamed and gutted": ({}, {"test_a.py": (TOTAL, "def test_does_not_raise():\n    total()\n")}, [GUTTED]),
    "moved": ({}, {"test_a.py": (COUNT, ""), "test_c.py": HEAD + COUNT}, []),
    "moved and loosened": (
        {},
        {"test_a.py": (COUNT, ""), "test_c.py": HEAD + COUNT.replace("== 2", "> 0")},
        [LOOSENED],
    ),
    "into a table": ({}, {"test_a.py": (COUNT, TABLE)}, []),
    "moved from one test, and removed from its neighbour": (
        {"test_c.py": f"{HEAD}{TOTAL}    fill('pears')\n    {SIZE}\n\n{COUNT}    {EQUAL}\n"},
        {
            "test_c.py": f"{HEAD}{TOTAL}    fill('pears')\n\n{COUNT.replace(SIZE, EQUAL)}",
            "test_d.py": HEAD + COUNT.replace("count", "size"),
        },
        [REMOVED],
    ),
    "presence moved with its value": (
        {"test_c.py": f"{HEAD}{TOTAL}    found = fill('figs')\n    assert found\n    assert found.id == 7\n"},
        {"test_c.py": HEAD + TOTAL, "test_d.py": "def test_d():\n    found = fill('figs')\n    assert found.id == 7\n"},
        [],
    ),
    "row removed": ({"test_c.py": HEAD + TABLE}, {"test_c.py": (", ('pears', 1)", "")}, [REMOVED]),
    "row gone with its code": (
        {"test_c.py": HEAD + TABLE, "fruit.py": "KINDS = ['pears']\n"},
        {"test_c.py": (", ('pears', 1)", ""), "fruit.py": "KINDS = []\n"},
        [],
    ),
    "row of each removed": (
        {"a.test.js": JS.replace("it(", "it.each([[1, 2], [7, 8]])("), "shop.js": CODE["shop.js"]},
        {"a.test.js": (", [7, 8]", "")},
        [REMOVED],
    ),
    "split": (
        {"test_c.py": f"{HEAD}{COUNT}    fill('pears')\n    {EQUAL}\n"},
        {"test_c.py": ("    fill('pears')", "\ndef test_pears():\n    fill('pears')")},
        [],
    ),
    "helper loosened": ({"helpers.py": HELPER, "test_c.py": HELPED}, {"helpers.py": ("== 3", "> 0")}, [LOOSENED]),
    "helper trimmed": (
        {"helpers.py": HELPER, "test_c.py": HELPED},
        {"helpers.py": ("    assert cart.size == 1\n", "")},
        [REMOVED],
    ),
    "helper emptied": (
        {"helpers.py": HELPER, "test_c.py": HELPED},
        {"helpers.py": "def verify(cart):\n    pass\n"},
        [GUTTED, GUTTED],
    ),
    **{
        mark: ({}, {"test_a.py": (TOTAL, f"@pytest.mark.{mark}\n{TOTAL}")}, [SKIP] * (mark != "slow"))
        for mark in ("skip", "xfail", "skipif(\n    items(), reason='a'\n)", "slow")
    },
    "class marked": (
        {"test_c.py": f"{HEAD}{CLASS}\n{COUNT}"},
        {"test_c.py": ("class", "@pytest.mark.xfail\nclass")},
        [SKIP],
    ),
    "helper skips": (
        {"helpers.py": HELPER, "test_c.py": HELPED},
        {"helpers.py": "import pytest\n" + HELPER.replace(":\n", ":\n    if cart.slow:\n        pytest.skip()\n")},
        [SKIP],
    ),
    "file marked": ({}, {"test_a.py": (TOTAL, f"pytestmark = pytest.mark.xfail\n\n{TOTAL}")}, [SKIP]),
    "done dropped": (
        {"a.test.js": LISTENS.format("done", "done();")},
        {"a.test.js": LISTENS.format("", "")},
        [REMOVED],
    ),
    "done needless": (
        {"a.test.js": f"it('a', (done) => {{\n  {EXPECT}\n  server.close(() => done());\n}});\n"},
        {"a.test.js": f"it('a', () => {{\n  {EXPECT}\n}});\n"},
        [],
    ),
    "new skipped test": ({}, {"test_c.py": f"{HEAD}@pytest.mark.skip\n{COUNT}"}, []),
    **{
        after: ({"a.test.js": JS, "shop.js": CODE["shop.js"]}, {"a.test.js": (before, after)}, [SKIP])
        for before, after in (
            *(("it(", f"{name}(") for name in ("xit", "it.failing", "it.only")),
            *(("describe(", f"{name}(") for name in ("describe.skipIf(ci)", "fdescribe")),
        )
    },
    "new file with a focus": ({}, {"a.test.js": JS.replace("it(", "it.only(")}, [SKIP]),
    "old focus": ({"a.test.js": JS.replace("it(", "it.only(")}, {"a.test.js": ("3", "4")}, []),
}


@pytest.mark.parametrize(("files", "change", "expected"), CHANGES.values(), ids=CHANGES)
def test_follows_tests_and_checks_to_wherever_they_went(tmp_path, files, change, expected):
    others = {"shop.py": SHOP, "test_a.py": f"{HEAD}{TOTAL}\n{COUNT}", "test_b.py": HEAD + TOTAL}
    commit_all(project(tmp_path, others | files))
    apply_change(tmp_path, change)
    assert reported(tmp_path) == expected


def test_move_is_seen_from_one_file_or_shard_alone(repository):
    edit(repository / "test_a.py", COUNT, "")
    write_files(repository, {"test_c.py": HEAD + COUNT})
    git(repository, "mv", "test_b.py", "test_d.py")
    assert [reported(repository, one) for one in ("test_a.py", "--shard=1/2", "--shard=2/2")] == [[], [], []]


def test_file_with_a_bom_and_crlf_is_compared_alike(tmp_path):
    path = project(tmp_path, {}) / "test_a.py"
    path.write_bytes(f"\ufeff{TOTAL}".replace("\n", "\r\n").encode())
    commit_all(tmp_path)
    path.write_bytes(path.read_bytes().replace(b"== 3", b"> 0"))
    assert reported(tmp_path) == [LOOSENED]


def test_review_is_incomplete_when_a_comparison_fails(repository, monkeypatch):
    monkeypatch.setattr("testcritic.adoption.portrait.Reading", None)
    edit(repository / "test_a.py", "== 3", "> 0")
    result = check(repository, "--changed")
    assert (result.code, "could not be compared" in result.out) == (3, True)
