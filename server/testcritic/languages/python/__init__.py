"""The Python front end, on `ast`."""
