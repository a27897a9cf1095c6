"""What the mirror knows refuses malware always, and vulnerabilities and licences as a profile says."""

import re

import pytest

from fixtures import days_ago, hours_ago, osv
from harness.gate import FETCH
from harness.trees import names_on_path
from harness.wire import listing_path

DELIVERED = (200, None)
MALWARE = (403, "malware")
VULNERABLE = (403, "vulnerability")
TWO_RELEASES = {"1.0.0": days_ago(400), "1.0.1": days_ago(10)}


@pytest.fixture
def learn(gate, machine):
    """Imports records into the mirror."""

    def learn(*records):
        archive = machine.root / "osv.zip"
        archive.write_bytes(osv.zipped(records))
        gate.cli("advisories", "import", archive)

    return learn


@pytest.mark.parametrize("profile", ["default", "audit"])
def test_a_new_record_refuses_a_cached_file_at_once(gate, ecosystem, publish, learn, profile):
    publish("tiny-pad", TWO_RELEASES)
    sandbox = gate.create_sandbox("--profile", profile)
    assert sandbox.download(ecosystem, "tiny-pad", "1.0.1").outcome == DELIVERED
    learn(osv.record("MAL-2026-1", ecosystem, "tiny-pad", versions=["1.0.1"]))
    reply = sandbox.download(ecosystem, "tiny-pad", "1.0.1")
    assert reply.outcome == MALWARE
    assert reply.json["advisories"] == ["MAL-2026-1"]
    assert reply.json["suggestion"] == f"pkg:{ecosystem}/tiny-pad@1.0.0"
    assert "waiver" not in reply.json
    assert sandbox.offered(ecosystem, "tiny-pad") == {"1.0.0"}


def test_a_new_record_reaches_the_trees_that_were_remembered(gate, ecosystem, publish, needs, learn):
    publish("tiny-pad")
    publish("app", **needs("tiny-pad"))
    assert gate.download(ecosystem, "app").outcome == DELIVERED
    learn(osv.record("MAL-2026-1", ecosystem, "tiny-pad"))
    refusal = gate.download(ecosystem, "app").json
    assert (names_on_path(refusal), refusal["advisories"]) == (["app", "tiny-pad"], ["MAL-2026-1"])


def test_a_withdrawn_record_refuses_no_more(gate, ecosystem, publish, learn):
    publish("tiny-pad")
    learn(osv.record("MAL-2026-1", ecosystem, "tiny-pad"))
    assert gate.download(ecosystem, "tiny-pad").outcome == MALWARE
    later = "2025-06-01T00:00:00Z"
    learn(osv.record("MAL-2026-1", ecosystem, "tiny-pad", modified=later, withdrawn=later))
    assert gate.download(ecosystem, "tiny-pad").outcome == DELIVERED


def test_a_false_report_can_be_waived(gate, ecosystem, publish, learn):
    publish("tiny-pad")
    learn(osv.record("MAL-2026-1", ecosystem, "tiny-pad"))
    gate.cli("allowlist", "add", f"waive {ecosystem} tiny-pad 1.0.0 rule=malware")
    assert gate.download(ecosystem, "tiny-pad").outcome == DELIVERED


def test_a_release_that_was_taken_down_is_still_called_malware(gate, ecosystem, publish, learn):
    publish("tiny-pad")
    learn(osv.record("MAL-2026-1", ecosystem, "tiny-pad", versions=["1.0.1"]))
    refusal = gate.download(ecosystem, "tiny-pad", "1.0.1").json
    assert refusal["rules"] == ["not-found", "malware"]
    assert "MAL-2026-1" in refusal["error"]


def test_a_record_keeps_to_its_ecosystem(gate, registry, learn):
    registry.pypi("tiny-pad")
    learn(osv.record("MAL-2026-1", "npm", "tiny-pad"))
    assert gate.download("pypi", "tiny-pad").outcome == DELIVERED


@pytest.mark.parametrize(
    ("threshold", "severity", "outcome"),
    [
        ("none", "critical", DELIVERED),
        ("high", "moderate", DELIVERED),
        ("high", "high", VULNERABLE),
        ("low", "critical", VULNERABLE),
        ("high", None, VULNERABLE),
        ("critical", None, DELIVERED),
    ],
)
def test_a_vulnerability_refuses_from_the_profiles_severity_on(
    gate, registry, learn, threshold, severity, outcome
):
    registry.npm("tiny-pad", TWO_RELEASES)
    gate.use_profile(deny_severity=threshold)
    learn(osv.record("GHSA-1", "npm", "tiny-pad", fixed="1.0.1", severity=severity))
    assert gate.download("npm", "tiny-pad").outcome == outcome
    assert gate.download("npm", "tiny-pad", "1.0.1").outcome == DELIVERED


