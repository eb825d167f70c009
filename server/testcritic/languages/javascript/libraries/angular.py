"""The wrappers that Angular's tests are written in."""

from testcritic.ir.library import Library

LIBRARY = Library(("@angular/core/testing",), wrappers=("fakeAsync", "waitForAsync", "async", "inject"))
