"""A test of a testify suite that nothing runs.

## Why it matters
`go test` knows only functions. A suite's methods run when one of those passes the suite to `suite.Run`.

## Example
    type cartSuite struct{ suite.Suite }

    func (s *cartSuite) TestEmpty() { s.Zero(Total(nil)) }

## Instead
    func TestCart(t *testing.T) { suite.Run(t, new(cartSuite)) }

## Not reported
A suite that any test file of the folder names, under any build tag, and a suite that other packages can import.
"""

from testcritic.rules.defect import Defect, Explanation


class UnrunSuite(Defect, frozen=True):
    UNFINISHED = True

    name: str

    def explain(self, cause: str) -> Explanation:
        return Explanation(
            f"This test never runs: nothing passes `{self.name}` to `suite.Run`.",
            f"Add a test function that calls `suite.Run(t, new({self.name}))`.",
        )
