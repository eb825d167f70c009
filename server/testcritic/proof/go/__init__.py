"""Proof by execution for `go test`. The Go tool rewrites a package, and `runtime` is compiled into its tests."""
