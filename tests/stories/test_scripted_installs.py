"""With scripts switched on in every client, what runs without the gate never runs under strip or deny."""

import pytest

from fixtures import days_ago
from fixtures.distributions import touching
from harness.routes import npm_routes, python_routes
from harness.scripted_clients import NodeClient, PythonClient
from harness.waiting import eventually

LIFECYCLE = {"by-preinstall", "by-install", "by-postinstall", "by-install-over-gyp"}
ON_EVERY_NODE_CLIENT = LIFECYCLE | {"by-other-root", "by-second-manifest", "by-gyp"}
ON_EVERY_PYTHON = {"by-pth", "by-purelib", "by-platlib", "by-data", "by-carriage-return", "by-sdist"}
RUNS_WITHOUT_THE_GATE = {
    "npm": ON_EVERY_NODE_CLIENT | {"by-listing", "by-bundle", "by-shrinkwrap"},
    "pnpm": ON_EVERY_NODE_CLIENT | {"by-tarball", "by-disowned-gyp"},
    "yarn-1": ON_EVERY_NODE_CLIENT | {"by-tarball", "by-disowned-gyp"},
    "berry": ON_EVERY_NODE_CLIENT | {"by-tarball", "by-disowned-gyp"},
    "bun": ON_EVERY_NODE_CLIENT | {"by-tarball"},
    "pip": ON_EVERY_PYTHON,
    "uv": ON_EVERY_PYTHON,
}
ON_SOME_PYTHONS = {"by-bom", "by-form-feed", "by-line-separator", "by-space", "by-start", "by-sitecustomize"}
"""Whether these run depends on the interpreter, so the stories also look for their code on disk."""
CANNOT_BE_STRIPPED = {"by-second-manifest", "by-sdist"}
NEWEST = {"2.0.0": days_ago(300)}


@pytest.fixture(params=RUNS_WITHOUT_THE_GATE)
def client(request, machine):
    return (NodeClient if request.param in NodeClient.NAMES else PythonClient)(request.param, machine)


def start_up_files(install):
    """The packages whose code lies where Python looks when it starts."""
    site = next(install.project.glob(".venv/lib/*/site-packages"), install.project)
    files = [*site.glob("by_*.pth"), *site.glob("*.start"), *site.glob("sitecustomize.py")]
    return {"by-" + file.stem.removeprefix("by_").replace("_", "-") for file in files}


def installed(install, wanted):
    """The versions of an install that ran nothing and left nothing to run."""
    assert (install.ran, start_up_files(install)) == (set(), set())
    return {name: version for name, version in install.versions.items() if name in wanted}


def test_no_route_runs_under_strip_or_deny(registry, elsewhere, gate, client):
    if isinstance(client, NodeClient):
        routes = npm_routes(registry, elsewhere, client.markers)
        client.group = "optionalDependencies"
    else:
        routes = python_routes(registry, client.markers)
    wanted = dict.fromkeys(sorted(routes), ">=1.0.0")
    unguarded = client.install(registry, wanted)
    assert unguarded.ran - ON_SOME_PYTHONS == RUNS_WITHOUT_THE_GATE[client.name]
    assert start_up_files(unguarded) >= routes & ON_SOME_PYTHONS
    strays = len(elsewhere.requests)

    gate.use_profile(install_scripts="strip")
    stripped = client.install(gate, wanted)
    versions = {name: "1.0.0" if name in CANNOT_BE_STRIPPED else "1.0.1" for name in routes}
    assert installed(stripped, wanted) == versions
    gate.start_afresh()
    assert installed(client.install(gate, wanted, stripped.lock), wanted) == versions
    pinned = installed(client.install(gate, wanted, unguarded.lock, expect=None), wanted)
    assert pinned.keys() <= {"by-listing"}  # Its tarball needs no change.

    gate.use_profile(install_scripts="deny")
    gate.start_afresh()
    assert installed(client.install(gate, wanted, unguarded.lock, expect=None), wanted) == {}
    assert {entry.rule for entry in gate.log.entries("refuse")} & {"install-script"}
    assert not any("install_code" in entry for entry in gate.log.entries("deliver"))
    gate.start_afresh()
    assert installed(client.install(gate, wanted), wanted) == dict.fromkeys(routes, "1.0.0")
    assert elsewhere.requests[strays:] == []


@pytest.mark.parametrize("client", NodeClient.NAMES, indirect=True)
def test_an_older_release_that_is_listed_without_a_hash_installs_and_locks(registry, gate, client):
    wanted = {"ranged": "^1.0.0", "exact": "1.0.0"}
    versions = {"1.0.0": days_ago(400), "1.1.0": days_ago(350), **NEWEST}
    gate.use_profile(install_scripts="strip")
    for name in wanted:
        registry.npm(name, versions, scripts={"postinstall": f"touch {client.markers / name}"})
        listed = gate.nobody.packument(name)["versions"]
        assert not any(
            listed[v]["dist"].get(key) for v in ("1.0.0", "1.1.0") for key in ("integrity", "shasum")
        )
    if client.name == "yarn-1":  # It takes no file without a hash, but its attempt has the copies made.
        installed(client.install(gate, wanted, expect=1), wanted)
        eventually(lambda: len(gate.log.entries("deliver")) >= len(wanted))
    fresh = client.install(gate, wanted)
    assert installed(fresh, wanted) == {"ranged": "1.1.0", "exact": "1.0.0"}
    gate.start_afresh()
    assert installed(client.install(gate, wanted, fresh.lock), wanted) == installed(fresh, wanted)


def test_an_older_release_with_hidden_code_installs_at_the_second_try(registry, gate, client):
    marker = client.markers / "by-surprise"
    if isinstance(client, NodeClient):
        registry.npm("by-surprise", packed={"scripts": {"postinstall": f"touch {marker}"}})
        registry.npm("by-surprise", NEWEST)
    else:
        registry.pypi("by-surprise", files={"by_surprise.pth": touching(marker)})
        registry.pypi("by-surprise", NEWEST)
    wanted = {"by-surprise": "<2"}
    gate.use_profile(install_scripts="strip")
    installed(client.install(gate, wanted, expect=None), wanted)
    (refusal,) = gate.log.entries("refuse")
    assert "retry the install" in refusal.error
    assert installed(client.install(gate, wanted), wanted) == {"by-surprise": "1.0.0"}


def test_npm_says_at_once_why_a_lockfile_with_the_original_hash_cannot_install(
    registry, gate, npm, unguarded_npm, machine
):
    registry.npm("tiny-pad", scripts={"postinstall": "exit 0"})
    unguarded_npm("install", "tiny-pad", "--package-lock-only")
    gate.use_profile(install_scripts="strip")
    output = npm.ci("--replace-registry-host=always", expect=1).output
    assert "cannot have the hash that the lockfile" in output
    assert "waive npm tiny-pad" in output
    assert "EINTEGRITY" not in output
    assert [entry.kind for entry in gate.sandbox.entries()][1:] == ["refuse"]
