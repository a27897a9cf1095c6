"""When attestations are fetched, and what it means if they are missing, unreachable or of an unknown root."""

import re

import pytest

from fixtures import days_ago, faults
from fixtures.sigstore import Sigstore
from harness.provenance import attestation_requests, last_delivery, publish_attested, trust
from harness.waiting import eventually

OLD_AND_RECENT = {"1.0.0": days_ago(400), "1.0.1": days_ago(7)}


def test_listings_fetch_no_attestations(registry, gate, ecosystem, publish, attested):
    attested("acme-ui", OLD_AND_RECENT)
    publish("acme-ui", {"1.0.2": days_ago(5)})
    assert gate.offered(ecosystem, "acme-ui") == OLD_AND_RECENT.keys()
    assert attestation_requests(registry) == []


def test_a_download_fetches_its_attestation_once_and_then_works_offline(registry, gate, ecosystem, attested):
    release = attested("acme-ui")["1.0.0"]
    gate.use_profile(provenance="require")
    for flags in ([], [], ["--offline"]):
        gate.start(*flags)
        assert [gate.download(ecosystem, "acme-ui").status for _ in range(2)] == [200, 200]
        gate.stop()
    assert attestation_requests(registry) == [release.evidence_path]
    assert {entry.provenance for entry in gate.log.verified("deliver")} == {"verified"}


def test_a_python_index_with_html_alone_has_its_provenance_read(registry, gate, sigstore):
    registry.index.json, registry.index.legacy_api = False, True
    sigstore.attest(registry.pypi("acme-ui")["1.0.0"])
    assert gate.download("pypi", "acme-ui").status == 200
    assert last_delivery(gate).provenance == "verified"


@pytest.mark.parametrize("loss", ["unlisted", 404, 410])
def test_a_mirror_that_drops_attestations_gives_none(registry, gate, ecosystem, attested, loss):
    package = attested("acme-ui", OLD_AND_RECENT)
    if loss == "unlisted":
        registry.mirror_evidence(listed=False)
    else:
        for version in OLD_AND_RECENT:
            registry.fault(package[version].evidence_path, faults.status(loss))
    gate.add_profile("strict", provenance="require")
    assert gate.download(ecosystem, "acme-ui", "1.0.1").status == 200
    assert last_delivery(gate).provenance == "none"
    strict = gate.create_sandbox("--profile", "strict")
    assert strict.download(ecosystem, "acme-ui", "1.0.1").outcome == (403, "provenance")


def test_an_endpoint_that_is_down_is_a_fault_and_is_not_remembered(registry, gate, ecosystem, attested):
    release = attested("acme-ui")["1.0.0"]
    for fault in (faults.status(500), faults.status(503), faults.hang_up(), faults.cut_short()):
        registry.fault(release.evidence_path, fault)
        assert gate.download(ecosystem, "acme-ui").outcome in [(502, None), (503, None)]
    assert gate.offered(ecosystem, "acme-ui") == {"1.0.0"}
    registry.recover()
    assert gate.download(ecosystem, "acme-ui").status == 200
    assert [entry.provenance for entry in gate.log.entries("deliver")] == ["verified"]


def test_an_unknown_root_counts_as_none_with_a_warning(registry, gate, ecosystem):
    publish_attested(registry, ecosystem, Sigstore(), "acme-ui", OLD_AND_RECENT)
    assert gate.download(ecosystem, "acme-ui", "1.0.1").status == 200
    entry = last_delivery(gate)
    assert entry.provenance == "none"
    assert "unknown-trust-root" in entry.flags
    assert "source" not in entry
    assert re.search("trust.root", gate.stop())


def test_a_running_gate_verifies_under_a_root_once_it_is_imported(registry, gate, ecosystem):
    sigstore = Sigstore()
    publish_attested(registry, ecosystem, sigstore, "acme-ui")
    gate.use_profile(provenance="require")
    assert gate.download(ecosystem, "acme-ui").outcome == (403, "provenance")
    trust(gate, sigstore)
    eventually(lambda: gate.download(ecosystem, "acme-ui").status == 200)
    entry = last_delivery(gate)
    assert entry.provenance == "verified"
    assert "unknown-trust-root" not in entry.get("flags", [])
    assert gate.offered(ecosystem, "acme-ui") == {"1.0.0"}
