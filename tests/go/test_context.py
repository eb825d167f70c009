import pytest

from support.files import write_files
from support.go import analysed, write_module
from testcritic.analysis.slice import Slicer

FILES = {
    "cart.go": """
        package shop

        import "example.com/shop/tax"

        type Cart struct{ cents int }

        type Printer interface{ Print(line string) }

        func (c Cart) Total(p Printer) int { return tax.Add(c.cents) }

        func Unrelated() {}
    """,
    "tax/tax.go": """
        package tax

        func Add(cents int) int { return round(cents) }

        func round(cents int) int { return cents }
    """,
    "fakes_test.go": """
        package shop

        type paper struct{}

        func (paper) Print(string) {}
    """,
    "cart_test.go": """
        package shop

        import (
            "strings"
            "testing"
        )

        var prices = []int{1, 2}

        func total(cents int) int { return Cart{cents}.Total(paper{}) }

        // Tax is added.
        func TestTotal(t *testing.T) {
            if total(prices[0]) != strings.Count("a", "a") {
                t.Fail()
            }
        }

        func TestOther(t *testing.T) { Unrelated() }
    """,
}


def openings(listing, test):
    return [(snippet.role, snippet.text.split("\n")[0].split(" {")[0]) for snippet in Slicer(listing).context_of(test)]


@pytest.fixture
def listing(tmp_path):
    return analysed(write_module(tmp_path, FILES), "cart_test.go").listing


def test_holds_what_the_test_uses_and_calls_and_no_more(listing):
    assert sorted(openings(listing, listing.tests[0])) == [
        ("background", "func Add(cents int) int"),
        ("background", "type Cart struct{ cents int }"),
        ("background", "type Printer interface{ Print(line string) }"),
        ("helper", "func (paper) Print(string)"),
        ("helper", "func total(cents int) int"),
        ("helper", "type paper struct{}"),
        ("helper", "var prices = []int{1, 2}"),
        ("subject", "func (c Cart) Total(p Printer) int"),
        ("test", "// Tax is added."),
    ]


def test_the_test_comes_first_as_whole_lines(listing):
    test = listing.tests[0]
    first = Slicer(listing).context_of(test)[0]
    assert (first.line, first.text) == (test.span.line, listing.source.whole_lines(test.span))


def test_a_listing_still_answers_after_another_text_was_opened(listing, tmp_path):
    write_files(tmp_path, {"cart_test.go": "package shop\n"})
    assert analysed(tmp_path, "cart_test.go").result.tests == ()
    assert openings(listing, listing.tests[1]) == [
        ("test", "func TestOther(t *testing.T)"),
        ("subject", "func Unrelated()"),
    ]


def test_nothing_from_outside_the_root_is_sent(tmp_path):
    root = write_module(tmp_path / "shop", FILES)
    (root / "tax").rename(tmp_path / "private")
    (root / "tax").symlink_to(tmp_path / "private")
    listing = analysed(root, "cart_test.go").listing
    texts = [opening for _, opening in openings(listing, listing.tests[0])]
    assert "func (c Cart) Total(p Printer) int" in texts
    assert "func Add(cents int) int" not in texts


def test_long_tables_and_distant_helpers_are_background(tmp_path):
    text = (
        'package shop\nimport "testing"\n'
        + "var rows = []int{\n"
        + "1,\n" * 40
        + "}\n"
        + "func near() { middle() }\nfunc middle() { far() }\nfunc far() { farther() }\n"
        + "func farther() { farthest() }\nfunc farthest() {}\n"
        + "func TestRows(t *testing.T) { for range rows { near() } }\n"
    )
    listing = analysed(write_module(tmp_path, {"shop_test.go": text}), "shop_test.go").listing
    assert openings(listing, listing.tests[0])[1:] == [
        ("background", "var rows = []int{"),
        ("helper", "func near()"),
        ("helper", "func middle()"),
        ("helper", "func far()"),
        ("background", "func farther()"),
    ]
