"""The findings of execution, one file a rule."""
