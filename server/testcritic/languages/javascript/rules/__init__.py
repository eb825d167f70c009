"""Rules that only JavaScript and TypeScript have."""
