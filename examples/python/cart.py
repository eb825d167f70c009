"""A shopping cart. Prices are in cents."""


class Cart:
    def __init__(self, notify=print):
        self.prices = []
        self.notify = notify

    def add(self, price):
        if price < 0:
            raise ValueError("a price cannot be negative")
        self.prices.append(price)

    def total(self, discount=0):
        return sum(self.prices) * (100 - discount) // 100

    def check_out(self):
        self.notify(f"paid {self.total()}")
        self.prices.clear()
