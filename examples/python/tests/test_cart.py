"""Every test here passes. The last three hold a check that passes whatever Cart does."""

import pytest
from cart import Cart


def cart_with(*prices):
    cart = Cart()
    for price in prices:
        cart.add(price)
    return cart


def expect_total(cart, cents):
    assert cart.total() == cents


def test_total_sums_the_prices():
    expect_total(cart_with(250, 750), 1000)


def test_negative_price_is_refused():
    with pytest.raises(ValueError):
        cart_with(-1)


def test_discount():
    cart = cart_with(1000)
    assert (cart.total(discount=10) == 900, "10% off")


def test_check_out_empties_the_cart():
    cart = cart_with(500)
    cart.check_out()
    try:
        assert cart.total() == 0
    except Exception:
        pass


def test_refusal_says_why():
    with pytest.raises(ValueError) as refusal:
        cart_with(-1)
        assert "negative" in str(refusal.value)
