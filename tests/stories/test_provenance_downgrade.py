"""`provenance-downgrade`: a release that lacks what its line had, or comes from elsewhere, must wait."""

from dataclasses import replace
from datetime import timedelta

import pytest

from fixtures import days_ago
from harness.log import moment
from harness.provenance import ACME, STRANGER, publish_attested

DOWNGRADE = (403, "provenance-downgrade")
DELIVERED = (200, None)
LAST_WEEK = days_ago(7)
"""Past `min_version_age`, and well within `suspect_age`."""


def test_a_client_falls_back_from_a_hijacked_release_to_the_attested_one(publish, attested, installer):
    attested("acme-ui")
    publish("acme-ui", {"1.0.1": LAST_WEEK})
    assert installer.install("acme-ui").versions == {"acme-ui": "1.0.0"}


@pytest.mark.parametrize("version", ["1.0.1", "2.0.0"])
def test_an_unattested_release_waits_thirty_days(gate, ecosystem, publish, attested, version):
    attested("acme-ui")
    publish("acme-ui", {version: LAST_WEEK})
    assert gate.offered(ecosystem, "acme-ui") == {"1.0.0"}
    reply = gate.download(ecosystem, "acme-ui", version)
    assert (reply.outcome, reply.json["action"]) == (DOWNGRADE, "wait")
    assert moment(reply.json["eligible_at"]) == LAST_WEEK + timedelta(days=30)


def test_one_unattested_release_does_not_excuse_the_next(gate, ecosystem, publish, attested):
    attested("acme-ui")
    publish("acme-ui", {"1.0.1": days_ago(8), "1.0.2": LAST_WEEK})
    assert gate.offered(ecosystem, "acme-ui") == {"1.0.0"}
    assert gate.download(ecosystem, "acme-ui", "1.0.2").outcome == DOWNGRADE


def test_the_wait_ends_after_suspect_age(gate, ecosystem, publish, attested):
    attested("acme-ui")
    publish("acme-ui", {"1.0.1": days_ago(31)})
    gate.add_profile("wary", suspect_age="60d")
    assert gate.offered(ecosystem, "acme-ui") == {"1.0.0", "1.0.1"}
    assert gate.download(ecosystem, "acme-ui", "1.0.1").outcome == DELIVERED
    wary = gate.create_sandbox("--profile", "wary")
    assert wary.download(ecosystem, "acme-ui", "1.0.1").outcome == DOWNGRADE


def test_under_verify_nothing_is_a_downgrade(gate, ecosystem, publish, attested):
    attested("acme-ui")
    publish("acme-ui", {"1.0.1": LAST_WEEK})
    gate.use_profile(provenance="verify")
    assert gate.download(ecosystem, "acme-ui", "1.0.1").outcome == DELIVERED


def test_the_printed_waiver_lifts_it(gate, ecosystem, publish, attested):
    attested("acme-ui")
    publish("acme-ui", {"1.0.1": LAST_WEEK})
    waiver = gate.download(ecosystem, "acme-ui", "1.0.1").json["waiver"]
    assert "rule=provenance-downgrade" in waiver
    gate.use_allowlist(waiver)
    assert gate.create_sandbox().download(ecosystem, "acme-ui", "1.0.1").outcome == DELIVERED


def test_a_backport_to_a_line_that_was_never_attested_raises_nothing(gate, ecosystem, publish, attested):
    publish("acme-ui", {"1.0.0": days_ago(400), "1.0.1": LAST_WEEK})
    attested("acme-ui", {"2.0.0": days_ago(90)})
    assert gate.offered(ecosystem, "acme-ui") == {"1.0.0", "1.0.1", "2.0.0"}
    assert gate.download(ecosystem, "acme-ui", "1.0.1").outcome == DELIVERED


def test_prereleases_raise_nothing(gate, ecosystem, publish, attested):
    beta = "1.1.0-beta.1" if ecosystem == "npm" else "1.1.0b1"
    attested("plain-beta")
    publish("plain-beta", {beta: LAST_WEEK})
    publish("attested-beta", {"1.0.0": days_ago(400), "1.1.0": LAST_WEEK})
    attested("attested-beta", {beta: days_ago(90)})
    assert gate.download(ecosystem, "plain-beta", beta).outcome == DELIVERED
    assert gate.download(ecosystem, "attested-beta", "1.1.0").outcome == DELIVERED


@pytest.mark.parametrize("earlier", [[], ["1.0.0"]], ids=["cold", "warm"])
def test_a_release_from_another_repository_waits(gate, ecosystem, attested, earlier):
    attested("acme-ui")
    attested("acme-ui", {"1.0.1": LAST_WEEK}, build=STRANGER)
    for version in earlier:
        assert gate.download(ecosystem, "acme-ui", version).outcome == DELIVERED
    reply = gate.download(ecosystem, "acme-ui", "1.0.1")
    assert reply.outcome == DOWNGRADE
    assert STRANGER.source in reply.json["error"]
    assert gate.offered(ecosystem, "acme-ui") == {"1.0.0"}


def test_a_renamed_repository_is_the_same_one(gate, ecosystem, attested):
    before = replace(ACME, source_id="42")
    attested("acme-ui", build=before)
    attested("acme-ui", {"1.0.1": LAST_WEEK}, build=replace(before, source="github.com/acme/interface"))
    assert gate.download(ecosystem, "acme-ui", "1.0.0").outcome == DELIVERED
    assert gate.download(ecosystem, "acme-ui", "1.0.1").outcome == DELIVERED
    assert gate.offered(ecosystem, "acme-ui") == {"1.0.0", "1.0.1"}


def test_the_same_number_on_another_forge_is_another_repository(gate, ecosystem, attested):
    before = replace(ACME, source_id="42")
    attested("acme-ui", build=before)
    attested("acme-ui", {"1.0.1": LAST_WEEK}, build=replace(before, source="gitlab.com/acme/ui"))
    assert gate.download(ecosystem, "acme-ui", "1.0.0").outcome == DELIVERED
    assert gate.download(ecosystem, "acme-ui", "1.0.1").outcome == DOWNGRADE


def test_an_attestation_that_is_listed_but_missing_is_a_downgrade(gate, ecosystem, attested):
    package = attested("acme-ui", {"1.0.0": days_ago(400), "1.0.1": LAST_WEEK})
    package["1.0.1"].evidence.served = False
    assert gate.download(ecosystem, "acme-ui", "1.0.1").outcome == DOWNGRADE


@pytest.mark.parametrize(
    ("rotation", "outcome"), [("with_new_log", DELIVERED), ("with_new_authority", DOWNGRADE)]
)
def test_an_unknown_log_is_no_downgrade_but_an_unknown_authority_is(
    registry, gate, ecosystem, attested, sigstore, rotation, outcome
):
    attested("acme-ui")
    publish_attested(registry, ecosystem, getattr(sigstore, rotation)(), "acme-ui", {"1.0.1": LAST_WEEK})
    assert gate.download(ecosystem, "acme-ui", "1.0.0").outcome == DELIVERED
    assert gate.download(ecosystem, "acme-ui", "1.0.1").outcome == outcome
