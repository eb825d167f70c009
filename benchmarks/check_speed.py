"""Times `testcritic check --no-model` beside its peers, on the same files and cores.

    python benchmarks/check_speed.py suite PROJECT…   # cold, and after editing one file
    python benchmarks/check_speed.py file FILE…       # one file, cold, as in a pre-commit hook
    python benchmarks/check_speed.py go [PACKAGE…]    # packages of Go's own src, against go vet with a cold cache
    python benchmarks/check_speed.py scaling          # ten times the files, the tests and the helpers

`vacuous` and `falsegreen` come from PyPI, and are left out where they are not on PATH. A project is copied before it
is edited. The commands take turns, and each figure is the median of --runs. Needs a POSIX system.
"""

import argparse
import compileall
import itertools
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import testcritic
from testcritic.project.discovery import find_targets

CHECK = [str(Path(sys.executable).with_name("testcritic")), "check", "--no-model"]
PEERS = {"vacuous": ["vacuous", "check"], "falsegreen": ["falsegreen"]}
GO_PACKAGES = ("bufio", "bytes", "encoding/json", "fmt", "go/parser", "net/http", "regexp", "sort", "strings", "time")
# The least that any tool on Python's own parser must do, given every core.
PARSE_FLOOR = """
import ast, gc, os, sys
gc.disable()
paths = sorted(sys.argv[1:], key=os.path.getsize, reverse=True)
workers = min(len(paths), os.cpu_count())
share = next((number for number in range(1, workers) if os.fork() == 0), 0)
for path in paths[share::workers]:
    try:
        ast.parse(open(path, "rb").read())
    except SyntaxError:
        pass
for _ in range(0 if share else workers - 1):
    os.wait()
"""


