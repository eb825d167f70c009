"""The rules that hold in every language, one file each."""
