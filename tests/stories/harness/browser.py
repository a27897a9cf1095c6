"""Real Chromium, driven through its debugging pipe: keys and clicks arrive as a person's do."""

import base64
import fcntl
import json
import os
import re
import select
import shutil
import subprocess
from itertools import count

from .machine import missing_tool
from .waiting import DEADLINE_S, eventually

PROGRAMS = ("chromium", "chromium-browser", "google-chrome")
FLAGS = (
    "--headless",
    "--remote-debugging-pipe",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-extensions",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--hide-scrollbars",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)
KEY_CODES = {"Tab": 9, "Enter": 13, "Escape": 27, "End": 35, "Home": 36}
KEY_CODES |= {"ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40}
CONTROLS = "a[href], button, summary, label"
NAME_OF = "(e => (e.ariaLabel ?? (e.labels?.[0] ?? e).innerText).replace(/\\s+/g, ' ').trim())"
FOLLOW_HASH = (
    "seenHash = location.hash; addEventListener('hashchange', e => seenHash = new URL(e.newURL).hash)"
)
IS_AT_REST = """window.seenHash === location.hash && !!document.querySelector('main')
    && !document.querySelector('[aria-busy], dialog:not([open])')"""


def _pipe():
    """Its ends are clear of 3 and 4, where Chromium wants them."""
    low = os.pipe()
    high = [fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, 10) for end in low]
    for end in low:
        os.close(end)
    return high


