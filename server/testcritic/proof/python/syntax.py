"""Small questions about Python syntax trees."""

import ast
from collections.abc import Iterator

Def = ast.FunctionDef | ast.AsyncFunctionDef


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


def own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """Everything under `node`, but not inside the functions and classes that it defines."""
    for child in ast.iter_child_nodes(node):
        yield child
        if not isinstance(child, Def | ast.ClassDef | ast.Lambda):
            yield from own_nodes(child)
