"""No sandbox can use up the gate, or send names out without end."""

import hashlib
import os
from contextlib import ExitStack

from fixtures import days_ago
from harness.places import from_address, verdict
from harness.waiting import eventually
from harness.wire import listing_path

STOP = (429, "quota", "stop", None)


def with_quota(gate, *quotas):
    return gate.create_sandbox(*(word for quota in quotas for word in ("--quota", quota)))


def test_requests_are_limited_for_each_sandbox_and_few_refusals_are_logged(gate):
    gate.configure(max_sandbox_requests=3, quota_window="3d")
    greedy = gate.create_sandbox()
    assert [greedy.get(path).status for path in ("/npm/-/ping", "/-/why", "/nowhere")] == [200, 200, 404]
    *outcome, wait = verdict(greedy.get("/-/check?package=npm:tiny-pad"))
    assert outcome == [429, "quota", "wait"]
    assert 86_000 < int(wait) <= 86_401
    assert {greedy.get("/npm/-/ping").status for _ in range(30)} == {429}
    assert [entry["rule"] for entry in greedy.entries("refuse")] == ["quota"] * 10
    assert gate.get("/npm/-/ping").status == 200

    greedy.headers["Authorization"] = (
        "Bearer " + gate.json("sandbox", "update", greedy.id, "--new-token")["token"]
    )
    assert greedy.get("/npm/-/ping").status == 429
    assert gate.json("sandbox", "update", greedy.id, "--quota", "requests=4")["quotas"] == {"requests": 4}
    assert [greedy.get("/npm/-/ping").status for _ in range(2)] == [200, 429]
    assert gate.log.verified("update")[-1]["quotas"] == {"requests": 4}


def test_downloads_and_bytes_stop_at_their_quotas(registry, gate):
    gate.configure(quota_window=0)
    for name in ("large", "larger"):
        registry.npm(name, files={"noise.bin": os.urandom(100_000)})
    fetching = with_quota(gate, "fetched_bytes=50kB")
    assert verdict(fetching.download("npm", "large")) == STOP
    assert verdict(fetching.download("npm", "larger")) == STOP
    assert not registry.was_asked_about("larger")
    assert gate.download("npm", "large").status == fetching.download("npm", "large").status == 200

    for sandbox in (with_quota(gate, "downloads=2"), with_quota(gate, "bytes=150kB")):
        pending = [sandbox.send("/npm/large/-/large-1.0.0.tgz") for _ in range(8)]
        assert sorted(request.reply().status for request in pending) == [200] * 2 + [429] * 6
        assert len(sandbox.entries("deliver")) == 2
        assert verdict(sandbox.download("npm", "large")) == STOP


def test_unknown_names_stay_inside_past_the_quota(registry, gate, ecosystem, publish, needs):
    gate.configure(max_sandbox_unknown_names=3)
    real = [f"real-{number}" for number in range(8)]
    for name in real:
        publish(name)
    pending = [gate.send(listing_path(ecosystem, name)) for name in real]
    assert {request.reply().status for request in pending} == {200}

    secrets = [f"secret-{letter}" for letter in "abcdefghijkl"]
    pending = [gate.send(listing_path(ecosystem, name)) for name in secrets]
    assert sorted(request.reply().status for request in pending) == [404] * 3 + [429] * 9
    assert sum(map(registry.was_asked_about, secrets)) == 3
    assert verdict(gate.download(ecosystem, "leak-one")) == STOP
    assert verdict(gate.get(f"/-/check?package={ecosystem}:leak-two")) == STOP
    assert not registry.was_asked_about("leak")

    publish("new-dependency")
    publish("real-0", {"2.0.0": days_ago(90)}, **needs("new-dependency"))
    assert gate.download(ecosystem, "real-0", "2.0.0").status == 200
    assert gate.create_sandbox().listing(ecosystem, "leak-one").status == 404


def test_idle_connections_make_way_for_others(gate):
    gate.configure(max_connections=80, max_sandbox_connections=100)
    hog, small = gate.create_sandbox(), with_quota(gate, "connections=1")
    with from_address(gate, "127.0.0.1") as kept, ExitStack() as idlers:
        assert kept.get("/npm/-/ping", small.headers).headers["Connection"] != "close"
        assert small.get("/npm/-/ping").headers["Connection"] == "close"
        for _ in range(90):
            assert idlers.enter_context(from_address(gate, "127.0.0.1")).who(hog.headers) == hog.id
        assert gate.get("/npm/-/ping").status == 200
        idlers.close()
        for _ in range(150):
            idlers.enter_context(from_address(gate, "127.0.0.1"))
        assert gate.get("/npm/-/ping").status == 200
        assert kept.who(small.headers) == small.id


def test_one_sandbox_leaves_fetches_and_checks_to_others(registry, gate):
    registry.npm("tiny-pad")
    hog = gate.create_sandbox()
    holds = [registry.hold(registry.npm(f"slow-{number}").path) for number in range(140)]
    pending = [hog.send(f"/-/check?package=npm:slow-{number}") for number in range(9)]
    pending += [hog.send(f"/npm/slow-{number}") for number in range(len(holds))]
    eventually(lambda: len(registry.requests) >= 128)
    assert gate.get("/-/check?package=npm:tiny-pad").status == 200
    hog.close()
    assert {request.reply().status for request in pending} == {401}
    for hold in holds:
        hold.release()


def test_a_walk_that_one_sandboxs_quota_cuts_short_is_not_shared(registry, gate):
    gate.use_profile(install_scripts="strip")
    hold = registry.hold(registry.npm("slow").path)
    package = registry.npm("tiny-pad", scripts={"postinstall": "echo hello"}, dependencies={"slow": "1.0.0"})
    other, spent = gate.create_sandbox(), with_quota(gate, "fetched_bytes=1")
    first = spent.send("/npm/tiny-pad")
    hold.wait_until_reached()
    joined = other.send("/npm/tiny-pad")
    assert other.get("/-/why").status == 200
    assert not any(request.path == package["1.0.0"].path for request in registry.requests)
    hold.release()
    assert first.reply().status == 200
    listed = joined.reply().json["versions"]["1.0.0"]["dist"]["shasum"]
    assert listed == hashlib.sha1(other.download("npm", "tiny-pad").body).hexdigest()
