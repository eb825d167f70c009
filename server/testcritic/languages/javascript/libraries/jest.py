"""The `expect` of Jest, which Vitest, Jasmine, Bun, Deno and Playwright share."""

from testcritic.ir.library import Claim, Library, rows

LIBRARY = Library(
    ("@jest/globals", "expect", "vitest", "bun:test", "@std/expect"),
    by_name=True,
    matchers=rows(
        ("resolves rejects", Claim("other", is_async=True)),
        ("toBeTruthy", Claim("truthy")),
        ("toBeFalsy", ~Claim("truthy")),
        ("toBeTrue", Claim("true")),
        ("toBeFalse", Claim("false")),
        ("toBeNull", Claim("nil")),
        ("toBeDefined", Claim("defined")),
        ("toBeUndefined", ~Claim("defined")),
        ("toBe", Claim("same", reads_as_equality=True)),
        ("toEqual toStrictEqual toMatchObject toBeCloseTo", Claim("equal")),
        ("toBeGreaterThan", Claim(">")),
        ("toBeGreaterThanOrEqual", Claim(">=")),
        ("toBeLessThan", Claim("<")),
        ("toBeLessThanOrEqual", Claim("<=")),
        ("toContain", Claim("contains", reads_as_equality=True)),
        ("toMatch", Claim("matches")),
        ("toHaveLength", Claim("length")),
        ("toBeInstanceOf toBeTypeOf", Claim("type")),
        ("toThrow toThrowError", Claim("throws")),
        ("toHaveProperty toContainEqual toBeNaN", Claim("other")),
    ),
)
