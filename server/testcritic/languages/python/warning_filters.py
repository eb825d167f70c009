"""Whether pytest's warning filters fail a test for an exception in one of its threads."""

import ast
import re
from collections.abc import Iterable, Iterator

from testcritic.languages.python.symbols import last_name

# The warning that pytest gives, and its bases.
_CATEGORIES = ("", "PytestUnhandledThreadExceptionWarning", "PytestWarning", "UserWarning", "Warning")
_MESSAGE = "Exception in thread Thread-1"
SETTERS = ("filterwarnings", "simplefilter", "addinivalue_line")


def fail_on_thread_exception(filters: Iterable[str]) -> bool:
    """The last filter that matches decides. Each is written as `action:message:category`."""
    matching = [text for text in filters if _matches(text)]
    return bool(matching) and _is_error(matching[-1])


def _is_error(text: str) -> bool:
    action = text.partition(":")[0].strip()
    return bool(action) and "error".startswith(action)


def _matches(text: str) -> bool:
    _, message, category, module, *_ = (part.strip() for part in f"{text}:::".split(":"))
    if category.rpartition(".")[2] not in _CATEGORIES or (module and "pytest" not in module):
        return False
    try:
        return re.match(message, _MESSAGE, re.IGNORECASE) is not None
    except re.error:
        return False


def set_in(nodes: Iterable[ast.AST]) -> list[str]:
    """The filters that marks and calls set. Their order depends on pytest's version, so those that fail come last."""
    calls = (node for node in nodes if type(node) is ast.Call and last_name(node) in SETTERS)
    return sorted((text for call in calls for text in _filters_of(call)), key=_is_error)


def _filters_of(call: ast.Call) -> Iterator[str]:
    given = [*call.args, *(keyword.value for keyword in call.keywords)]
    texts = [node.value for node in given if type(node) is ast.Constant and isinstance(node.value, str)]
    if last_name(call) == "addinivalue_line":
        yield from texts[1:] if texts[:1] == ["filterwarnings"] else ()
    elif last_name(getattr(call.func, "value", None)) == "mark":
        yield from texts
    elif texts and _is_error(texts[0]):
        category = next(filter(None, map(last_name, given)), "")
        yield f"error:{''.join(texts[1:2])}:{category}"
