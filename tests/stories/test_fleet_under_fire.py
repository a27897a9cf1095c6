"""Three gates behind nginx, while one is killed and PostgreSQL crashes."""

import http.client
import threading
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from types import SimpleNamespace

import pytest

from fixtures.balancer import balancer, nginx
from fixtures.postgres import free_port
from harness.clients import Npm, components
from harness.fleet import peer_of, start_postgres
from harness.machine import missing_tool
from harness.waiting import DEADLINE_S, eventually
from harness.wire import Caller, bearer

SANDBOXES = 200
PACKAGES = 40
DOWNLOADS_A_PHASE = 3 * SANDBOXES
BROKEN = (OSError, http.client.HTTPException)


@pytest.fixture
def fleet(gate, machine):
    if not nginx():
        missing_tool("nginx is not installed; scripts/install-clients installs it")
    with ExitStack() as stack:
        database, port = stack.enter_context(start_postgres()), free_port()
        gate.use_postgres(database)
        gate.configure(log_key=machine.root / "etc/log.key", public_url=f"http://127.0.0.1:{port}")
        gates = [peer_of(gate, f"gate-{n}") for n in range(3)]
        for one in gates:
            stack.callback(one.stop)
        url = stack.enter_context(balancer(machine.root / "nginx", port, [one.url for one in gates]))
        yield SimpleNamespace(database=database, gates=gates, url=url)


class Crowd:
    """Sandboxes that download without pause, and someone who notes each checkpoint that a gate shows."""

    def __init__(self, fleet, contents):
        self.completed = defaultdict(list)
        self.checkpoints = set()
        self.failures = Counter()
        self.done = threading.Event()
        self._fleet, self._contents = fleet, contents

    def download(self, number, sandbox):
        caller, names = Caller(self._fleet, bearer(sandbox["token"])), list(self._contents)
        while not self.done.is_set():
            name = names[(number + len(self.completed[sandbox["id"]])) % len(names)]
            outcome = "broken"
            with suppress(*BROKEN):
                reply = caller.download("npm", name)
                outcome = reply.status if reply.body != self._contents[name] else None
            if outcome:
                self.failures[outcome] += 1
                self.done.wait(0.2)  # As a client's retry does.
            else:
                self.completed[sandbox["id"]].append(f"pkg:npm/{name}@1.0.0")

    def watch(self, auditor):
        while not self.done.wait(0.05):
            with suppress(*BROKEN):
                if (reply := auditor.get("/log/checkpoint")).status == 200:
                    self.checkpoints.add(reply.body.decode())

    def goes_on(self):
        """Waits for more downloads, and for a checkpoint after them."""
        goal = self.total + DOWNLOADS_A_PHASE
        eventually(lambda: self.total >= goal)
        seen = len(self.checkpoints)
        eventually(lambda: len(self.checkpoints) > seen)

    @property
    def total(self):
        return sum(map(len, list(self.completed.values())))


def test_nothing_is_lost_and_the_log_never_forks(registry, gate, fleet, machine):
    contents = {f"pad{n}": registry.npm(f"pad{n}")["1.0.0"].content for n in range(PACKAGES)}
    admins = [one.admin(name=one.data.name) for one in fleet.gates]
    sandboxes = [admins[n % 3].ok("PUT", f"sandboxes/job-{n}") for n in range(SANDBOXES)]
    crowd = Crowd(fleet, contents)
    with ThreadPoolExecutor(SANDBOXES + len(admins)) as pool:
        work = [pool.submit(crowd.watch, admin.raw) for admin in admins]
        work += [pool.submit(crowd.download, *numbered) for numbered in enumerate(sandboxes)]
        try:
            crowd.goes_on()
            fleet.gates[0].kill()
            crowd.goes_on()
            fleet.database.crash()
            eventually(lambda: all(one.get("/-/health").status == 503 for one in fleet.gates[1:]))
            fleet.database.start()
            eventually(lambda: all(one.get("/-/health").status == 200 for one in fleet.gates[1:]))
            crowd.goes_on()
            eventually(lambda: all(crowd.completed[sandbox["id"]] for sandbox in sandboxes))
        finally:
            crowd.done.set()
    for future in work:
        future.result(DEADLINE_S)
    assert crowd.failures[503]
    assert crowd.failures.keys() <= {"broken", 502, 503}
    npm = Npm(machine, lambda: (f"{fleet.url}/npm/", gate.sandbox.token))
    assert npm.install("pad1", "pad2").versions == {"pad1": "1.0.0", "pad2": "1.0.0"}

    for number, name in enumerate(crowd.completed):
        admins[1 + number % 2].post(f"sandboxes/{name}/close")
        sbom = admins[2 - number % 2].call("GET", f"sandboxes/{name}/sbom").json
        assert set(crowd.completed[name]) <= set(components(sbom))
    logged = Counter((entry.sandbox, entry.package) for entry in gate.log.entries("deliver"))
    assert not Counter((name, purl) for name, purls in crowd.completed.items() for purl in purls) - logged

    saved = [machine.write(f"seen/{n}", text) for n, text in enumerate(crowd.checkpoints)]
    for one in fleet.gates:  # Each also holds the log to the last head that it had itself.
        one.cli("log", "verify", *(f"--checkpoint={path}" for path in saved))
    print(
        f"{crowd.total} downloads, {logged.total()} logged, {len(saved)} checkpoints, {dict(crowd.failures)}"
    )
