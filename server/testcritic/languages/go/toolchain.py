"""Builds the Go programs that ship as source, once for each source hash and Go version."""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import cache

from msgspec import Struct

# The first build also compiles go/types, on what may be a small and busy machine.
_BUILD_SECONDS = 600
_OLDEST_GO = "1.22"

# No setting of the user's or the project's may change what is built, or make `go` download anything.
_SEALED = {
    "GOENV": "off",
    "GOFLAGS": "",
    "GOWORK": "off",
    "GOTOOLCHAIN": "local",
    "GOPROXY": "off",
    "GO111MODULE": "on",
    "GOOS": "",
    "GOARCH": "",
    "GOEXPERIMENT": "",
    "CGO_ENABLED": "0",
}


class ToolchainError(Exception):
    """The message names the cause and the cure."""


class _Stopped(Exception):
    """No `ToolchainError`, since those earn the build another try."""


_running: set["subprocess.Popen[str]"] = set()


def stop_builds() -> None:
    """For a program that ends while another of its threads waits for `go`."""
    while _running:
        _running.pop().kill()


class Toolchain(Struct, frozen=True):
    go: str
    root: str
    # Version, system and architecture.
    identity: str


def find_toolchain() -> Toolchain:
    go = shutil.which("go")
    if go is None:
        raise ToolchainError(
            f"Go files need `go`, which is not on the PATH. Install Go {_OLDEST_GO} or newer: https://go.dev/dl"
        )
    return _describe(os.path.abspath(go))


@cache
def _describe(go: str) -> Toolchain:
    answer = _run([go, "env", "GOROOT", "GOVERSION", "GOHOSTOS", "GOHOSTARCH"], os.path.dirname(__file__))
    root, _, identity = answer.partition("\n")
    return Toolchain(go, root, identity)


def build_tool(source_folder: str, name: str, *, afresh: bool = False) -> str:
    """The path of the program built from a module that needs only the standard library. Raises `ToolchainError`.

    It is kept in the user's own cache, not the configured one: that may be shared, or lie inside a repository.
    """
    from platformdirs import user_cache_dir

    toolchain = find_toolchain()
    file_name = f"{name}-{_digest(source_folder, toolchain)}{'.exe' if sys.platform == 'win32' else ''}"
    kept = os.path.join(user_cache_dir("testcritic-tools", appauthor=False), file_name)
    if os.path.exists(kept) and not afresh:
        return kept
    # Our cache, and then Go's own, may be read-only or full. Any other failure comes again, and is reported.
    with suppress(OSError, ToolchainError):
        return _build(toolchain, source_folder, kept, afresh)
    temporary = os.path.join(_scratch().name, file_name)
    with suppress(ToolchainError):
        return _build(toolchain, source_folder, temporary, afresh)
    return _build(toolchain, source_folder, temporary, afresh, GOCACHE=_scratch().name)


@cache
def _scratch() -> "tempfile.TemporaryDirectory[str]":
    return tempfile.TemporaryDirectory(prefix="testcritic-go-", ignore_cleanup_errors=True)


def _digest(source_folder: str, toolchain: Toolchain) -> str:
    digest = hashlib.sha256(toolchain.identity.encode())
    for name in sorted(os.listdir(source_folder)):
        if name.endswith((".go", ".mod")):
            with open(os.path.join(source_folder, name), "rb") as file:
                digest.update(name.encode() + b"\0" + file.read())
    return digest.hexdigest()[:20]


def _build(toolchain: Toolchain, source_folder: str, program: str, afresh: bool, **environment: str) -> str:
    from filelock import FileLock

    folder = os.path.dirname(program)
    os.makedirs(folder, exist_ok=True)
    # Spares the workers of a pool from each doing the same build.
    with FileLock(os.path.join(folder, "lock")):
        if afresh or not os.path.exists(program):
            # Renamed into place, so that no process ever starts half a program.
            with tempfile.TemporaryDirectory(dir=folder) as staging:
                built = os.path.join(staging, os.path.basename(program))
                command = [toolchain.go, "build", "-buildvcs=false", "-ldflags=-s -w", "-o", built, "."]
                _run(command, source_folder, **environment)
                os.replace(built, program)
    return program


def _run(command: list[str], folder: str, **environment: str) -> str:
    try:
        with subprocess.Popen(
            command,
            cwd=folder,
            env={**os.environ, **_SEALED, **environment},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        ) as go:
            _running.add(go)
            try:
                output, complaint = go.communicate(timeout=_BUILD_SECONDS)
                if go not in _running:
                    raise _Stopped
            finally:
                _running.discard(go)
                go.kill()
        if go.returncode == 0:
            return output
        reason = " ".join(complaint.split())[:300]
    except (OSError, subprocess.TimeoutExpired) as error:
        reason = str(error)
    raise ToolchainError(f"`go {command[1]}` failed: {reason}. Go files need a working Go {_OLDEST_GO} or newer.")
