"""Follows names through imports, base classes and aliases to their definitions."""

import ast
import os

from testcritic.languages.python.symbols import (
    Class,
    Func,
    Imported,
    Instance,
    Lineage,
    Module,
    Symbol,
    Variable,
)

# Re-exports and aliases can form a cycle.
_MOST_HOPS = 20


def global_name(module: Module, name: str, hops: int = 0) -> Symbol | None:
    symbol = module.names.get(name)
    if symbol is not None or hops > _MOST_HOPS:
        return symbol
    for star in reversed(module.stars):
        origin = follow(star, hops + 1)
        if type(origin) is Module and (symbol := global_name(origin, name, hops + 1)):
            return symbol
    return None


def member(symbol: Symbol | None, name: str, hops: int = 0) -> Symbol | None:
    if type(symbol) is Imported:
        return symbol.member(name)
    if type(symbol) is Instance:
        found = lineage(symbol.of).names.get(name)
        return Func(found.module, found.node, found.owner, symbol.of) if type(found) is Func else found
    if type(symbol) is Class:
        return lineage(symbol).names.get(name)
    if type(symbol) is not Module:
        return None
    found = symbol.names.get(name)
    # A package's `from . import name` means its submodule, not this very binding.
    if os.path.basename(symbol.path) == "__init__.py" and (found is None or _ends_with(found, name)):
        path = symbol.layout.locate(name, 1)
        if path is not None and (found is None or _is_bare_submodule(found, symbol)):
            return symbol.load(path)
    return found or global_name(symbol, name, hops)


def _ends_with(symbol: Symbol, name: str) -> bool:
    return type(symbol) is Imported and symbol.attributes == (name,)


def _is_bare_submodule(symbol: Symbol, package: Module) -> bool:
    assert type(symbol) is Imported
    return package.layout.locate(symbol.module, symbol.level) == package.path


def named(module: Module, node: ast.expr, scope: Class | None = None, hops: int = 0) -> Symbol | None:
    """What a name or a dotted name means at the top level of a module, or in a class body. Imports stay unfollowed."""
    if type(node) is ast.Name:
        return (scope.names.get(node.id) if scope else None) or global_name(module, node.id, hops)
    if type(node) is ast.Attribute:
        base = named(module, node.value, scope, hops)
        return member(follow(base, hops) if type(base) is Variable else base, node.attr, hops)
    return None


def home_of(imported: Imported) -> tuple[str, tuple[str, ...]] | None:
    """The first project file on an import's way, and the attributes that are left to follow from it."""
    importer, dotted, attributes = imported.importer, imported.module, imported.attributes
    if imported.dotted.startswith("django.test."):
        return None
    while (path := importer.layout.locate(dotted, imported.level)) is None:
        # It may be a namespace package, which has no file of its own.
        if not attributes or len(imported.attributes) - len(attributes) == 2:
            return None
        dotted, attributes = f"{dotted}.{attributes[0]}".lstrip("."), attributes[1:]
    return path, attributes


def is_support_import(imported: Imported) -> bool:
    """Whether an import leads to test code, told without reading the file."""
    return imported.importer.remembered(_leads_to_test_code, imported)


def _leads_to_test_code(imported: Imported) -> bool:
    home = home_of(imported)
    if home is None:
        return False
    path, attributes = home
    if attributes[:-1] and path.endswith("__init__.py"):
        path = os.path.join(os.path.dirname(path), *attributes[:-1]) + ".py"
    return imported.importer.layout.is_test_code(path)


def follow(symbol: Symbol | None, hops: int = 0) -> Symbol | None:
    """Reads files as needed. An import that leads out of the project, or to nothing readable, stays `Imported`."""
    if hops > _MOST_HOPS:
        return None
    if type(symbol) is Variable and type(symbol.value) in (ast.Name, ast.Attribute):
        assert symbol.value is not None
        target = named(symbol.module, symbol.value, hops=hops + 1)
        return symbol if target is None or target is symbol else follow(target, hops + 1)
    if type(symbol) is not Imported or (home := home_of(symbol)) is None:
        return symbol
    path, attributes = home
    importer = symbol.importer
    found: Symbol | None = importer if path == importer.path else importer.load(path)
    for name in attributes:
        found = follow(member(found, name, hops + 1), hops + 1)
    return found or symbol


def lineage(cls: Class) -> Lineage:
    if cls.lineage is None:
        # What a class that inherits from itself sees.
        cls.lineage = Lineage([cls], [], cls.names)
        if cls.node.bases:
            cls.lineage = _linearise(cls)
    return cls.lineage


def bases_of(cls: Class) -> list[tuple[ast.expr, Symbol | None]]:
    """Each base as it is written, and what that name means. Imports stay unfollowed."""
    bases = []
    for node in cls.node.bases:
        written = node.value if type(node) is ast.Subscript else node
        base = named(cls.module, written, cls.outer)
        bases.append((written, cls.replaces if base is cls else base))
    return bases


def _linearise(cls: Class) -> Lineage:
    order: list[Class] = []
    foreign: list[str] = []
    for written, symbol in bases_of(cls):
        base = follow(symbol)
        if type(base) is Class:
            inherited = lineage(base)
            order += inherited.classes
            foreign += inherited.foreign
        else:
            foreign.append(base.dotted if type(base) is Imported else ast.unparse(written))
    # Keeping the last of each repeated class puts a shared base after all its subclasses, as Python does.
    classes = [cls, *reversed(dict.fromkeys(base for base in reversed(order) if base is not cls))]
    names: dict[str, Symbol] = {}
    for base in reversed(classes):
        names.update(base.names)
    is_unittest = any(name.endswith(("TestCase", "Testcase")) for name in foreign)
    return Lineage(classes, list(dict.fromkeys(foreign)), names, is_unittest)


def after(owner: Class, receiver: Class, name: str) -> Symbol | None:
    """What `super().name` means in a method of `owner`."""
    classes = lineage(receiver).classes
    for base in classes[classes.index(owner) + 1 :] if owner in classes else ():
        found = base.names.get(name)
        if found is not None:
            return Func(found.module, found.node, base, receiver) if type(found) is Func else found
    return None


def dotted_name(module: Module, node: ast.expr, scope: Class | None = None) -> str:
    """The imported name of a decorator or a callee, such as "pytest.mark.skip", or "" for anything else."""
    symbol = named(module, node.func if type(node) is ast.Call else node, scope)
    return symbol.dotted if type(symbol) is Imported else ""
