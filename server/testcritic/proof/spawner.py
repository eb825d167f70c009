"""A script that runs inside the sandbox and starts one program after another, so that each need not build its own."""

import json
import os
import signal
import sys
from contextlib import suppress

COMMAND = [sys.executable, "-IS", __file__]


def _reply(**fields: int) -> None:
    print(json.dumps(fields), flush=True)


def main() -> None:
    for line in sys.stdin:
        request = json.loads(line)
        os.chdir(request["folder"])
        streams = [
            (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
            (os.POSIX_SPAWN_OPEN, 1, request["log"], os.O_WRONLY | os.O_TRUNC | os.O_APPEND, 0),
            (os.POSIX_SPAWN_DUP2, 1, 2),
        ]
        command, environment = request["command"], os.environ | request["environment"] | {"PWD": request["folder"]}
        pid = os.posix_spawn(
            command[0], command, environment, file_actions=streams, setpgroup=0, setsigdef=[signal.SIGPIPE]
        )
        _reply(pid=pid)
        code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)
        _reply(code=code)


if __name__ == "__main__":
    main()
