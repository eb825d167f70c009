"""The Go front end. `reader/` is the program that parses, type-checks and lowers; the rest drives it."""
