"""A lost sandbox is rebuilt: from its SBOM, or as of a moment."""

import json

import pytest

from fixtures import days_ago, osv
from harness.clients import components

DELIVERED = (200, None)
ABSENT = (403, "not-allowlisted")
STARTUP = {"acme.pth": b"import os\n"}


def sealed(gate, sandbox, *flags):
    sandbox.close()
    path = gate.machine.root / f"{sandbox.id}.json"
    gate.cli("sbom", sandbox.id, "-o", path, *flags)
    return path


def replay_of(gate, *downloads, flags=()):
    lost = gate.create_sandbox(*flags)
    for download in downloads:
        assert lost.download(*download).outcome == DELIVERED
    return gate.create_sandbox("--replay", sealed(gate, lost))


def test_a_client_installs_the_same_tree_after_the_registry_has_moved_on(gate, publish, needs, installer):
    publish("tiny-pad")
    publish("app", **needs("tiny-pad>=1"))
    before = installer.install("app").versions
    lost = gate.sandbox
    publish("tiny-pad", {"1.1.0": days_ago(90)})
    publish("app", {"2.0.0": days_ago(90)}, **needs("tiny-pad>=1.1"))
    gate.sandbox = gate.create_sandbox("--replay", sealed(gate, lost))
    gate.cli("cache", "prune", "--all")
    gate.machine.execute("rm", "-rf", "node_modules", "package-lock.json")
    assert installer.install("app").versions == before == {"app": "1.0.0", "tiny-pad": "1.0.0"}
    assert components(gate.sandbox.sbom()) == components(lost.sbom())
    gate.log.verified()


@pytest.mark.parametrize("profile", ["default", "audit"])
def test_nothing_else_is_offered_or_asked_about(registry, gate, ecosystem, publish, profile):
    publish("tiny-pad", {"1.0.0": days_ago(400), "1.1.0": days_ago(90)})
    other = publish("acme-ui")
    gate.configure(profile=profile)
    replay = replay_of(gate, (ecosystem, "tiny-pad", "1.0.0"))
    assert replay.offered(ecosystem, "tiny-pad") == {"1.0.0"}
    assert replay.download(ecosystem, "tiny-pad", "1.1.0").outcome == ABSENT
    refusal = replay.download(ecosystem, "acme-ui")
    assert (refusal.outcome, refusal.json["action"]) == (ABSENT, "use-other")
    assert "not in the SBOM" in refusal.json["error"]
    assert registry.requests_for(other.path) == []
    assert gate.offered(ecosystem, "tiny-pad") == {"1.0.0", "1.1.0"}


def test_only_the_very_wheel_is_offered_even_if_it_has_been_yanked(registry, gate):
    project = registry.pypi("tiny-pad")
    wheel, sdist = project["1.0.0"], project.add_sdist("1.0.0", days_ago(400))
    replay = replay_of(gate, ("pypi", "tiny-pad"))
    wheel.yanked = "broken"
    gate.cli("cache", "prune", "--all")
    assert {name: file["yanked"] for name, file in replay.files("tiny-pad").items()} == {wheel.name: False}
    assert replay.follow(f"/pypi/files/tiny-pad/{sdist.name}").outcome == ABSENT


def test_denials_and_malware_still_win(gate, ecosystem, publish):
    names = ["acme-denied", "acme-malware"]
    for name in names:
        publish(name)
    replay = replay_of(gate, *((ecosystem, name) for name in names))
    gate.deny(f"{ecosystem}:acme-denied")
    record = osv.record("MAL-1", "npm" if ecosystem == "npm" else "PyPI", "acme-malware")
    gate.cli("advisories", "import", gate.machine.write("osv/MAL-1.json", json.dumps(record)).parent)
    assert [replay.download(ecosystem, name).rule for name in names] == ["deny-list", "malware"]


def test_what_was_let_through_then_is_delivered_and_reported(gate, ecosystem, publish, needs):
    publish("tiny-pad", {"1.0.0": days_ago(1)}, **needs("acme-overridden"))
    replay = replay_of(gate, (ecosystem, "tiny-pad"), flags=["--profile", "audit"])
    assert replay.download(ecosystem, "tiny-pad").outcome == DELIVERED
    assert replay.entries("deliver")[0].would_refuse == ["package-age", "version-age"]


def test_other_bytes_under_the_same_name_are_refused(gate, ecosystem, publish):
    release = publish("tiny-pad")["1.0.0"]
    assert gate.download(ecosystem, "tiny-pad").outcome == DELIVERED
    path = sealed(gate, gate.sandbox)
    path.write_text(path.read_text().replace(release.sha256, "0" * 64))
    assert gate.create_sandbox("--replay", path).download(ecosystem, "tiny-pad").outcome == (403, "integrity")


