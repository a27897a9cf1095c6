"""Attested releases, and what the gate makes of them."""

import json

from fixtures.sigstore import Build

ACME = Build("github.com/acme/ui", "release.yml")
STRANGER = Build("github.com/stranger/ui", "release.yml")


def trust(gate, sigstore):
    for name, document in {"trusted_root": sigstore.trusted_root(), "keys": sigstore.npm_keys()}.items():
        gate.cli("trust", "import", gate.machine.write(f"etc/{name}.json", json.dumps(document)))


def publish_attested(registry, ecosystem, sigstore, name, versions=None, *, build=ACME, **options):
    """Like `registry.npm` or `registry.pypi`, with the options of `Sigstore.attest`.

    An npm manifest names the repository that signs it.
    """
    claim = {"repository": {"type": "git", "url": f"git+{build.url}.git"}} if ecosystem == "npm" else {}
    package = getattr(registry, ecosystem)(name, versions, **claim)
    for version in versions or ["1.0.0"]:
        sigstore.attest(package[version], build, **options)
    return package


def last_delivery(gate):
    return gate.log.entries("deliver")[-1]


def attestation_requests(registry):
    paths = [request.path for request in registry.requests]
    return [path for path in paths if "/attestations/" in path or path.endswith("/provenance")]
