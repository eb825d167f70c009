"""Behaviours for the scripted model that answer the critic's questions test by test."""

import re

from support.model_server import Say


def asked(call):
    """The id of each test in a first question, by its key."""
    return dict(re.findall(r"^<(t\d+) (.+)>$", call.prompt, re.MULTILINE))


def doubted(call):
    """The id of the test in a second question, or None for any other call."""
    match = re.search(r"^<test (.+)>$", call.prompt, re.MULTILINE)
    return match and match[1]


def explanation(call, verdict, line=None):
    """Cites the last line that holds a check, unless `line` is given."""
    lines = call.shape["properties"]["line"].get("enum", [1])
    return {"line": line or lines[-1], "reason": "It never runs.", "verdict": verdict, "hint": "Make it run."}


def judging(first, second=None):
    """`first` and `second` map a test's id to a verdict, sound by default. The second answer repeats the first."""

    def answer(call):
        if test := doubted(call):
            return explanation(call, (first if second is None else second).get(test, "sound"))
        return {key: first.get(test, "sound") for key, test in asked(call).items()}

    return answer


def flags_everything(call):
    return explanation(call, "vacuous") if doubted(call) else dict.fromkeys(asked(call), "vacuous")


def skips_silently(call):
    return dict.fromkeys(list(asked(call))[:-1], "sound")


def recording(**verdicts):
    """A call of the critic's tool."""
    entries = [{"key": key, "verdict": verdict} for key, verdict in verdicts.items()]
    return Say(tool_calls=(("record_verdicts", {"verdicts": entries}),))
