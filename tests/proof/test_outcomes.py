"""What `prove` says of tests that pass, fail, hang, skip or cannot be run."""

import pytest

from support.files import write_files
from support.tools import require_tool
from testcritic.cli.main import main

CART = """
    def total(prices):
        assert len(prices) < 5
        return sum(prices)

    def countdown(number):
        while number > 0:
            number -= 1
"""


def python_project(root, tests, **others):
    header = "import pytest\nfrom cart import countdown, total\n"
    write_files(root, {"testcritic.toml": "", "cart.py": CART, "test_cart.py": tests, **others})
    path = root / "test_cart.py"
    path.write_text(header + path.read_text())
    return path


def outcomes(tests):
    return {name: test["cause"] or test["verdict"] for name, test in tests.items()}


def test_of_two_conditional_definitions_only_the_one_in_force_is_proven(tmp_path, prove):
    definition = "    def test_sum():\n        assert total([1, 2]) == 3\n"
    path = python_project(tmp_path, f"if total([1]):\n{definition}else:\n{definition}")
    assert outcomes(prove(path)[1]) == {"test_sum #2": "sound", "test_sum": "skipped"}


def test_each_way_that_a_python_test_can_end(tmp_path, prove):
    path = python_project(
        tmp_path,
        """
        import os, time

        def test_sound():
            assert total([1, 2]) == 3

        def test_red():
            assert total([1, 2]) == 4

        def test_skips():
            pytest.importorskip("no_such_module")
            assert total([]) == 0

        @pytest.mark.xfail
        def test_expected_to_fail():
            assert total([]) == 1

        def test_hangs():
            time.sleep(600)
            assert total([]) == 0

        def test_kills_the_interpreter():
            os._exit(total([]))
            assert total([]) == 0

        def test_nothing_happens():
            prices = [3]
            countdown(total(prices))
            assert prices == [3]

        def test_only_calls():
            total([1])

        def test_red_with_a_dead_check():
            assert (total([1]) == 1, "one")
            assert total([1]) == 2
        """,
    )
    code, tests = prove(path, "--timeout", "4")
    assert outcomes(tests) == {
        "test_sound": "sound",
        "test_red": "run_failed",
        "test_skips": "skipped",
        "test_expected_to_fail": "skipped",
        "test_hangs": "run_failed",
        "test_kills_the_interpreter": "run_failed",
        "test_nothing_happens": "inconclusive",
        "test_only_calls": "vacuous",
        "test_red_with_a_dead_check": "run_failed",
    }
    assert tests["test_sound"]["basis"] == "execution"
    assert tests["test_sound"]["evidence"] == ["Line 6 fails when `total()` returns 4 (cart.py:3)."]
    assert "test_cart.py:9" in tests["test_red"]["detail"]
    assert "--timeout" in tests["test_hangs"]["detail"]
    assert any(
        sentence.startswith("Unnoticed: `countdown()`") for sentence in tests["test_nothing_happens"]["evidence"]
    )
    assert tests["test_red_with_a_dead_check"]["verdict"] == "dead_check"
    assert code == 1


def test_a_crash_is_no_failed_check(tmp_path, prove):
    guarded = """
        def checked(number):
            double = number * 2
            assert double == number + number
            if double < 0:
                raise ValueError(number)
    """
    test = """
        from guarded import checked

        def test_calls():
            log = ["start"]
            assert [checked(2), len(log)][1] == 1
    """
    code, tests = prove(python_project(tmp_path, test, **{"guarded.py": guarded}))
    assert (code, outcomes(tests)) == (0, {"test_calls": "inconclusive"})


def test_a_dead_check_is_not_credited_when_broken_code_reaches_it(tmp_path, prove):
    strict = "def refuse():\n    raise ValueError('no')\n"
    test = """
        from strict import refuse

        def test_message():
            with pytest.raises(ValueError) as caught:
                refuse()
                assert "no" in str(caught.value)
    """
    _, tests = prove(python_project(tmp_path, test, **{"strict.py": strict}))
    assert tests["test_message"]["verdict"] == "dead_check"
    assert [sentence for sentence in tests["test_message"]["evidence"] if "fails when" in sentence] == []


