"""Tests to type into an editor, letter by letter, in each language."""

from support.editor_project import CART, STOCK

PYTHON = """
def test_total():
    cart = Cart()
    cart_before = cart.copy()
    assert cart.total == 3
    assert 3 == total([1, 2])
    assert cart == cart_before
    assert "a" in cart.names() or "b" in cart.names()

class TestCart(unittest.TestCase):
    def test_total_again(self):
        notify = Mock()
        def check(price):
            self.assertEqual(total([price]), price)
        returned = pay(notify)
        self.assertTrue(returned)
        notify.assert_called_once_with(1)
        check(2)

    def test_total_again_later(self):
        try:
            pay(None)
        except ValueError as error:
            assert error.args == ("none",)
        else:
            self.fail()
"""
GO = """
func TestCount(t *testing.T) {
\tgot := Count([]string{"a", "b"})
\tif got != 2 {
\t\tt.Log("counting")
\t\tt.Errorf("got %d", got)
\t}
}

func TestCountAgain(t *testing.T) {
\tfor _, want := range []int{0} {
\t\tt.Run("none", func(t *testing.T) {
\t\t\tif Count(nil) != want {
\t\t\t\tt.Fatal(want)
\t\t\t}
\t\t})
\t}
}
"""
JAVASCRIPT = """
describe("cart", () => {
  it("adds", async () => {
    const got = total([1, 2]);
    expect(got).toBe(3);
    await expect(pay()).resolves.toEqual({ paid: true });
  });

  it("refuses", () => {
    try {
      total(null);
      expect.fail();
    } catch (error) {
      expect(error.code).toBe("none");
    }
  });
});
"""
# The text that a file starts with, a sound test to type, and one with no check.
FILES = {
    CART: (
        "import unittest\nfrom unittest.mock import Mock\nfrom cart import Cart, pay, total\n",
        PYTHON,
        "\ndef test_left():\n    total([])\n",
    ),
    STOCK: ('package stock\n\nimport "testing"\n', GO, "\nfunc TestLeft(t *testing.T) {\n\tCount(nil)\n}\n"),
    "cart.test.js": ('import { pay, total } from "./cart";\n', JAVASCRIPT, '\nit("left", () => {\n  total([]);\n});\n'),
}
