"""On the night of a worm, an order holds from the next request on, and one line lets a patch through."""

from datetime import timedelta

import pytest

from fixtures import EVERY_PATH, days_ago, faults, hours_ago
from harness.clients import write_package_json
from harness.trees import names_on_path
from harness.waiting import eventually
from harness.wire import file_path

DELIVERED = (200, None)
DENIED = (403, "deny-list")
FROZEN = (403, "freeze")
PATCHED = {"next": "1.0.1", "next-runtime-shim": "1.0.1", "next-core": "1.0.1", "loose": "1.0.0"}


def test_a_denial_holds_at_once_in_every_profile_for_cached_files(gate, ecosystem, publish):
    publish("tiny-pad", {"1.0.0": days_ago(400), "1.1.0": days_ago(9)})
    callers = [gate, gate.create_sandbox("--profile", "audit")]

    def seen():
        return [
            (caller.download(ecosystem, "tiny-pad", "1.1.0").outcome, caller.offered(ecosystem, "tiny-pad"))
            for caller in callers
        ]

    before = seen()
    assert before == [(DELIVERED, {"1.0.0", "1.1.0"})] * 2
    gate.deny(f"pkg:{ecosystem}/tiny-pad@1.1.0")
    assert seen() == [(DENIED, {"1.0.0"})] * 2
    gate.cli("deny", "--lift", f"pkg:{ecosystem}/tiny-pad@1.1.0")
    assert seen() == before


def test_a_denial_reaches_the_trees_that_were_remembered(gate, ecosystem, publish, needs):
    publish("tiny-pad")
    publish("app")
    publish("app", {"1.1.0": days_ago(9)}, **needs("tiny-pad"))
    assert gate.download(ecosystem, "app", "1.1.0").outcome == DELIVERED
    assert gate.offered(ecosystem, "app") == {"1.0.0", "1.1.0"}
    gate.deny(f"{ecosystem}:tiny-pad")
    refusal = gate.download(ecosystem, "app", "1.1.0").json
    assert names_on_path(refusal) == ["app", "tiny-pad"]
    assert "worm" in refusal["error"]
    assert gate.offered(ecosystem, "app") == {"1.0.0"}


@pytest.mark.parametrize(("name", "rule"), [("app", "deny-list"), ("tiny-pad", "dependency")])
def test_a_denial_stops_a_download_that_is_under_way(registry, gate, name, rule):
    registry.npm("tiny-pad")
    hold = registry.hold(registry.npm("app", dependencies={"tiny-pad": "*"})["1.0.0"].path)
    pending = gate.send(file_path("npm", "app"))
    hold.wait_until_reached()
    gate.deny(f"npm:{name}")
    hold.release()
    assert pending.reply().outcome == (403, rule)
    assert gate.log.entries("deliver") == []


def test_a_denial_during_a_walk_is_not_lost(registry, gate):
    registry.npm("tiny-pad")
    registry.npm("app", dependencies={"tiny-pad": "*", "slow": "*"})
    hold = registry.hold(registry.npm("slow").path)
    pending = gate.send(file_path("npm", "app"))
    hold.wait_until_reached()
    gate.deny("npm:tiny-pad")
    hold.release()
    assert pending.reply().rule == gate.download("npm", "app").rule == "dependency"


def test_a_denial_beats_every_entry_and_offers_no_waiver(gate, ecosystem, publish):
    publish("tiny-pad")
    gate.use_allowlist(
        f"allow {ecosystem} tiny-pad\nwaive {ecosystem} tiny-pad rule=version-age,dependency\n"
    )
    gate.deny(f"{ecosystem}:tiny-*")
    reply = gate.download(ecosystem, "tiny-pad")
    assert reply.outcome == DENIED
    assert not {"waiver", "eligible_at"} & set(reply.json)


def test_a_denial_holds_while_the_upstream_is_down(registry, gate, ecosystem):
    registry.fault(EVERY_PATH, faults.status(500))
    gate.deny(f"{ecosystem}:tiny-pad")
    assert gate.download(ecosystem, "tiny-pad").outcome == DENIED


