"""What a project holds and asks for: its root, its settings and its test files."""
