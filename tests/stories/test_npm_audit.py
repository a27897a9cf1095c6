"""`npm audit` and its like, answered from the advisory mirror."""

import gzip
import json

import pytest

from fixtures import days_ago, osv
from harness.clients import npm_packages

SECURITY = "/npm/-/npm/v1/security/"
BULK, QUICK, FULL = (SECURITY + route for route in ("advisories/bulk", "audits/quick", "audits"))
MIB = 1024 * 1024
FLAW = osv.record("GHSA-aaaa", "npm", "tiny-pad", introduced="1.0.0", fixed="1.0.1", severity="moderate")


def load(gate, *records):
    gate.cli("advisories", "import", osv.write_folder(gate.machine.root / "osv", records))


def post(gate, path, document):
    return gate.request("POST", path, body=json.dumps(document).encode())


def test_npm_reports_what_the_mirror_knows_and_no_upstream_hears(registry, gate, npm):
    for name in ("tiny-pad", "@acme/worm", "vague", "sound"):
        registry.npm(name)
    npm.install("tiny-pad", "@acme/worm", "vague", "sound")
    load(
        gate,
        FLAW,
        osv.record("MAL-2025-1", "npm", "@acme/worm", versions=["1.0.0"]),
        osv.record("GHSA-bbbb", "npm", "vague", fixed="2.0.0", references=[]),
        osv.record("GHSA-cccc", "npm", "sound", fixed="1.0.0"),
        osv.record("GHSA-dddd", "npm", "sound", withdrawn="2025-02-01T00:00:00Z"),
        osv.record("PYSEC-1", "pypi", "sound"),
    )
    report = json.loads(npm("audit", "--json", expect=1).stdout)["vulnerabilities"]
    found = {
        name: [(via["url"].rpartition("/")[2], via["severity"], via["range"]) for via in entry["via"]]
        for name, entry in report.items()
    }
    assert found == {
        "tiny-pad": [("GHSA-aaaa", "moderate", ">=1.0.0 <1.0.1")],
        "@acme/worm": [("MAL-2025-1", "critical", "1.0.0")],
        "vague": [("GHSA-bbbb", "high", "<2.0.0")],
    }
    assert report["tiny-pad"]["via"][0]["cvss"] == {"score": 5.3, "vectorString": osv.VECTORS["moderate"]}
    assert "security" not in str(registry.requests)


def test_npm_audit_fix_moves_to_the_fixed_release(registry, gate, machine, npm):
    registry.npm("tiny-pad", {"1.0.0": days_ago(500), "1.0.1": days_ago(400)})
    npm.install("tiny-pad@1.0.0")
    load(gate, FLAW)
    npm("audit", "fix")
    assert npm_packages(machine.project) == {("tiny-pad", "1.0.1")}
    assert "found 0 vulnerabilities" in npm("audit").output


def test_without_npm_records_an_audit_fails_and_an_install_does_not(registry, gate, npm):
    registry.npm("tiny-pad")
    assert "vulnerabilities" not in npm.install("tiny-pad").output
    assert "advisories import" in npm("audit", expect=1).output
    load(gate, osv.record("PYSEC-1", "pypi", "tiny-pad"))
    for path in (BULK, QUICK, FULL):
        assert post(gate, path, {}).outcome == (503, None)
    assert gate.log.entries("refuse") == []


@pytest.mark.parametrize("path", [QUICK, FULL])
def test_a_tree_is_audited_at_every_depth_and_through_aliases(registry, gate, path):
    load(gate, FLAW | {"aliases": ["CVE-2025-1"]})
    nested = {"version": "1.0.0", "dependencies": {"pad": {"version": "npm:tiny-pad@1.0.0"}}}
    report = post(gate, path, {"dependencies": {"app": nested, "tiny-pad": {"version": "1.0.1"}}}).json
    [advisory] = report["advisories"].values()
    assert advisory["findings"] == [{"version": "1.0.0", "paths": ["app>tiny-pad"]}]
    assert (advisory["patched_versions"], advisory["cves"]) == (">=1.0.1", ["CVE-2025-1"])
    assert report["metadata"]["vulnerabilities"]["moderate"] == 1
    assert report["metadata"]["totalDependencies"] == 3
    assert registry.requests == []


def test_a_workspace_of_pnpm_is_not_taken_for_a_package(gate):
    load(gate, osv.record("MAL-2025-1", "npm", "docs"))
    report = post(gate, QUICK, {"dev": False, "dependencies": {"docs": {"version": "0.0.0"}}}).json
    assert report["advisories"] == {}


def test_a_summary_cannot_steer_a_terminal(gate):
    load(gate, FLAW | {"summary": "a\x1b[2Jb"})
    assert post(gate, BULK, {"tiny-pad": ["1.0.0"]}).json["tiny-pad"][0]["title"].isprintable()


def test_a_body_that_cannot_be_read_whole_is_never_clean(gate):
    load(gate, FLAW)
    zipped = gzip.compress(b'{"tiny-pad": ["1.0.0"]}')
    bomb = gzip.compress(b"{}" + b" " * 16 * MIB)
    deep = b'{"dependencies":{"a":' * 100 + b'{"a":"' + b"a" * 4 * MIB + b'"}' + b"}}" * 100
    bulk = [b"", b"[]", b'{"tiny-pad": "1.0.0"}', b'{"tiny-pad": [1]}', zipped[:-3], zipped + zipped]
    bulk += [bomb, bomb[:-4] + b"\2\0\0\0", gzip.decompress(bomb), json.dumps({"a": ["1"] * 100_001})]
    trees = [b"{}", b'{"dependencies": {"a": "1"}}', deep]
    for path, bodies in ((BULK, bulk), (QUICK, trees)):
        assert [gate.request("POST", path, body=body).status for body in bodies] == [400] * len(bodies)
    assert "tiny-pad" in gate.request("POST", BULK, body=zipped).json


def test_npm_audits_under_run_too(registry, gate, npm):
    registry.npm("tiny-pad")
    npm.install("tiny-pad")
    assert gate.run("npm", "audit", expect=1).summary["failed"] == 0
    load(gate, FLAW)
    assert "GHSA-aaaa" in gate.run("npm", "audit", expect=1).output
