"""Proof by execution for `go test`. `instrumenter` rewrites a package, and `runtime` is compiled into its tests."""
