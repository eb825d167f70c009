"""Confines a command of any language: it writes only where it is told, and reaches only what it started.

`confined.Sandbox` is the door. On Linux it starts `warden`, a process of its own that imports little, so this file
imports nothing.
"""
