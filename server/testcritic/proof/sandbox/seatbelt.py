"""macOS: the command line that has the system's own sandbox confine a command. It has not been run on a Mac."""

from collections.abc import Sequence

PROGRAM = "/usr/bin/sandbox-exec"

_FILES_AND_SIGNALS = """(version 1) (allow default)
(deny file-write*) (allow file-write* (regex #"^/dev/(null|zero|u?random|tty.*|ptmx|dtracehelper|fd/.*)$"))
(deny signal) (allow signal (target same-sandbox))"""


def confined(command: Sequence[str], writable: Sequence[str], keeps_network: bool) -> list[str]:
    """Seatbelt has no private network, so a test's own loopback server cannot be told from the user's."""
    rules = [_FILES_AND_SIGNALS, *(() if keeps_network else ["(deny network*)"])]
    # As parameters, paths need no quoting.
    rules += [f'(allow file-write* network* (subpath (param "W{number}")))' for number in range(len(writable))]
    parameters = [word for number, path in enumerate(writable) for word in ("-D", f"W{number}={path}")]
    return [PROGRAM, "-p", "\n".join(rules), *parameters, *command]
