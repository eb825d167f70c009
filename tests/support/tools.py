"""Finds the real programs that end-to-end tests drive."""

import os
import shutil

import pytest


def skip_without(what):
    """CI installs every tool, so there a skip would hide a test that did not run."""
    if os.environ.get("TESTCRITIC_REQUIRE_TOOLS") == "1":
        pytest.fail(f"{what} is missing, and TESTCRITIC_REQUIRE_TOOLS=1")
    pytest.skip(f"{what} is missing")


def require_tool(name):
    return shutil.which(name) or skip_without(f"`{name}`")
