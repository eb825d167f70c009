"""What the test frameworks and the standard library do, by name."""

import re
import sys
from functools import lru_cache

from testcritic.ir.form import Kind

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
# A mock raises for any other name that starts like this.
REFUSED_BY_MOCKS = ("assert", "assret", "asert", "aseert", "assrt")
_ABOUT_CALLS = r"(?i)called|awaited|(?:any|has|no)_?(?:call|await)|^as[a-z]{2,4}t_?call"
MOCK_CLASSES = frozenset(
    ("Mock", "MagicMock", "AsyncMock", "NonCallableMock", "NonCallableMagicMock", "create_autospec")
)

# Methods that fail on a bad outcome, whatever they are called on.
CHECKING_METHODS = frozenset(
    """raise_for_status check_returncode fnmatch_lines no_fnmatch_line re_match_lines no_re_match_line
    fnmatch_lines_random re_match_lines_random""".split()  # noqa: SIM905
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

# What the platform, a version or a mode of the run decides, by the start of its dotted name.
ENVIRONMENT = (
    *("sys.platform", "sys.version", "sys.implementation", "sys.flags", "sys.maxsize", "sys.byteorder", "platform."),
    *("os.name", "os.environ", "os.getenv", "os.sep", "typing.TYPE_CHECKING", "__debug__"),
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


@lru_cache(maxsize=1024)
def nearest_mock_assertion(name: str) -> str:
    """The mock's assertion that a name about calls stands for. "" for any other name."""
    if name in MOCK_RECORDS or not re.search(_ABOUT_CALLS, name):
        return ""
    from difflib import get_close_matches

    core = re.sub(r"^(?:as[a-z]{2,4}t|was|is|has_been)_?", "", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower())
    return get_close_matches(f"assert_{core.replace('never', 'not')}", sorted(MOCK_ASSERTIONS), n=1, cutoff=0)[0]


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
