"""The system's Firefox, driven through its built-in Marionette protocol.

Playwright opens every window with a command that Firefox ESR does not know.
"""

import json
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

import pytest

ENTER, SPACE, TAB, PAGE_DOWN = "\ue006", " ", "\ue004", "\ue00f"
LEFT, UP, RIGHT, DOWN = "\ue012", "\ue013", "\ue014", "\ue015"
_WAIT_S = 60
# Any free port, no name lookups for Firefox's own services, and few processes.
_PREFERENCES = {
    "marionette.port": 0,
    "network.dns.disabled": True,
    "fission.autostart": False,
    "dom.ipc.processPrelaunch.enabled": False,
}


class Firefox:
    def __init__(self, stream):
        self._stream = stream
        self._read()  # the greeting
        self.send("NewSession", timeouts={"implicit": _WAIT_S * 1000})

    def _read(self):
        length = b"".join(iter(lambda: self._stream.read(1) or b":", b":"))
        return json.loads(self._stream.read(int(length)))

    def send(self, command, **parameters):
        body = json.dumps([0, 0, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%s" % (len(body), body))
        self._stream.flush()
        *_, error, result = self._read()
        assert not error, f"{command} {parameters}: {error['message']}"
        return result and result.get("value")

    def find(self, selector):
        """Waits for the element, and returns its id."""
        (found,) = self.send("FindElement", using="css selector", value=selector).values()
        return found

    def click(self, selector):
        self.send("ElementClick", id=self.find(selector))

    def text(self, selector):
        return self.send("GetElementText", id=self.find(selector))

    def evaluate(self, expression):
        return self.send("ExecuteScript", script=f"return {expression}", args=[])

    def type(self, keys):
        strokes = [{"type": way, "value": key} for key in keys for way in ("keyDown", "keyUp")]
        self.send("PerformActions", actions=[{"type": "key", "id": "keys", "actions": strokes}])


@contextmanager
def open_firefox(profile):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if program is None:
        pytest.skip("needs Firefox on PATH")
    lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in _PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command) as process:
        try:
            port, deadline = profile / "MarionetteActivePort", time.monotonic() + _WAIT_S
            while not (port.exists() and port.read_text()):
                assert process.poll() is None and time.monotonic() < deadline, "Firefox is not up"
                time.sleep(0.05)
            address = ("127.0.0.1", int(port.read_text()))
            with socket.create_connection(address, 2 * _WAIT_S) as line, line.makefile("rwb") as io:
                yield Firefox(io)
        finally:
            process.terminate()
