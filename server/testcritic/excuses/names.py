"""What names, comments and messages say, in any language. Only whole words count, and they can only excuse."""

import re
from collections.abc import Iterable
from functools import lru_cache

from testcritic.base.words import words

_ENVIRONMENT = (
    r"\b(platform|win|win32|windows|nt|darwin|macos|osx|linux|posix|unix|bsd|cygwin|wasm|plan9|goos|goarch|arch|cgo"
    r"|pypy|cpython|py\d+|version info|(python|go|runtime) version|sysconfig|importlib|locale|endian|byteorder"
    r"|environ|getenv|lookup env|gete?uid|is root|shutil|look path|isatty|testenv|testing short|race|cpu|gomaxprocs"
    r"|support(s|ed)?|unsupported|installed|random|rand)\b"
)
# Too common in the code under test to mean the environment, unless the condition's outcome is fixed anyway.
_MODE = (
    r"\b(versions?|semver|vendor|features|env|navigator|type checking|py"
    r"|(is|on) (win|mac|node|browser|bun|deno|ci|dev|prod))\b|^dev$"
)
_FEATURE_FLAG = r"_?(HAS|HAVE|IS|ON|USE|CAN)_[A-Z0-9_]+"
_IDENTITY = r"\b(cach\w*|memo\w*|singleton|identity|reuse\w*|alias\w*|shared?|shares|deterministic|stable)\b"
_TROUBLE = (
    r"\b(err\w*|exc|exception\w*|fail\w*|warn\w*|leak\w*|miss\w*|diffs?|unexpected|extra|remaining|left\w*|bad"
    r"|invalid|dup\w*|problems?|violations?|stale|wrong|mismatch\w*|exit code|returncode)\b"
)
_ELSEWHERE = (
    r"\b(older|newer|legacy|compat\w*|versions? (of|before|after)|(some|other) (versions|systems|machines)"
    r"|depend(s|ing) on|sometimes|rarely|occasionally|may or may not|timing)\b"
)
_ABSENCE = r"\b(no|not|never|without|(exclu|filter|skip|ignor|omit|remov|drop|hid)\w*)\b"
_WATCHING = r"\b(rais|warn|catch|captur|except|error|expect|fail)"
_TOLERANCE = (
    r"^(warn\w*|note|todo)\b|\b(as expected|retrying|will retry|trying again|waiting|intentional\w*|may|might)\b"
    r"|\bexpected(?:$| (?:without|when|if|here)\b)"
)
_FORBIDDING = (
    r"\b(should|must) ?(n ?t|not|never)\b|\bno \w+ should\b|\b(never|not) (\w+ ){0,2}(call|reach|run|happen|touch)"
    r"|\b(unexpected\w*|unreachable|forbid\w*)\b"
)
_ABOUT_A_CHECK = r"\b(should\w*|throw\w*|threw|rais\w*|reject\w*|expect(s|ing)?|fails|errors|did|when|if)\b|^expected"
_PERMISSION = r"\b(allow\w*|tolerat\w*|ignor\w*|accept\w*|permit\w*|benign|ok)\b"
_SWITCHED_OFF = (
    r"^(x+|no|not|dont|do not|skip\w*|disabled?|broken|off|old|todo|fixme|ignored?|manual|slow|pending|wip) ?tests?\b"
    r"|^(x+|skip|skipped|disabled|todo|fixme|t est)\b"
)
_EQUALITY = (
    r"\b(eq|equal\w*|reflexiv\w*|relations?|compar\w*|cmp|hash\w*|nan|operators?|idempot\w*|consistent|same|itself)\b"
)
_LABEL = (
    r"\b(names?|desc\w*|title|label|ids?|reason|comments?|notes?|msg|message|case|scenario|why|docs?|about|summary|info"
    r"|explanation|rationale|purpose|testname|unused|ignored?|dummy|it|test|behaviou?r|issue|category)$"
)
_TRUTH = r"\b(bool|boolean|truth\w*|nonzero|fals[ey]y?)\b"


def is_about_environment(names: Iterable[str]) -> bool:
    """The platform, a version, an optional feature or chance."""
    return any(map(_is_about_environment, names))


@lru_cache(maxsize=4096)
def _is_about_environment(name: str) -> bool:
    return bool(re.search(_ENVIRONMENT, words(name)) or re.fullmatch(_FEATURE_FLAG, name))


def is_about_mode(name: str) -> bool:
    """The environment, or a switch of the build or the run."""
    return is_about_environment([name]) or bool(re.search(_MODE, words(name)))


def watches_for_errors(name: str) -> bool:
    """As `catch_warnings` and `expect_error` do."""
    return bool(re.search(_WATCHING, words(name)))


def tolerates(message: str) -> bool:
    """The message announces another try, calls itself a note, or says that the difference may be meant."""
    return bool(re.search(_TOLERANCE, words(message)))


def describes_a_check(message: str) -> bool:
    """As "throws on a missing name" does, and an error's own text seldom."""
    return bool(re.search(_ABOUT_A_CHECK, words(message)))


def forbids(message: str) -> bool:
    """As "must not be called" does."""
    return bool(re.search(_FORBIDDING, words(message)))


def announces_skip(message: str) -> bool:
    return bool(re.search(r"\bskip(s|ped|ping)?\b", words(message)))


def switches_off(name: str) -> bool:
    """As `_test_total`, `xtest_total` and `DisabledTestTotal` keep a test from its runner."""
    return name.startswith("_") or bool(re.search(_SWITCHED_OFF, words(name)))


def is_example(name: str) -> bool:
    """As `TestExample_Parse` is."""
    return bool(re.search(r"^(test )?(example|demo)\b", words(name)))


def permits(name: str) -> bool:
    """As `allowedErr` does."""
    return bool(re.search(_PERMISSION, words(name)))


def says_it_runs_elsewhere(comments: list[str]) -> bool:
    """One of them explains that the code is for another platform, version or timing."""
    return is_about_environment(comments) or any(re.search(_ELSEWHERE, comment.lower()) for comment in comments)


def is_about_trouble(names: Iterable[str]) -> bool:
    """Something that is absent while the code is right."""
    return any(re.search(_TROUBLE, words(name)) for name in names)


def is_about_identity(test_id: str) -> bool:
    return bool(re.search(_IDENTITY, words(own_name(test_id))))


def is_about_equality(name: str) -> bool:
    return bool(re.search(_EQUALITY, words(name)))


def is_about_truth(test_id: str) -> bool:
    return bool(re.search(_TRUTH, words(own_name(test_id))))


def own_name(test_id: str) -> str:
    return re.split(r"::| > |\.(?=\w+$)", test_id)[-1]


def is_label(name: str) -> bool:
    """As the column `description` is."""
    return name.startswith("_") or bool(re.search(_LABEL, words(name)))


def is_about_absence(test_id: str) -> bool:
    """Whether a test's name says that something must not be there."""
    return bool(re.search(_ABSENCE, words(own_name(test_id))))
