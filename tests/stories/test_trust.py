"""`trust show` and `trust import`: who may vouch for a package."""

import json

import pytest

from fixtures import days_ago
from fixtures.sigstore import Sigstore
from harness.attested import roots_of, saved, verify
from harness.machine import REPOSITORY
from harness.saving import SAVINGS

SHIPPED_ROOT = REPOSITORY / "rules/trust/trusted_root.json"
KINDS = {
    "certificate-authority",
    "timestamp-authority",
    "log",
    "ct-log",
    "npm-signatures",
    "npm-attestations",
}


def trusted(gate, *, shipped):
    return [row for row in gate.json("trust", "show")["trusted"] if row["shipped"] == shipped]


def attested_by(sigstore, registry, name):
    release = registry.npm(name, {"1.0.0": days_ago(90)})["1.0.0"]
    sigstore.attest(release)
    return release


def test_the_public_roots_are_shipped(gate):
    assert {row["kind"] for row in trusted(gate, shipped=True)} == KINDS
    assert "https://rekor.sigstore.dev" in gate.cli("trust", "show").stdout
    assert not gate.data.exists()


def test_imports_add_up_and_can_be_taken_back(gate, registry):
    ours, theirs, shipped = Sigstore(), Sigstore(), trusted(gate, shipped=True)
    releases = attested_by(ours, registry, "ours"), attested_by(theirs, registry, "theirs")

    def proofs():
        return [verify(gate, release)["attestation"] for release in releases]

    gate.cli("trust", "import", *roots_of(gate, ours))
    assert proofs() == ["verified", "unknown-root"]
    assert gate.json("trust", "import", *roots_of(gate, theirs))["changed"]
    assert not gate.json("trust", "import", *roots_of(gate, theirs))["changed"]
    assert proofs() == ["verified", "verified"]
    gate.cli("trust", "import", "--remove", *roots_of(gate, ours))
    assert proofs() == ["unknown-root", "verified"]
    assert trusted(gate, shipped=True) == shipped
    gate.cli("trust", "import", "--reset")
    assert proofs() == ["unknown-root", "unknown-root"]
    logged = [(entry.change, entry["count"]) for entry in gate.log.verified("trust")]
    assert logged == [("import", 7), ("import", 14), ("remove", 7), ("reset", 0)]


def test_a_flag_replaces_what_is_imported(gate, registry):
    ours = Sigstore()
    gate.cli("trust", "import", *roots_of(gate, ours))
    release = attested_by(ours, registry, "ours")
    assert verify(gate, release, "--trust-root", SHIPPED_ROOT)["attestation"] == "unknown-root"


def test_a_later_import_ends_a_key(gate, registry):
    ours = Sigstore()
    release = attested_by(ours, registry, "ours")
    gate.cli("trust", "import", *roots_of(gate, ours))
    ours.npm_key.expires = "2016-01-01T00:00:00Z"
    gate.cli("trust", "import", saved(gate, "later.json", ours.npm_keys()))
    assert "was not valid" in verify(gate, release)["reason"]


def test_a_shipped_log_can_be_ended(gate):
    log = json.loads(SHIPPED_ROOT.read_text())["tlogs"][0]
    log["publicKey"]["validFor"]["end"] = "2026-01-01T00:00:00.000Z"
    root = {"mediaType": Sigstore().trusted_root()["mediaType"], "tlogs": [log]}
    gate.cli("trust", "import", saved(gate, "ended.json", root))
    [row] = [row for row in gate.json("trust", "show")["trusted"] if row["id"] == log["logId"]["keyId"]]
    assert (row["valid_until"], row["shipped"]) == ("2026-01-01T00:00:00.000Z", False)


def test_the_shipped_roots_can_be_left_out(gate):
    assert "nothing would be trusted" in gate.cli("trust", "import", "--only", expect=2).stderr
    root, keys = roots_of(gate, Sigstore())
    gate.cli("trust", "import", "--only", root)
    gate.cli("trust", "import", keys)
    assert not trusted(gate, shipped=True)
    assert {row["kind"] for row in trusted(gate, shipped=False)} == KINDS
    gate.cli("trust", "import", "--reset")
    assert trusted(gate, shipped=True)


@pytest.mark.parametrize("saving", SAVINGS)
def test_a_root_is_read_however_it_was_saved(gate, saving):
    path = gate.machine.root / "saved"
    path.write_bytes(SAVINGS[saving](json.dumps(Sigstore().trusted_root(), indent="\t")))
    with path.open() as stdin:
        assert gate.json("trust", "import", "-", stdin=stdin)["imported"] == 5


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ('"start": "2015', '"start": "soon', "11: validFor.start is no time"),
        ('"start"', '"begin"', "7: validFor.start is missing"),
        ('"rawBytes": "MFkw', '"rawBytes": "!', "8: rawBytes is not base64"),
        ('"rawBytes": "MFkw', '"rawBytes": "AAAA', "4: transparency log"),
        ('"baseUrl"', '"baseUrl": "", "baseUrl"', "5: baseUrl is repeated"),
        ('"baseUrl":', '"baseUrl"', "5: "),
        ("trustedroot", "bundle", "2: mediaType is not"),
        ('"mediaType"', '"kind"', "1: neither a Sigstore trusted root"),
    ],
)
def test_a_bad_file_is_named_with_its_line_and_changes_nothing(gate, old, new, complaint):
    root, keys = roots_of(gate, Sigstore())
    root.write_text(root.read_text().replace(old, new, 1))
    assert f"root.json:{complaint}" in gate.cli("trust", "import", keys, root, expect=2).stderr
    assert not gate.data.exists()


def test_a_chain_must_hold_together(gate):
    root = Sigstore().trusted_root()
    root["certificateAuthorities"][0]["certChain"]["certificates"].reverse()
    assert (
        "not issued by the next" in gate.cli("trust", "import", saved(gate, "r.json", root), expect=2).stderr
    )


def test_damaged_imports_are_an_error_until_a_reset(gate):
    gate.cli("trust", "import", *roots_of(gate, Sigstore()))
    (gate.data / "trust/imported.json").write_text("{")
    assert "imported.json:1: " in gate.cli("trust", "show", expect=2).stderr
    gate.cli("trust", "import", "--reset")
    assert not trusted(gate, shipped=False)