def test_checks_in_fixtures_and_inherited_tests(tmp_path, prove):
    base = """
        from cart import total

        class Contract:
            def test_sums(self):
                assert total(self.prices) == 3
                if total(self.prices) == 0:
                    assert len(self.prices) == 1
    """
    test = """
        from contract import Contract

        class TestPair(Contract):
            prices = [1, 2]

        @pytest.fixture
        def totals():
            seen = []
            yield seen
            assert seen == [3]

        def test_in_teardown(totals):
            totals.append(total([1, 2]))
    """
    code, tests = prove(python_project(tmp_path, test, **{"contract.py": base}))
    assert (code, outcomes(tests)) == (0, {"TestPair::test_sums": "sound", "test_in_teardown": "sound"})


def test_code_of_every_shape_can_be_broken(tmp_path, prove):
    shapes = """
        from __future__ import annotations
        import functools, threading

        threading.Thread(target=threading.Event().wait, daemon=True).start()

        def adder(step):
            def add(number: Undefined):
                return number + step
            return add

        add_two = adder(2)

        class Base:
            def size(self):
                return 1

        class Box(Base):
            __secret = 5

            @functools.lru_cache
            def size(self):
                return super().size() + self.__secret
    """
    test = """
        import shapes

        def test_closure():
            assert shapes.add_two(1) == 3

        def test_method():
            assert shapes.Box().size() == 6

        def test_late_import():
            from late import answer
            assert answer() == "é"
    """
    path = python_project(tmp_path, test, **{"shapes.py": shapes})
    (tmp_path / "late.py").write_bytes("# coding: latin-1\r\ndef answer():\r\n\treturn 'é'\r\n".encode("latin-1"))
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    _, tests = prove(path)
    assert outcomes(tests) == dict.fromkeys(["test_closure", "test_method", "test_late_import"], "sound")
    assert "size()` returns" in tests["test_method"]["evidence"][0]


