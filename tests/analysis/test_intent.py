import pytest

from testcritic.excuses.intent import expects_no_exception
from testcritic.languages.python.spec import SPEC


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("test_parse_does_not_raise", ""),
        ("TestShortenDoesntPanic", ""),
        ("TestConcurrentHitsNoRace", ""),
        ("cart > renders without crashing", ""),
        ("test_smoke", ""),
        ("TestFlushNeverBlocks", ""),
        ("test_a", "# Must not get into an infinite loop."),
        ("test_a", "# An empty name would spin forever."),
        ("test_a", "# It crashed in version 2."),
        ("test_a", "# Run this with -race."),
        ("test_a", "# All is well if it compiles."),
        ("test_a", "f()  # Only expects no exception."),
        ("test_a", "# This should\n# not cause an error\nf()"),
        ("test_a", "validate(order)  # raises if the order is invalid"),
        ("test_a", '"""Passes as long as nothing is raised."""'),
        ("test_a", '"""Closing twice must not blow up."""'),
    ],
)
def test_says_so(name, text):
    assert expects_no_exception(name, text, SPEC.comments)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("test_raises_if_missing", ""),
        ("cart > throws if the name is empty", ""),
        ("cart > rejects when there is no such error code", ""),
        ("test_does_not_block_the_owner", ""),
        ("test_a", "# Restarts a crashed worker."),
        ("test_user_does_not_exist_error", ""),
        ("test_a", '"""Raises TypeError if the type is wrong."""'),
        ("test_a", "f(no_error=True)"),
    ],
)
def test_does_not_say_so(name, text):
    assert not expects_no_exception(name, text, SPEC.comments)