def test_a_freeze_holds_what_came_since_in_every_profile_until_it_is_lifted(gate, ecosystem, publish):
    publish("tiny-pad", {"1.0.0": days_ago(400), "1.1.0": days_ago(9)})
    callers = [gate, gate.create_sandbox("--profile", "audit")]
    assert gate.download(ecosystem, "tiny-pad", "1.1.0").outcome == DELIVERED
    gate.cli("freeze", ecosystem, "--since", "10d")
    for caller in callers:
        reply = caller.download(ecosystem, "tiny-pad", "1.1.0")
        assert (reply.outcome, reply.json.get("eligible_at")) == (FROZEN, None)
        assert caller.offered(ecosystem, "tiny-pad") == {"1.0.0"}
    gate.cli("freeze", ecosystem, "--lift")
    assert gate.download(ecosystem, "tiny-pad", "1.1.0").outcome == DELIVERED


def test_a_freeze_starts_at_its_very_second_and_keeps_to_its_ecosystem(registry, gate):
    since = days_ago(9)
    versions = {"1.0.0": days_ago(400), "1.1.0": since - timedelta(seconds=1), "1.2.0": since}
    registry.npm("tiny-pad", versions)
    registry.pypi("tiny-pad", versions)
    gate.cli("freeze", "npm", "--since", since.isoformat())
    assert gate.offered("npm", "tiny-pad") == {"1.0.0", "1.1.0"}
    assert gate.offered("pypi", "tiny-pad") == set(versions)


def test_a_long_freeze_still_lets_a_client_fall_back(registry, gate):
    registry.npm("tiny-pad", {"1.0.0": days_ago(400), "1.1.0": days_ago(90), "1.2.0": days_ago(9)})
    gate.cli("freeze", "npm", "--since", "100d")
    assert gate.offered("npm", "tiny-pad") == {"1.0.0"}


def test_a_freeze_holds_a_release_without_a_date_even_in_an_audit(registry, gate):
    gate.use_profile(mode="audit")
    registry.npm("tiny-pad", {"1.0.0": days_ago(400), "1.1.0": None})
    gate.cli("freeze", "npm", "--since", "1d")
    assert gate.download("npm", "tiny-pad", "1.1.0").outcome == FROZEN


@pytest.fixture
def team(gate):
    return gate.use_allowlist("")


@pytest.fixture
def patch(publish, needs):
    """An hour-old `next`, which pins packages as young as itself, two levels deep."""
    publish("loose", {"1.0.0": days_ago(400), "1.0.1": hours_ago(1)})
    for version, published in (("1.0.0", days_ago(400)), ("1.0.1", hours_ago(1))):
        publish("next", {version: published}, **needs(f"next-runtime-shim=={version}", "loose"))
        publish("next-runtime-shim", {version: published}, **needs(f"next-core=={version}"))
        publish("next-core", {version: published})


def waive_as_told(gate, ecosystem, name="next"):
    refusal = gate.download(ecosystem, name, "1.0.1").json
    assert refusal["waiver"] in refusal["error"]
    gate.cli("allowlist", "add", refusal["waiver"])
    return refusal["waiver"]


def test_the_waiver_that_a_refusal_prints_admits_that_release_alone(gate, ecosystem, publish):
    publish("next", {"1.0.0": days_ago(400), "1.0.1": hours_ago(2), "1.0.2": hours_ago(1)})
    waiver = waive_as_told(gate, ecosystem)
    assert gate.offered(ecosystem, "next") == {"1.0.0", "1.0.1"}
    gate.cli("allowlist", "remove", waiver)
    assert gate.download(ecosystem, "next", "1.0.1").rule == "version-age"


@pytest.mark.usefixtures("patch")
def test_one_waiver_is_enough_to_install_a_patch_with_its_pins(gate, ecosystem, installer):
    assert "tree=pinned" in waive_as_told(gate, ecosystem)
    assert installer.install("next").versions == PATCHED


