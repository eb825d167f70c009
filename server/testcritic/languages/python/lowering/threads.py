"""Lowers a new thread or task, in which a failed check does not fail the test."""

import ast

from testcritic.ir import form
from testcritic.ir.form import Node
from testcritic.languages.python.lowering.expressions import parts
from testcritic.languages.python.lowering.scope import Assigned, Scope
from testcritic.languages.python.symbols import Module, last_name, span_of


def loses_thread_failures(scope: Scope) -> bool:
    """Not where pytest or a hook of the file's own watches threads, nor where the test calls `run` itself."""
    module = scope.module
    if module.layout.config().thread_failures_count or module.remembered(watches_threads, module):
        return False
    calls = (node for node in ast.walk(scope.function.node) if type(node) is ast.Call)
    return not any(last_name(call) == "run" and not call.args and not call.keywords for call in calls)


def watches_threads(module: Module) -> bool:
    """By `threading.excepthook`, also as the target of a patch, or by a filter for pytest's warning."""
    for word in ("excepthook", "ThreadException"):
        mentions = (getattr(node, field, None) for node in module.nodes_near(word) for field in ("attr", "id", "value"))
        if any(isinstance(text, str) and word in text for text in mentions):
            return True
    return False


def thread(scope: Scope, node: ast.Call) -> Node | None:
    if not loses_thread_failures(scope):
        return None
    keywords = {keyword.arg: keyword.value for keyword in node.keywords}
    target = keywords.get("target") or keywords.get("function") or (node.args[1] if len(node.args) > 1 else None)
    if target is None:
        return None
    span = span_of(node)
    others = parts(scope, [part for part in (*node.args, *keywords.values()) if part is not target], [])
    work = form.Call(span, scope.value(target), others)
    return form.Spawn(span, [work], "thread")


def forgotten_task(scope: Scope, node: ast.Call) -> Node | None:
    """For a call whose result is dropped: a future or a task keeps its failure until something asks for it."""
    span, callee, dotted = span_of(node), node.func, scope.dotted(node.func)
    pool = scope.meaning(callee.value) if type(callee) is ast.Attribute else None
    if type(pool) is Assigned and last_name(pool.value) == "ThreadPoolExecutor" and node.args:
        job = form.Call(span, scope.value(node.args[0]), parts(scope, node.args[1:], []))
        return form.Spawn(span, [job], "task")
    keeps_errors = any(k.arg == "return_exceptions" and getattr(k.value, "value", 0) is True for k in node.keywords)
    if dotted in ("asyncio.create_task", "asyncio.ensure_future") or (dotted == "asyncio.gather" and keeps_errors):
        return form.Spawn(span, [form.Await(scope.value(work)) for work in node.args], "task")
    return None
