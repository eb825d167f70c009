"""Times the language server from a keystroke to its diagnostics, and measures its memory.

    python benchmarks/editor_speed.py                    # generated files of 1,000 and 10,000 lines, in each language
    python benchmarks/editor_speed.py FILE… [--open DIR]  # real test files, and memory with 50 of DIR's files open

A real server process is driven over stdio while a call to a scripted model is in flight. No file is written to.
"""

import argparse
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.editor import Editor
from support.model_server import ModelServer, delayed
from testcritic.languages import close_languages
from testcritic.pipeline.review import analyse_path
from testcritic.project.discovery import find_targets

OPEN_FILES = 50
# A fast typist's.
SECONDS_BETWEEN_KEYS = 0.05

PYTHON_TEST = """
def test_total_{0}():
    prices = [{0}, 2, 3]
    got = total(prices)
    assert got == {0} + 5
    for price in prices:
        check(total([price]), price)
    assert total([]) == 0

"""
GO_TEST = """
func TestTotal{0}(t *testing.T) {{
	prices := []int{{{0}, 2, 3}}
	if got := Total(prices); got != {0}+5 {{
		t.Errorf("got %d", got)
	}}
	for _, price := range prices {{
		check(t, Total([]int{{price}}), price)
	}}
}}
"""
TYPESCRIPT_TEST = """
it("adds {0}", () => {{
  const prices: number[] = [{0}, 2, 3];
  expect(total(prices)).toBe({0} + 5);
  for (const price of prices) {{
    check(total([price]), price);
  }}
}});
"""
SUITES = {
    "test_cart.py": ("from cart import total\n\n\ndef check(got, want):\n    assert got == want\n\n", PYTHON_TEST),
    "cart_test.go": (
        'package cart\n\nimport "testing"\n\n'
        "func check(t *testing.T, got, want int) {\n\tif got != want {\n\t\tt.Error(got)\n\t}\n}\n",
        GO_TEST,
    ),
    "cart.test.ts": (
        'import { total } from "./cart";\n\n'
        "function check(got: number, want: number) {\n  expect(got).toBe(want);\n}\n",
        TYPESCRIPT_TEST,
    ),
}
CODE_UNDER_TEST = {
    "pyproject.toml": "",
    "go.mod": "module cart\n\ngo 1.21\n",
    "cart.py": "def total(prices):\n    return sum(prices)\n",
    "cart.go": "package cart\n\nfunc Total(prices []int) int { return len(prices) }\n",
    "cart.ts": "export function total(prices: number[]) {\n  return prices.length;\n}\n",
}
TYPED = {".py": "assert total([1, 2]) == 3", ".go": "if Total(nil) != 0 { t.Fail() }"}
TYPED_IN_JAVASCRIPT = "expect(total([1])).toBe(1);"


def generate(folder: Path, name: str, lines: int) -> Path:
    header, test = SUITES[name]
    text = header + "".join(test.format(number) for number in range(lines // test.count("\n")))
    folder.mkdir(parents=True)
    for other, content in {**CODE_UNDER_TEST, name: text}.items():
        (folder / other).write_text(content)
    return folder / name


def typing_in_tests(path: Path) -> Iterator[str]:
    """The text after each key of a new line, in four tests across the file. Many of them have a syntax error."""
    [target] = find_targets([str(path)], {"use_model": False})
    analysed = analyse_path(target.path, target.settings)
    if analysed.listing is None:
        sys.exit(f"{path}: {analysed.result.problem}")
    bodies = sorted({test.body for test in analysed.listing.tests if test.body and test.body.line < test.body.end_line})
    lines, typed = list(analysed.source.lines), TYPED.get(path.suffix, TYPED_IN_JAVASCRIPT)
    for fifth in (4, 3, 2, 1):
        at = bodies[len(bodies) * fifth // 5].line - (path.suffix == ".py")
        indent = lines[at][: len(lines[at]) - len(lines[at].lstrip())]
        lines.insert(at, indent)
        for length in range(len(typed) + 1):
            lines[at] = indent + typed[:length]
            yield "\n".join(lines)


def typing_outside_tests(path: Path) -> Iterator[str]:
    """The text after each key of a new variable at the end of the file."""
    text, start = path.read_text(), {".py": "", ".go": "var "}.get(path.suffix, "const ")
    return (f"{text}\n{start}limit = {'9' * length}\n" for length in range(1, 16))


def time_keys(editor: Editor, uri: str, texts: list[str]) -> str:
    times = []
    for text in texts:
        start = time.perf_counter()
        editor.change(uri, text)
        editor.diagnostics(uri)
        times.append(1000 * (time.perf_counter() - start))
        time.sleep(SECONDS_BETWEEN_KEYS)
    p95 = statistics.quantiles(times, n=20, method="inclusive")[-1]
    return f"median {statistics.median(times):4.0f}  p95 {p95:4.0f}  max {max(times):4.0f} ms"


def measure_typing(path: Path) -> None:
    inside, outside = list(typing_in_tests(path)), list(typing_outside_tests(path))
    model, uri = ModelServer(), path.as_uri()
    model.behaviour = delayed(3600)
    editor = Editor(path.parent, *model.flags())
    editor.open(uri, path.read_text())
    editor.diagnostics(uri)
    editor.run({"command": "testcritic.server.critiqueFile", "arguments": [uri]})
    model.wait_for_calls(1, timeout=300)
    print(f"{path.name:>22} {inside[0].count(chr(10)):6,} lines   in a test: {time_keys(editor, uri, inside)}", end="")
    print(f"   outside: {time_keys(editor, uri, outside)}", flush=True)
    editor.quit()
    model.close()


def measure_memory(paths: list[Path]) -> None:
    model = ModelServer()
    editor = Editor(paths[0].parent, *model.flags(), options={"tokenBudget": 10**9})
    for path in paths:
        editor.open(path.as_uri(), path.read_text())
    for path in paths:
        editor.diagnostics(path.as_uri())
    lines = sum(editor.text(path.as_uri()).count("\n") for path in paths)
    print(f"{len(paths)} files of {lines:,} lines open: {resident(editor)}", flush=True)
    for path in paths:
        editor.ask("critiqueFile", path.as_uri())
    print(f"after the model has read them all: {resident(editor)}")
    editor.quit()
    model.close()


def resident(editor: Editor) -> str:
    server = psutil.Process(editor.process.pid)
    own, *others = (process.memory_info().rss / 1e6 for process in (server, *server.children(recursive=True)))
    return f"{own:.0f} MB resident, and {sum(others):.0f} MB in subprocesses"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--open", metavar="DIR", help="measure memory with this folder's test files open")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["TESTCRITIC_CACHE_DIR"] = os.path.join(scratch, "cache")
        files, opened = [path.absolute() for path in arguments.files], []
        if arguments.open:
            found = [Path(target.path) for target in find_targets([arguments.open], {"use_model": False})]
            opened = found[:: max(1, len(found) // OPEN_FILES)][:OPEN_FILES]
        elif not files:
            sizes = [(name, lines) for name in SUITES for lines in (1_000, 10_000)]
            files = [generate(Path(scratch, f"{name}-{lines}"), name, lines) for name, lines in sizes]
            names = [*SUITES] * OPEN_FILES
            opened = [generate(Path(scratch, str(index)), names[index], 1_000) for index in range(OPEN_FILES)]
        for path in files:
            measure_typing(path)
        if opened:
            measure_memory(opened)
        close_languages()


if __name__ == "__main__":
    main()
