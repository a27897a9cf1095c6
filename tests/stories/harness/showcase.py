"""A sandbox with one of everything that an SBOM can say. As a program, it writes its SBOMs to a folder."""

import sys
import tempfile
from pathlib import Path

from fixtures import Registry
from fixtures.sigstore import Build, Sigstore

from .gate import Gate
from .install_code import DELIVERED, POSTINSTALL, picked
from .machine import Machine
from .provenance import trust

SUFFIXES = ("cdx.json", "spdx.json", "csv")
CLIENT_METADATA = b"""\
Metadata-Version: 2.4
Name: acme-client
Version: 1.10
Author-email: Acme <python@acme.example>
License-Expression: Apache-2.0
Project-URL: Source, https://git.example/acme/client
Requires-Dist: tiny-pad>=1
"""


def publish(registry, sigstore):
    registry.npm("tiny-pad", license="SEE LICENSE IN terms.txt")
    registry.npm(
        "acme-native", maintainers=[{"name": "acme-bot"}], repository="git.example/acme/native", **POSTINSTALL
    )
    ui = registry.npm(
        "@acme/ui",
        license="(MIT OR Apache-2.0)",
        author="Acme <ui@acme.example>",
        homepage="https://acme.example/ui",
        repository={"type": "git", "url": "git+https://github.com/acme/ui.git"},
        dependencies={"pad": "npm:tiny-pad@^1", "acme-native": "^1", "inner": "*"},
        bundled={"inner": {}},
    )
    sigstore.attest(ui["1.0.0"], Build("github.com/acme/ui", "release.yml"))
    uploaded = registry.pypi("tiny-pad")["1.0.0"].uploaded
    registry.pypi("acme-client", {"1.10": uploaded}, requires=["tiny-pad>=1"], own_metadata=CLIENT_METADATA)


def showcase(registry, gate):
    sigstore = Sigstore()
    gate.use_profile(install_scripts="strip")
    trust(gate, sigstore)
    publish(registry, sigstore)
    sandbox = gate.create_sandbox("example", "--owner", "ci", "--label", "job=nightly")
    for release in [
        ("npm", "@acme/ui"),
        ("npm", "acme-native"),
        ("npm", "tiny-pad"),
        ("pypi", "acme-client", "1.10"),
        ("pypi", "tiny-pad"),
    ]:
        assert picked(sandbox, *release).outcome == DELIVERED, release
    sandbox.close()
    return sandbox


def save(sandbox, folder):
    """Its SBOM in each format."""
    paths = [folder / f"{sandbox.id}.{suffix}" for suffix in SUFFIXES]
    for path in paths:
        sandbox.gate.cli("sbom", sandbox.id, "-o", path)
    return paths


if __name__ == "__main__":
    with Registry() as fake, tempfile.TemporaryDirectory() as root:
        own_gate = Gate(Machine(Path(root), dead_end=f"{fake.origin}/nowhere/"), fake)
        try:
            save(showcase(fake, own_gate), Path(sys.argv[1]).resolve())
        finally:
            own_gate.stop()
