"""Proof by execution for pytest. This side plans and interprets; `agent` runs in the project's interpreter."""
