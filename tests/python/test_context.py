from testcritic.analysis.slice import Slicer

SHOP = '''
    def unrelated(): ...

    def total(cart):
        return _round(cart)

    def _round(value): ...

    def open_till() -> "Till":
        return Till()

    class Till:
        """Takes money."""
        def pay(self): ...
        def refund(self):
            """{}"""
'''.format("\n            More.\n            " * 40)
FILES = {
    "tests/test_shop.py": """
        import shop
        from .helpers import expect_free

        LIMIT = 3

        def test_total(cart):
            shop.open_till().pay()
            expect_free(shop.total(cart), LIMIT)

        def test_other(): ...
    """,
    "tests/__init__.py": "",
    "tests/helpers.py": "def expect_free(a, b):\n    inner(a)\ndef inner(a): ...\ndef spare(): ...",
    "tests/conftest.py": "import pytest\n@pytest.fixture\ndef cart(): ...\n@pytest.fixture\ndef spare(): ...",
    "src/shop.py": SHOP,
}


def slice_of(analysed):
    snippets = Slicer(analysed.listing).context_of(analysed.listing.tests[0])
    return [(s.role, next(line.strip() for line in s.text.split("\n") if not line.startswith("@"))) for s in snippets]


def test_slice_holds_what_the_test_uses_and_no_more(review):
    first, *rest = slice_of(review(FILES))
    assert first == ("test", "def test_total(cart):")
    assert sorted(rest) == [
        ("background", "def _round(value): ..."),
        ("helper", "LIMIT = 3"),
        ("helper", "def cart(): ..."),
        ("helper", "def expect_free(a, b):"),
        ("helper", "def inner(a): ..."),
        ("subject", "class Till:"),
        ("subject", 'def open_till() -> "Till":'),
        ("subject", "def pay(self): ..."),
        ("subject", "def total(cart):"),
    ]


def test_a_link_out_of_the_project_is_left_out(review, tmp_path, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside") / "secret.py"
    outside.write_text("def total(): return 'secret'")
    (tmp_path / "shop.py").symlink_to(outside)
    analysed = review({"test_shop.py": "from shop import total\ndef test_total(): assert total()"})
    assert [role for role, _ in slice_of(analysed)] == ["test"]


def test_what_only_sets_the_scene_is_background(review):
    shop = "class Till:\n    def __init__(self): ...\n    def fill(self): ...\n    def pay(self): ...\ndef stock(): ..."
    tests = """
        import pytest
        from shop import Till, stock

        @pytest.fixture
        def till():
            stock()
            Till().fill()
            return Till()

        def test_pay(till):
            assert till.pay()
    """
    assert sorted(slice_of(review({"test_shop.py": tests, "shop.py": shop}))[1:]) == [
        ("background", "def __init__(self): ..."),
        ("background", "def fill(self): ..."),
        ("background", "def stock(): ..."),
        ("helper", "def till():"),
        ("subject", "class Till:"),
        ("subject", "def pay(self): ..."),
    ]
