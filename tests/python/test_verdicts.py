import pytest

from testcritic.languages import refresh_languages


def outcome(analysed):
    (test,) = analysed.result.tests
    return test.cause or test.verdict


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("def test_a():\n  assert (f(), 1)", "vacuous"),
        ("def test_a():\n  assert (f(), 1)\n  assert f()", "dead_check"),
        ("def test_a():\n  try: f()\n  except E as e: assert e.code == 1", "dead_check"),
        ("from kit_testing import audit\ndef test_a():\n  audit(f())", "opaque"),
        ("from kit_testing import audit\ndef test_a():\n  audit(f())\n  f() == 1", "dead_check"),
        ("from shop import total\ndef test_a():\n  total()", "vacuous"),
        ("from vendor import Base\nclass TestA(Base):\n  def test_a(self): self.go()", "opaque"),
        ("from vendor import compared\n@compared\ndef test_a(): return f()", "opaque"),
        ("def test_a(plugin): f()", "opaque"),
        ("def test_a(tmp_path): f()", "vacuous"),
        ("import pytest\npytestmark = pytest.mark.skip\ndef test_a(): f()", "skipped"),
        ("import pytest\n@pytest.mark.parametrize('x', [])\ndef test_a(x): assert x", "skipped"),
        ("import pytest\n@pytest.mark.skipif(OLD, reason='')\ndef test_a(): assert f()", "sound"),
        ("import pytest\ndef later(): pytest.skip()\ndef test_a():\n  later()\n  assert f()", "skipped"),
    ],
)
def test_verdict(review, source, expected):
    assert outcome(review({"test_a.py": source})) == expected


@pytest.mark.parametrize("broken", ["helpers.py", "conftest.py"])
def test_test_code_that_does_not_parse_makes_a_test_opaque(review, broken):
    files = {"test_a.py": "from helpers import go\ndef test_a(): go()", "helpers.py": "def go(): ...", broken: "def ("}
    assert outcome(review(files)) == "opaque"


@pytest.mark.parametrize("neighbours", [0, 8])
@pytest.mark.parametrize(
    ("test", "expected"),
    [
        ("def test_a(ledger): ledger.post()", "sound"),
        ("from shop import bank\ndef test_a(): bank.post()", "sound"),
        ("def test_a(balanced): f()", "sound"),
        ("def test_a(): print(len(f()))", "vacuous"),
    ],
)
def test_an_automatic_fixture_counts_for_the_tests_that_it_concerns(review, test, expected, neighbours):
    conftest = (
        "import pytest\nfrom shop import bank\n@pytest.fixture\ndef ledger(): return bank.open()\n"
        "@pytest.fixture(autouse=True)\ndef balanced(ledger):\n  yield\n  assert len(ledger) == bank.total()"
    )
    others = {"shop.py": "", **{f"test_other_{number}.py": "" for number in range(neighbours)}}
    assert outcome(review({"test_a.py": test, "conftest.py": conftest, **others})) == expected


def test_a_declared_helper_is_a_check(review):
    files = {
        "test_a.py": "import shop\ndef test_a(): shop.audit()",
        "testcritic.toml": 'assertion-helpers = ["shop.aud*"]',
    }
    assert outcome(review(files)) == "sound"


def test_an_edited_helper_is_read_again(review, tmp_path):
    test = "from helpers import go\ndef test_a(): go()"
    first = review({"test_a.py": test, "helpers.py": "def go(): assert f()"})
    (tmp_path / "helpers.py").write_text("def go(): f()")
    refresh_languages()
    assert str(tmp_path / "helpers.py") in first.result.dependencies
    assert (outcome(first), outcome(review({"test_a.py": test}))) == ("sound", "vacuous")


def test_a_long_chain_of_helpers_that_each_call_the_next_twice(review):
    chain = "".join(f"def step{n}():\n  step{n + 1}()\n  step{n + 1}()\n" for n in range(300))
    assert outcome(review({"test_a.py": f"{chain}def step300(): assert f()\ndef test_a(): step0()"})) == "sound"


def test_checks_are_numbered_in_source_order_with_their_guards(review):
    source = """
        import pytest
        def test_a():
            assert f()
            if f() != 1:
                pytest.fail()
            with pytest.raises(KeyError):
                f()
            f() == 2
    """
    (test,) = review({"test_a.py": source}).result.tests
    sites = [(site.span.line, site.kind, site.live, site.guard and site.guard.line) for site in test.checks]
    assert sites == [
        (3, "assertion", True, None),
        (5, "failure", True, 4),
        (6, "expectation", True, None),
        (8, "assertion", False, None),
    ]
    assert test.findings[0].check == 3
