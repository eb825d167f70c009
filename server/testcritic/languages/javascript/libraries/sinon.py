"""sinon's `assert`, which each sandbox has too."""

from testcritic.ir.library import Claim, Library, rows

LIBRARY = Library(
    ("sinon",),
    checks=rows(
        ("called notCalled calledOnce calledTwice calledThrice callCount calledOn calledWithNew", Claim("calls")),
        ("calledWith calledWithExactly calledWithMatch neverCalledWith neverCalledWithMatch", Claim("calls")),
        ("calledOnceWithExactly calledOnceWithMatch", Claim("calls")),
        ("alwaysCalledOn alwaysCalledWith alwaysCalledWithExactly alwaysCalledWithMatch", Claim("calls")),
        ("callOrder threw alwaysThrew", Claim("other")),
    ),
)
