"""The error behind exit code 2."""


class UsageError(Exception):
    """The command cannot run as it was given. The message names the cause and the cure."""
