"""Lowers Python functions to the neutral form."""
