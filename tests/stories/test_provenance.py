"""The `provenance` rule: what each mode asks for, what is invalid, and whose builds count."""

import json
from dataclasses import replace

import pytest

from fixtures import days_ago, faults
from fixtures.sigstore import Build, Damage
from harness.provenance import ACME, STRANGER, attestation_requests, last_delivery

REFUSED = (403, "provenance")
DELIVERED = (200, None)
OLD_RELEASES = {"1.0.0": days_ago(400), "1.1.0": days_ago(90)}


def outcomes(gate, ecosystem, names):
    return {name: gate.download(ecosystem, name).outcome for name in names}


def test_under_require_a_client_installs_what_is_attested_and_nothing_else(
    gate, publish, attested, installer
):
    attested("acme-ui")
    publish("acme-ui", {"1.1.0": days_ago(90)})
    publish("tiny-pad")
    gate.use_profile(provenance="require")
    refused = installer.install("tiny-pad", expect=1)
    assert refused.versions == {}
    assert "provenance" in refused.output
    assert installer.install("acme-ui").versions == {"acme-ui": "1.0.0"}
    assert last_delivery(gate).provenance == "verified"


def test_a_client_gets_neither_a_borrowed_attestation_nor_a_swapped_file(
    gate, publish, attested, sigstore, installer
):
    honest = attested("acme-ui")["1.0.0"]
    borrowed = attested("acme-borrower")["1.0.0"]
    borrowed.evidence.attestations = honest.evidence.attestations
    original = attested("acme-other")["1.0.0"]
    swapped = publish("acme-other", files={"extra.txt": b"extra"})["1.0.0"]
    sigstore.attest(swapped)  # The registry vouches for the new bytes; only the attestation can tell.
    swapped.evidence.attestations = original.evidence.attestations
    for name in ("acme-borrower", "acme-other"):
        install = installer.install(name, expect=1)
        assert install.versions == {}
        assert "provenance" in install.output
    assert gate.log.entries("deliver") == []


def test_under_require_an_unattested_release_is_hidden_and_not_fetched(
    registry, gate, ecosystem, publish, attested
):
    plain = publish("acme-ui")["1.0.0"]
    attested("acme-ui", {"1.1.0": days_ago(90)})
    gate.use_profile(provenance="require")
    assert gate.offered(ecosystem, "acme-ui") == {"1.1.0"}
    assert gate.download(ecosystem, "acme-ui").outcome == REFUSED
    assert registry.requests_for(plain.path) == []


def test_a_registry_signature_alone_does_not_satisfy_require(registry, gate, sigstore):
    sigstore.sign(registry.npm("acme-ui")["1.0.0"])
    assert gate.download("npm", "acme-ui").outcome == DELIVERED
    gate.use_profile(provenance="require")
    assert gate.create_sandbox().download("npm", "acme-ui").outcome == REFUSED


def test_a_bad_registry_signature_is_refused_without_any_attestation(registry, gate, sigstore):
    sigstore.sign(registry.npm("acme-ui")["1.0.0"], forged=True)
    reply = gate.download("npm", "acme-ui")
    assert reply.outcome == REFUSED
    assert "signature" in reply.json["error"]


def test_both_logs_and_both_forges_satisfy_require(gate, ecosystem, attested):
    cases = {"on-github": {}, "on-gitlab": {"build": Build("gitlab.com/acme/web/ui", ".gitlab-ci.yml")}}
    if ecosystem == "npm":
        cases |= {"in-tiles": {"rekor": 2}, "@acme/ui": {}}
    for name, options in cases.items():
        attested(name, **options)
    gate.use_profile(provenance="require")
    assert outcomes(gate, ecosystem, cases) == dict.fromkeys(cases, DELIVERED)


@pytest.mark.parametrize("mode", ["verify", "no-downgrade"])
def test_each_damaged_step_is_refused_with_a_reason(gate, ecosystem, attested, mode):
    cases = {
        f"v{rekor}-{damage.name.lower().replace('_', '-')}": {"damage": damage, "rekor": rekor}
        for rekor in (1, 2)
        for damage in Damage
        if damage.applies(ecosystem, rekor)
    }
    for name, options in cases.items():
        attested(name, **options)
    gate.use_profile(provenance=mode)
    replies = {name: gate.download(ecosystem, name) for name in cases}
    assert {name: reply.outcome for name, reply in replies.items()} == dict.fromkeys(cases, REFUSED)
    reasons = {name: reply.json["error"].replace(name, "") for name, reply in replies.items()}
    steps = ["subject-name", "signature", "chain", "sct", "log-body", "inclusion", "checkpoint", "promise"]
    assert len({reasons[f"v1-{step}"] for step in steps}) == len(steps)


def with_every(kind, value):
    """Replaces each JSON value of that kind."""

    def walk(node):
        if isinstance(node, dict):
            return {key: walk(member) for key, member in node.items()}
        if isinstance(node, list) and kind is not list:
            return [walk(member) for member in node]
        return value if isinstance(node, kind) else node

    return faults.edited(lambda body: json.dumps(walk(json.loads(body))).encode())


