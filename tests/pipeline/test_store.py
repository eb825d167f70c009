"""Trouble with the cache costs time, never a result."""

import os
import random
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from support.cli import ALWAYS_TRUE, COMMAND, SOUND, check_json, project, run_child
from testcritic.store import sqlite as database
from testcritic.store.sqlite import Database
from testcritic.store.store import Store

WRITER = """
import itertools, sys
from testcritic.store.sqlite import Database

shared = Database(sys.argv[1])
for number in itertools.count():
    key = f"{sys.argv[2]}{number}"
    shared.put_many({key: key.encode() * 2000})
    if number >= 20 and shared.get_many([key]):
        print(key, flush=True)
"""


@pytest.fixture
def warmed(tmp_path, files_settled):
    """A project, its report, and the cache file that holds it."""
    project(tmp_path, {"test_a.py": SOUND, "test_b.py": ALWAYS_TRUE})
    return check_json(tmp_path), Path(os.environ["TESTCRITIC_CACHE_DIR"], "results.sqlite")


def test_values_outlive_the_process_and_namespaces_are_apart(tmp_path):
    with closing(Store(str(tmp_path))) as store:
        store.put_many("opinions", {str(number): b"x" for number in range(2000)})
        store.put("proofs", "1", b"y")
    with closing(Store(str(tmp_path))) as store:
        assert len(store.get_many("opinions", map(str, range(3000)))) == 2000
        assert (store.get("proofs", "1"), store.get("proofs", "2")) == (b"y", None)


def test_store_that_has_no_usable_folder_works_from_memory(tmp_path):
    (tmp_path / "file").touch()
    for store in (Store(None), Store(str(tmp_path / "file" / "cache"))):
        store.put("opinions", "key", b"value")
        assert store.get("opinions", "key") == b"value"


def test_damage_anywhere_in_the_file_changes_no_report(tmp_path, warmed):
    report, path = warmed
    whole, chance = path.read_bytes(), random.Random(1)
    damaged = [b"", b"not a database" * 100, whole[: len(whole) // 2], whole.replace(b"vacuous", b"sound  ")]
    damaged.append(whole.replace(b"test_tuple", b"test_other"))
    used = [offset for offset, byte in enumerate(whole) if byte]
    for offset in chance.sample(used, 30):
        damaged.append(whole[:offset] + chance.randbytes(4) + whole[offset + 4 :])
    for content in damaged:
        path.write_bytes(content)
        assert check_json(tmp_path) == report


def test_corrupt_file_is_replaced(tmp_path):
    path = tmp_path / "store.sqlite"
    path.write_bytes(b"not a database" * 100)
    with closing(Database(str(path))) as healed:
        healed.put_many({"key": b"value"})
        assert healed.get_many(["key"]) == {"key": b"value"}


def test_locked_cache_changes_no_report_and_is_kept(tmp_path, warmed, monkeypatch):
    report, path = warmed
    monkeypatch.setattr(database, "LOCK_WAIT_SECONDS", 0.01)
    with closing(sqlite3.connect(path)) as holder:
        holder.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE;")
        inode = path.stat().st_ino
        assert check_json(tmp_path) == report
        assert path.stat().st_ino == inode


def test_unwritable_cache_changes_no_report(tmp_path, warmed, monkeypatch):
    report, path = warmed
    connect = sqlite3.connect
    # Permissions do not bind root, which CI may run as.
    monkeypatch.setattr(sqlite3, "connect", lambda name, **options: connect(f"file:{name}?mode=ro", uri=True))
    (tmp_path / "test_a.py").write_text(SOUND + "# edited\n")
    assert check_json(tmp_path) == report
    monkeypatch.setenv("TESTCRITIC_CACHE_DIR", str(path / "beneath a file"))
    assert check_json(tmp_path) == report


@pytest.mark.skipif(os.name != "posix", reason="needs ulimit")
def test_full_disk_changes_no_report(tmp_path, warmed):
    report, path = warmed
    path.unlink()
    limited = ("sh", "-c", 'ulimit -f 1; exec "$@"', "sh", COMMAND[0], "-B", *COMMAND[1:])
    assert run_child(tmp_path, "check", "--no-model", "--format", "json", command=limited) == report


def test_size_is_bounded_and_what_is_in_use_stays(tmp_path, monkeypatch):
    path = tmp_path / "store.sqlite"
    with closing(Database(str(path), max_bytes=200_000)) as bounded:
        bounded.put_many({"in use": b"kept"})
        for day in range(200):
            monkeypatch.setattr(database, "_today", lambda day=day: day)
            assert bounded.get_many(["in use"]) == {"in use": b"kept"}
            bounded.put_many({str(day): bytes(10_000)})
        assert list(bounded.get_many(["0", "199"])) == ["199"]
    assert path.stat().st_size < 250_000


def test_processes_share_it_also_after_kill_9(tmp_path):
    path = str(tmp_path / "store.sqlite")
    Database(path).put_many({"first": b"value"})
    writers = [
        subprocess.Popen([sys.executable, "-c", WRITER, path, name], stdout=subprocess.PIPE, text=True) for name in "ab"
    ]
    keys = []
    for writer in writers:
        with writer:
            keys.append(writer.stdout.readline().strip())
            writer.kill()
    with closing(Database(path)) as survivor:
        assert survivor.get_many(keys) == {key: key.encode() * 2000 for key in keys}
