"""Times the VS Code extension from opening the first test file to its first warning, in code-server and Chromium.

    make vsix .venv/has-test && .venv/bin/python benchmarks/extension_startup.py

Each run is a new editor and an empty cache. The first is also the first after installing, so it compiles bytecode.
"""

import argparse
import os
import shutil
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

REPOSITORY = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(REPOSITORY / "tests"))

from vscode.workbench import CodeServer, browsing  # noqa: E402

FILES = ("test_cart.py", "accounts.test.ts", "stock_test.go")
# Long enough for the editor's own start-up to end, so that it is not counted.
SETTLE_SECONDS = 5


def seconds_to_first_warning(editor, browser, workspace, name):
    os.environ["TESTCRITIC_CACHE_DIR"] = str(editor.home / "cache")
    editor.configure(useModel=False)
    with editor.window(browser, workspace) as window:
        time.sleep(SETTLE_SECONDS)
        window.open(name)
        opened = time.perf_counter()
        window.page.wait_for_function("document.querySelector('.squiggly-warning')")
        return time.perf_counter() - opened


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--vsix", type=Path, default=REPOSITORY / "dist" / "testcritic.vsix")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    code_server, chromium = (
        shutil.which(name) or sys.exit(f"{name} is missing") for name in ("code-server", "chromium-headless-shell")
    )
    with TemporaryDirectory() as folder, browsing(chromium) as browser:
        scratch = Path(folder)
        workspace = shutil.copytree(REPOSITORY / "examples", scratch / "examples")

        def editor(run):
            return CodeServer(code_server, scratch / run, scratch / "extensions")

        editor("install").install(arguments.vsix.resolve())
        print(f"size of the .vsix: {arguments.vsix.stat().st_size / 1e6:.0f} MB")
        first = seconds_to_first_warning(editor("first"), browser, workspace, FILES[0])
        print(f"{FILES[0]}, first start after installing: {first:.2f} s")
        for name in FILES:
            editors = [editor(f"{name}-{run}") for run in range(arguments.runs)]
            times = [seconds_to_first_warning(one, browser, workspace, name) for one in editors]
            print(f"{name}: median {median(times):.2f} s, from {min(times):.2f} to {max(times):.2f}")


if __name__ == "__main__":
    main()
