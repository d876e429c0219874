"""`allot dashboard`, and a real browser to open it in."""
import json
import os
import select
import shutil
import signal
import subprocess
import tempfile
import urllib.parse
from pathlib import Path

from harness.programs import BIN, ENVIRONMENT, eventually, need

# Chromium drops its requests when a network interface changes, as one does for each pod in the lab.
RELOAD_IF_BLANK = """document.readyState == 'complete' && location.protocol == 'http:' && performance.now() > 5000
    && !document.querySelector('main') && location.reload()"""


class Dashboard:
    """A run of `allot dashboard`. Use it with `with`. `opened` is the argument that it gives the user's browser."""

    def __init__(self, folder, *flags, env=None):
        self.folder = Path(tempfile.mkdtemp(dir=folder))
        browser = self.folder / "browser"
        browser.write_text(f'#!/bin/sh\necho "$@" >{self.folder}/opened\n')
        browser.chmod(0o755)
        env = {**ENVIRONMENT, "BROWSER": browser, "TMPDIR": self.folder, **(env or {})}
        with open(self.folder / "errors", "w") as errors:
            command = [BIN / "allot", "dashboard", *map(str, flags)]
            self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True, env=env)
        try:
            self.link = self.process.stdout.readline().strip()
            assert self.link, self.errors
            self.opened = eventually(lambda: (self.folder / "opened").read_text().strip(), 60)
        except BaseException:
            self.process.kill()
            self.process.communicate()
            raise
        self.url, fragment = self.link.split("/#")
        self.secret = urllib.parse.parse_qs(fragment.split("?")[1])["secret"][0]

    @property
    def errors(self):
        return (self.folder / "errors").read_text()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.send_signal(signal.SIGINT)
        try:
            self.process.communicate(timeout=60)
        finally:
            self.process.kill()
        assert self.process.returncode == 0, self.errors


class Browser:
    """Headless Chromium, driven over its debugging pipe. Use it with `with`."""

    def __init__(self, folder):
        program = os.environ.get("CHROMIUM") or shutil.which("chromium")
        need(program, "needs chromium")
        home = tempfile.mkdtemp(dir=folder)
        flags = "--headless --no-sandbox --no-first-run --no-proxy-server --disable-gpu --disable-background-networking"
        command = [program, *flags.split(), f"--user-data-dir={home}", "--window-size=1440,900"]
        command += ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--remote-debugging-pipe"]
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "browser", *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            env={**ENVIRONMENT, "HOME": home},
            start_new_session=True,
        )
        self.unread, self.calls, self.tab = b"", 0, {}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()

    def call(self, method, session=None, **params):
        self.calls += 1
        message = {"id": self.calls, "method": method, "params": params, **(session or {})}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        while True:
            while b"\0" not in self.unread:
                assert select.select([self.process.stdout], [], [], 300)[0], "Chromium doesn't answer"
                piece = self.process.stdout.read(1 << 16)
                assert piece, "Chromium has ended"
                self.unread += piece
            text, self.unread = self.unread.split(b"\0", 1)
            answer = json.loads(text)
            if answer.get("id") == self.calls:
                assert "error" not in answer, answer
                return answer["result"]

    def open(self, address):
        """Opens an address or a file in a new tab."""
        target = self.call("Target.createTarget", url=Path(address).as_uri() if address[0] == "/" else address)
        self.tab = {"sessionId": self.call("Target.attachToTarget", flatten=True, **target)["sessionId"]}

    def evaluate(self, expression):
        return self.call("Runtime.evaluate", self.tab, expression=expression, returnByValue=True)["result"].get("value")

    def go(self, view):
        self.evaluate(f"location.hash = {json.dumps(view)}")

    def await_text(self, *wanted):
        """The page's text, once it has loaded and holds all of `wanted`."""

        def text():
            self.evaluate(RELOAD_IF_BLANK)
            shown = self.evaluate("document.querySelector('main[aria-busy=false]') && document.body.innerText") or ""
            assert shown and all(each in shown for each in wanted), shown
            return shown

        return eventually(text, 180, 0.3)


def check_in_browser(folder, flags, views, env=None):
    """Opens `allot dashboard` as its user would. `views` says what each must show, as in {"/kills": ["hog"]}."""
    with Dashboard(folder, *flags, env=env) as dashboard, Browser(folder) as browser:
        browser.open(dashboard.opened)
        assert "Sign in" not in browser.await_text("Live")
        assert dashboard.secret not in browser.evaluate("location.href")
        for view, wanted in views.items():
            browser.go(view)
            browser.await_text(*wanted)
        return dashboard.errors
