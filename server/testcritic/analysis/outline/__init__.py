"""The steps and arms that lead to each check of a test, read from its full form, for any language."""
