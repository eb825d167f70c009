"""Parsed helpers are kept from one test file to the next, within a bound on memory."""

from support.files import write_files
from testcritic.languages.python import symbols
from testcritic.pipeline.review import analyse_path
from testcritic.project.settings import load_settings

HELPER = "def verify(total):\n    assert total == 30\n"


def parsed_helpers(root, monkeypatch, helper_numbers):
    """The helpers that are parsed while each test file in turn uses the helper of its number."""
    files = {f"tests/helpers_{number}.py": HELPER for number in helper_numbers}
    for index, number in enumerate(helper_numbers):
        files[f"tests/test_{index}.py"] = f"from helpers_{number} import verify\ndef test_it():\n    verify(total())\n"
    write_files(root, {"testcritic.toml": "", **files})
    parsed, parse = [], symbols.parse
    monkeypatch.setattr(symbols, "parse", lambda source: parsed.append(source.path) or parse(source))
    monkeypatch.setattr(symbols, "_MOST_SOURCE_KEPT", len(HELPER) // 2)
    for index in range(len(helper_numbers)):
        analyse_path(str(root / f"tests/test_{index}.py"), load_settings(str(root)))
    return [int(path[-4]) for path in parsed if "helpers_" in path[-12:]]


def test_helpers_that_every_file_needs_are_parsed_once_however_large(tmp_path, monkeypatch):
    assert parsed_helpers(tmp_path, monkeypatch, [1, 1, 1]) == [1]


def test_helpers_that_pile_up_are_let_go(tmp_path, monkeypatch):
    assert parsed_helpers(tmp_path, monkeypatch, [1, 2, 1]) == [1, 2, 1]
