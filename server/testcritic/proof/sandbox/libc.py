"""The system calls that Python's `os` lacks."""

import ctypes
import os

_LIBC = ctypes.CDLL(None, use_errno=True)


def call(function: str, *arguments: int | str | bytes | ctypes.Array[ctypes.c_char] | None) -> int:
    """Raises `OSError`, as `os` would."""
    converted = (
        ctypes.c_ulong(one) if isinstance(one, int) else os.fsencode(one) if isinstance(one, str) else one
        for one in arguments
    )
    result: int = getattr(_LIBC, function)(*converted)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
