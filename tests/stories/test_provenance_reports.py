"""Provenance in the log, the SBOM and `check`, and the evidence that clients get for checks of their own."""

from fixtures import days_ago
from fixtures.sigstore import Damage
from harness.provenance import ACME, attestation_requests, last_delivery

BUILDER = {"source": ACME.source, "workflow": ".github/workflows/release.yml", "commit": ACME.commit}


def own_path(gate, url):
    assert url.startswith(f"{gate.url}/")
    return url.removeprefix(gate.url)


def only(members, *names):
    return {name: members[name] for name in names if name in members}


def test_the_log_and_the_sbom_say_who_built_a_file(gate, ecosystem, publish, attested):
    attested("acme-ui")
    publish("tiny-pad")
    assert [gate.download(ecosystem, name).status for name in ("acme-ui", "tiny-pad")] == [200, 200]
    expected = [{"provenance": "verified", **BUILDER}, {"provenance": "none"}]
    entries = gate.log.verified("deliver")
    assert [only(entry, "provenance", *BUILDER) for entry in entries] == expected
    assert [entry.get("signature") for entry in entries] == ["verified" if ecosystem == "npm" else None, None]
    described = [
        {item["name"].removeprefix("sandgate:"): item["value"] for item in component["properties"]}
        for component in sorted(gate.sandbox.sbom()["components"], key=lambda component: component["name"])
    ]
    assert [only(properties, "provenance", *BUILDER) for properties in described] == expected


def test_audit_mode_delivers_what_is_invalid_and_says_so(gate, ecosystem, attested):
    attested("acme-ui", damage=Damage.SIGNATURE)
    assert gate.create_sandbox("--profile", "audit").download(ecosystem, "acme-ui").status == 200
    entry = last_delivery(gate)
    assert only(entry, "provenance", *BUILDER) == {"provenance": "invalid"}
    assert "provenance" in entry.would_refuse


def test_check_says_what_is_listed_and_verifies_it_when_asked_to_go_deep(
    registry, gate, ecosystem, publish, attested
):
    attested("acme-ui")
    publish("tiny-pad")

    def check(*flags):
        report = gate.json("check", *flags, f"{ecosystem}:acme-ui", f"{ecosystem}:tiny-pad")
        return [only(package, "provenance", "source") for package in report["packages"]]

    assert check() == [{"provenance": "listed"}, {"provenance": "none"}]
    assert attestation_requests(registry) == []
    assert check("--deep") == [{"provenance": "verified", "source": ACME.source}, {"provenance": "none"}]


def test_a_deep_check_refuses_what_is_invalid(gate, ecosystem, attested):
    attested("acme-ui", damage=Damage.SIGNATURE)
    report = gate.json("check", "--deep", f"pkg:{ecosystem}/acme-ui@1.0.0", expect=1)
    assert (report["rule"], report["packages"][0]["provenance"]) == ("provenance", "invalid")


def test_npm_clients_get_signatures_and_attestations_from_the_gate(registry, gate, sigstore):
    release = registry.npm("@acme/ui")["1.0.0"]
    document = sigstore.attest(release)
    dist = gate.packument("@acme/ui")["versions"]["1.0.0"]["dist"]
    assert dist["signatures"] == release.evidence.signatures
    assert gate.get(own_path(gate, dist["attestations"]["url"])).json == document
    for prefix in ("/npm", ""):
        assert sigstore.npm_key.listed() in gate.get(f"{prefix}/-/npm/v1/keys").json["keys"]
        for name in ("@acme/ui", "@acme%2fui", "@acme%2Fui"):
            assert gate.get(f"{prefix}/-/npm/v1/attestations/{name}@1.0.0").json == document
    assert gate.log.entries("deliver") == []


def test_npm_verifies_a_registry_signature_through_the_gate(registry, sigstore, npm):
    sigstore.sign(registry.npm("@acme/ui")["1.0.0"])
    assert npm.check_signature("@acme/ui@1.0.0") == "verified"


def test_python_clients_get_provenance_from_the_gate(registry, gate, sigstore):
    wheel = registry.pypi("acme-ui")["1.0.0"]
    document = sigstore.attest(wheel)
    url = gate.files("acme-ui")[wheel.name]["provenance"]
    assert gate.links("acme-ui")[wheel.name]["data-provenance"] == url
    assert gate.get(own_path(gate, url)).json == document


def test_attestations_are_served_only_for_an_allowed_release_that_has_them(registry, gate, sigstore):
    package = registry.npm("acme-ui", {"1.0.0": days_ago(400), "2.0.0": days_ago(1)})
    sigstore.attest(package["2.0.0"])
    route = "/npm/-/npm/v1/attestations/acme-ui"
    assert gate.get(f"{route}@2.0.0").outcome == (403, "version-age")
    assert [gate.get(f"{route}@{version}").status for version in ("1.0.0", "9.0.0")] == [404, 404]
    assert gate.nobody.get(f"{route}@2.0.0").status == 401
    assert attestation_requests(registry) == []


def test_a_stripped_tarball_is_listed_without_what_vouched_for_the_original(registry, gate, sigstore):
    release = registry.npm("acme-ui", scripts={"postinstall": "touch marker"})["1.0.0"]
    sigstore.attest(release)
    gate.use_profile(install_scripts="strip")
    dist = gate.packument("acme-ui")["versions"]["1.0.0"]["dist"]
    assert dist.get("integrity") != release.integrity
    assert only(dist, "signatures", "attestations") == {}


def test_a_stripped_wheel_is_listed_without_what_vouched_for_the_original(registry, gate, sigstore):
    wheel = registry.pypi("acme-ui", files={"start.pth": b"import os\n"})["1.0.0"]
    sigstore.attest(wheel)
    gate.use_profile(install_scripts="strip")
    gate.download("pypi", "acme-ui")  # No listing shows a start-up file; this is where it is found.
    file = gate.files("acme-ui")[wheel.name]
    assert file["hashes"]["sha256"] != wheel.sha256
    assert not file.get("provenance")
    assert "data-provenance" not in gate.links("acme-ui")[wheel.name]
