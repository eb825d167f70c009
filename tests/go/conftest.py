import pytest

from support.tools import require_tool


@pytest.fixture(autouse=True)
def go():
    return require_tool("go")
