import os

from testcritic.base.disk import Disk
from testcritic.languages import read_source


def test_each_fork_records_what_its_answers_rest_on_even_if_another_did_the_work(tmp_path):
    present, absent, calls = str(tmp_path / "a.py"), str(tmp_path / "b.py"), []
    (tmp_path / "a.py").write_text("text")

    def work(disk, name):
        calls.append(name)
        return disk.text(absent) or disk.text(present)

    disk = Disk(read_source)
    first, second, idle = disk.fork(), disk.fork(), disk.fork()
    assert [first.remembered(work, "key"), second.remembered(work, "key")] == ["text", "text"]
    assert calls == ["key"]
    assert first.asked == second.asked == {present, absent}
    assert idle.asked == set()


def test_a_file_that_appears_makes_the_disk_out_of_date(tmp_path):
    disk = Disk(read_source)
    assert not disk.fork().exists(str(tmp_path / "a.py"))
    assert disk.is_current()
    (tmp_path / "a.py").write_text("")
    assert not disk.is_current()


def test_what_is_no_readable_text_has_no_source(tmp_path):
    os.mkfifo(tmp_path / "pipe.py")
    (tmp_path / "bytes.js").write_bytes(b"\xff\xfe")
    (tmp_path / "coding.py").write_text("# coding: unheard-of")
    disk = Disk(read_source)
    assert [disk.source(str(path)) for path in (tmp_path, *tmp_path.iterdir())] == [None] * 4
