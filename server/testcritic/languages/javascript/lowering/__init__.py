"""Lowers one function, a test or a helper, to the neutral form."""
