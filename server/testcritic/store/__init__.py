"""The disposable cache on disk."""
