"""Text, paths and errors, which every layer uses."""
