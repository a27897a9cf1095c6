"""Times whole verifications in one process, as a gate does them: from the served JSON to the outcome."""

import base64
import hashlib
import json
import statistics
import subprocess
from pathlib import Path
from typing import NamedTuple

from fixtures import Registry, days_ago

from . import BenchError

VECTORS = Path(__file__).resolve().parents[2] / "shared/vectors/sigstore"
ROUNDS = 500
MILLISECONDS_MAX = 5


class Sample(NamedTuple):
    root: Path
    keys: Path
    document: Path
    algorithm: str
    digest: str


def _case(family: str, file: str) -> dict[str, str]:
    cases: list[dict[str, str]] = json.loads((VECTORS / family / "cases.json").read_text())
    return next(case for case in cases if case["file"] == file)


def _real_samples() -> dict[str, Sample]:
    root, keys = VECTORS / "trusted_root.json", VECTORS / "npm/keys-tuf.json"
    npm = _case("npm", "attestations/sigstore-5.0.0.json")
    sha512 = base64.b64decode(npm["integrity"].removeprefix("sha512-")).hex()
    pypi = _case("pypi", "sigstore-4.5.0.tar.gz.provenance.json")
    v2 = VECTORS / "bundle-verify/rekor2-dsse-happy-path"
    sha256 = hashlib.sha256((v2.parent / "a.txt").read_bytes()).hexdigest()
    return {
        "npm, real": Sample(root, keys, VECTORS / "npm" / npm["file"], "sha512", sha512),
        "PEP 740, real": Sample(root, keys, VECTORS / "pypi" / pypi["file"], "sha256", pypi["sha256"]),
        "Rekor v2, real": Sample(
            v2 / "trusted_root.json", keys, v2 / "bundle.sigstore.json", "sha256", sha256
        ),
    }


def _made_up_samples(folder: Path, registry: Registry) -> dict[str, Sample]:
    from fixtures.sigstore import Sigstore  # Only this needs `cryptography`.

    def save(name: str, document: object) -> Path:
        (folder / name).write_text(json.dumps(document))
        return folder / name

    sigstore = Sigstore()
    roots = save("root.json", sigstore.trusted_root()), save("keys.json", sigstore.npm_keys())
    release = registry.npm("attested", {"1.0.0": days_ago(90)})["1.0.0"]
    sha512 = hashlib.sha512(release.content).hexdigest()
    sdist = registry.pypi("attested").add_sdist("1.0.0", days_ago(90))
    return {
        "npm": Sample(*roots, save("v1.json", sigstore.attest(release)), "sha512", sha512),
        "PEP 740": Sample(*roots, save("pypi.json", sigstore.attest(sdist)), "sha256", sdist.sha256),
        "npm, Rekor v2": Sample(*roots, save("v2.json", sigstore.attest(release, rekor=2)), "sha512", sha512),
    }


def benchmark(driver: Path, folder: Path, registry: Registry) -> None:
    samples = _real_samples() if VECTORS.exists() else _made_up_samples(folder, registry)
    print(f"\nMilliseconds for one verification, of {ROUNDS}; the first also prepares the root's keys")
    print(f"{'':16}{'median':>8}{'p99':>8}{'first':>8}{'load':>8}")
    slowest = 0.0
    for name, sample in samples.items():
        output = subprocess.run([driver, str(ROUNDS + 1), *sample], check=True, stdout=subprocess.PIPE).stdout
        load, first, *rounds = (int(line) / 1e6 for line in output.split())
        median, p99 = statistics.median(rounds), statistics.quantiles(rounds, n=100)[-1]
        print(f"{name:16}{median:8.2f}{p99:8.2f}{first:8.2f}{load:8.2f}")
        slowest = max(slowest, median)
    if slowest >= MILLISECONDS_MAX:
        raise BenchError(f"a verification must take under {MILLISECONDS_MAX} ms")
