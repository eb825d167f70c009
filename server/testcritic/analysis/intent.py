"""Reads whether a test says that it only expects no exception."""

import re

_NEGATION = r"(?:not|never|(?:does|do|did|should|must|wo|will|can|would|is|are) ?n ?t)"
_FAULT_VERB = r"(?:rais|throw|crash|panic|error|exception|segfault|hang|deadlock|rac[ey]|leak|blow|explod|fail)"
_FAULT_NOUN = r"(?:exception|error|crash|panic|segfault|race|deadlock|hang|leak|problem|complain|rais|throw|failing)"
_FILLER = r"(?:(?:ever|even|simply|just|cause|be|a|an|any|to|result|in|trigger|get|produce|give|return|is|was) )"
_NO_FAULT = "|".join(
    (
        rf"\b{_NEGATION} {_FILLER}*{_FAULT_VERB}",
        rf"\b{_NEGATION} (?:cause|trigger) (?:\w+ ){{1,3}}{_FAULT_VERB}",
        rf"\b(?:no|without|nothing) (?:\w+ ){{0,2}}?{_FAULT_NOUN}(?:e[sd]?|s|n|k?ing|ts?)?\b",
        r"\b(?:no(?:raise|throw|panic|crash|error|except)|smoke)\b",
        r"\b(?:race detector|data race|used to (?:crash|panic|hang))\b",
        rf"\b{_NEGATION} (?:blocks?$|(?:block|loop|spin|recurse) forever)",
        rf"\b(?:{_NEGATION}|no) (?:\w+ ){{0,4}}(?:infinite|endless) (?:loop|recursion)",
        r"\bnothing happens\b",
        r"\bno assert\w* (?:is |are )?(?:needed|necessary|required)",
    )
)
# Beside a call, "raises if invalid" says that the call is the check. As a title, it promises an exception.
_CALL_IS_THE_CHECK = (
    r"\b(?:would|will|used to|otherwise) (?:\w+ )?(?:raise|throw|crash|panic|hang|deadlock|segfault)\b"
    r"|\b(?:would|used to) (?:\w+ ){1,2}forever\b|\bmust terminate\b"
    r"|\b(?:this|it|previously) (?:panicked|crashed|deadlocked|hung|segfaulted)\b"
    r"|\b(?:runs?|fails?|compiles) (?:\w+ )?(?:with|under) (?:go test )?race\b"
    r"|\b(?:that|if) (?:this|it|the \w+) compiles\b"
    r"|\b(?:raises?|throws?|panics?) (?:\w+ ){0,3}?(?:if|unless|on failure|otherwise)\b"
)
# A helper or a decorator such as `does_not_raise`.
_NAMES_NO_FAULT = rf"^(?:\w+ )?(?:does )?(?:{_NEGATION}|no) (?:raises?|throws?|panics?|crash|exceptions?)$"
_PROMISES_A_FAULT = r"^(?:test )?(?:it |should )?(?:raises?|throws?|rejects?|fails?)\b"
# "does_not_raise", "DoesNotRaise" and "doesn't raise" become words alike.
_WORD = r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+"
_BLOCK_NOTE = r'''(?sm)"""(.*?)"""|\'\'\'(.*?)\'\'\'|/\*(.*?)\*/|^\s*"([^"\n]*)"$'''


def expects_no_exception(test_id: str, text: str, line_comment: str) -> bool:
    """`text` is the test's source. A comment mark inside a string can only excuse a test, so no lexer is needed."""
    own_name = _words(re.split("::| > ", test_id)[-1])
    if not re.search(_PROMISES_A_FAULT, own_name) and re.search(_NO_FAULT, _words(test_id)):
        return True
    if any(re.search(_NAMES_NO_FAULT, _words(name)) for name in re.findall(r"\w+(?=\()|(?<=@)\w+", text)):
        return True
    mark = re.escape(line_comment)
    comments = map(_words, re.findall(rf"(?:^|\s){mark}(.*(?:\n\s*{mark}.*)*)", text))
    descriptions = (_words("".join(block)) for block in re.findall(_BLOCK_NOTE, text))
    if any(re.search(f"{_NO_FAULT}|{_CALL_IS_THE_CHECK}", comment) for comment in comments):
        return True
    return any(re.search(_NO_FAULT, note) and not re.search(_PROMISES_A_FAULT, note) for note in descriptions)


def _words(text: str) -> str:
    return " ".join(re.findall(_WORD, text)).lower()
