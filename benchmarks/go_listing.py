"""Compares `testcritic list` with `go test -list`, and a cold `check` with a cold `go vet`, on Go's own packages.

python benchmarks/go_listing.py [list|speed] [PACKAGE…]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PACKAGES = [
    *("archive/tar", "bufio", "bytes", "compress/flate", "container/list", "context", "crypto/tls", "database/sql"),
    *("encoding/json", "errors", "fmt", "go/parser", "io", "log/slog", "net/http", "net/url", "os", "regexp"),
    *("sync", "text/template"),
]


def run(*command, **environment):
    """Both tools exit with 1 when they have findings."""
    done = subprocess.run(command, capture_output=True, text=True, env={**os.environ, **environment})
    if done.returncode > 1:
        sys.exit(f"{command[0]} failed: {done.stdout[-500:]}{done.stderr[-500:]}")
    return done.stdout


def testcritic(*arguments, **environment):
    return run(sys.executable, "-m", "testcritic", *arguments, "--format", "json", **environment)


def test_files(package):
    """Those that `go test` builds on this platform, and those that it leaves out."""
    found = json.loads(run("go", "list", "-json", package))
    folder = Path(found["Dir"])
    built = [folder / name for name in found.get("TestGoFiles", []) + found.get("XTestGoFiles", [])]
    return built, sorted(set(folder.glob("*_test.go")) - set(built))


def listed(files):
    report = json.loads(testcritic("list", *files)) if files else {"files": []}
    return [test["id"] for file in report["files"] for test in file["tests"]]


def compare_lists(packages):
    agreeing = 0
    for package in packages:
        built, left_out = test_files(package)
        lines = run("go", "test", "-vet=off", "-list", "^Test", package).splitlines()
        theirs, ours = sorted(line for line in lines if line.startswith("Test")), sorted(listed(built))
        agreeing += ours == theirs
        verdict = "same" if ours == theirs else f"DIFFERENT: {sorted(set(ours) ^ set(theirs))}"
        print(f"{package:16} {len(theirs):4} tests, {verdict}; {len(listed(left_out))} more for other builds")
    print(f"{agreeing} of {len(packages)} packages agree")


def timed(work):
    start, before = time.perf_counter(), os.times()
    work()
    after = os.times()
    processor = after.children_user + after.children_system - before.children_user - before.children_system
    return time.perf_counter() - start, processor


def compare_speed(packages):
    files = [file for package in packages for file in test_files(package)[0]]
    with tempfile.TemporaryDirectory() as scratch:

        def check():
            testcritic("check", "--no-model", "--no-cache", *files, XDG_CACHE_HOME=scratch, GOCACHE=f"{scratch}/ours")

        first, cold = timed(check), timed(check)
        vet = timed(lambda: run("go", "vet", *packages, GOCACHE=f"{scratch}/theirs"))
    print(f"go vet, cold cache: {vet[0]:.1f} s ({vet[1]:.1f} s of CPU)")
    for label, (wall, processor) in {"check, cold": cold, "check, first ever, with the reader's build": first}.items():
        print(f"{label}: {wall:.1f} s ({processor:.1f} s of CPU), {vet[0] / wall:.1f} times as fast")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["list", "speed"])
    parser.add_argument("packages", nargs="*", default=PACKAGES)
    options = parser.parse_args()
    (compare_lists if options.measure == "list" else compare_speed)(options.packages)
