"""What the test frameworks and the standard library do, by name."""

import re
import sys

from testcritic.analysis.form import Kind

# `pytest.fail` and a failed `pytest.raises` throw this, which is no `Exception`.
PYTEST_FAILED = "Failed"

# unittest's methods, and nose's functions, without case or underscores.
COMPARING = {
    **dict.fromkeys(("assertequal", "assertequals", "assertlistequal", "assertdictequal", "asserttupleequal"), "=="),
    **dict.fromkeys(("assertsetequal", "assertsequenceequal", "assertcountequal", "assertmultilineequal"), "=="),
    **dict.fromkeys(("assertalmostequal", "assertarrayequal", "assertallclose"), "=="),
    **dict.fromkeys(("assertnotequal", "assertnotequals"), "!="),
    "assertis": "is",
    "assertisnot": "is not",
    "assertin": "in",
    "assertnotin": "not in",
    "assertless": "<",
    "assertlessequal": "<=",
    "assertgreater": ">",
    "assertgreaterequal": ">=",
}
AGAINST_NONE = {"assertisnone": "is", "assertisnotnone": "is not"}

# Checks that are context managers when they get no more than this many positional arguments.
MANAGER_ARGUMENTS = {
    **dict.fromkeys(("assertraises", "assertwarns", "assertnumqueries", "pytest.raises", "pytest.warns"), 1),
    **dict.fromkeys(("assertraisesregex", "assertraisesregexp", "assertraisesmessage"), 2),
    **dict.fromkeys(("assertwarnsregex", "assertwarnsmessage", "assertlogs", "assertnologs"), 2),
    "pytest.deprecated_call": 0,
}

MOCK_ASSERTIONS = frozenset(
    f"assert_{name}"
    for verb, noun in (("called", "call"), ("awaited", "await"))
    for name in (
        verb,
        f"{verb}_once",
        f"{verb}_with",
        f"{verb}_once_with",
        f"not_{verb}",
        f"any_{noun}",
        f"has_{noun}s",
    )
)
MOCK_RECORDS = frozenset(
    ("called", "call_count", "call_args", "call_args_list", "mock_calls", "method_calls", "await_count", "await_args")
)
MOCK_CLASSES = frozenset(
    ("Mock", "MagicMock", "AsyncMock", "NonCallableMock", "NonCallableMagicMock", "create_autospec")
)

# Methods that fail on a bad outcome, whatever they are called on.
CHECKING_METHODS = frozenset(
    """raise_for_status check_returncode fnmatch_lines no_fnmatch_line re_match_lines no_re_match_line
    fnmatch_lines_random re_match_lines_random""".split()  # noqa: SIM905
)
CHECKING_FUNCTIONS = frozenset(
    ("subprocess.check_call", "subprocess.check_output", "pytest.RaisesGroup", "pytest.RaisesExc", "pytest.xfail")
)

# They only answer yes or no.
PREDICATES = frozenset(
    """isinstance issubclass callable all any hasattr math.isclose math.isnan math.isfinite math.isinf cmath.isclose
    operator.eq operator.ne filecmp.cmp fnmatch.fnmatch os.path.exists os.path.isfile
    os.path.isdir os.path.islink os.path.samefile numpy.allclose numpy.isclose numpy.array_equal numpy.array_equiv
    numpy.all numpy.any numpy.equal numpy.isnan numpy.isfinite torch.allclose torch.equal torch.isclose
    jax.numpy.allclose""".split()  # noqa: SIM905
)
# These answer a question only where their result is dropped. Elsewhere it is an object, or None.
MATCHERS = ("re.match", "re.search", "re.fullmatch", "pytest.approx")
PREDICATE_METHODS = frozenset(
    "startswith endswith issubset issuperset isdisjoint isupper islower isdigit isalpha isalnum equals".split()  # noqa: SIM905
)

