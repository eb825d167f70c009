"""An analysis that reads only what changed must equal one that reads it all."""

import random

import pytest
from msgspec.structs import replace

from support.files import write_files
from support.tools import require_tool
from testcritic.base.source import Source
from testcritic.ir.frontend import Project
from testcritic.pipeline.incremental import reanalyse
from testcritic.project.settings import Settings

PYTHON = '''
import unittest
from base import Inherited
from cart import total

def check(value):
    assert value

def test_sound():
    got = total(["é😀"])
    assert got == 1  # testcritic: ignore[always-true]

@pytest.mark.slow
def test_swallowed():
    try:
        assert total([]) == 0
    except Exception:
        pass

def test_used_as_helper():
    got = total([2])
    assert got == 2

def test_calls_a_test():
    total([])
    test_used_as_helper()

class Mixin:
    def test_shared(self):
        total([])
        assert (total([]), "tuple")

class TestOne(Mixin, unittest.TestCase):
    def test_helped(self):
        """A docstring."""
        check(total([]))

class TestTwo(Mixin, Inherited):
    def test_only_calls(self):
        total([1])
        total([2]);

def test_last():
    return
    assert total([])
'''
GO = """
package stock

import "testing"

func check(t *testing.T, got int) {
	if got != 1 {
		t.Error("é😀")
	}
}

func TestLogs(t *testing.T) {
	if got := Count(); got != 0 {
		t.Logf("got %d", got)
	}
}

func TestUsedAsHelper(t *testing.T) {
	check(t, Count())
}

func TestCallsATest(t *testing.T) {
	TestUsedAsHelper(t)
}

func TestOnlyCalls(t *testing.T) {
	Count()
}

func TestLast(t *testing.T) {
	return
	t.Error("never")
}
"""
JAVASCRIPT = """
import { total } from "./cart";

function check(value) {
  expect(value).toBe(1);
}

describe("cart é😀", () => {
  it("is helped", () => {
    check(total([]));
  });

  it("swallows", () => {
    try {
      expect(total([])).toBe(0);
    } catch (error) {}
  }); it("shares a line", () => {
    expect(true).toBe(true);
  });

  it("only calls", () => {
    total([]);
  });
  it("only calls", () => {
    expect(total([])).toBe(0);
  });
});

test("last", async () => {
  expect(total([]));
});
"""
# For each file: its text, and lines to type into it.
SAMPLES = {
    "test_cart.py": (
        PYTHON,
        ["assert total([])", "assert True", "return", "check(1)", "test_sound()", "# Only expects no exception.",
         "# testcritic: ignore", "\ndef test_new():\n    assert f()", "\ndef test_sound():\n    pass",
         "\nclass TestNew:"],
    ),
    "stock_test.go": (
        GO,
        ["t.Fatal(1)", "return", "check(t, 2)", "TestLogs(t)", "// Only expects no exception.", "// testcritic: ignore",
         "\nfunc TestNew(t *testing.T) {\n}", "}\nfunc TestSplit(t *testing.T) {", "t.Skip()"],
    ),
    "cart.test.js": (
        JAVASCRIPT,
        ["expect(f()).toBe(1);", "return;", "check(2);", "// Only expects no exception.", "// testcritic: ignore",
         "it('new', () => {\n});", "beforeEach(() => { expect(f()).toBe(1); });", "function check() {}"],
    ),
}  # fmt: skip
NEIGHBOURS = {
    "base.py": "class Inherited:\n    def test_inherited(self):\n        assert True\n",
    "cart.py": "def total(prices):\n    return sum(prices)\n",
    "go.mod": "module stock\n\ngo 1.21\n",
    "stock.go": "package stock\n\nfunc Count() int { return 0 }\n",
}


def edited(text, typed, random):
    lines = text.split("\n")
    at = random.randrange(len(lines))
    line = lines[at]
    indent, column = line[: len(line) - len(line.lstrip())], random.randint(0, len(line))
    lines[at : at + 1] = random.choice(
        [
            [],
            [line, ""],
            [line, indent + random.choice(typed)],
            [indent + random.choice(typed), line],
            [line[:column] + random.choice("x (") + line[column:]],
            [line[:column] + line[column + 1 :]],
        ]
    )
    return "\n".join(lines)


@pytest.mark.parametrize("name", SAMPLES)
def test_seeded_edits_give_the_result_of_a_whole_analysis(name, tmp_path):
    if name.endswith(".go"):
        require_tool("go")
    text, typed = SAMPLES[name]
    path, settings = str(write_files(tmp_path, NEIGHBOURS) / name), Settings(Project(str(tmp_path)))
    seeded, partial = random.Random(name), 0
    for _ in range(40):
        before = reanalyse(None, Source(path, text), settings)
        for _ in range(8):
            source = Source(path, edited(before.source.text, typed, seeded))
            after, whole = reanalyse(before, source, settings), reanalyse(None, source, settings)
            story = f"from\n{before.source.text}\nto\n{source.text}"
            assert after.result.listed == whole.result.listed, story
            if whole.result.listed:
                assert replace(after.result, dependencies=()) == replace(whole.result, dependencies=()), story
                assert after.bodies == whole.bodies, story
                assert set(after.result.dependencies) >= set(whole.result.dependencies), story
                before, partial = after, partial + (not after.whole)
    assert partial > 50, "most edits should have taken the fast path"
