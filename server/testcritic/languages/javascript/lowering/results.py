"""What is certain about a call's result, from the library that it belongs to or from the project's source."""

import re

from tree_sitter import Node

from testcritic.ir import form
from testcritic.languages.javascript import syntax, vocabulary
from testcritic.languages.javascript.lowering.lowerer import FunctionLowerer
from testcritic.languages.javascript.resolver import CALLED, Defined, External, Target, as_function
from testcritic.languages.javascript.syntax import children, field, text

# Other objects have a `getAttribute` too, so a file has to show that it works with the DOM.
_USES_DOM = re.compile(rb"\bdocument\.|testing-library|\bquerySelector\(|\bqueryBy[A-Z]")
_KNOWN_METHODS = frozenset({"match", "exec", "get", "query", "test", "exists", "find", "findLast", "some", "every"})
_NULLABLE_METHOD = re.compile(r"(?:searchParams\.get|[dD]ebugElement\.query)$")
# These give a wrapper, whether or not it holds anything.
_MOUNTERS = ("@vue/test-utils", "enzyme")
_WRAPPER_MAKERS = frozenset({"mount", "shallowMount", "shallow", "find", "findComponent", "findAll", "first", CALLED})
_MOCKS_MODULES = re.compile(rb"\b(?:jest|vi)\.\w*(?i:mock|spyOn)|sinon|proxyquire|mock\.m|\bspyOn\(")
_GIVE_BOOLEANS = frozenset({"===", "!==", "==", "!=", "<", "<=", ">", ">=", "!", "instanceof"})
_MAY_DO_WORK = re.compile(rb"[\w)\]]\(|\+\+|--|(?<![=!<>])=(?!=)|\b(?:await|new|delete)\b")


def of_unread_call(lowerer: FunctionLowerer, call: Node, target: Target, name: str) -> form.Kind:
    if vocabulary.NULL_QUERY.match(name) and lowerer.module.mentions(_USES_DOM):
        return "nullable"
    if vocabulary.LISTING_QUERY.match(name) or (name in _WRAPPER_MAKERS and _is_of_a_wrapper(target)):
        return "object"
    if name not in _KNOWN_METHODS or (receiver := syntax.method_call(call)[0]) == call:
        return ""
    given = [argument.type for argument in syntax.arguments(call)]
    if (name, given) == ("match", ["regex"]) or (name, receiver.type) == ("exec", "regex"):
        return "nullable"
    if receiver.type != "call_expression" and _NULLABLE_METHOD.search(f"{text(receiver)}.{name}"):
        return "nullable"
    if (name, receiver.type) == ("test", "regex") or (name == "exists" and _is_of_a_wrapper(target)):
        return "bool"
    if given == ["arrow_function"] and name in ("find", "findLast", "some", "every"):
        return "optional" if name.startswith("find") else "bool"
    return ""


def _is_of_a_wrapper(member: Target) -> bool:
    if not isinstance(member, External) or member.module not in _MOUNTERS:
        return False
    return len(member.path) > 1 and _WRAPPER_MAKERS.issuperset(member.path[:-1])


def gives_promise(lowerer: FunctionLowerer, function: Defined) -> bool:
    is_async = syntax.is_async(function.node) and not syntax.is_generator(function.node)
    return is_async and not lowerer.module.mentions(_MOCKS_MODULES)


def only_answers(lowerer: FunctionLowerer, function: Defined) -> bool:
    """All that it does is to return a comparison of values that it has at hand."""
    steps, result = syntax.steps_and_result(function.node)
    if steps or result is None or syntax.is_async(function.node) or not is_boolean(result):
        return False
    return not function.scope.module.mentions(_MAY_DO_WORK, result) and not lowerer.module.mentions(_MOCKS_MODULES)


def is_unasked_question(lowerer: FunctionLowerer, member: Node) -> bool:
    """`account.canSignIn`, where that is a method which answers yes or no."""
    target = lowerer.resolve(member)
    if isinstance(target, External):
        return target.path[-1:] == ("exists",) and _is_of_a_wrapper(target)
    method = as_function(target)
    if method is None or method.node.type != "method_definition" or _is_accessor(method.node):
        return False
    declared, result = method.node.child_by_field_name("return_type"), syntax.steps_and_result(method.node)[1]
    return text(children(declared)[0]) == "boolean" if declared else result is not None and is_boolean(result)


def is_plain_field(lowerer: FunctionLowerer, member: Node) -> bool:
    """It is read from an instance of a class whose source shows that no getter stands behind it."""
    owner = lowerer.resolve(field(member, "object"))
    if not isinstance(owner, Defined) or owner.node.type not in syntax.CLASSES:
        return False
    if any(child.type in ("class_heritage", "decorator") for child in owner.node.children):
        return False
    name = text(field(member, "property"))
    members = (item for item in children(field(owner.node, "body")) if syntax.member_name(item) == name)
    is_assigned = owner.mentions(re.compile(rb"this\.%s\s*=" % re.escape(name).encode()))
    return is_assigned and not any(map(_is_accessor, members))


def _is_accessor(member: Node) -> bool:
    """A decorator may make it one."""
    before = member.prev_named_sibling
    return any(part.type in ("get", "set", "decorator") for part in (*member.children, *filter(None, [before])))


def is_boolean(node: Node) -> bool:
    """By its operators. A call may give anything, and one that checks by itself gives `undefined`."""
    operator = node.child_by_field_name("operator")
    if operator is not None and operator.type in ("&&", "||"):
        return all(is_boolean(syntax.unwrap(field(node, side))) for side in ("left", "right"))
    return operator is not None and operator.type in _GIVE_BOOLEANS
