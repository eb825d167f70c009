"""JavaScript and TypeScript, on tree-sitter."""
