"""Runs a .vsix in code-server, which stands in for VS Code, and works its window in a real browser."""

import json
import os
import re
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect, sync_playwright

PATIENCE_SECONDS = 90
SEARCH_SECONDS = 10
QUIET_EDITOR = {
    "workbench.startupEditor": "none",
    "workbench.colorTheme": "Default Dark Modern",
    # An editor that is still opening takes the focus, which would close the picker under us.
    "workbench.quickOpen.closeOnFocusLost": False,
    "workbench.reduceMotion": "on",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "chat.disableAIFeatures": True,
    "editor.cursorBlinking": "solid",
    "editor.minimap.enabled": False,
    "editor.occurrencesHighlight": "off",
    "editor.stickyScroll.enabled": False,
    "extensions.ignoreRecommendations": True,
    "files.autoSave": "off",
    "remote.autoForwardPorts": False,
    "security.workspace.trust.startupPrompt": "never",
    "typescript.disableAutomaticTypeAcquisition": True,
    "typescript.validate.enable": False,
    "window.title": "${rootName}",
}
OFFLINE_BROWSER = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-gpu",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


class CodeServer:
    def __init__(self, program, home, extensions):
        self.home = home
        self.command = [program, "--user-data-dir", home / "user", "--extensions-dir", extensions]

    @property
    def environment(self):
        return os.environ | {
            # Its launcher runs the first node on PATH, and starts no extension on a version that is too old.
            "PATH": f"{Path(self.command[0]).parent}{os.pathsep}{os.environ['PATH']}",
            # Otherwise extensions get the environment of a login shell.
            "VSCODE_CLI": "1",
            "EXTENSIONS_GALLERY": "{}",
            "XDG_CONFIG_HOME": str(self.home),
            "XDG_DATA_HOME": str(self.home),
        }

    def install(self, vsix):
        subprocess.run([*self.command, "--install-extension", vsix], env=self.environment, check=True)

    def configure(self, trusted=True, editor=None, **testcritic):
        user = QUIET_EDITOR | {"security.workspace.trust.enabled": not trusted} | (editor or {})
        machine = {f"testcritic.{name}": value for name, value in testcritic.items()}
        for scope, values in (("User", user), ("Machine", machine)):
            file = self.home / "user" / scope / "settings.json"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(json.dumps(values))

    @contextmanager
    def window(self, browser, folder):
        log = self.home / "code-server.log"
        private = ["--bind-addr=127.0.0.1:0", "--auth=none", "--disable-telemetry", "--disable-update-check"]
        with log.open("w") as output:
            command = [*self.command, *private]
            process = subprocess.Popen(command, env=self.environment, stdout=output, start_new_session=True)
        try:
            url = wait_for(lambda: re.search(r"listening on (http://\S+)", log.read_text()))[1]
            with browser.new_page(viewport={"width": 1200, "height": 760}) as page:
                page.set_default_timeout(PATIENCE_SECONDS * 1000)
                page.goto(f"{url}?folder={folder}")
                try:
                    yield Window(page)
                finally:
                    page.screenshot(path=self.home / "last.png")
        finally:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.05)
    return result


@contextmanager
def browsing(chromium):
    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE_BROWSER)


class Window:
    def __init__(self, page):
        self.page = page
        self.status = self.page.locator('[id="testcritic.testcritic.status"]')
        self.warnings = self.page.locator(".squiggly-warning")
        self.lenses = self.page.locator(".codelens-decoration")
        self.notifications = self.page.locator(".notifications-toasts")
        self.picker = self.page.locator(".quick-input-widget")
        self.problems = self.page.locator('[id="status.problems"]')
        self.explanation = self.page.frame_locator("iframe.webview").frame_locator("#active-frame").locator("body")
        self.page.get_by_role("treeitem").first.wait_for()

    def type_in_picker(self, text):
        self.picker.locator("input[type=text], input[type=password]").fill(text)

    def choice(self, label):
        return self.picker.locator(".monaco-list-row", has_text=label).first

    def pick(self, label):
        self.choice(label).click()

    def search_and_pick(self, shortcut, query, label):
        """A picker never lists what arrives after the search, and some commands are enabled late."""

        def is_listed():
            self.page.keyboard.press(shortcut)
            self.type_in_picker(query)
            try:
                self.choice(label).wait_for(timeout=SEARCH_SECONDS * 1000)
            except PlaywrightTimeout:
                self.page.keyboard.press("Escape")
                return False
            return True

        wait_for(is_listed)
        self.pick(label)

    def command(self, title):
        self.search_and_pick("F1", f">{title}", title)

    def open(self, name):
        self.search_and_pick("Control+p", name, name)
        expect(self.page.locator(".tab.active")).to_contain_text(name)

    def go_to(self, file, text):
        """Puts the cursor one character into the first `text` of the open file, as it is on disk."""
        before = file.read_text().expandtabs(4).partition(text)[0].split("\n")
        self.page.keyboard.press("Control+g")
        self.type_in_picker(f":{len(before)}:{len(before[-1]) + 2}")
        self.page.keyboard.press("Enter")

    def type(self, text):
        """Key by key, as fast as anyone types."""
        self.page.keyboard.type(text, delay=40)

    def row(self, text):
        """The first with that text in the side bar's trees."""
        return self.page.locator(".sidebar").get_by_role("treeitem").filter(has_text=text).first

    def unfold_to(self, text):
        """Opens folded rows until one with that text shows. A click is lost if the tree is redrawn under it."""
        click_folded = "side => side.querySelector('[aria-expanded=false] .monaco-tl-twistie')?.click()"
        wait_for(lambda: self.row(text).is_visible() or self.page.locator(".sidebar").evaluate(click_folded))

    def act_on(self, text, action):
        self.row(text).hover()
        self.row(text).get_by_role("button", name=action).click()

    def press(self, button):
        self.notifications.get_by_role("button", name=button, exact=True).click()

    def hover(self):
        self.command("Show or Focus Hover")
        return self.page.locator(".monaco-editor .monaco-hover:visible")

    def apply_first_quick_fix(self):
        self.page.keyboard.press("Escape")
        self.page.keyboard.press("Control+.")
        self.page.locator(".action-widget .monaco-list-row.action.focused").wait_for()
        self.page.keyboard.press("Enter")
        expect(self.page.locator(".tab.active.dirty")).to_be_visible()

    def save(self):
        self.page.keyboard.press("Control+s")
        expect(self.page.locator(".tab.active.dirty")).to_have_count(0)