BUILTIN_RESULTS: dict[str, Kind] = {
    **dict.fromkeys(("list", "dict", "set", "sorted"), "list"),
    **dict.fromkeys(("tuple", "frozenset"), "tuple"),
    **dict.fromkeys(("iter", "map", "filter", "zip", "enumerate"), "iterator"),
    **dict.fromkeys(("str", "repr"), "str"),
    "int": "int",
    "bool": "bool",
}
DRAINING = frozenset(("list", "dict", "set", "sorted", "tuple", "frozenset", "sum", "min", "max"))
ITERATOR_FUNCTIONS = frozenset(("re.finditer", "itertools.chain", "itertools.islice", "csv.reader", "glob.iglob"))

# The methods that answer a question, for the types that a value can be proven to have.
QUESTION_METHODS = {
    "pathlib.Path": ("exists", "is_file", "is_dir", "is_symlink", "is_absolute", "read_text", "read_bytes"),
    "threading.Event": ("is_set", "wait"),
    "asyncio.Event": ("is_set",),
    "threading.Thread": ("is_alive",),
    "threading.Lock": ("locked",),
    "queue.Queue": ("empty", "full", "qsize"),
    "io.StringIO": ("getvalue",),
    "io.BytesIO": ("getvalue",),
    "str": tuple(name for name in dir(str) if not name.startswith("_")),
    "list": tuple(name for kind in (list, dict, set) for name in dir(kind) if not name.startswith("_")),
}
PATH_RESULTS = frozenset(("parent", "joinpath", "resolve", "absolute", "with_suffix", "with_name"))

# Context managers that let every exception through, by the last part of their name.
TRANSPARENT_MANAGERS = frozenset(
    """open patch object dict multiple TemporaryDirectory NamedTemporaryFile TemporaryFile nullcontext closing chdir
    redirect_stdout redirect_stderr override_settings settings freeze_time catch_warnings subTest""".split()  # noqa: SIM905
)
WATCHING_MANAGER = re.compile(r"(?i)rais|warn|catch|captur|except|error|expect|fail")

PLATFORM_CONDITION = re.compile(
    r"\bsys\.(?:platform|version|implementation|flags|maxsize|byteorder)|version_info|\bos\.(?:name|environ|getenv|sep)"
    r"|\bplatform\.|__version__|VERSION|\.vendor\b|\.features\.|\bPY_?\d|PYPY|\bWIN|\b_?(?:IS|HAS|HAVE|ON|USE)_[A-Z]"
    r"|TYPE_CHECKING|__debug__|\bis_(?:windows|linux|macos|posix|pypy)"
)

# Libraries for tests whose objects hold no check but the ones that are known by name.
_INERT_LIBRARIES = (
    *("pytest.", "_pytest.", "pytest_asyncio.", "pytest_mock.", "hypothesis.", "freezegun.", "time_machine.", "flaky."),
    *(
        "parameterized.",
        "ddt.",
        "factory.",
        "faker.",
        "django.",
        "rest_framework.",
        "tornado.testing.",
        "absl.testing.",
    ),
    *("twisted.trial.", "aiohttp.test_utils.", "click.testing.", "typer.testing.", "starlette.", "fastapi.", "flask."),
    *("numpy.", "pandas.", "asgiref.", "typing_extensions."),
)
_TEST_LIBRARY = re.compile(
    r"(?i)test|helper|assert|check|verif|expect|matcher|fixture|harness|support|hamcrest|^sure\b|^respx|^responses|^\."
)
ASSERTIVE_NAME = re.compile(r"(?i)(?:^|_)(?:assert|check|verif|expect|ensure|should|must|compare)")
HELPER_METHOD = re.compile(
    r"(?i)(?:^|_)(?:assert|check|verif|expect|ensure|should|must|compare|match|same|equal|is_|has_)"
)


def is_inert(dotted: str) -> bool:
    """Whether a name from outside the project is known to hold no check of its own."""
    top = dotted.partition(".")[0]
    return (
        (top in sys.stdlib_module_names and top != "doctest")
        or f"{dotted}.".startswith(_INERT_LIBRARIES)
        or dotted == "object"
    )


def may_check(dotted: str) -> bool:
    """Whether an unreadable name looks like test code. Any other is taken for code under test."""
    library, _, name = dotted.rpartition(".")
    return not is_inert(dotted) and bool(_TEST_LIBRARY.search(library or name) or ASSERTIVE_NAME.search(name))
