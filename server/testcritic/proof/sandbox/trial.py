"""Tries the sandbox on this machine, for `doctor`."""

import os
import sys
from asyncio.subprocess import DEVNULL, PIPE

from testcritic.project.settings.effective import Allowances
from testcritic.proof.sandbox.confined import Sandbox
from testcritic.proof.temporary import temporary_folder

_CALLS_ITSELF = """
import socket
server = socket.create_server(("127.0.0.1", 0))
socket.create_connection(server.getsockname())
print("reached")
"""


async def reaches_own_server(allowances: Allowances) -> bool:
    """Whether a confined program can call a loopback server that it started. Raises `ProofError`."""
    with temporary_folder("trial") as folder:
        sandbox = Sandbox([], os.path.join(folder, "refused"), allowances)
        command = [sys.executable, "-ISc", _CALLS_ITSELF]
        process = await sandbox.spawn(command, folder, os.environ, stdin=DEVNULL, stdout=PIPE, stderr=DEVNULL)
        output, _ = await process.communicate()
        sandbox.take_hindrances()
    return bool(output)
