from support.files import write_files
from testcritic.analysis.slice import Slicer

TESTS = """
    import { Cart, unused } from './cart';
    const PRICES = [1, 2];
    const OTHER = 3;
    function filled() { return new Cart(PRICES); }
    describe('cart', () => {
      let cart;
      beforeEach(() => { cart = filled(); });
      it('adds up', () => {
        expect(cart.total()).toBe(3);
      });
      it('is another test', () => { unused(OTHER); });
    });
"""
CART = """
    function sum(prices) { return prices.reduce((a, b) => a + b); }
    export class Cart {
      total() { return sum(this.prices); }
      unrelated() { PADDING }
    }
    export function unused() {}
"""


def first_lines(listing):
    return [
        (snippet.role, snippet.text.split("\n")[0].strip()) for snippet in Slicer(listing).context_of(listing.tests[0])
    ]


def test_a_slice_holds_what_the_test_uses_and_nothing_else(listed):
    assert first_lines(listed(TESTS, others={"cart.js": CART})) == [
        ("test", "it('adds up', () => {"),
        ("helper", "beforeEach(() => { cart = filled(); });"),
        ("helper", "let cart;"),
        ("helper", "function filled() { return new Cart(PRICES); }"),
        ("helper", "import { Cart, unused } from './cart';"),
        ("helper", "const PRICES = [1, 2];"),
        ("subject", "export class Cart {"),
        ("subject", "total() { return sum(this.prices); }"),
        ("background", "unrelated() { PADDING }"),
        ("background", "function sum(prices) { return prices.reduce((a, b) => a + b); }"),
    ]


def test_what_construction_runs_comes_with_a_class(listed):
    cart = "export class Cart {\n#lines = [];\nconstructor() {}\nclear = () => {};\n}"
    listing = listed("import { Cart } from './cart';\nit('a', () => new Cart());", others={"cart.js": cart})
    assert first_lines(listing)[2:] == [
        ("subject", "export class Cart {"),
        ("subject", "#lines = [];"),
        ("subject", "constructor() {}"),
        ("background", "clear = () => {};"),
    ]


def test_a_long_class_gives_only_the_methods_that_are_named(listed):
    listing = listed(TESTS, others={"cart.js": CART.replace("PADDING", "step();\n" * 100)})
    text = "\n".join(snippet.text for snippet in Slicer(listing).context_of(listing.tests[0]))
    assert "total() {" in text
    assert "unrelated" not in text


def test_a_loop_that_declares_the_test_brings_its_table(listed):
    listing = listed("""
        const rows = [[1, 2]];
        for (const [given, wanted] of rows) {
          it('doubles', () => expect(given * 2).toBe(wanted));
        }
    """)
    assert [text for _, text in first_lines(listing)[1:]] == [
        "for (const [given, wanted] of rows) {",
        "const rows = [[1, 2]];",
    ]


def test_nothing_outside_the_root_is_included(listed, tmp_path):
    write_files(tmp_path, {"outside.js": "export function secret() {}", "project/keep": ""})
    (tmp_path / "project" / "link.js").symlink_to(tmp_path / "outside.js")
    listing = listed("""
        import { secret } from '../outside';
        import { secret as linked } from './link';
        it('calls', () => { secret(); linked(); });
    """)
    assert {snippet.path for snippet in Slicer(listing).context_of(listing.tests[0])} == {listing.source.path}


def test_a_package_is_entered_by_its_main_file_and_a_prototype_gives_its_methods(listed):
    cart = """
        function Cart() {}
        Cart.prototype.total = function () { return this.sum(); };
        Cart.prototype.sum = function () {};
        Cart.prototype.unrelated = function () {};
        module.exports = Cart;
    """
    others = {"package.json": '{"main": "lib/cart.js"}', "lib/cart.js": cart}
    listing = listed("const Cart = require('..');\nit('a', () => new Cart().total());", "test/a.js", others)
    assert first_lines(listing)[2:] == [
        ("subject", "function Cart() {}"),
        ("subject", "Cart.prototype.total = function () { return this.sum(); };"),
        ("background", "Cart.prototype.sum = function () {};"),
    ]
