"""Names that tell what a condition or a test is about, in any language. They can only silence a finding."""

import re
from collections.abc import Iterable

_WORD = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*")
_ENVIRONMENT = re.compile(
    r"\b(platform|win|win32|windows|nt|darwin|macos|osx|linux|posix|unix|bsd|cygwin|wasm|plan9|goos|goarch|arch|cgo"
    r"|pypy|cpython|py\d+|version info|(python|go|runtime) version|sysconfig|importlib|locale|endian|byteorder"
    r"|environ|getenv|lookup env|gete?uid|is root|shutil|look path|isatty|testenv|testing short|race|cpu|gomaxprocs"
    r"|support(s|ed)?|unsupported|installed|random|rand)\b"
)
_FEATURE_FLAG = re.compile(r"_?(HAS|HAVE|IS|USE|CAN)_[A-Z0-9_]+")
_IDENTITY = re.compile(
    r"\b(cach\w*|memo\w*|singleton|identity|reuse\w*|alias\w*|shared?|shares|deterministic|stable)\b"
)
_TROUBLE = re.compile(
    r"\b(err\w*|exc|exception\w*|fail\w*|warn\w*|leak\w*|miss\w*|diffs?|unexpected|extra|remaining|left\w*|bad"
    r"|invalid|dup\w*|problems?|violations?|stale|wrong|mismatch\w*|exit code|returncode)\b"
)
_COMMENT = re.compile(r"(?:^|\s)(?:#|//)(.*)")
_ELSEWHERE = re.compile(
    r"\b(older|newer|legacy|compat\w*|versions? (of|before|after)|(some|other) (versions|systems|machines)"
    r"|depend(s|ing) on|sometimes|rarely|occasionally|may or may not|timing)\b"
)
_TRUTH = re.compile(r"\b(bool|boolean|truth\w*|nonzero|fals[ey]y?)\b")


def is_about_environment(names: Iterable[str]) -> bool:
    """The platform, a version, an optional feature or chance."""
    return any(_ENVIRONMENT.search(_words(name)) or _FEATURE_FLAG.fullmatch(name) for name in names)


def says_it_runs_elsewhere(lines: Iterable[str]) -> bool:
    """A comment among these lines explains that the code is for another platform, version or timing."""
    comments = [found[1] for line in lines if (found := _COMMENT.search(line))]
    return is_about_environment(comments) or any(_ELSEWHERE.search(comment.lower()) for comment in comments)


def is_about_trouble(names: Iterable[str]) -> bool:
    """Something that is absent while the code is right."""
    return any(_TROUBLE.search(_words(name)) for name in names)


def is_about_identity(test_id: str) -> bool:
    return bool(_IDENTITY.search(_words(_own_name(test_id))))


def is_about_truth(test_id: str) -> bool:
    return bool(_TRUTH.search(_words(_own_name(test_id))))


def _own_name(test_id: str) -> str:
    return re.split(r"::|\.", test_id)[-1]


def _words(name: str) -> str:
    return " ".join(_WORD.findall(name)).lower()
