"""Sandboxes and their SBOMs, through the admin API and `--server`."""

import json

from fixtures import days_ago
from harness.gate import Sandbox


def test_an_orchestrator_opens_and_closes_a_sandbox_whose_evidence_verifies(registry, gate, machine):
    registry.npm("tiny-pad", {"1.0.0": days_ago(400)})
    orchestrator, auditor = gate.admin("orchestrator"), gate.admin("auditor")
    created = orchestrator.call("PUT", "sandboxes/job-1", owner="ci", ttl="1h", labels={"repo": "acme/shop"})
    assert created.status == 201
    assert Sandbox(gate, created.json).download("npm", "tiny-pad").status == 200

    closed = orchestrator.post("sandboxes/job-1/close")
    assert (closed["state"], closed["owner"], closed["labels"]) == ("closed", "ci", {"repo": "acme/shop"})
    assert auditor.call("GET", "sandboxes/job-1/sbom").body.decode() == gate.cli("sbom", "job-1").stdout

    evidence, sbom = machine.root / "evidence.json", machine.root / "job.spdx.json"
    auditor.cli("sbom", "job-1", "--evidence", evidence, "-o", sbom)
    assert "spdxVersion" in json.loads(sbom.read_text())
    assert (
        "exactly 1 file"
        in gate.cli("verify", evidence, "--key", gate.cli("log", "key").stdout.strip()).stdout
    )
