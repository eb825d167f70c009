"""The words of `expect` and `should` chains, beyond the matchers that the libraries' tables describe."""

import re


def _words(names: str) -> frozenset[str]:
    return frozenset(names.split())


JEST_STYLE = re.compile(r"to[A-Z]")
ABOUT_CALLS = re.compile(r"(?:to(?:HaveBeen|Be)(?:Last|Nth)?C|(?:last|nth|not|always)C|c)all(?:ed|Count)")
# chai's words that only join others, or change what a later one means.
CONNECTIVES = _words(
    "to be been is that which and has have with at of same but does still also a an "
    "not deep nested own ordered any all itself always eventually resolves rejects"
)
# chai's and its plugins' assertions that do nothing unless they are called.
CHAI_METHODS = _words(
    "equal equals eq eql eqls above gt greaterThan least gte greaterThanOrEqual below lt lessThan most lte "
    "lessThanOrEqual include includes contain contains length lengthOf "
    "throw throws Throw match matches property ownProperty haveOwnProperty keys key members oneOf string within "
    "instanceof instanceOf respondTo satisfy closeTo approximately change increase decrease status header "
    "calledWith calledWithExactly calledWithMatch calledOnceWith calledOnceWithExactly calledOn calledBefore "
    "calledAfter callCount returned thrown rejectedWith become"
)
# chai's assertions that run when they are read, unless dirty-chai has made methods of them.
CHAI_PROPERTIES = _words("ok true false null undefined NaN exist empty called calledOnce calledTwice calledThrice")
