"""The pages of the findings that a model can add."""
