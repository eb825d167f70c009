"""Proof by execution: runs tests in a scratch copy, watches their checks, and breaks the code under test."""
