"""Modules as people have them."""

from textwrap import dedent

import pytest

from support.files import write_files
from support.go import analysed, judge, outcomes, write_module
from testcritic.base.source import Source
from testcritic.languages import refresh_languages
from testcritic.pipeline.review import analyse
from testcritic.project.settings import load_settings

SHOP = "package shop\n\nfunc Count() uint { return 1 }\n"
HELPERS = """
    package {package}

    import "testing"

    func Expect[T comparable](t testing.TB, got, want T) {{
        if got != want {{
            t.{report}("got %v", got)
        }}
    }}
"""
TESTS = """
    package shop

    import "testing"

    func TestHelper(t *testing.T) { Expect(t, Count(), 1) }

    func TestRange(t *testing.T) {
        if label := `größe
    `; Count() < 0 {
            t.Error(label)
        }
    }
"""
EXPECTED = {"TestHelper": "sound", "TestRange": "always-true"}


def helpers(package="shop", report="Errorf"):
    return dedent(HELPERS).lstrip().format(package=package, report=report)


def importing(path):
    return (
        f'package shop\nimport ("testing"; "{path}")\nfunc TestHelper(t *testing.T) {{ kit.Expect(t, Count(), 1) }}\n'
    )


@pytest.fixture
def shop(tmp_path):
    return write_module(tmp_path / "my shöp", {"shop.go": SHOP, "help_test.go": helpers(), "shop_test.go": TESTS})


def test_bom_and_crlf_change_nothing(shop):
    clean = analysed(shop, "shop_test.go").result
    for path in shop.iterdir():
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    refresh_languages()
    assert outcomes(clean) == EXPECTED
    assert analysed(shop, "shop_test.go").result == clean


@pytest.mark.parametrize("constraint", ["integration", "windows && !race", "!linux && !darwin && (e2e || slow)"])
def test_a_file_behind_build_tags_is_read_with_its_own_siblings(tmp_path, constraint):
    wanted, unwanted = f"//go:build {constraint}\n\n", f"//go:build !({constraint})\n\n"
    files = {
        "a.go": unwanted + SHOP.replace("uint", "int"),
        "b.go": wanted + SHOP,
        "a_test.go": unwanted + helpers(report="Logf"),
        "b_test.go": wanted + helpers(),
        "shop_test.go": wanted + dedent(TESTS),
    }
    assert judge(write_module(tmp_path, files), "shop_test.go") == EXPECTED


def test_a_file_for_another_system_is_read_with_its_own_siblings(tmp_path):
    files = {"shop_plan9.go": SHOP, "help_plan9_test.go": helpers(), "shop_plan9_test.go": TESTS}
    assert judge(write_module(tmp_path, files), "shop_plan9_test.go") == EXPECTED


def test_a_helper_that_checks_only_under_a_tag_is_no_false_alarm(shop):
    stub = 'package shop\nimport "testing"\nfunc Expect(t testing.TB, got, want uint) {}\n'
    write_files(
        shop, {"help_test.go": "//go:build !slow\n\n" + stub, "slow_test.go": "//go:build slow\n\n" + helpers()}
    )
    assert judge(shop, "shop_test.go") == {**EXPECTED, "TestHelper": "opaque"}


def test_an_external_test_package_sees_what_the_inner_tests_export(shop):
    external = dedent(TESTS).replace("package shop", 'package shop_test\nimport . "example.com/shop"')
    assert judge(write_files(shop, {"shop_test.go": external}), "shop_test.go") == EXPECTED


@pytest.mark.parametrize(
    "manifests",
    [
        {"go.work": 'go 1.22\nuse (\n\t./shop // ours\n\t"./the kit"\n)\n', "shop/go.mod": "module shop\n"},
        {"shop/go.mod": 'module shop\nreplace example.com/go-tools/v2 v2.0.0 => "../the kit"\n'},
    ],
    ids=["workspace", "replace"],
)
@pytest.mark.parametrize(("report", "outcome"), [("Errorf", "sound"), ("Logf", "silent-branch")])
def test_follows_helpers_into_local_modules(tmp_path, manifests, report, outcome):
    files = {
        "the kit/go.mod": "module example.com/go-tools/v2\n",
        "the kit/kit.go": helpers("kit", report),
        "shop/shop.go": SHOP,
        "shop/shop_test.go": importing("example.com/go-tools/v2"),
    }
    assert judge(write_files(tmp_path, files | manifests), "shop/shop_test.go") == {"TestHelper": outcome}


