"""Measures a critic on a user's own tests, with faults that are planted and then proven by execution."""
