"""Runs the bundled testcritic: `python -I -S launch.py ARGUMENTS`.

With `--probe` it only describes this interpreter, as JSON, and fails if the bundle has no build for it.
"""

import os
import sys
from importlib.machinery import EXTENSION_SUFFIXES

BUNDLE = os.path.dirname(os.path.abspath(__file__))


def compiled_folder() -> str:
    """A module's suffix names the Python version, system and processor that it is for; on macOS, not the processor."""
    compiled = os.path.join(BUNDLE, "compiled")
    for platform in os.listdir(compiled):
        if sys.platform == "darwin" and platform.endswith("arm64") != (os.uname().machine == "arm64"):
            continue
        if os.path.exists(os.path.join(compiled, platform, "msgspec", "_core" + EXTENSION_SUFFIXES[0])):
            return os.path.join(compiled, platform)
    sys.exit(f"the extension has no build for this Python ({sys.version.split()[0]}, {EXTENSION_SUFFIXES[0]})")


def launch() -> None:
    sys.path += [os.path.join(BUNDLE, "pure"), compiled_folder()]
    if sys.argv[1:] == ["--probe"]:
        import json

        print(json.dumps({"executable": sys.executable, "version": sys.version_info[:3]}))
    else:
        import runpy

        runpy.run_module("testcritic", run_name="__main__")


if __name__ == "__main__":
    launch()
