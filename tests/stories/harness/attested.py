"""`attest verify` on what a private Sigstore makes."""

import hashlib
import json

from fixtures.npm import Release


def saved(gate, name, document):
    return gate.machine.write(name, json.dumps(document, indent=1))


def roots_of(gate, sigstore):
    """Its trusted root and its npm keys, as files."""
    return saved(gate, "root.json", sigstore.trusted_root()), saved(gate, "keys.json", sigstore.npm_keys())


def naming(file):
    if isinstance(file, Release):
        purl = f"pkg:npm/{file.manifest['name']}@{file.manifest['version']}"
        return "--package", purl, "--digest", f"sha512:{hashlib.sha512(file.content).hexdigest()}"
    return "--file-name", file.name, "--digest", f"sha256:{file.sha256}"


def verify(gate, file, *flags, document=None):
    """The outcome for its attestations, or for another document in their place."""
    path = saved(gate, "attestations.json", document or file.evidence.attestations)
    result = gate.cli("attest", "verify", path, *naming(file), *flags, "--json", expect=None)
    outcome = json.loads(result.stdout)
    assert result.code == (0 if outcome["attestation"] == "verified" else 1)
    assert outcome["verified"] == (result.code == 0)
    return outcome
