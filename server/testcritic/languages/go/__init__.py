"""The Go front end. `tool/` is the program that parses, type-checks and lowers; the rest drives it."""
