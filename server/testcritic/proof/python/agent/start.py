"""Collects one test file with pytest, and then runs its tests on request."""

from __future__ import annotations

import builtins
import json
import os
import sys

from . import collector, imports, probes
from .looks import looks


def main() -> None:
    collector.pause()
    # The pipes to testcritic move out of the way of pytest's capture, and of tests that print.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    job = json.loads(requests.readline())
    probes.events.open(job["events"])
    setattr(builtins, probes.NAME, probes)
    imports.install(job["root"], job["copy"], job["plans"])
    looks.install(job["copy"])
    try:
        import pytest
    except ModuleNotFoundError as error:
        if error.name != "pytest":
            raise
        sys.exit(f"pytest is not installed for {sys.executable}.")
    from .server import Server

    sys.exit(pytest.main(job["arguments"], plugins=[Server(job["copy"], requests, replies)]))
