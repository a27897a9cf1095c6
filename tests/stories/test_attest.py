"""`attest verify`: one file's attestations, by hand."""

import hashlib
import json
from dataclasses import replace

import pytest

from fixtures import days_ago
from fixtures.sigstore import Build, Damage, Sigstore, statements
from harness.attested import naming, roots_of, saved, verify
from harness.machine import REPOSITORY
from harness.saving import SAVINGS

VECTORS = REPOSITORY.parent / "shared/vectors/sigstore"
needs_vectors = pytest.mark.skipif(not VECTORS.exists(), reason="the conformance vectors are absent")
SOME_DIGEST = "sha256:" + "0" * 64
REASONS = {
    Damage.SUBJECT_NAME: "about another",
    Damage.SUBJECT_DIGEST: "about other bytes",
    Damage.PAYLOAD_TYPE: "payloadType|the signature is wrong",
    Damage.SIGNATURE: "the signature is wrong",
    Damage.CHAIN: "does not chain",
    Damage.EXPIRED: "the certificate was not valid",
    Damage.SCT: "the CT log's signature",
    Damage.NO_SCT: "no signed certificate timestamp",
    Damage.LOG_BODY: "records other content",
    Damage.INCLUSION: "does not lead to the checkpoint's root",
    Damage.NO_INCLUSION: "no inclusion proof",
    Damage.CHECKPOINT: "the checkpoint's signature is wrong",
    Damage.OTHER_TREE: "another tree",
    Damage.NO_TIME: "nothing proves when",
    Damage.PROMISE: "signed entry timestamp",
    Damage.TIMESTAMP: "the timestamp's signature is wrong",
    Damage.IMPRINT: "for another signature",
    Damage.PUBLISH_ATTESTATION: "attestation 1: the signature is wrong",
    Damage.PUBLISHER: "the publisher is not",
}


@pytest.fixture
def instance():
    return Sigstore()


@pytest.fixture
def trusting(gate, instance):
    root, keys = roots_of(gate, instance)
    return "--trust-root", root, "--npm-keys", keys


@pytest.fixture
def release(registry):
    return registry.npm("@acme/ui", {"1.0.0": days_ago(90)})["1.0.0"]


@pytest.fixture
def sdist(registry):
    return registry.pypi("acme-ui").add_sdist("2.0.0", days_ago(90))


def cases(family):
    return json.loads((VECTORS / family / "cases.json").read_text())


def assert_verdict(gate, case, *words):
    result = gate.cli("attest", "verify", *words, expect=None)
    assert result.code == {"pass": 0, "fail": 1}[case["expect"]], (case, result)


@needs_vectors
def test_every_bundle_of_the_conformance_suite_gets_its_verdict(gate):
    folder = VECTORS / "bundle-verify"
    for case in cases("bundle-verify"):
        digest = hashlib.sha256((folder / case["artifact"]).read_bytes()).hexdigest()
        by_certificate = ("--identity", case["identity"], "--issuer", case["issuer"])
        signer = ("--key", folder / case["key"]) if case["key"] else by_certificate
        flags = ("--digest", f"sha256:{digest}", "--trust-root", folder / case["trusted_root"], *signer)
        assert_verdict(gate, case, folder / case["bundle"], *flags)


@needs_vectors
def test_real_attestations_get_their_verdicts_from_the_shipped_roots(gate):
    for case in cases("npm"):
        flags = ("--package", f"pkg:npm/{case['name']}@{case['version']}", "--digest", case["integrity"])
        assert_verdict(gate, case, VECTORS / "npm" / case["file"], *flags)
    for case in cases("pypi"):
        flags = ("--file-name", case["filename"], "--digest", f"sha256:{case['sha256']}")
        assert_verdict(gate, case, VECTORS / "pypi" / case["file"], *flags)
    assert not gate.data.exists()


@needs_vectors
def test_a_bundle_of_a_plain_key_needs_that_key(gate):
    folder = VECTORS / "bundle-verify"
    digest = "sha256:" + hashlib.sha256((folder / "a.txt").read_bytes()).hexdigest()
    key = ("--key", folder / "managed-key-happy-path/key.pub")
    for name, flags in ("managed-key-happy-path", ()), ("happy-path-v0.3", key):
        gate.cli(
            "attest", "verify", folder / name / "bundle.sigstore.json", "--digest", digest, *flags, expect=1
        )


@pytest.mark.parametrize(("ecosystem", "rekor"), [("npm", 1), ("npm", 2), ("pypi", 1)])
def test_each_step_that_is_wrong_is_named(gate, instance, trusting, release, sdist, ecosystem, rekor):
    file = release if ecosystem == "npm" else sdist
    instance.attest(file, rekor=rekor)
    builder = verify(gate, file, *trusting)["builder"]
    assert (builder["source"], builder["workflow"]) == ("github.com/acme/ui", ".github/workflows/release.yml")
    for damage, reasons in REASONS.items():
        if damage.applies(ecosystem, rekor):
            instance.attest(file, damage=damage, rekor=rekor)
            outcome = verify(gate, file, *trusting)
            assert outcome["attestation"] == "invalid", damage
            assert any(reason in outcome["reason"] for reason in reasons.split("|")), (damage, outcome)


def test_a_new_log_or_authority_is_unknown_not_invalid(gate, instance, trusting, release):
    for rotated, has_builder in (instance.with_new_log(), True), (instance.with_new_authority(), False):
        rotated.attest(release)
        outcome = verify(gate, release, *trusting)
        assert (outcome["attestation"], "builder" in outcome) == ("unknown-root", has_builder)
        assert "may be stale" in outcome["reason"]


