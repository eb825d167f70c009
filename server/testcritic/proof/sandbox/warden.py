"""Linux: starts a command confined, stays outside to supervise it, and ends all that it started."""

import json
import os
import select
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from threading import Thread
from typing import NamedTuple, NoReturn

from py_landlock import LandlockError

from testcritic.proof import spawner
from testcritic.proof.sandbox import family, landlock, namespaces, seccomp
from testcritic.proof.sandbox.libc import call
from testcritic.proof.sandbox.supervisor import Supervisor, Walls, supervised_calls, unsafe_calls

_SIGNAL_AT_PARENTS_DEATH, _ADOPT_ORPHANS, _NO_NEW_PRIVILEGES = 1, 36, 38
_DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty")
_ENDINGS = {signal.SIGTERM, signal.SIGCHLD}


class Job(NamedTuple):
    command: list[str]
    folder: str
    writable: list[str]
    keeps_network: bool
    # The file to which events are appended, and the process to end with.
    report: str
    parent: int


def main() -> NoReturn:
    job = Job(*json.loads(sys.argv[1]))
    events = os.open(job.report, os.O_WRONLY | os.O_APPEND | os.O_CREAT)

    def report(kind: str, subject: str) -> None:
        os.write(events, json.dumps([kind, subject.encode(errors="replace").decode()]).encode() + b"\n")

    signal.pthread_sigmask(signal.SIG_BLOCK, _ENDINGS)
    call("prctl", _SIGNAL_AT_PARENTS_DEATH, signal.SIGTERM, 0, 0, 0)
    call("prctl", _ADOPT_ORPHANS, 1, 0, 0, 0)
    child = os.getppid() == job.parent and (_start(job, report, True) or _start(job, report, False))
    while child and signal.sigwait(_ENDINGS) == signal.SIGCHLD:
        # Orphans end here too, and must not stay as zombies that seem alive.
        while child and (ended := os.waitpid(-1, os.WNOHANG)[0]):
            child = 0 if ended == child else child
    if child:
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
    family.end_descendants()
    os._exit(0)


def _start(job: Job, report: Callable[[str, str], None], with_namespaces: bool) -> int:
    """The child's id, or 0 if it could not be confined in this way."""
    ours, theirs = socket.socketpair()
    if not (child := os.fork()):
        try:
            _become_confined(job, theirs, with_namespaces)
            os.chdir(job.folder)
            if job.command == spawner.COMMAND:
                # A second start of Python would take longer than most of the runs.
                spawner.main()
                os._exit(0)
            os.execvp(job.command[0], job.command)
        except (OSError, LandlockError) as error:
            if theirs.fileno() < 0:
                print(f"`{job.command[0]}` cannot be started: {error}.", file=sys.stderr)
            elif not with_namespaces:
                report("unconfined", str(error))
        finally:
            os._exit(1)
    theirs.close()
    with ours:
        walls, listeners, _, _ = socket.recv_fds(ours, 2**18, 1)
    if not walls:
        os.waitpid(child, 0)
        return 0
    for listener in listeners:
        Thread(target=_supervise, args=(listener, Supervisor(Walls(*json.loads(walls)), report))).start()
    return child


def _become_confined(job: Job, warden: socket.socket, with_namespaces: bool) -> None:
    known = landlock.version()
    if os.uname().machine not in seccomp.MACHINES:
        raise OSError(f"there is no sandbox for {os.uname().machine}")
    if not (known or with_namespaces):
        raise OSError("this kernel offers neither namespaces nor Landlock")
    writable = [*job.writable, *filter(os.path.exists, _DEVICES)]
    if with_namespaces:
        writable += namespaces.enter(writable, job.keeps_network)
    walls = Walls(writable, job.keeps_network, with_namespaces, known)
    os.setpgid(0, 0)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, _ENDINGS)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    namespaces.drop_capabilities()
    call("prctl", _NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    if known:
        landlock.restrict(writable, job.keeps_network, known)
    try:
        listeners = [seccomp.hold(supervised_calls(walls))]
    except OSError:
        listeners = []
        seccomp.refuse(unsafe_calls(walls))
    with warden:
        socket.send_fds(warden, [json.dumps(walls).encode()], listeners)


def _supervise(listener: int, supervisor: Supervisor) -> None:
    waiting = select.poll()
    waiting.register(listener, select.POLLIN)
    while waiting.poll()[0][1] != select.POLLHUP:
        # The caller may be killed, or interrupted, while it waits.
        with suppress(OSError):
            seccomp.answer(listener, supervisor.decide)
