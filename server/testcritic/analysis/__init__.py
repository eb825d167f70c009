"""Proves from the source that a check is missing, unreachable, swallowed or always true."""
