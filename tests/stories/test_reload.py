"""A running gate takes up an edited policy whole or not at all, and `policy preview` looks ahead."""

import hashlib
import signal

import pytest

from fixtures import days_ago
from harness.saving import SAVINGS
from harness.waiting import eventually

DELIVERED = (200, None)
DENIED = (403, "deny-list")


@pytest.fixture
def team(registry, gate):
    """The list of a gate that is serving."""
    registry.npm("chalk")
    registry.npm("ms")
    path = gate.use_allowlist("deny npm chalk\n")
    assert gate.download("npm", "chalk").outcome == DENIED
    return path


@pytest.fixture
def profile(machine, team):
    return machine.root / "etc/rules/story.yaml"


def save(path, content):
    """As most editors do: a new file takes the place of the old one."""
    draft = path.with_name(".draft")
    draft.write_bytes(content if isinstance(content, bytes) else content.encode())
    draft.replace(path)


def hang_up(gate, event="policy-reloaded"):
    seen = len(gate.server.events(event))
    gate.signal(signal.SIGHUP)
    return eventually(lambda: gate.server.events(event)[seen:])[0]


def denied(gate):
    return [name for name in ("chalk", "ms") if gate.download("npm", name).outcome == DENIED]


def generations(gate):
    return [entry.policy for entry in gate.log.entries("policy") if entry.profile == "story"]


def test_a_list_that_is_saved_takes_effect_without_a_signal(gate, team):
    save(team, SAVINGS["powershell"]("DENY\tnpm ms  # was chalk"))
    eventually(lambda: denied(gate) == ["ms"])


def test_a_profile_that_is_saved_takes_effect_without_a_signal(gate, profile):
    profile.write_text("min_version_age: 500d\n")
    eventually(lambda: gate.download("npm", "ms").rule == "version-age")


def test_a_folder_that_is_swapped_behind_a_link_takes_effect(gate, machine, team):
    link = machine.root / "current"
    link.symlink_to(team.parent)
    gate.configure(allowlists=link)
    assert denied(gate) == ["chalk"]
    swapped = machine.root / "swapped"
    swapped.symlink_to(machine.write("release-2/team.txt", "deny npm ms\n").parent)
    swapped.replace(link)
    eventually(lambda: denied(gate) == ["ms"])


def test_a_hangup_reloads(gate, team):
    save(team, "deny npm ms\n")
    hang_up(gate)
    assert denied(gate) == ["ms"]


def test_a_broken_edit_keeps_the_last_good_policy_and_says_so_until_it_is_mended(gate, team):
    save(team, "deny npm ms\nalow npm chalk\n")
    assert f"{team}:2: " in hang_up(gate, "policy-not-reloaded")["error"]
    assert denied(gate) == ["chalk"]
    health = gate.nobody.get("/-/health")
    assert (health.status, health.json["policy"]) == (200, "last-good")
    assert len(generations(gate)) == 1

    save(team, "deny npm ms\n")
    hang_up(gate)
    assert denied(gate) == ["ms"]
    assert "policy" not in gate.nobody.get("/-/health").json


def test_a_good_list_is_not_taken_up_beside_a_broken_profile(gate, team, profile):
    save(profile, "allowlists: [team]\nmin_verison_age: 1d\n")
    save(team, "deny npm ms\n")
    assert f"{profile}:2" in hang_up(gate, "policy-not-reloaded")["error"]
    assert denied(gate) == ["chalk"]


@pytest.mark.parametrize("lost", ["team", "profile"])
def test_a_file_that_has_gone_opens_nothing(request, gate, team, lost):
    request.getfixturevalue(lost).unlink()
    hang_up(gate, "policy-not-reloaded")
    assert denied(gate) == ["chalk"]


def test_a_denial_holds_at_once_though_a_list_is_broken(gate, team):
    save(team, "alow npm chalk\n")
    hang_up(gate, "policy-not-reloaded")
    gate.deny("npm:ms")
    assert denied(gate) == ["chalk", "ms"]


