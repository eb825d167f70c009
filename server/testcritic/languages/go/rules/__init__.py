"""The rules that only Go has."""
