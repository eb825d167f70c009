"""Playwright's own matchers, which retry, and its waits, which fail when their time is up."""

from testcritic.ir.library import Claim, Library, rows

_RETRIES = Claim("other", is_async=True)

LIBRARY = Library(
    ("@playwright/test",),
    checks=rows(
        ("waitFor waitForSelector waitForFunction waitForURL waitForNavigation", Claim("other")),
        ("waitForEvent waitForRequest waitForResponse waitForElementState", Claim("other")),
    ),
    matchers=rows(
        ("toBeAttached toBeChecked toBeDisabled toBeEditable toBeEmpty toBeEnabled toBeFocused", _RETRIES),
        ("toBeHidden toBeInViewport toBeVisible toBeOK toContainClass toContainText toPass", _RETRIES),
        ("toHaveAccessibleDescription toHaveAccessibleErrorMessage toHaveAccessibleName toHaveAttribute", _RETRIES),
        ("toHaveClass toHaveCount toHaveCSS toHaveId toHaveJSProperty toHaveRole toHaveScreenshot", _RETRIES),
        ("toHaveText toHaveTitle toHaveURL toHaveValue toHaveValues toMatchAriaSnapshot poll", _RETRIES),
    ),
)