def test_each_generation_is_logged_and_its_text_kept(gate, team):
    hang_up(gate)
    save(team, "deny npm ms\n")
    hang_up(gate)
    gate.download("npm", "chalk")
    first, second = generations(gate)
    assert [entry.policy for entry in gate.sandbox.entries() if "package" in entry] == [first, second]
    team.unlink()
    for digest, line in ((first, "deny npm chalk"), (second, "deny npm ms")):
        text = gate.json("policy", "show", digest)["text"]
        assert line in text
        assert hashlib.sha256(text.encode()).hexdigest() == digest
    gate.log.verified()


def test_an_entry_that_is_removed_takes_its_closure_along(registry, gate):
    registry.npm("app", dependencies={"leaf": "*"})
    registry.npm("leaf")
    team = gate.use_allowlist("allow npm app\n", admit="closure")
    assert gate.download("npm", "leaf").outcome == DELIVERED
    save(team, "")
    hang_up(gate)
    assert gate.download("npm", "leaf").rule == "not-allowlisted"


def test_a_reload_changes_the_validator_of_a_listing_that_it_changes(registry, gate, team):
    registry.npm("ms", {"1.1.0": days_ago(9)})
    known = {"If-None-Match": gate.listing("npm", "ms").headers["ETag"]}
    save(team, "deny npm ms 1.1.0\n")
    hang_up(gate)
    assert gate.offered("npm", "ms", known) == {"1.0.0"}


def test_requests_during_reloads_meet_one_policy_or_the_other(registry, gate, team):
    registry.npm("app", dependencies={"chalk": "*", "ms": "*"})
    for name in ("ms", "chalk") * 5:
        pending = [gate.send("/npm/app/-/app-1.0.0.tgz") for _ in range(4)]
        save(team, f"deny npm {name}\n")
        hang_up(gate)
        assert {request.reply().outcome for request in pending} == {(403, "dependency")}


@pytest.fixture
def history(gate, ecosystem, publish, needs):
    publish("leaf", {"1.0.0": days_ago(400), "1.1.0": days_ago(9), "1.2.0": days_ago(1)})
    publish("app", **needs("leaf>=1.1.0"))
    for release in (("app", "1.0.0"), ("leaf", "1.0.0"), ("leaf", "1.1.0"), ("leaf", "1.2.0")):
        gate.download(ecosystem, *release)


def changes(gate, *words):
    found = gate.json("policy", "preview", *words)["changes"]
    return {change["package"].partition("/")[2]: (change["would_be"], change.get("rule")) for change in found}


@pytest.mark.usefixtures("history")
def test_a_preview_lists_what_a_candidate_would_change_and_changes_nothing(gate, machine):
    strict = machine.write("drafts/strict.yaml", "min_version_age: 14d\n")
    hasty = machine.write("drafts/hasty.yaml", "min_version_age: 1h\n")
    leaves = gate.log.leaves()
    refused = {"app@1.0.0": ("refused", "dependency"), "leaf@1.1.0": ("refused", "version-age")}
    assert changes(gate, strict) == refused
    assert changes(gate, hasty) == {"leaf@1.2.0": ("allowed", None)}
    assert changes(gate, "default") == {}
    assert "2 would be refused" in gate.cli("policy", "preview", strict).stdout
    assert gate.log.leaves() == leaves


@pytest.mark.usefixtures("history")
def test_a_preview_can_try_a_closure_on_one_sandbox(gate, machine, ecosystem, publish):
    publish("outsider")
    gate.create_sandbox("other").download(ecosystem, "outsider")
    lists = machine.write("drafts/team.txt", f"allow {ecosystem} app\n").parent
    draft = machine.write("drafts/closed.yaml", "admit: closure\nallowlists: [team]\n")
    assert changes(gate, draft, "--allowlists", lists) == {"outsider@1.0.0": ("refused", "not-allowlisted")}
    assert changes(gate, draft, "--allowlists", lists, "--sandbox", "story") == {}


def test_a_broken_candidate_is_a_usage_error(gate, machine):
    gate.create_sandbox()
    draft = machine.write("drafts/strict.yaml", "\nadmit: everything\n")
    assert f"{draft}:2" in gate.cli("policy", "preview", draft, expect=2).stderr
