"""Headless Chromium, driven with the DevTools protocol over a pair of pipes."""

import base64
import json
import os
import select
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

from .process import TIMEOUT

FLAGS = ["--headless", "--remote-debugging-pipe", "--disable-gpu", "--disable-quic",
         "--no-first-run", "--disable-background-networking", "--disable-component-update",
         "--disable-sync", "--disable-dev-shm-usage", "--hide-scrollbars", "--no-proxy-server",
         "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
KEY_CODES = {"Tab": 9, "Enter": 13, "Escape": 27, "End": 35, "Home": 36, "ArrowLeft": 37,
             "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40}


class Browser:
    """One tab, for a `with` block. `errors` has its console errors, `requests` what it loaded."""

    def __init__(self, width=1200, height=900):
        program = os.environ.get("LFI_TEST_CHROMIUM") or shutil.which("chromium")
        if not program:
            raise AssertionError("there is no chromium on PATH or in LFI_TEST_CHROMIUM")
        self.errors, self.requests, self.unread = [], [], b""
        self.calls, self.session = 0, None
        self.profile = tempfile.TemporaryDirectory(prefix="lfi-browser-",
                                                   ignore_cleanup_errors=True)
        # Chromium will not start as root with its sandbox.
        flags = FLAGS + ["--no-sandbox"] * (os.geteuid() == 0)
        self.child = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh", program, *flags,
             f"--user-data-dir={self.profile.name}", "about:blank"],
            env={**os.environ, "HOME": self.profile.name}, start_new_session=True, bufsize=0,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **target, flatten=True)["sessionId"]
        for domain in ["Page", "Runtime", "Log", "Network"]:
            self.call(f"{domain}.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)
        self.resize(width, height)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        os.killpg(self.child.pid, signal.SIGKILL)
        with self.child, self.profile:
            pass

    def receive(self):
        while b"\0" not in self.unread:
            is_ready = select.select([self.child.stdout], [], [], TIMEOUT)[0]
            more = self.child.stdout.read(1 << 20) if is_ready else b""
            if not more:
                raise AssertionError("the browser has ended, or does not answer")
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        self.note(message.get("method"), message.get("params"))
        return message

    def note(self, event, details):
        if event == "Runtime.exceptionThrown":
            self.errors.append(details["exceptionDetails"])
        elif event == "Runtime.consoleAPICalled" and details["type"] in ["error", "assert"]:
            self.errors.append(details["args"])
        elif event == "Log.entryAdded" and details["entry"]["level"] == "error":
            self.errors.append(details["entry"])
        elif event == "Network.requestWillBeSent":
            self.requests.append(details["request"]["url"])

    def call(self, method, **parameters):
        self.calls += 1
        request = {"id": self.calls, "method": method, "params": parameters}
        request.update({"sessionId": self.session} if self.session else {})
        self.child.stdin.write(json.dumps(request).encode() + b"\0")
        while (answer := self.receive()).get("id") != self.calls:
            pass
        if "error" in answer:
            raise AssertionError(f"{method}: {answer['error']}")
        return answer["result"]

    def evaluate(self, script):
        """The value of the last expression, which is awaited if it is a promise."""
        answer = self.call("Runtime.evaluate", expression=script, returnByValue=True,
                           awaitPromise=True)
        if "exceptionDetails" in answer:
            raise AssertionError(f"{script}: {answer['exceptionDetails']}")
        return answer["result"].get("value")

    def wait_for(self, script):
        deadline = time.monotonic() + TIMEOUT
        while not (value := self.evaluate(script)):
            if time.monotonic() > deadline:
                raise AssertionError(f"gave up waiting for {script}; errors: {self.errors}")
            time.sleep(0.05)
        return value

    def settle(self):
        """Until all that was asked for has been drawn."""
        self.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")

    def open(self, where):
        """A Path, or a URL."""
        self.call("Page.navigate", url=where.as_uri() if isinstance(where, Path) else where)
        self.wait_for("location.href != 'about:blank' && document.readyState == 'complete'")
        self.settle()

    def texts(self, selector):
        """Of the elements that can be seen."""
        return self.evaluate(f"[...document.querySelectorAll({json.dumps(selector)})]"
                             ".filter(e => e.checkVisibility()).map(e => e.innerText)")

    def resize(self, width, height, scale=1):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height,
                  deviceScaleFactor=scale, mobile=False)

    def emulate(self, scheme="light", media="screen"):
        self.call("Emulation.setEmulatedMedia", media=media,
                  features=[{"name": "prefers-color-scheme", "value": scheme}])
        self.settle()

    def press(self, *keys):
        for key in keys:
            event = {"key": key, "windowsVirtualKeyCode": KEY_CODES[key]}
            self.call("Input.dispatchKeyEvent", type="keyDown", **event,
                      text="\r" * (key == "Enter"))
            self.call("Input.dispatchKeyEvent", type="keyUp", **event)
        self.settle()

    def point(self, selector, across=0.5, down=0.5, click=False):
        """Moves the mouse to that part of the element."""
        box = self.evaluate(f"{{const e = document.querySelector({json.dumps(selector)});"
                            "e.scrollIntoView({block: 'center'});"
                            "e.getBoundingClientRect().toJSON()}")
        place = {"x": box["x"] + box["width"] * across, "y": box["y"] + box["height"] * down}
        self.call("Input.dispatchMouseEvent", type="mouseMoved", **place)
        for kind in ["mousePressed", "mouseReleased"] * click:
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **place)
        self.settle()

    def screenshot(self, path, whole=True):
        """Of the whole page, or of what is in view."""
        size = self.call("Page.getLayoutMetrics")["cssContentSize"]
        area = {"clip": {**size, "scale": 1}, "captureBeyondViewport": True} if whole else {}
        picture = self.call("Page.captureScreenshot", **area)["data"]
        Path(path).write_bytes(base64.b64decode(picture))
