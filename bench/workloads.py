"""What is asked for. Hashes and signatures are random, so that listings compress like real ones."""

import base64
import random
from dataclasses import dataclass

from fixtures import Registry, days_ago
from fixtures.pypi import SIMPLE_JSON

LISTING_BYTES = 130_000
FILE_BYTES = 58_000
HELPERS = 14
WHEEL_TAGS = [
    f"cp{python}-cp{python}-{platform}"
    for python in (311, 312, 313)
    for platform in ("manylinux_2_17_x86_64", "macosx_11_0_arm64", "win_amd64")
]


@dataclass(frozen=True)
class Workload:
    name: str
    gate_path: str
    registry_path: str
    headers: dict[str, str]
    target: float
    """The share of nginx's rate that Sandgate is to reach."""
    is_delivery: bool = False


def publish(registry: Registry) -> list[Workload]:
    noise = random.Random(0)
    gzip = {"Accept-Encoding": "gzip"}
    listing = _publish_packument(registry, noise)
    page = _publish_project(registry)
    file = registry.npm("parcel", files={"data.bin": noise.randbytes(FILE_BYTES)})["1.0.0"].path
    return [
        Workload("npm listing", "/npm/framework", listing, gzip | {"Accept": "application/json"}, 0.7),
        Workload("PyPI page", "/pypi/simple/numerics/", page, gzip | {"Accept": SIMPLE_JSON}, 0.7),
        Workload("logged file", "/npm/parcel/-/parcel-1.0.0.tgz", file, {}, 0.4, is_delivery=True),
    ]


def _publish_packument(registry: Registry, noise: random.Random) -> str:
    for i in range(HELPERS):
        registry.npm(f"helper-{i}", {f"{i % 4 + 1}.99.0": days_ago(400)})
    package = registry.npm("framework", {})
    while len(str(package.packument(registry.origin))) < LISTING_BYTES:
        n = len(package.releases)
        package.publish(
            f"{n // 20 + 1}.{n % 20}.0",
            days_ago(2000 - 10 * n),
            description="A small and unopinionated framework for benchmarks",
            keywords=["framework", "web", "router", "middleware"],
            scripts={"test": "node --test", "lint": "eslint ."},
            engines={"node": ">=18"},
            dependencies={f"helper-{i}": f"^{i % 4 + 1}.{(n + i) // 9}.0" for i in range(HELPERS)},
            devDependencies={f"dev-tool-{i}": f"~{i}.{(n + i) // 5}.1" for i in range(8)},
            gitHead=noise.randbytes(20).hex(),
            signature=base64.b64encode(noise.randbytes(71)).decode(),
        )
    return package.path


def _publish_project(registry: Registry) -> str:
    project = registry.pypi("numerics", {})
    for n in range(20):
        version, uploaded = f"1.{n}.0", days_ago(2000 - 90 * n)
        project.add_sdist(version, uploaded)
        for tag in WHEEL_TAGS:
            project.add_wheel(version, uploaded, tag=tag)
    return project.path
