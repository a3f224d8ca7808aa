import os
import re
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import httpx2

from onceward import Onceward
from onceward.types import TerminalArgs

Value = TypeVar("Value")

# A command that has its effect, says so, and then runs until Desktop.release.
HELD = "echo ran >>effects; echo started; until [ -e released ]; do sleep 0.05; done; echo finished"


def shell(command: str) -> TerminalArgs:
    return {"operation": "run", "args": {"command": command}}


def eventually(read: Callable[[], Value | None]) -> Value:
    """Return the first value that is true. It is for what the API has no way to wait for."""
    end = time.monotonic() + 60
    while not (value := read()):
        assert time.monotonic() < end, "it did not happen"
        time.sleep(0.02)
    return value


class Process:
    def __init__(self, home: Path, cwd: Path, *args: str, ready: str) -> None:
        """Start the binary, and keep in `said` what the pattern `ready` finds in its log."""
        no_bus = f"unix:path={home}/no-bus"  # so a desktop leaves this computer's notifications and sleep alone
        env = {"HOME": str(home), "PATH": os.environ["PATH"]}
        env |= {"DBUS_SESSION_BUS_ADDRESS": no_bus, "DBUS_SYSTEM_BUS_ADDRESS": no_bus}
        log = home / f"{args[0]}.log"
        with log.open("w") as out:
            command = [os.environ["ONCEWARD_BINARY"], *args]
            self._process = subprocess.Popen(command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, stderr=out)

        def said() -> re.Match[str] | None:
            assert self._process.poll() is None, log.read_text()
            return re.search(ready, log.read_text())

        try:
            self.said = eventually(said)[1]
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._process.kill()
        self._process.wait()


class Server(Process):
    key = "the-admin-key-of-the-python-tests-0123456789"

    def __init__(self, home: Path, *flags: str, listen: str = "127.0.0.1:0") -> None:
        home.mkdir(exist_ok=True)
        flags = ("--data", str(home / "data"), "--listen", listen, "--admin-key", self.key, *flags)
        super().__init__(home, home, "serve", *flags, ready=r'"url":"([^"]+)".*"serving"')
        self.url = self.said
        self.address = self.url.removeprefix("http://")


class Desktop(Process):
    def __init__(self, server: Server, user: str, home: Path, *flags: str) -> None:
        self.user, self.root = user, home / "root"
        self.root.mkdir()
        with Onceward(server.url, server.key) as client:
            flags = ("--server", server.url, "--pair", client.pair(user).code, "--state", str(home / "state"), *flags)
        super().__init__(home, self.root, "desktop", *flags, ready=r'"device":"([^"]+)".*"ready for calls"')
        self.id = self.said

    def effects(self) -> int:
        file = self.root / "effects"
        return file.read_text().count("ran") if file.exists() else 0

    def release(self) -> None:
        (self.root / "released").touch()


Forward = Callable[[], httpx2.Response]


class Network(httpx2.HTTPTransport):
    """A network that applies each of `faults` to one request."""

    def __init__(self) -> None:
        super().__init__()
        self.faults: list[Callable[[Forward], httpx2.Response]] = []
        self.requests: list[httpx2.Request] = []

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        self.requests.append(request)
        send = super().handle_request
        return self.faults.pop(0)(lambda: send(request)) if self.faults else send(request)


def lose_reply(forward: Forward) -> httpx2.Response:
    forward().close()
    raise httpx2.ReadError("the reply was lost")