def test_a_fix_that_is_held_for_its_age_says_so_everywhere(gate, ecosystem, publish, learn):
    publish("tiny-pad", {"1.0.0": days_ago(400), "1.0.1": hours_ago(1)})
    learn(osv.record("GHSA-1", ecosystem, "tiny-pad", fixed="1.0.1", severity="critical"))
    refusal = gate.download(ecosystem, "tiny-pad", "1.0.1").json
    assert (refusal["rule"], refusal["fixes"]) == ("version-age", "GHSA-1")
    assert "the fix for GHSA-1 (critical)" in refusal["error"]

    (package,) = gate.json("check", f"{ecosystem}:tiny-pad")["packages"]
    assert (package["advisories"], package["held_back"]["fixes"]) == (["GHSA-1"], "GHSA-1")
    assert "though it fixes GHSA-1" in gate.cli("check", f"{ecosystem}:tiny-pad").stdout
    assert "the fix for GHSA-1" in gate.cli("run", "--", *FETCH, listing_path(ecosystem, "tiny-pad")).stderr


def test_check_says_how_old_the_mirror_is(gate, registry, learn):
    registry.npm("tiny-pad")
    without = gate.json("check", "npm:tiny-pad")["mirror"]
    assert "advisories import" in without
    learn(osv.record("GHSA-1", "npm", "other"))
    assert " old" in gate.json("check", "npm:tiny-pad")["mirror"]
    assert " old" in gate.cli("check", "npm:tiny-pad").stdout


def test_a_records_text_stays_text(gate, registry, learn):
    registry.npm("tiny-pad")
    learn(osv.record("MAL-2026-1", "npm", "tiny-pad", summary="a\r\nSet-Cookie: x\x1b[2J" + "y" * 5000))
    reply = gate.download("npm", "tiny-pad")
    assert (reply.outcome, reply.headers["Set-Cookie"]) == (MALWARE, None)
    assert "\x1b" not in gate.cli("check", "npm:tiny-pad", expect=1).output


def test_an_install_falls_back_from_a_change_of_licence(gate, registry, npm):
    registry.npm("tiny-pad", license="MIT")
    registry.npm("tiny-pad", {"1.1.0": days_ago(10)}, license="AGPL-3.0-only")
    registry.npm("app", dependencies={"tiny-pad": "^1"}, license="(MIT OR AGPL-3.0-only)")
    gate.use_profile(deny_licenses=["AGPL-*"])
    assert npm.install("app").versions == {"app": "1.0.0", "tiny-pad": "1.0.0"}
    refusal = gate.download("npm", "tiny-pad", "1.1.0").json
    assert (refusal["rule"], "AGPL-3.0-only" in refusal["error"]) == ("license", True)
    gate.cli("allowlist", "add", refusal["waiver"])
    assert gate.download("npm", "tiny-pad", "1.1.0").outcome == DELIVERED


def test_a_python_classifier_counts_as_its_licence(gate, registry):
    classifier = b"Classifier: License :: OSI Approved :: GNU General Public License v3 (GPLv3)\n"
    wheel = registry.pypi("tiny-pad")["1.0.0"]
    wheel.metadata = classifier + re.sub(rb"License.*\n", b"", wheel.metadata)
    gate.use_profile(deny_licenses=["GPL-3.0"])
    assert gate.download("pypi", "tiny-pad").outcome == (403, "license")


def test_an_audit_logs_a_denied_licence_at_every_download(gate, registry):
    registry.npm("tiny-pad", license="SSPL-1.0")
    gate.use_profile(deny_licenses=["SSPL-1.0"], audit_rules=["license"])
    for _ in range(2):
        assert gate.download("npm", "tiny-pad").outcome == DELIVERED
    assert [entry.would_refuse for entry in gate.log.entries("deliver")] == [["license"]] * 2


@pytest.mark.parametrize(
    ("eco", "listed", "published"),
    [("pypi", "1.0.0", "1.0.0+cpu"), ("npm", "1.2", "1.2.0")],
)
def test_a_listed_version_covers_its_spellings(gate, registry, learn, eco, listed, published):
    getattr(registry, eco)("tiny-pad", {published: days_ago(400)})
    learn(osv.record("MAL-2026-1", eco, "tiny-pad", versions=[listed]))
    assert "MAL-2026-1" in gate.cli("check", f"{eco}:{'tiny-pad'}", expect=1).output


def test_a_held_fix_is_named_without_a_fixed_event(gate, registry, learn):
    registry.npm("tiny-pad", {"1.0.0": days_ago(400), "1.0.1": hours_ago(5)})
    record = osv.record("GHSA-1", "npm", "tiny-pad", severity="critical")
    record["affected"][0]["ranges"][0]["events"].append({"last_affected": "1.0.0"})
    learn(record)
    assert gate.download("npm", "tiny-pad", "1.0.1").json.get("fixes") == "GHSA-1"
