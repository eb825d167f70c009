"""Runs inside the project's own interpreter, copied there under another name.

It may use the standard library and pytest only, must work on Python 3.9, and imports its own modules relatively.
"""
