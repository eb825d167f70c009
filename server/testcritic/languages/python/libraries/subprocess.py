"""The functions of `subprocess` that fail when the program does."""

from testcritic.ir.form import RECORDED
from testcritic.ir.library import Claim, Library, rows

LIBRARY = Library(("subprocess",), throws=RECORDED, checks=rows(("check_call check_output", Claim("other"))))
