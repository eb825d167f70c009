"""Small questions about Python syntax trees."""

import ast
from collections.abc import Iterator

Def = ast.FunctionDef | ast.AsyncFunctionDef
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp

_QUOTED_LENGTH = 60


def quoted(node: ast.AST) -> str:
    return quote(ast.unparse(node))


def quote(code: str) -> str:
    text = " ".join(code.split())
    return f"`{text}`" if len(text) <= _QUOTED_LENGTH else f"`{text[:_QUOTED_LENGTH]}…`"


def last_name(node: ast.AST) -> str:
    """`total` for `total`, `cart.total`, `cart.total()` and `await cart.total()`."""
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name
        case ast.Call(func=inner) | ast.Await(value=inner):
            return last_name(inner)
    return ""


def first_name(node: ast.AST) -> str:
    """`cart` for `cart.lines()[0].price`."""
    match node:
        case ast.Name(id=name):
            return name
        case ast.Call(func=inner) | ast.Await(value=inner) | ast.Attribute(value=inner) | ast.Subscript(value=inner):
            return first_name(inner)
    return ""


def names_in(node: ast.AST) -> set[str]:
    """Of variables and attributes, and `os.name` whole, since neither half says much."""
    names = {last_name(part) for part in ast.walk(node) if isinstance(part, ast.Name | ast.Attribute)}
    return names | {"platform"} if {"os", "name"} <= names or {"os", "sep"} <= names else names


def own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """Everything under `node`, but not inside the functions and classes that it defines."""
    for child in ast.iter_child_nodes(node):
        yield child
        if not isinstance(child, Def | ast.ClassDef | ast.Lambda):
            yield from own_nodes(child)


def arguments_of(call: ast.Call) -> list[ast.expr]:
    return [*call.args, *(keyword.value for keyword in call.keywords)]


def is_nothing(node: ast.expr) -> bool:
    """A literal that is false: None, 0, or an empty string or container."""
    match node:
        case ast.Constant(value=value):
            return not value
        case ast.List(elts=[]) | ast.Tuple(elts=[]) | ast.Dict(keys=[]):
            return True
    return False
