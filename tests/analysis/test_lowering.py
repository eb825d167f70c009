"""The form says what is written. `UPDATE_GOLDEN=1` writes the golden files anew: read what changed."""

import os
from pathlib import Path

import pytest

from support.forms import printed
from support.tools import require_tool
from testcritic.languages import language_for, read_source
from testcritic.project.settings import load_settings

SAMPLES = Path(__file__).parents[1] / "fixtures" / "lowering"


@pytest.mark.parametrize("name", ["test_sample.py", "sample.test.js", "sample_test.go"])
def test_the_form_of_each_language(name):
    if name.endswith(".go"):
        require_tool("go")
    path, golden = str(SAMPLES / name), SAMPLES / f"{name}.form"
    listing = language_for(path).list_tests(read_source(path), load_settings(str(SAMPLES)).project)
    text = "".join(f"{test.id}\n{printed(listing.lower(test).body, '  ')}\n" for test in listing.tests)
    if os.environ.get("UPDATE_GOLDEN"):
        golden.write_text(text, encoding="utf-8")
    assert text == golden.read_text(encoding="utf-8")
