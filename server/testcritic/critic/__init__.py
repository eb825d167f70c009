"""The model critic: asks a language model about the tests that analysis did not prove vacuous."""
