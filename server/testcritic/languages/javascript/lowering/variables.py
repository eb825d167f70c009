"""Lowers reading and assigning variables."""

from tree_sitter import Node

from testcritic.analysis import form
from testcritic.languages.javascript import syntax
from testcritic.languages.javascript.lowering.chains import root_name
from testcritic.languages.javascript.lowering.unit import Unit
from testcritic.languages.javascript.resolver import CONTEXT, EXECUTOR, Defined, External, as_function
from testcritic.languages.javascript.scopes import Binding
from testcritic.languages.javascript.syntax import children, field, text
from testcritic.languages.javascript.vocabulary import CHECKING_TEXT


def read(unit: Unit, node: Node) -> form.Node:
    name = text(node)
    binding = unit.scope.find(name)
    if binding is None:
        if name == "fail":
            unit.signals.append(node)
        return form.Other()
    if unit.is_local(binding):
        if binding.kind == "parameter":
            _note_parameter(unit, node, binding)
        return form.Name(binding.id)
    target = unit.surroundings.resolver.bound(binding)
    if function := as_function(target):
        if unit.surroundings.part_played(function.scope.module, name) == "helper":
            unit.helper_calls += 1
            return unit.surroundings.helper(function, node, name)
    elif isinstance(target, External):
        _note_library(unit, node, target)
    elif _may_hold_checks(unit, node, binding):
        unit.suspect(node, f"`{name}`, which may hold checks")
    is_steady = unit.surroundings.is_steady(binding)
    if is_steady and not any(syntax.within(write, unit.function) for _, write in binding.writes):
        unit.outer_names[binding.id] = None
        return form.Name(binding.id)
    return form.Other()


def _note_parameter(unit: Unit, node: Node, binding: Binding) -> None:
    target = unit.surroundings.resolver.bound(binding)
    if isinstance(target, External):
        _note_library(unit, node, target)
    elif unit.test and binding.scope.node == unit.function and _is_called(node):
        unit.suspect(node, f"`{binding.name}`, which comes from its table")


def _note_library(unit: Unit, node: Node, target: External) -> None:
    """Whoever is handed `done`, `reject`, the context or `assert` can fail the test."""
    if syntax.holder(node).type not in ("arguments", "pair", "object", "assignment_expression"):
        return
    is_context = target.module == CONTEXT and not target.path
    if is_context and (text(node) in ("t", "ctx", "context") or unit.test is None):
        unit.suspect(node, f"a function that is handed `{text(node)}`")
    elif target.module in (CONTEXT, EXECUTOR) or target.path[:1] in (("assert",), ("expect",)):
        unit.signals.append(node)


def _is_called(node: Node) -> bool:
    while (parent := syntax.holder(node)).type == "member_expression":
        node = parent
    return parent.type == "call_expression"


def _may_hold_checks(unit: Unit, node: Node, binding: Binding) -> bool:
    """An object, a class or a row of a table, made outside the test, with checks in its callbacks or methods."""
    if binding.kind in ("parameter", "loop"):
        return _is_called(node)
    known = unit.surroundings.holds_checks
    if binding not in known:
        known[binding] = _is_built_with_checks(unit, binding)
    return known[binding]


def _is_built_with_checks(unit: Unit, binding: Binding) -> bool:
    module, resolver = binding.scope.module, unit.surroundings.resolver
    sources = [write.child_by_field_name("right") for _, write in binding.writes]
    targets = [resolver.bound(binding)]
    for source in filter(None, sources if binding.kind == "import" else [binding.value, *sources]):
        if module.mentions(CHECKING_TEXT, source):
            return True
        maker = syntax.unwrap(children(source)[0]) if source.type == "await_expression" else source
        if maker.type in ("call_expression", "new_expression"):
            targets.append(resolver.callable(root_name(syntax.callee(maker)), module.scope_at(maker)))
    return any(
        isinstance(target, Defined)
        and unit.surroundings.part_played(target.scope.module, binding.name) == "helper"
        and target.mentions(CHECKING_TEXT)
        for target in targets
    )


def assign(unit: Unit, target: Node, value: form.Node) -> form.Node:
    target = syntax.unwrap(target)
    kind = target.type
    if kind in ("identifier", "type_identifier"):
        binding = unit.scope.find(text(target))
        return (
            form.Assign(binding.id, value)
            if binding and unit.is_local(binding)
            else form.Store(form.Other(), "", value)
        )
    if kind == "member_expression":
        return form.Store(unit.value(field(target, "object")), text(field(target, "property")), value)
    if kind == "subscript_expression":
        index = unit.value(field(target, "index"))
        return form.Store(unit.value(field(target, "object")), "", form.Other([index, value]))
    return form.Other([value, *unknown(unit, target)] if kind.endswith("_pattern") else [value])


def unknown(unit: Unit, pattern: Node) -> list[form.Node]:
    """Gives each name in a pattern a value that nothing is known about."""
    if not pattern.type.endswith("_pattern"):
        return [assign(unit, pattern, form.Other())]
    inner = list(syntax.own_nodes(pattern))
    defaults = [field(node, "right") for node in (pattern, *inner) if node.type.endswith("assignment_pattern")]
    places = [node for node in inner if node.type in ("member_expression", "subscript_expression")]
    bindings = (unit.scope.find(text(name)) for name, _ in syntax.pattern_names(pattern))
    names = [binding.id if binding and unit.is_local(binding) else "" for binding in bindings]
    parts = form.Other(unit.values([*defaults, *places]))
    unpacked = form.Unpack([name for name in names if name], parts)
    return [unpacked] if all(names) else [unpacked, form.Store(form.Other(), "", form.Other())]