MALFORMED = {
    "empty": faults.raw_body(b""),
    "markup": faults.raw_body(b"<html>Sign in</html>"),
    "binary": faults.raw_body(bytes(range(256))),
    "array": faults.raw_body(b"[]"),
    "nested": faults.raw_body(b"[" * 100_000),
    "halved": faults.edited(lambda body: body[: len(body) // 2]),
    "numbers-for-lists": with_every(list, 5),
    "nulls-for-texts": with_every(str, None),
    "controls-for-texts": with_every(str, "\0\x1b[2J\r\n"),
    "bad-certificate": faults.edited(lambda body: body.replace(b':"MII', b':"AAA')),
}


def test_a_malformed_document_is_refused_with_a_reason(registry, gate, ecosystem, attested):
    for name, fault in MALFORMED.items():
        registry.fault(attested(f"pad-{name}")["1.0.0"].evidence_path, fault)
    gate.use_profile(provenance="verify")
    replies = {name: gate.download(ecosystem, f"pad-{name}") for name in MALFORMED}
    assert {name: reply.outcome for name, reply in replies.items()} == dict.fromkeys(MALFORMED, REFUSED)
    assert all(reply.json["error"].isprintable() for reply in replies.values())


def test_a_sign_in_page_in_place_of_attestations_is_a_fault(registry, gate, ecosystem, attested):
    registry.fault(attested("acme-ui")["1.0.0"].evidence_path, faults.html_page())
    assert gate.download(ecosystem, "acme-ui").status == 502


def test_under_off_nothing_is_asked_for_or_judged(registry, gate, ecosystem, attested):
    attested("acme-ui", damage=Damage.SIGNATURE)
    gate.use_profile(provenance="off")
    assert gate.download(ecosystem, "acme-ui").outcome == DELIVERED
    assert attestation_requests(registry) == []
    assert "provenance" not in last_delivery(gate)


def test_a_file_that_was_cached_under_off_is_verified_for_the_next_profile(gate, ecosystem, attested):
    attested("acme-ui", damage=Damage.SIGNATURE)
    gate.add_profile("lax", provenance="off")
    assert gate.create_sandbox("--profile", "lax").download(ecosystem, "acme-ui").outcome == DELIVERED
    assert gate.download(ecosystem, "acme-ui").outcome == REFUSED


def test_once_a_release_has_proved_invalid_listings_hide_it(gate, ecosystem, attested):
    attested("acme-ui")
    attested("acme-ui", {"1.1.0": days_ago(90)}, damage=Damage.SIGNATURE)
    assert gate.offered(ecosystem, "acme-ui") == OLD_RELEASES.keys()
    assert gate.download(ecosystem, "acme-ui", "1.1.0").outcome == REFUSED
    assert gate.offered(ecosystem, "acme-ui") == {"1.0.0"}


def test_the_signing_repository_must_be_the_one_that_an_npm_manifest_names(registry, gate, sigstore):
    claims = {
        "by-url": ({"type": "git", "url": "git+ssh://git@GitHub.com/Acme/ui.git"}, DELIVERED),
        "by-shorthand": ("github:acme/ui", DELIVERED),
        "by-another": ("github:stranger/ui", REFUSED),
        "by-a-prefix": ("github:acme/u", REFUSED),
    }
    for name, (repository, _) in claims.items():
        sigstore.attest(registry.npm(name, repository=repository)["1.0.0"], ACME)
    assert outcomes(gate, "npm", claims) == {name: outcome for name, (_, outcome) in claims.items()}
    error = gate.download("npm", "by-another").json["error"]
    assert ACME.source in error
    assert STRANGER.source in error


@pytest.mark.parametrize("mode", ["off", "verify", "no-downgrade", "require"])
def test_an_allowlist_pins_the_source_and_the_workflow(gate, ecosystem, publish, attested, mode):
    other_workflow = replace(ACME, workflow="pre-release.yml")
    attested("pinned")
    attested("any-workflow", build=other_workflow)
    attested("other-workflow", build=other_workflow)
    attested("other-source", build=STRANGER)
    attested("longer-source", build=replace(ACME, source=f"{ACME.source}-fork"))
    attested("invalid", damage=Damage.SIGNATURE)
    publish("unattested")
    refused = ["other-workflow", "other-source", "longer-source", "invalid", "unattested"]
    pin = f"source={ACME.source}"
    lines = [f"allow {ecosystem} {name} {pin} workflow=release.yml\n" for name in ["pinned", *refused]]
    gate.use_allowlist("".join([*lines, f"allow {ecosystem} any-workflow {pin}\n"]), provenance=mode)
    expected = dict.fromkeys(["pinned", "any-workflow"], DELIVERED) | dict.fromkeys(refused, REFUSED)
    assert outcomes(gate, ecosystem, expected) == expected