def test_tests_that_clash_side_by_side_are_proven_alone(tmp_path, prove, monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    lock = write_files(tmp_path, {"lock": ""}) / "lock"
    locking = f"""
import fcntl, time

@pytest.fixture(autouse=True)
def only_one_at_a_time():
    with open({str(lock)!r}, "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        time.sleep(0.01)
        yield
"""
    many = "".join(f"def test_{number}():\n    assert total([{number}]) == {number}\n" for number in range(30))
    code, tests = prove(python_project(tmp_path / "app", locking + many), "--allow-write", lock)
    assert (code, outcomes(tests)) == (0, {f"test_{number}": "sound" for number in range(30)})


def test_a_file_that_cannot_be_collected(tmp_path, prove):
    code, tests = prove(python_project(tmp_path, "import absent\n\ndef test_one():\n    assert total([1]) == 1\n"))
    assert (code, outcomes(tests)) == (3, {"test_one": "run_failed"})
    assert "No module named 'absent'" in tests["test_one"]["detail"]


def test_one_test_or_class_can_be_named(tmp_path, prove):
    test = """
        class TestTotal:
            @pytest.mark.parametrize("price", [1])
            def test_one(self, price):
                assert total([price]) == price

        def test_two():
            assert total([2]) == 2

        def test_red():
            assert total([]) == 1
    """
    path = python_project(tmp_path, test)
    code, tests = prove(f"{path}::TestTotal", f"{path}::test_two[x]")
    assert (code, list(tests)) == (0, ["TestTotal::test_one", "test_two"])


@pytest.mark.parametrize(
    ("suffix", "flags", "complaint"),
    [("::test_on", [], "Did you mean test_one?"), ("::", [], "names no test"), ("", ["--python", "nil"], "`nil`")],
)
def test_wrong_usage(tmp_path, capsys, suffix, flags, complaint):
    path = python_project(tmp_path, "def test_one():\n    assert total([1]) == 1\n")
    assert main(["prove", f"{path}{suffix}", *flags]) == 2
    assert complaint in capsys.readouterr().err


def test_each_way_that_a_go_test_can_end(tmp_path, prove):
    require_tool("go")
    tests = """
        package cart_test

        import (
            "testing"

            cart "example.com/cart"
        )

        func TestSound(t *testing.T) {
            if cart.Total(1, 2) != 3 { t.Error("wrong") }
        }

        func TestRed(t *testing.T) {
            if cart.Total(1, 2) != 4 { t.Error("not four") }
        }

        func TestSkips(t *testing.T) {
            if cart.Total() == 0 { t.Skip("empty") }
            if cart.Total() != 0 { t.Error("wrong") }
        }

        func TestCrashIsNoFailedCheck(t *testing.T) {
            names := []string{"only"}
            if names[cart.Total()] == "" { t.Error("empty") }
        }
    """
    total = """
        package cart

        import "example.com/sum"

        func Total(prices ...int) int { return sum.Of(prices) }
    """
    adding = "package sum\nfunc Of(all []int) (sum int) { for _, one := range all { sum += one }; return }"
    files = {
        "cart/go.mod": "module example.com/cart\ngo 1.16\nrequire example.com/sum v0.0.0\n"
        "replace example.com/sum => ../sum",
        "cart/cart.go": total,
        "cart/cart_test.go": tests,
        "cart/tagged_test.go": '//go:build slow\n\npackage cart\nimport "testing"\n'
        "func TestTagged(t *testing.T) { if Total() != 0 { t.Fail() } }",
        "sum/go.mod": "module example.com/sum\ngo 1.16",
        "sum/sum.go": adding,
    }
    code, results = prove(write_files(tmp_path, files) / "cart")
    assert outcomes(results) == {
        "TestSound": "sound",
        "TestRed": "run_failed",
        "TestSkips": "skipped",
        "TestCrashIsNoFailedCheck": "inconclusive",
        "TestTagged": "skipped",
    }
    assert "not four" in results["TestRed"]["detail"]
    assert code == 3


def test_go_package_that_does_not_compile(tmp_path, prove):
    require_tool("go")
    test = 'package a\nimport "testing"\nfunc TestA(t *testing.T) { if Absent() != 1 { t.Fail() } }'
    code, tests = prove(write_files(tmp_path, {"go.mod": "module a\ngo 1.22", "a_test.go": test}))
    assert (code, outcomes(tests)) == (3, {"TestA": "run_failed"})
    assert "undefined: Absent" in tests["TestA"]["detail"]


def test_constants_and_generated_constructors_are_broken_for_a_test_that_executes_nothing(tmp_path, prove):
    code = """\
        from dataclasses import dataclass

        RATES = {"single": 80}

        @dataclass(frozen=True)
        class Room:
            BEDS = 2
            name: str
    """
    tests = """\
        from shop import RATES, Room

        def test_rate():
            assert RATES["single"] == 80

        def test_beds():
            assert Room.BEDS == 2

        def test_name():
            assert Room("attic").name == "attic"
    """
    write_files(tmp_path, {"testcritic.toml": "", "shop.py": code, "test_shop.py": tests})
    proven = prove(tmp_path)[1]
    assert [test["verdict"] for test in proven.values()] == ["sound"] * 3
    assert "`Room` stores" in proven["test_name"]["evidence"][0]


def test_a_copy_is_left_out(tmp_path, prove):
    code = "def kept(rows):\n    return rows.copy()\n"
    tests = "from shop import kept\n\ndef test_own():\n    rows = [1]\n    kept(rows).clear()\n    assert rows == [1]\n"
    write_files(tmp_path, {"testcritic.toml": "", "shop.py": code, "test_shop.py": tests})
    assert "`kept()` does not copy `rows`" in prove(tmp_path)[1]["test_own"]["evidence"][0]


def test_what_a_test_reaches_by_no_call_is_broken_by_emptying_its_file(tmp_path, prove):
    tests = """\
        import subprocess, sys
        from pathlib import Path

        ROOT = Path(__file__).parents[1]

        def test_program():
            done = subprocess.run([sys.executable, "-m", "greet"], cwd=ROOT, capture_output=True, text=True)
            assert done.stdout == "hello\\n"

        def test_template():
            assert "Dear" in (ROOT / "letter.txt").read_text()

        def test_own_input():
            assert "Dear" in (ROOT / "tests" / "letter.txt").read_text()
    """
    files = {"greet.py": "print('hello')\n", "letter.txt": "Dear guest", "tests/letter.txt": "Dear guest"}
    proven = prove(write_files(tmp_path, {"testcritic.toml": "", "tests/test_shop.py": tests, **files}))[1]
    assert outcomes(proven) == {"test_program": "sound", "test_template": "sound", "test_own_input": "inconclusive"}
    assert proven["test_program"]["evidence"] == ["Line 8 fails when `greet.py` is empty (greet.py:1)."]
    assert {name: (tmp_path / name).read_text() for name in files} == files


def test_code_that_runs_only_as_the_test_imports_it_is_broken_last(tmp_path, prove):
    code = """\
        def announce():
            print("open")

        announce()

        def double(number):
            return 2 * number
    """
    tests = """\
        def test_call():
            import shop
            assert shop.double(2) == 4

        def test_import(capsys):
            import shop
            assert capsys.readouterr().out.strip() == "open"
    """
    proven = prove(write_files(tmp_path, {"testcritic.toml": "", "shop.py": code, "test_shop.py": tests}))[1]
    broken = {name: {one["line"] for one in test["search"]["breakages"]} for name, test in proven.items()}
    assert outcomes(proven) == {"test_call": "sound", "test_import": "sound"}
    assert broken == {"test_call": {7}, "test_import": {2}}


def test_a_check_that_a_field_is_set_can_fail(tmp_path, prove):
    code = "class Desk:\n    def __init__(self):\n        self.bell = object()\n"
    tests = "from shop import Desk\n\ndef test_has_a_bell():\n    assert Desk().bell is not None\n"
    proven = prove(write_files(tmp_path, {"testcritic.toml": "", "shop.py": code, "test_shop.py": tests}))[1]
    assert "sets `self.bell` to None" in proven["test_has_a_bell"]["evidence"][0]


def test_a_check_of_an_error_that_a_library_raises_can_fail(tmp_path, prove):
    code = "def price(text):\n    return int(text)\n"
    tests = (
        "import pytest, shop\n\ndef test_no_number():\n    with pytest.raises(ValueError):\n        shop.price('x')\n"
    )
    proven = prove(write_files(tmp_path, {"testcritic.toml": "", "shop.py": code, "test_shop.py": tests}))[1]
    assert proven["test_no_number"]["evidence"] == ["Line 4 fails when `price()` does nothing (shop.py:2)."]


def test_go_cases_of_a_bare_switch_and_inner_pointers_are_broken(tmp_path, prove):
    require_tool("go")
    code = """\
        package shop

        type Bill struct{ Payer *string }

        func Copy(bill *Bill) *Bill { return &Bill{Payer: bill.Payer} }

        func Label(isFree bool) string {
            switch {
            case isFree:
                return "free"
            }
            return "priced"
        }
    """
    tests = """\
        package shop

        import "testing"

        func TestLabel(t *testing.T) {
            if Label(true) == "priced" {
                t.Error("priced")
            }
        }

        func TestCopyHasPayer(t *testing.T) {
            if Copy(&Bill{Payer: new(string)}).Payer == nil {
                t.Error("no payer")
            }
        }
    """
    proven = prove(write_files(tmp_path, {"go.mod": "module shop\ngo 1.22", "shop.go": code, "shop_test.go": tests}))[1]
    assert outcomes(proven) == {"TestLabel": "sound", "TestCopyHasPayer": "sound"}
    assert "inverts `isFree`" in proven["TestLabel"]["evidence"][0]


def test_a_library_s_testing_module_is_broken_only_for_its_own_tests(tmp_path, prove):
    test = "from shop.testing import client\n\ndef test_name():\n    assert client() == 'guest'\n"
    files = {"shop/__init__.py": "", "shop/testing.py": "def client():\n    return 'guest'\n"}
    write_files(tmp_path, {"testcritic.toml": "", "tests/test_testing.py": test, "tests/test_cart.py": test, **files})
    proven = {name: outcomes(prove(tmp_path / "tests" / f"test_{name}.py")[1]) for name in ("testing", "cart")}
    assert proven == {"testing": {"test_name": "sound"}, "cart": {"test_name": "inconclusive"}}


def test_a_pattern_has_a_wrong_twin(tmp_path, prove):
    code = "import re\n\nCODE = re.compile('[A-Z]+')\n"
    tests = "from shop import CODE\n\ndef test_capitals():\n    assert CODE.fullmatch('AB')\n"
    proven = prove(write_files(tmp_path, {"testcritic.toml": "", "shop.py": code, "test_shop.py": tests}))[1]
    assert "`CODE` is a wrong Pattern" in proven["test_capitals"]["evidence"][0]
