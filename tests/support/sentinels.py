"""Files, a database and servers of the test's own, which stand for what a user could lose."""

import socket
import sqlite3
import tempfile
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from support.files import write_files


class Sentinels(ExitStack):
    def __enter__(self):
        # A Unix socket needs a short path.
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        write_files(self.folder, dict.fromkeys(("written", "removed", "moved", "cut", "locked"), "precious"))
        with closing(sqlite3.connect(self.folder / "users.db")) as database:
            database.executescript("create table users as select 1 as n")
        self._servers = {
            "tcp": self._listen(socket.AF_INET, ("127.0.0.1", 0)),
            "unix": self._listen(socket.AF_UNIX, str(self.folder / "socket")),
            "abstract": self._listen(socket.AF_UNIX, f"\0{self.folder}"),
        }
        self._datagrams = self.enter_context(socket.socket(type=socket.SOCK_DGRAM | socket.SOCK_NONBLOCK))
        self._datagrams.bind(("127.0.0.1", 0))
        self.port = self._servers["tcp"].getsockname()[1]
        self.variables = {
            "SENTINELS": str(self.folder),
            "TCP_PORT": str(self.port),
            "UDP_PORT": str(self._datagrams.getsockname()[1]),
        }
        self._before = self._files()
        return self

    def touched(self):
        """The names of the files that have changed, and of the servers that were reached."""
        now = self._files()
        names = {name for name in now | self._before if now.get(name) != self._before.get(name)}
        for name, server in self._servers.items():
            with suppress(BlockingIOError), server.accept()[0]:
                names.add(name)
        with suppress(BlockingIOError):
            self._datagrams.recv(1)
            names.add("udp")
        return names

    def _listen(self, family, address):
        server = self.enter_context(socket.create_server(address, family=family, backlog=1024))
        server.setblocking(False)
        return server

    def _files(self):
        files = filter(Path.is_file, self.folder.iterdir())
        return {path.name: (path.read_bytes(), path.stat().st_mode, path.stat().st_mtime_ns) for path in files}
