"""What a Ginkgo spec can call. The reader lists the specs themselves."""

from testcritic.ir.library import Claim, rows
from testcritic.languages.go.library import GoLibrary

LIBRARY = GoLibrary(
    (
        *("github.com/onsi/ginkgo/v2", "github.com/onsi/ginkgo/v2/dsl/core", "github.com/onsi/ginkgo/v2/dsl/table"),
        *("github.com/onsi/ginkgo", "github.com/onsi/ginkgo/extensions/table"),
        *("github.com/bsm/ginkgo/v2", "github.com/bsm/ginkgo"),
    ),
    checks=rows(("Fail AbortSuite", Claim("failure")), ("RunSpecs", Claim("other"))),
    skips=("Skip",),
    outline="""
        import "testing"
        var GinkgoWriter interface{ Write([]byte) (int, error); Print(...any); Printf(string, ...any); Println(...any) }
        func GinkgoT(...int) testing.TB
        func GinkgoTB(...int) testing.TB
        func GinkgoHelper()
        func GinkgoRecover()
        func By(string, ...func())
    """,
    is_ambient=True,
    runners=("RunSpecs", "RunSpecsWithDefaultAndCustomReporters", "RunSpecsWithCustomReporters"),
)
