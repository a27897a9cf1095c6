"""The two servers, each in a folder of its own and for the length of a `with`."""

import json
import os
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from string import Template
from threading import Event, Thread

from fixtures import Registry

from . import BenchError

PATIENCE_S = 30
SAMPLE_S = 0.005


def note_peaks(pid: int, peaks: dict[int, int]) -> None:
    """The kernel's high-water marks of a process and its children, while they last."""
    with suppress(OSError, IndexError):
        peaks[pid] = int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) * 1024
        for of_thread in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in of_thread.read_text().split():
                note_peaks(int(child), peaks)


@contextmanager
def _running(command: list[str], log: Path, is_ready: Callable[[], bool]) -> Iterator[int]:
    """Gives its process id."""
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as process:
        try:
            deadline = time.monotonic() + PATIENCE_S
            while not is_ready():
                if process.poll() is not None or time.monotonic() > deadline:
                    raise BenchError(f"{command[0]} did not start:\n{log.read_text()}")
                time.sleep(0.02)
            yield process.pid
        finally:
            process.terminate()
    if process.returncode != 0:
        raise BenchError(f"{command[0]} ended with {process.returncode}:\n{log.read_text()[-2000:]}")


@contextmanager
def nginx(folder: Path, registry: Registry) -> Iterator[str]:
    """Gives its URL."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    folder.mkdir()
    # Root's workers would otherwise become a user who may not reach the folder.
    user = "user root;" if os.geteuid() == 0 else ""
    template = Template(Path(__file__).with_name("nginx.conf").read_text())
    (folder / "nginx.conf").write_text(template.substitute(user=user, port=port, origin=registry.origin))
    command = ["nginx", "-p", str(folder), "-c", "nginx.conf"]
    with _running(command, folder / "log", (folder / "nginx.pid").exists):
        yield f"http://127.0.0.1:{port}"


class Sandgate:
    """A gate with its default profile, and its default settings but for `more`, which is YAML."""

    def __init__(self, binary: Path, folder: Path, registry: Registry, more: str = "") -> None:
        folder.mkdir()
        self._binary = binary
        self.folder = folder
        self._pid = 0
        self.admin_url = ""
        settings = f"npm_upstream: {registry.npm_url}\npypi_upstream: {registry.pypi_url}\n"
        (folder / "sandgate.yaml").write_text(settings + more)

    def command(self, *words: str) -> list[str]:
        places = ["--data", str(self.folder / "data"), "--config", str(self.folder / "sandgate.yaml")]
        return [str(self._binary), *words, *places]

    def create_token(self) -> str:
        created = subprocess.check_output(self.command("sandbox", "create", "--json"))
        return str(json.loads(created)["token"])

    @contextmanager
    def serving(self) -> Iterator[str]:
        """Gives its URL."""
        log = self.folder / "log"

        def listening() -> str:
            whole_lines = log.read_text().split("\n")[:-1]
            return next((line for line in whole_lines if '"listening"' in line), "")

        command = self.command("serve", "--listen", "127.0.0.1:0", "--admin-listen", "127.0.0.1:0")
        with _running(command, log, lambda: bool(listening())) as self._pid:
            self.admin_url = json.loads(listening())["admin_url"]
            yield json.loads(listening())["url"]

    @contextmanager
    def watching_memory(self, sample_s: float = SAMPLE_S) -> Iterator[dict[int, int]]:
        """Gives the peaks by process, its own first. A child that lives for a moment may be missed."""
        peaks: dict[int, int] = {}
        done = Event()

        def watch() -> None:
            while not done.wait(sample_s):
                note_peaks(self._pid, peaks)

        watcher = Thread(target=watch)
        watcher.start()
        try:
            yield peaks
        finally:
            done.set()
            watcher.join()
            note_peaks(self._pid, peaks)

    def processor_seconds(self) -> float:
        """What it has used since it began serving."""
        user, system = Path(f"/proc/{self._pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def verified_deliveries(self) -> int:
        subprocess.run(self.command("log", "verify"), check=True, stdout=subprocess.DEVNULL)
        with subprocess.Popen(self.command("log", "show", "--json"), stdout=subprocess.PIPE) as show:
            return sum(json.loads(line)["kind"] == "deliver" for line in show.stdout or ())