def test_a_copy_is_replayed_stripped_and_an_original_never_is(registry, gate):
    wheel = registry.pypi("acme-tool", files=STARTUP)["1.0.0"]
    gate.add_profile("strips", install_scripts="strip")
    lost = gate.create_sandbox("--profile", "strips")
    copy = lost.download("pypi", "acme-tool").body
    replay = gate.create_sandbox("--replay", sealed(gate, lost))
    assert replay.download("pypi", "acme-tool").body == copy != wheel.content

    assert gate.download("pypi", "acme-tool").body == wheel.content
    strict = gate.create_sandbox("--replay", sealed(gate, gate.sandbox), "--profile", "strips")
    assert strict.download("pypi", "acme-tool").outcome == (403, "install-script")


def test_what_is_no_sbom_opens_no_sandbox(gate, machine):
    result = gate.cli("sandbox", "create", "--replay", machine.write("notes.json", "{}"), expect=2)
    assert "notes.json" in result.stderr
    assert gate.json("sandbox", "list") == []


def test_as_of_hides_later_releases_from_that_sandbox_alone(gate, ecosystem, publish, needs):
    moment = days_ago(100)
    publish("tiny-pad", {"1.0.0": days_ago(400), "1.1.0": moment, "1.2.0": days_ago(90)})
    publish("app", {"1.0.0": days_ago(200)}, **needs("tiny-pad>=1.2"))
    then = gate.create_sandbox("--as-of", moment.isoformat())
    assert gate.offered(ecosystem, "tiny-pad") == {"1.0.0", "1.1.0", "1.2.0"}
    assert gate.download(ecosystem, "app").outcome == DELIVERED
    assert then.offered(ecosystem, "tiny-pad") == {"1.0.0", "1.1.0"}
    refusal = then.download(ecosystem, "tiny-pad", "1.2.0")
    assert (refusal.outcome, "as of" in refusal.json["error"]) == (ABSENT, True)
    assert then.download(ecosystem, "app").outcome == (403, "dependency")
    assert not then.get(f"/-/check?package=pkg:{ecosystem}/tiny-pad@1.2.0").json["allowed"]
    assert then.entries("open")[0].as_of == then.show()["as_of"]


def test_run_takes_a_moment(registry, gate):
    registry.npm("tiny-pad", {"1.0.0": days_ago(400), "2.0.0": days_ago(90)})
    run = gate.run("npm", "install", "tiny-pad", flags=["--as-of", "100d"])
    assert components(run.sbom) == ["pkg:npm/tiny-pad@1.0.0"]


def test_a_replay_says_that_its_release_is_malware(gate, ecosystem, publish, installer):
    publish("x-pad", {"1.0.0": days_ago(400), "1.1.0": days_ago(50)})
    gate.sandbox = replay_of(gate, (ecosystem, "x-pad"))
    record = osv.record("MAL-1", ecosystem, "x-pad", versions=["1.0.0"])
    gate.cli("advisories", "import", osv.write_folder(gate.machine.root / "osv", [record]))
    assert "malware" in installer.install("x-pad", expect=1).output
    assert b"x_pad-1.1.0" not in gate.sandbox.listing(ecosystem, "x-pad").body


def test_a_package_that_came_later_is_refused_with_a_reason(gate, ecosystem, publish, installer):
    publish("late", {"1.0.0": days_ago(50)})
    gate.sandbox = gate.create_sandbox("--as-of", "100d")
    assert "not-allowlisted" in installer.install("late", expect=1).output


@pytest.mark.parametrize("option", ["--replay", "--as-of"])
def test_a_prerelease_that_was_the_latest_is_installed_again(gate, ecosystem, publish, installer, option):
    candidate = {"npm": "1.0.0-rc.1", "pypi": "1.0.0rc1"}[ecosystem]
    publish("x-pad", {candidate: days_ago(400)})
    gate.download(ecosystem, "x-pad", candidate)
    publish("x-pad", {"1.0.0": days_ago(50)})
    gate.cli("cache", "prune", "--all")
    gate.sandbox = gate.create_sandbox(option, sealed(gate, gate.sandbox) if option == "--replay" else "100d")
    assert installer.install("x-pad").versions == {"x-pad": candidate}


def test_a_replay_of_npms_own_sbom_is_held_to_its_sha512(registry, gate, unguarded_npm):
    registry.npm("x-pad")
    registry.npm("y-pad")
    unguarded_npm("install", "x-pad", "y-pad")
    path = gate.machine.write("npm.json", unguarded_npm("sbom", "--sbom-format", "cyclonedx").stdout)
    registry.npm("x-pad", files={"other.js": b"1"})
    replay = gate.create_sandbox("--replay", path)
    assert replay.download("npm", "x-pad").outcome == (403, "integrity")
    assert replay.download("npm", "y-pad").outcome == DELIVERED