def test_a_helper_from_another_module_is_opaque_until_the_user_names_it(shop):
    write_files(shop, {"shop_test.go": importing("example.org/kit").replace("Expect", "Golden")})
    [test] = analysed(shop, "shop_test.go").result.tests
    assert (test.cause, test.findings) == ("opaque", ())
    assert "`kit.Golden`" in test.detail
    write_files(shop, {"testcritic.toml": 'assertion_helpers = ["Gold*"]'})
    assert judge(shop, "shop_test.go") == {"TestHelper": "sound"}


def test_a_handle_of_an_unknown_type_is_no_false_alarm(shop):
    text = importing("example.org/kit").replace("kit.Expect(t, Count(), 1)", 'kit.Current().Fatalf("%d", Count())')
    assert judge(write_files(shop, {"shop_test.go": text}), "shop_test.go") == {"TestHelper": "opaque"}


def test_needs_no_module_and_survives_broken_neighbours(shop):
    (shop / "go.mod").unlink()
    write_files(shop, {"broken.go": "package shop\nfunc Half( {\n", "empty.go": "", "other.go": "package other\n"})
    (shop / "loop.go").symlink_to("loop.go")
    assert judge(shop, "shop_test.go") == EXPECTED


def test_survives_an_import_cycle(shop):
    files = {
        "kit/kit.go": helpers("kit").replace('"testing"', '("testing"; "example.com/shop/b")') + "var A = b.B\n",
        "b/b.go": 'package b\nimport "example.com/shop/kit"\nvar B = kit.A\n',
        "shop_test.go": importing("example.com/shop/kit"),
    }
    assert judge(write_files(shop, files), "shop_test.go") == {"TestHelper": "sound"}


def test_unsaved_text_wins_over_the_disk(shop):
    assert judge(shop, "shop_test.go") == EXPECTED
    text = dedent(TESTS).replace("Count() < 0", "signed() < 0") + "func signed() int { return int(Count()) }\n"
    result = analyse(Source(str(shop / "shop_test.go"), text), load_settings(str(shop))).result
    assert outcomes(result) == {"TestHelper": "sound", "TestRange": "sound"}


def test_refresh_sees_changed_new_and_deleted_files(shop):
    assert judge(shop, "shop_test.go") == EXPECTED
    write_files(shop, {"shop.go": SHOP.replace("uint", "int"), "help_test.go": helpers(report="Logf")})
    refresh_languages()
    assert judge(shop, "shop_test.go") == {"TestHelper": "silent-branch", "TestRange": "sound"}
    (shop / "help_test.go").unlink()
    write_files(shop, {"kit_test.go": helpers()})
    refresh_languages()
    assert judge(shop, "shop_test.go") == {"TestHelper": "sound", "TestRange": "sound"}


def test_names_the_files_that_the_result_rests_on(shop):
    write_files(shop, {"kit/kit.go": helpers("kit"), "shop_test.go": importing("example.com/shop/kit")})
    read = analysed(shop, "shop_test.go").result.dependencies
    assert {str(shop / name) for name in ("", "go.mod", "go.work", "shop.go", "kit", "kit/kit.go")} <= set(read)


def test_follows_a_long_chain_of_helpers(shop):
    chain = "".join(f"func step{n}(t *testing.T) {{ step{n + 1}(t); step{n + 1}(t) }}\n" for n in range(300))
    last = "func step300(t *testing.T) { Expect(t, Count(), 1) }\nfunc TestChain(t *testing.T) { step0(t) }\n"
    write_files(shop, {"shop_test.go": 'package shop\nimport "testing"\n' + chain + last})
    assert judge(shop, "shop_test.go") == {"TestChain": "sound"}


@pytest.mark.parametrize(
    ("body", "outcome"),
    [
        ("switch Count() {" + "".join(f"case {n}: t.Log()\n" for n in range(3000)) + "default: t.Fail()}", "sound"),
        ("".join(f"if Count() == {n} {{ t.Log() }} else " for n in range(3000)) + "{ t.Fail() }", "sound"),
        ("if " + " || ".join(f"Count() == {n}" for n in range(3000)) + " { t.Fail() }", "sound"),
    ],
    ids=["switch", "else-if", "operands"],
)
def test_generated_code_is_no_crash(shop, body, outcome):
    write_files(shop, {"shop_test.go": f'package shop\nimport "testing"\nfunc TestBig(t *testing.T) {{\n{body}\n}}\n'})
    assert judge(shop, "shop_test.go") == {"TestBig": outcome}


def test_nesting_beyond_the_limit_is_refused(shop):
    body = "for range Count() {" * 500 + "t.Fail()" + "}" * 500
    write_files(shop, {"shop_test.go": f'package shop\nimport "testing"\nfunc TestBig(t *testing.T) {{\n{body}\n}}\n'})
    result = analysed(shop, "shop_test.go").result
    assert (result.listed, "more than 120 levels" in result.problem) == (False, True)
