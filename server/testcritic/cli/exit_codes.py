"""The exit codes besides 0, for a clean and complete review, and 1, for a warning."""

EXIT_USAGE = 2
EXIT_INCOMPLETE = 3
# What a shell reports for a program that SIGINT or SIGPIPE ends.
EXIT_INTERRUPTED = 130
EXIT_CLOSED_PIPE = 141
