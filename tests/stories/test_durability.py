"""Crashes, full disks, shutdowns and crowds: no delivery goes unlogged and the log stays valid."""

import http.client
import resource
import signal
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from types import SimpleNamespace

import pytest

from harness.clients import components
from harness.gate import FETCH
from harness.log import merkle_root
from harness.waiting import eventually
from harness.wire import Caller, file_path

TARBALL = file_path("npm", "tiny-pad")


def pinned(sandbox):
    """A caller that keeps to the gate now running, and never starts another."""
    return Caller(SimpleNamespace(url=sandbox.gate.url), sandbox.headers)


@contextmanager
def full_disk(gate):
    """With a limit of zero on file sizes, every write to a file fails."""
    pid = gate.server.process.pid
    soft, hard = resource.prlimit(pid, resource.RLIMIT_FSIZE)
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (0, hard))
    try:
        yield
    finally:
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (soft, hard))


def test_after_kill_9_under_load_every_completed_download_is_in_the_log(registry, gate):
    names = [f"pad{n}" for n in range(16)]
    caller = pinned(gate.sandbox)
    completed = []

    def download_until_killed(name):
        content = registry.npm(name)["1.0.0"].content
        with suppress(OSError, http.client.HTTPException):
            while caller.download("npm", name).body == content:
                completed.append(f"pkg:npm/{name}@1.0.0")

    with ThreadPoolExecutor(len(names)) as pool:
        pool.map(download_until_killed, names)
        try:
            eventually(lambda: len(completed) >= 500)
        finally:
            gate.kill()

    logged = Counter(entry.package for entry in gate.log.verified("deliver"))
    assert not Counter(completed) - logged
    assert gate.download("npm", "pad0").status == 200
    gate.cli("log", "verify")
    gate.cli("cache", "verify")


def test_a_kill_in_the_middle_of_a_fetch_leaves_no_half_file(registry, gate):
    release = registry.npm("tiny-pad")["1.0.0"]
    hold = registry.hold(release.path)
    pending = gate.send(TARBALL)
    hold.wait_until_reached()
    gate.kill()
    with pytest.raises(ConnectionError):
        pending.reply()
    hold.release()
    assert gate.json("cache", "stats")["files"] == 0
    assert gate.download("npm", "tiny-pad").body == release.content


def test_several_runs_and_a_serve_share_one_valid_log(registry, gate):
    def run(n):
        paths = [TARBALL, file_path("npm", f"pad{n}")] * 20
        return gate.run(*FETCH, *paths, flags=["--id", f"run-{n}"], sbom=f"{n}.json")

    for name in ("tiny-pad", "pad0", "pad1", "pad2", "pad3"):
        registry.npm(name)
    served = [gate.get(TARBALL).status]
    with ThreadPoolExecutor(4) as pool:
        runs = [pool.submit(run, n) for n in range(4)]
        while not all(each.done() for each in runs):
            served.append(gate.get(TARBALL).status)

    assert set(served) == {200}
    for n, each in enumerate(runs):
        assert components(each.result().sbom) == [f"pkg:npm/pad{n}@1.0.0", "pkg:npm/tiny-pad@1.0.0"]
    deliveries = Counter(entry.sandbox for entry in gate.log.verified("deliver"))
    assert deliveries == {"story": len(served)} | {f"run-{n}": 40 for n in range(4)}
    assert gate.log.head()[1] == merkle_root(gate.log.leaves())


def test_runs_that_start_together_on_an_empty_data_folder_agree_on_one_log(gate):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda n: gate.run("true", sbom=f"{n}.json"), range(6)))
    assert len(gate.log.verified("close")) == 6


@pytest.mark.sqlite
def test_a_full_disk_refuses_deliveries_and_leaves_the_log_valid(registry, gate):
    gate.configure(max_sandbox_downloads=2, quota_window=0)  # those that fail do not count
    registry.npm("tiny-pad")
    assert gate.get(TARBALL).status == 200
    with full_disk(gate):
        assert {gate.get(TARBALL).outcome for _ in range(3)} == {(503, None)}
        assert len(gate.log.verified("deliver")) == 1
    assert gate.get(TARBALL).status == 200
    assert [entry.seq for entry in gate.log.verified("deliver")] == [2, 3]


def test_a_full_disk_caches_no_half_file(registry, gate):
    release = registry.npm("tiny-pad")["1.0.0"]
    gate.packument("tiny-pad")
    with full_disk(gate):
        assert gate.get(TARBALL).outcome == (503, None)
    gate.cli("cache", "verify")
    assert gate.get(TARBALL).body == release.content


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT], ids=lambda number: number.name)
def test_a_stopping_gate_finishes_what_it_began(registry, gate, stop):
    def is_draining():
        try:
            return gate.nobody.send("/-/health", timeout=2).reply().status != 200
        except OSError:
            return True

    release = registry.npm("tiny-pad")["1.0.0"]
    hold = registry.hold(release.path)
    pending = gate.send(TARBALL)
    hold.wait_until_reached()
    gate.signal(stop)
    eventually(is_draining)
    hold.release()
    assert pending.reply().body == release.content
    gate.wait(expect=0)
    assert len(gate.log.verified("deliver")) == 1


def test_draining_does_not_wait_for_ever(registry, gate):
    gate.configure(drain_timeout="200ms", upstream_timeout="1h")
    hold = registry.hold(registry.npm("tiny-pad")["1.0.0"].path)
    pending = gate.send(TARBALL)
    hold.wait_until_reached()
    gate.stop()
    with suppress(ConnectionError):
        assert pending.reply().status >= 500
    assert gate.log.verified("deliver") == []


def test_draining_does_not_wait_for_idle_connections(gate):
    gate.configure(drain_timeout="1h")
    idle = gate.nobody.send("/-/health")
    assert gate.nobody.get("/-/health").status == 200
    gate.signal(signal.SIGTERM)
    gate.wait(expect=0)
    with suppress(ConnectionError):
        idle.reply()
