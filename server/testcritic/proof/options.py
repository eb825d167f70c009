"""What a proof needs to know, and how it fails."""

from msgspec import Struct

PROVABLE_LANGUAGES = ("python", "go")


class ProofError(Exception):
    """A file's tests cannot be run. The message names the cause and the cure."""


class ProofOptions(Struct, frozen=True):
    # The project's root, which is what gets copied.
    root: str
    # Scratch copies are kept in a folder under it.
    cache_dir: str
    # None means VIRTUAL_ENV, else the project's `.venv`, else the interpreter on PATH.
    python: str | None = None
    # The deadline, in seconds, for building or collecting the tests, and for one unbroken run of a test.
    timeout: float = 120.0
