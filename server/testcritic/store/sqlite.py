"""A disposable key-value file that several processes share. Trouble with it costs time, never a result."""

import os
import sqlite3
import time
import zlib
from _thread import allocate_lock
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress

MAX_BYTES = 256 * 2**20
LOCK_WAIT_SECONDS = 0.5
_RETRY_SECONDS = 0.02
# After a failure the file is left alone for this long, so that a locked one delays a run only once.
REST_SECONDS = 60.0
# Old builds of SQLite take at most 999 parameters.
_KEYS_A_QUERY = 900
_SECONDS_A_DAY = 86_400

_SETUP = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = OFF;
PRAGMA journal_size_limit = 4000000;
CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, day_used INTEGER, checksum INTEGER, value BLOB);
"""
_EVICT_A_QUARTER = """
DELETE FROM entries WHERE rowid IN
    (SELECT rowid FROM entries ORDER BY day_used, rowid LIMIT (SELECT count(*) / 4 + 1 FROM entries))
"""
_BUSY_OR_UNWRITABLE = frozenset(
    {
        sqlite3.SQLITE_BUSY,
        sqlite3.SQLITE_LOCKED,
        sqlite3.SQLITE_FULL,
        sqlite3.SQLITE_READONLY,
        sqlite3.SQLITE_CANTOPEN,
        sqlite3.SQLITE_IOERR,
        sqlite3.SQLITE_PERM,
        sqlite3.SQLITE_PROTOCOL,
    }
)


class Database:
    """Never raises. When it outgrows `max_bytes`, the entries that have gone unused for longest are dropped."""

    def __init__(self, path: str, max_bytes: int = MAX_BYTES) -> None:
        self._path = path
        self._max_bytes = max_bytes
        self._connection: sqlite3.Connection | None = None
        self._resting_until = 0.0
        self._lock = allocate_lock()

    def get_many(self, keys: Iterable[str]) -> dict[str, bytes]:
        wanted = {_encode(key): key for key in keys}
        found: dict[str, bytes] = {}
        today = _today()

        def read(connection: sqlite3.Connection) -> None:
            aged = []
            for key, day_used, checksum, value in _rows(connection, list(wanted)):
                # SQLite notices damage to its own structure, but not to what it holds.
                if key in wanted and isinstance(value, bytes) and checksum == _checksum(key, value):
                    found[wanted[key]] = value
                    if day_used != today:
                        aged.append((today, key))
            if aged:
                connection.executemany("UPDATE entries SET day_used = ? WHERE key = ?", aged)

        if wanted:
            self._attempt(read)
        return found

    def put_many(self, entries: Mapping[str, bytes]) -> None:
        today = _today()
        rows = [(_encode(key), today, _checksum(_encode(key), value), value) for key, value in entries.items()]

        def write(connection: sqlite3.Connection) -> None:
            connection.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?)", rows)
            while _bytes_used(connection) > self._max_bytes and connection.execute(_EVICT_A_QUARTER).rowcount:
                pass

        if rows:
            self._attempt(write)

    def close(self) -> None:
        with self._lock:
            self._disconnect()

    def _attempt(self, work: Callable[[sqlite3.Connection], None]) -> None:
        with self._lock:
            if time.monotonic() < self._resting_until:
                return
            for _ in range(2):
                try:
                    with self._connect() as transaction:
                        work(transaction)
                    return
                except (sqlite3.Error, OSError, UnicodeError) as error:
                    self._disconnect()
                    if _is_damage(error):
                        self._delete()
                    else:
                        # SQLite does not wait for a process that is creating the file.
                        time.sleep(_RETRY_SECONDS)
            self._resting_until = time.monotonic() + REST_SECONDS

    def _connect(self) -> sqlite3.Connection:
        if self._connection is None:
            os.makedirs(os.path.dirname(self._path), mode=0o700, exist_ok=True)
            self._connection = sqlite3.connect(self._path, timeout=LOCK_WAIT_SECONDS, check_same_thread=False)
            self._connection.executescript(_SETUP)
        return self._connection

    def _disconnect(self) -> None:
        if self._connection is not None:
            with suppress(sqlite3.Error):
                self._connection.close()
            self._connection = None

    def _delete(self) -> None:
        for suffix in ("", "-wal", "-shm"):
            with suppress(OSError):
                os.remove(self._path + suffix)


def _rows(connection: sqlite3.Connection, keys: list[bytes]) -> Iterable[tuple[bytes, object, object, object]]:
    for start in range(0, len(keys), _KEYS_A_QUERY):
        batch = keys[start : start + _KEYS_A_QUERY]
        marks = ",".join("?" * len(batch))
        yield from connection.execute(
            f"SELECT key, day_used, checksum, value FROM entries WHERE key IN ({marks})", batch
        )


def _bytes_used(connection: sqlite3.Connection) -> int:
    pages, free, size = (
        int(connection.execute(f"PRAGMA {name}").fetchone()[0])
        for name in ("page_count", "freelist_count", "page_size")
    )
    return (pages - free) * size


def _is_damage(error: Exception) -> bool:
    # The low byte of an extended result code is the primary one.
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return not isinstance(error, OSError) and code not in _BUSY_OR_UNWRITABLE


def _encode(key: str) -> bytes:
    return key.encode(errors="surrogatepass")


def _checksum(key: bytes, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(key))


def _today() -> int:
    return int(time.time()) // _SECONDS_A_DAY