@dataclass
class Contender:
    name: str
    command: Sequence[str]
    # Runs before each timing.
    prepare: Callable[[], object] = lambda: None
    walls: list[float] = field(default_factory=list)
    cpus: list[float] = field(default_factory=list)
    megabytes: float = 0

    @property
    def wall(self) -> float:
        return statistics.median(self.walls)

    def time_once(self, folder: Path) -> None:
        self.prepare()
        start = time.perf_counter()
        process = subprocess.Popen(self.command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        self.walls.append(time.perf_counter() - start)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode < 0 or (self.command[0] == CHECK[0] and process.returncode == 2):
            sys.exit(f"{self.name} failed with exit status {process.returncode}")
        self.cpus.append(usage.ru_utime + usage.ru_stime)
        # Of the largest process, in bytes on macOS and in kilobytes elsewhere.
        self.megabytes = max(self.megabytes, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


def race(title: str, folder: Path, ours: list[Contender], others: list[Contender], runs: int) -> None:
    for _ in range(runs):
        for contender in (*ours, *others):
            contender.time_once(folder)
    print(f"\n{title}")
    for one in (*ours, *others):
        ratios = ", ".join(f"{other.wall / one.wall:.2f}x {other.name}" for other in others if one in ours)
        cost = f"{one.wall:7.3f} s wall {statistics.median(one.cpus):7.3f} s CPU {one.megabytes:5.0f} MB"
        print(f"  {one.name:<24}{cost}  {ratios and f'speed: {ratios}'}".rstrip())


def forget_results() -> None:
    """The built Go helper stays: it is made once for each install."""
    for path in Path(os.environ["TESTCRITIC_CACHE_DIR"]).glob("results.sqlite*"):
        path.unlink()


def python_peers(arguments: list[str], files: list[str]) -> list[Contender]:
    peers = [Contender(name, [*command, *arguments]) for name, command in PEERS.items() if shutil.which(name)]
    return [*peers, Contender("ast.parse alone", [sys.executable, "-c", PARSE_FLOOR, *files])]


def time_suite(project: Path, scratch: Path, runs: int) -> None:
    copy = shutil.copytree(project, scratch / project.name, symlinks=True)
    files = [target.path for target in find_targets([str(copy)], {"use_model": False}) if target.path.endswith(".py")]
    # From the ninth decile by size: a file that people do edit, and one that is slow to read again.
    edited, serial = sorted(files, key=os.path.getsize)[len(files) * 9 // 10], itertools.count()

    def add_a_test() -> None:
        with open(edited, "a") as file:
            file.write(f"\n\ndef test_added_{next(serial)}():\n    assert compute() == 1\n")

    ours = [Contender("cold", CHECK, forget_results), Contender("after editing one file", CHECK, add_a_test)]
    race(f"{project.name}: {len(files)} Python test files", copy, ours, python_peers(["."], files), runs)


def time_file(path: Path, _scratch: Path, runs: int) -> None:
    title = f"{path.name}: {len(path.read_bytes().splitlines()):,} lines"
    ours = Contender("cold", [*CHECK, "--force-exclude", str(path)], forget_results)
    race(title, path.parent, [ours], python_peers([str(path)], [str(path)]), runs)


def time_go(packages: Sequence[str], scratch: Path, runs: int) -> None:
    source = Path(subprocess.check_output(["go", "env", "GOROOT"], text=True).strip(), "src")
    files = [str(path) for package in packages for path in sorted((source / package).glob("*_test.go"))]
    subprocess.run([*CHECK, files[0]], stdout=subprocess.DEVNULL)
    vet_cache = scratch / "go-cache"
    vet = Contender(
        "go vet", ["env", f"GOCACHE={vet_cache}", "go", "vet", *packages], lambda: shutil.rmtree(vet_cache, True)
    )
    ours = Contender("cold", [*CHECK, *files], forget_results)
    race(f"Go: {len(packages)} packages, {len(files)} test files", source, [ours], [vet], runs)
    race("Go: all of src", source, [Contender("cold", CHECK, forget_results), Contender("warm", CHECK)], [], 1)


def generated_tests(count: int) -> str:
    body = "    cart = Cart()\n    cart.add('tea', {0})\n    verify(cart)\n    assert cart.total() == {0}\n\n"
    tests = "".join(f"def test_{number}():\n{body.format(number)}" for number in range(count))
    return f"from shop import Cart\n\ndef verify(cart):\n    assert cart.items\n\n{tests}"


def generated_chain(length: int) -> str:
    """Each helper calls the next and an earlier one, so the chain is both deep and recursive."""
    steps = "".join(f"def step{n}(x):\n    step{n + 1}(x)\n    step{n // 2}(x)\n\n" for n in range(length))
    tests = "".join(f"def test_{n}():\n    step0(total({n}))\n\n" for n in range(length))
    return f"from shop import total\n\n{steps}def step{length}(x):\n    assert x\n\n{tests}"


def time_scaling(scratch: Path, runs: int) -> None:
    shapes: dict[str, Callable[[int], list[str]]] = {
        "200 files of 40 tests": lambda scale: [generated_tests(40)] * 200 * scale,
        "2,000 tests in one file": lambda scale: [generated_tests(2000 * scale)],
        "a recursive chain of 40 helpers": lambda scale: [generated_chain(40 * scale)],
    }
    for number, (name, shape) in enumerate(shapes.items()):
        contenders = []
        for scale in (1, 10):
            root = scratch / f"{number}-{scale}"
            for index, text in enumerate(shape(scale)):
                (root / f"part{index // 20}").mkdir(parents=True, exist_ok=True)
                (root / f"part{index // 20}" / f"test_{index}.py").write_text(text)
            (root / "pyproject.toml").touch()
            contenders.append(Contender(f"{scale} times", [*CHECK, str(root)], forget_results))
        race(name, scratch, contenders, [], runs)
        print(f"  ten times the input takes {contenders[1].wall / contenders[0].wall:.1f} times as long")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=("suite", "file", "go", "scaling"))
    parser.add_argument("inputs", nargs="*")
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    # As an installer does. Without it, an editable install may compile every module in every run.
    compileall.compile_dir(Path(testcritic.__file__).parent, quiet=1)
    print(f"Python {sys.version.split()[0]}, {os.cpu_count()} cores")
    with tempfile.TemporaryDirectory() as folder:
        scratch, paths = Path(folder), [Path(name).resolve() for name in arguments.inputs]
        os.environ["TESTCRITIC_CACHE_DIR"] = str(scratch / "cache")
        if arguments.what == "go":
            time_go(arguments.inputs or GO_PACKAGES, scratch, arguments.runs)
        elif arguments.what == "scaling":
            time_scaling(scratch, arguments.runs)
        elif not paths:
            parser.error(f"name at least one {arguments.what}")
        else:
            for path in paths:
                (time_suite if arguments.what == "suite" else time_file)(path, scratch, arguments.runs)


if __name__ == "__main__":
    main()