@pytest.mark.usefixtures("patch")
@pytest.mark.parametrize("ecosystem", ["npm"])
def test_one_waiver_is_enough_for_a_lockfile_on_a_cold_gate(gate, machine, npm, unguarded_npm):
    write_package_json(machine, {"next": "1.0.1", "loose": "1.0.0"})
    unguarded_npm.install("--package-lock-only", "--omit-lockfile-registry-resolved")
    waive_as_told(gate, "npm")
    gate.stop()
    assert npm.ci().versions == PATCHED


@pytest.mark.usefixtures("patch")
def test_the_waiver_works_when_pasted_into_a_list(gate, ecosystem, team):
    team.write_text(gate.download(ecosystem, "next", "1.0.1").json["waiver"])
    eventually(lambda: gate.download(ecosystem, "next-core", "1.0.1").outcome == DELIVERED)
    assert gate.download(ecosystem, "next", "1.0.1").outcome == DELIVERED
    assert gate.download(ecosystem, "loose", "1.0.1").rule == "version-age"


@pytest.mark.usefixtures("patch")
def test_a_waiver_added_to_a_list_holds_when_the_command_returns(gate, ecosystem, team):
    assert waive_as_told(gate, ecosystem) in team.read_text()
    assert gate.download(ecosystem, "next", "1.0.1").outcome == DELIVERED


@pytest.mark.usefixtures("patch")
def test_one_waiver_is_enough_during_a_freeze_and_under_a_closure(gate, ecosystem):
    gate.use_profile(admit="closure")
    gate.cli("allowlist", "add", f"{ecosystem}:next")
    gate.cli("freeze", ecosystem, "--since", "6h")
    waive_as_told(gate, ecosystem)
    assert {gate.download(ecosystem, *release).outcome for release in reversed(PATCHED.items())} == {
        DELIVERED
    }


def test_one_waiver_is_enough_for_a_patch_with_pinned_platform_binaries(registry, gate):
    for version, published in (("1.0.0", days_ago(400)), ("1.0.1", hours_ago(1))):
        registry.npm("next", {version: published}, optionalDependencies={"@next/linux": version})
        registry.npm("@next/linux", {version: published})
    waive_as_told(gate, "npm")
    assert {gate.download("npm", name, "1.0.1").outcome for name in ("@next/linux", "next")} == {DELIVERED}


@pytest.mark.usefixtures("patch")
def test_a_waiver_reaches_pins_only_if_it_says_so(gate, ecosystem):
    gate.use_allowlist(f"waive {ecosystem} next 1.0.1 rule=version-age\n")
    refusal = gate.download(ecosystem, "next", "1.0.1").json
    assert (refusal["rules"], names_on_path(refusal)[:2]) == (["dependency"], ["next", "next-runtime-shim"])


@pytest.mark.usefixtures("patch")
def test_a_waiver_of_pins_lifts_no_denial(gate, ecosystem):
    waive_as_told(gate, ecosystem)
    gate.deny(f"pkg:{ecosystem}/next-core@1.0.1")
    assert gate.download(ecosystem, "next-core", "1.0.1").outcome == DENIED
    assert gate.download(ecosystem, "next", "1.0.1").rule == "dependency"


@pytest.mark.usefixtures("patch")
def test_an_expired_waiver_lifts_nothing(gate, ecosystem):
    gate.use_allowlist(f"waive {ecosystem} next 1.0.1 rule=version-age tree=pinned until=2020-01-01\n")
    assert {gate.download(ecosystem, name, "1.0.1").rule for name in ("next", "next-runtime-shim")} == {
        "version-age"
    }


def test_a_waiver_that_is_not_enough_says_so(gate, ecosystem, publish, needs):
    publish("parser", {"1.0.0": days_ago(400), "1.0.1": hours_ago(2)})
    publish("next")
    publish("next", {"1.0.1": hours_ago(1)}, **needs("parser>=1.0.1"))
    refusal = gate.download(ecosystem, "next", "1.0.1").json
    assert (refusal["rules"], names_on_path(refusal)) == (["version-age", "dependency"], ["next", "parser"])
    gate.cli("allowlist", "add", refusal["waiver"])
    gate.cli("allowlist", "add", gate.download(ecosystem, "next", "1.0.1").json["waiver"])
    assert gate.download(ecosystem, "next", "1.0.1").outcome == DELIVERED
