"""testify's `require`: the assertions of `assert`, but a failure ends the test."""

from msgspec.structs import replace

from testcritic.languages.go.libraries import testify_assert

LIBRARY = replace(testify_assert.LIBRARY, modules=("github.com/stretchr/testify/require",), stops=True)
