"""Prints the neutral form, one statement on a line, without spans and without fields that have their defaults."""

from msgspec import NODEFAULT, Struct
from msgspec.structs import fields

from testcritic.base.source import Span

BLOCKS = ("body", "then", "otherwise", "final", "handlers")
# They locate a node or repeat its text, and say nothing about what it means.
LEFT_OUT = ("key", "path", "summary", "lower", "symbols")


def printed(body, indent=""):
    lines = []
    for node in body:
        lines.append(indent + inline(node))
        for name in BLOCKS:
            if block := getattr(node, name, None):
                lines += [f"{indent}  {name}:", printed(block, indent + "    ")]
    return "\n".join(lines)


def inline(value):
    if isinstance(value, list):
        return f"[{', '.join(map(inline, value))}]"
    if not isinstance(value, Struct):
        return repr(value)
    shown = []
    for field in fields(value):
        held = getattr(value, field.name)
        default = field.default if field.default_factory is NODEFAULT else field.default_factory()
        is_place = isinstance(held, Span) or (isinstance(held, list) and held and isinstance(held[0], Span))
        if not is_place and field.name not in (*BLOCKS, *LEFT_OUT) and (field.required or held != default):
            shown.append(inline(held) if field.required else f"{field.name}={inline(held)}")
    return f"{type(value).__name__}({', '.join(shown)})"
