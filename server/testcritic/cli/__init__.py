"""The command line: it parses arguments, calls the pipeline and renders the result."""