class Browser:
    def __init__(self, folder):
        program = next(filter(None, map(shutil.which, PROGRAMS)), None)
        if not program:
            missing_tool("Chromium is not installed; scripts/install-clients installs it")
        (its_input, self._output), (self._input, its_output) = _pipe(), _pipe()
        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        self._log = folder / "chromium.log"
        with self._log.open("w") as log:
            self._process = subprocess.Popen(
                [
                    *("bash", "-c", f'exec "$@" 3<&{its_input} 4>&{its_output}', "bash", program),
                    *(*FLAGS, *as_root, f"--user-data-dir={folder / 'profile'}"),
                ],
                pass_fds=(its_input, its_output),
                env={"PATH": os.environ["PATH"], "HOME": str(folder)},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        os.close(its_input)
        os.close(its_output)
        self._numbers = count(1)
        self._unread = b""
        self.events = []

    def _receive(self):
        while b"\0" not in self._unread:
            assert select.select([self._input], [], [], DEADLINE_S)[0], "Chromium does not answer"
            chunk = os.read(self._input, 1 << 20)
            assert chunk, f"Chromium has ended:\n{self._log.read_text()}"
            self._unread += chunk
        message, _, self._unread = self._unread.partition(b"\0")
        return json.loads(message)

    def call(self, method, session=None, /, **params):
        request = {"id": next(self._numbers), "method": method, "params": params}
        os.write(
            self._output, json.dumps(request | ({"sessionId": session} if session else {})).encode() + b"\0"
        )
        while (message := self._receive()).get("id") != request["id"]:
            self.events.append(message)
        assert "error" not in message, (method, message)
        return message["result"]

    def close(self):
        """Chromium ends when its pipe does."""
        os.close(self._output)
        try:
            self._process.wait(DEADLINE_S)
        finally:
            self._process.kill()
            os.close(self._input)


class Tab:
    """The console of a gate, with cookies of its own. Each action returns once the page has come to rest."""

    def __init__(self, browser, gate):
        self._browser, self._origin = browser, gate.admin_url
        self._downloads = gate.machine.folder("downloads")
        self._context = browser.call("Target.createBrowserContext")
        target = browser.call("Target.createTarget", url="about:blank", **self._context)
        self._session = browser.call("Target.attachToTarget", flatten=True, **target)["sessionId"]
        saving = {"behavior": "allow", "downloadPath": str(self._downloads), "eventsEnabled": True}
        browser.call("Browser.setDownloadBehavior", **saving, **self._context)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        self.call("Page.addScriptToEvaluateOnNewDocument", source=FOLLOW_HASH)
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)
        self.resize(1360, 900)
        self.reload()

    def call(self, method, /, **params):
        return self._browser.call(method, self._session, **params)

    def js(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def _rest(self):
        eventually(lambda: self.js(IS_AT_REST) or self.check())
        return self

    def _events(self, method):
        mine = (event for event in self._browser.events if event.get("sessionId") == self._session)
        return [event["params"] for event in mine if event["method"] == method]

    def check(self):
        """No script failed or logged, no policy was violated, and no other origin was asked."""
        assert not self._events("Runtime.exceptionThrown") + self._events("Runtime.consoleAPICalled")
        for entry in (event["entry"] for event in self._events("Log.entryAdded")):
            is_answer = entry["source"] == "network" and re.search("/(api/v1/|session$)", entry["url"])
            assert is_answer or entry["level"] == "verbose", entry  # The page itself shows the API's errors.
        for event in self._events("Network.requestWillBeSent"):
            assert event["request"]["url"].removeprefix("blob:").startswith((f"{self._origin}/", "data:")), (
                event
            )

    def close(self):
        self.js("0")
        self._browser.call("Target.disposeBrowserContext", **self._context)
        self.check()

    def resize(self, width, height, scale=1):
        self.call(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=height,
            deviceScaleFactor=scale,
            mobile=False,
        )

    def prefer(self, scheme):
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])

    def screenshot(self):
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])

    def reload(self):
        self.call("Page.navigate", url="about:blank")
        self.call("Page.navigate", url=f"{self._origin}/")
        return self._rest()

    def sign_in(self, admin):
        self.type(admin.token).press("Enter")
        assert "Sign out" in self.controls, self.text()
        return self

    def open(self, route):
        self.js(f"location.hash = {json.dumps(route)}")
        return self._rest()

    def press(self, *keys):
        for key in keys:
            text = {"Enter": "\r"}.get(key, key if len(key) == 1 else "")
            stroke = {"key": key, "windowsVirtualKeyCode": KEY_CODES.get(key) or ord(key.upper())}
            self.call("Input.dispatchKeyEvent", type="keyDown", text=text, **stroke)
            self.call("Input.dispatchKeyEvent", type="keyUp", **stroke)
            self._rest()
        return self

    def type(self, text):
        self.call("Input.insertText", text=text)
        return self._rest()

    def _shown(self, selector):
        within = "(document.querySelector('dialog') ?? document)"
        return f"[...{within}.querySelectorAll({json.dumps(selector)})].filter(e => e.checkVisibility())"

    def click(self, name):
        """Clicks the first control of that name, or else the first whose name starts so."""
        names = self.controls
        matches = [n for n in names if n == name] + [n for n in names if n.startswith(name)]
        assert matches, f"no {name!r} among {names}"
        x, y = self.js(f"""{{
            const control = {self._shown(CONTROLS)}[{names.index(matches[0])}];
            control.scrollIntoView({{block: 'center'}});
            const box = control.getClientRects()[0];
            [box.x + 8, box.y + 8]
        }}""")
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)
        return self._rest()

    def download(self, name):
        """Clicks, and gives the file that is saved."""
        before = set(self._downloads.iterdir())
        self.click(name)
        return eventually(lambda: [p for p in set(self._downloads.iterdir()) - before if self._is_saved(p)])[
            0
        ]

    @staticmethod
    def _is_saved(path):
        return path.suffix != ".crdownload" and not path.name.startswith(".") and path.stat().st_size

    def texts(self, selector):
        return self.js(f"{self._shown(selector)}.map({NAME_OF})")

    def text(self, selector="main"):
        return self.js(f"document.querySelector({json.dumps(selector)}).innerText.replace(/\\s+/g, ' ')")

    @property
    def controls(self):
        return self.texts(CONTROLS)

    @property
    def rows(self):
        return self.texts("tbody tr")

    @property
    def focused(self):
        return self.js(f"{NAME_OF}(document.activeElement)")

    @property
    def background(self):
        return self.js("getComputedStyle(document.documentElement).backgroundColor")

    @property
    def route(self):
        return self.js("location.hash")
