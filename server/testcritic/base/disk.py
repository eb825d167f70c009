"""Reads, stats and lists the project's files, and records what it was asked."""

import os
import stat
from hashlib import sha1

# Five times the largest generated test files that we know of.
MAX_FILE_BYTES = 10 * 2**20
# What reading and decoding a file can raise. The last two are for a file that names its own encoding.
UNREADABLE = (OSError, ValueError, SyntaxError, LookupError)


def status_of(path: str) -> os.stat_result | None:
    try:
        return os.stat(path)
    except (OSError, ValueError):
        return None


def digest(data: bytes) -> bytes:
    return sha1(data, usedforsecurity=False).digest()


def digest_of_value(value: object) -> bytes:
    return digest(ascii(value).encode())


ABSENT = digest_of_value(FileNotFoundError)


def content_digest(path: str) -> bytes:
    try:
        status = os.stat(path)
        if stat.S_ISDIR(status.st_mode):
            return digest_of_value(sorted(name for name in os.listdir(path) if name != "__pycache__"))
        if not stat.S_ISREG(status.st_mode) or status.st_size > MAX_FILE_BYTES:
            return digest_of_value((status.st_mode, status.st_size, status.st_mtime_ns))
        with open(path, "rb", buffering=0) as file:
            return digest(file.read())
    except PermissionError:
        return digest_of_value(PermissionError)
    except (OSError, ValueError):
        return ABSENT
