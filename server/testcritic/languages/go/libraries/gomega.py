"""Gomega: `Expect(got).To(Equal(want))`, by itself or on what `NewWithT` gives."""

from testcritic.ir.library import Claim, rows
from testcritic.languages.go.library import Applier, GoLibrary

_POLLS = ("Eventually", "EventuallyWithOffset", "Consistently", "ConsistentlyWithOffset")
_STARTS = {"Expect": 0, "Ω": 0, "ExpectWithOffset": 1} | dict.fromkeys(_POLLS, -1)
_APPLIERS = dict.fromkeys(("To", "Should"), Applier())
_APPLIERS |= dict.fromkeys(("NotTo", "ToNot", "ShouldNot"), Applier(negated=True))
_OPTIONS = "Error WithOffset WithTimeout WithPolling Within ProbeEvery WithContext WithArguments MustPassRepeatedly"

_DECLARATIONS = [
    """
    import "testing"
    type WithT struct{}
    type Gomega = *WithT
    type GomegaWithT = WithT
    type Assertion struct{}
    type AsyncAssertion = Assertion
    var Default Gomega
    func NewWithT(testing.TB) Gomega
    func NewGomegaWithT(testing.TB) Gomega
    func NewGomega(any) Gomega
    func RegisterTestingT(testing.TB)
    func RegisterFailHandler(any)
    """,
    *(f"func {receiver} {name}(...any) Assertion" for name in _STARTS for receiver in ("", "(*WithT)")),
    *(f"func (Assertion) {name}(...any) Assertion" for name in _OPTIONS.split()),
    *(f"func (Assertion) {name}(...any) bool" for name in _APPLIERS),
]

LIBRARY = GoLibrary(
    ("github.com/onsi/gomega", "github.com/onsi/gomega/types", "github.com/bsm/gomega"),
    matchers=rows(
        ("BeTrue BeTrueBecause", Claim("truthy")),
        ("BeFalse BeFalseBecause", ~Claim("truthy")),
        ("BeNil Succeed", Claim("nil")),
        ("HaveOccurred", ~Claim("nil")),
        ("BeEmpty", Claim("empty")),
        ("BeZero", Claim("zero")),
        ("Equal", Claim("equal")),
        ("BeEquivalentTo BeComparableTo", Claim("equal", is_loose=True)),
        ("BeIdenticalTo", Claim("same")),
        ("HaveLen", Claim("length")),
        ("ContainSubstring HavePrefix HaveSuffix", Claim("contains")),
        ("MatchError", Claim("message")),
        ("Panic PanicWith", Claim("throws")),
    ),
    appliers=_APPLIERS,
    chain_starts=_STARTS,
    outline="\n".join(_DECLARATIONS),
    handles=("WithT",),
    is_ambient=True,
)