def test_the_signer_can_be_demanded(gate, instance, trusting, release):
    build = Build()
    instance.attest(release, build)
    right = {
        "--source": "git+https://GitHub.com/acme/ui.git",
        "--identity": build.identity,
        "--issuer": build.issuer,
    }
    for flag, value in right.items():
        assert verify(gate, release, *trusting, flag, value)["verified"]
        assert (
            f"another {flag[2:]}"
            in verify(gate, release, *trusting, flag, "https://ci.example/a/b")["reason"]
        )


def test_only_provenance_verifies_an_npm_response(gate, instance, trusting, release):
    publish, provenance = instance.attest(release)["attestations"]
    _, from_elsewhere = instance.attest(release, Build("github.com/acme/fork"))["attestations"]
    under_a_new_key, _ = replace(instance, npm_key=Sigstore().npm_key).attest(release)["attestations"]
    mislabelled = {**provenance, "predicateType": publish["predicateType"]}
    for attestations, proof, reason in [
        ([provenance], "verified", ""),
        ([under_a_new_key, provenance], "verified", ""),
        ([under_a_new_key], "unknown-root", "npm attestation key"),
        ([publish], "none", "publish attestation"),
        ([], "none", "no attestation"),
        ([provenance, from_elsewhere], "invalid", "different repositories"),
        ([mislabelled], "invalid", "predicateType"),
        ([provenance] * 17, "invalid", "over 16"),
    ]:
        outcome = verify(gate, release, *trusting, document={"attestations": attestations})
        assert outcome["attestation"] == proof
        assert reason in outcome.get("reason", "")


def test_a_publisher_is_held_to_the_certificate(gate, instance, trusting, sdist):
    [group] = instance.attest(sdist)["attestation_bundles"]
    stated = group["publisher"]
    for publisher, verified in [
        ({**stated, "repository": "Acme/UI"}, True),
        ({"kind": "Elsewhere"}, True),
        ({**stated, "workflow": "test.yml"}, False),
        ({**stated, "kind": "GitLab", "workflow_filepath": ".github/workflows/release.yml"}, False),
        ({"kind": "Google", "email": "builds@acme.example"}, False),
        ({}, False),
    ]:
        group["publisher"] = publisher
        assert verify(gate, sdist, *trusting)["verified"] == verified, publisher


def test_a_package_is_named_in_any_format(gate, instance, trusting, release, sdist):
    bundle = instance.attest(release)["attestations"][1]["bundle"]
    attestation = instance.attest(sdist)["attestation_bundles"][0]["attestations"][0]
    for file, document, own in (
        (release, bundle, "npm/%40acme/ui@1.0.0"),
        (sdist, attestation, "pypi/Acme_UI@2"),
    ):
        for purl in own, own + ".1", "npm/acme-ui@2.0.0", "pypi/ui@1.0.0":
            outcome = verify(gate, file, *trusting, "--package", f"pkg:{purl}", document=document)
            assert outcome["verified"] == (purl == own), purl


def test_a_statement_of_another_kind_is_no_python_attestation(gate, instance, trusting, sdist):
    publish = statements.pypi_publish(sdist, None)
    for change in (
        {"predicateType": "https://scan.example/v1"},
        {"predicate": {"a": 1}},
        {"subject": publish["subject"] * 2},
    ):
        bundle = instance.bundle(publish | change, Build(), days_ago(90))
        document = statements.pep_740_object(bundle, Build().publisher())
        assert verify(gate, sdist, *trusting, document=document)["attestation"] == "invalid"


def test_a_file_is_read_however_it_was_saved(gate, instance, trusting, release):
    text = json.dumps(instance.attest(release), indent=1)
    path = gate.machine.root / "saved.json"
    for save in SAVINGS.values():
        path.write_bytes(save(text))
        with path.open() as stdin:
            said = gate.cli("attest", "verify", "-", *naming(release), *trusting, stdin=stdin).stdout
        assert said.startswith("standard input: verified\n  source    github.com/acme/ui\n")


def test_outside_text_stays_text(gate, instance, trusting, release):
    path = saved(gate, "odd.json", instance.attest(release, Build(commit="\x1b[2J\nforged")))
    said = gate.cli("attest", "verify", path, *naming(release), *trusting).stdout
    assert "forged" in said
    assert "\x1b" not in said
    assert "\nforged" not in said


@pytest.mark.parametrize(
    "text", ["", "[]", "{}", "<html>", '{"attestations": 1}', "[" * 9999, " " * 5_000_000], ids=len
)
def test_a_malformed_file_fails_verification(gate, text):
    path = gate.machine.write("bad.json", text)
    result = gate.cli("attest", "verify", path, "--digest", SOME_DIGEST, expect=1)
    assert "bad.json" in result.stdout + result.stderr


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        ([], "--digest is missing"),
        (["--digest", "sha1:" + "0" * 40], "--digest takes"),
        (["--digest", "sha256:00"], "--digest takes"),
        (["--digest", SOME_DIGEST, "--package", "ui"], "--package"),
        (["--digest", SOME_DIGEST, "--package", "pkg:gem/ui@1"], "neither pkg:npm/"),
        (["--digest", SOME_DIGEST, "--identity", ""], "--identity"),
        (["--digest", SOME_DIGEST, "--source", "ui"], "--source takes"),
        (["--digest", SOME_DIGEST, "--key", "k.pem", "--issuer", "x"], "a plain --key"),
        (["--digest", SOME_DIGEST, "--trust-root", "absent.json"], "absent.json"),
    ],
)
def test_a_slip_on_the_command_line_is_no_verdict(gate, flags, complaint):
    assert complaint in gate.cli("attest", "verify", saved(gate, "a.json", {}), *flags, expect=2).stderr
