"""The rules that only Python has, one file each."""
