"""The SBOM lists what was delivered, which is what was installed."""

import hashlib
import json
import shutil

import pytest

from fixtures import days_ago
from harness.clients import components, npm_packages, purls, python_packages, write_package_json

HISTORY = {"1.0.0": days_ago(400), "2.0.0": days_ago(300), "2.1.0": days_ago(1)}


@pytest.fixture
def npm_project(registry, machine):
    """Needs a scope, an alias, two versions of one name, and a fallback from a young release."""
    registry.npm("tiny-pad", HISTORY)
    registry.npm("real-name")
    registry.npm("@acme/ui", dependencies={"tiny-pad": "^1", "alias": "npm:real-name@1.0.0"})
    write_package_json(machine, {"@acme/ui": "^1", "tiny-pad": "^2"})
    return [
        "pkg:npm/%40acme/ui@1.0.0",
        "pkg:npm/real-name@1.0.0",
        "pkg:npm/tiny-pad@1.0.0",
        "pkg:npm/tiny-pad@2.0.0",
    ]


def test_the_sbom_equals_the_disk_after_npm_install(gate, machine, npm_project):
    run = gate.run("npm", "install")
    assert components(run.sbom) == purls("npm", npm_packages(machine.project)) == npm_project


def test_the_sbom_equals_the_disk_after_npm_ci(gate, machine, npm_project):
    gate.run("npm", "install")
    shutil.rmtree(machine.project / "node_modules")
    run = gate.run("npm", "ci")
    assert components(run.sbom) == purls("npm", npm_packages(machine.project)) == npm_project


def test_a_lockfile_from_outside_installs_through_the_gate_despite_warm_caches(
    gate, machine, registry, npm_project
):
    old_enough = f"--before={days_ago(10).isoformat()}"
    machine.execute("npm", "install", f"--registry={registry.npm_url}", old_enough, "--no-update-notifier")
    lockfile = (machine.project / "package-lock.json").read_text()
    run = gate.run("npm", "ci")
    assert components(run.sbom) == purls("npm", npm_packages(machine.project))
    assert (machine.project / "package-lock.json").read_text() == lockfile
    assert len(components(run.sbom)) == len(npm_project)


@pytest.mark.parametrize("sidecars", [True, False])
def test_the_sbom_equals_the_disk_after_pip_install(registry, gate, machine, sidecars):
    registry.index.sidecars = sidecars
    registry.pypi("tiny-pad", HISTORY)
    registry.pypi("Acme.UI", requires=["tiny-pad>=1", "never-needed; python_version < '3'"])
    run = gate.run("pip", "install", "--target", "lib", "acme-ui")
    installed = purls("pypi", python_packages(machine.project / "lib"))
    assert components(run.sbom) == installed == ["pkg:pypi/acme-ui@1.0.0", "pkg:pypi/tiny-pad@2.0.0"]


def test_a_component_says_what_it_is(gate, ecosystem, publish):
    file = publish("tiny-pad")["1.0.0"]
    gate.download(ecosystem, "tiny-pad")
    sbom = gate.sandbox.sbom()
    (component,) = sbom["components"]
    assert (sbom["bomFormat"], sbom["specVersion"]) == ("CycloneDX", "1.6")
    assert (component["type"], component["name"], component["version"]) == ("library", "tiny-pad", "1.0.0")
    assert {"alg": "SHA-256", "content": file.sha256} in component["hashes"]


def test_only_this_sandboxs_deliveries_are_components_and_each_only_once(registry, gate):
    for name in ("tiny-pad", "only-listed", "of-another"):
        registry.npm(name, HISTORY)
    for version in ("1.0.0", "1.0.0", "2.1.0"):
        gate.download("npm", "tiny-pad", version)
    gate.listing("npm", "only-listed")
    gate.create_sandbox().download("npm", "of-another")
    assert components(gate.sandbox.sbom()) == ["pkg:npm/tiny-pad@1.0.0"]


def test_the_record_of_a_delivery_has_its_dependencies(gate, ecosystem, publish):
    needs = {"dependencies": {"tiny-pad": "<2"}} if ecosystem == "npm" else {"requires": ["Tiny_Pad<2"]}
    publish("tiny-pad")
    publish("app", **needs)
    gate.download(ecosystem, "app")
    (delivery,) = gate.log.verified("deliver")
    with gate.log.database() as db:
        (body,) = db.execute("SELECT body FROM records WHERE sha256 = ?", [delivery.record]).fetchone()
    assert json.loads(body)["dependencies"] == [{"name": "tiny-pad", "spec": "<2", "kind": "required"}]


@pytest.mark.parametrize(("licence", "field"), [("MIT", "id"), ("Home-Made-1.0", "name")])
def test_a_licence_is_an_id_only_if_the_schema_knows_it(registry, gate, licence, field):
    registry.npm("tiny-pad", license=licence)
    gate.download("npm", "tiny-pad")
    (component,) = gate.sandbox.sbom()["components"]
    assert component["licenses"][0]["license"][field] == licence


def test_the_sbom_depends_on_the_log_alone(registry, gate):
    registry.npm("tiny-pad")
    gate.download("npm", "tiny-pad")
    first = gate.cli("sbom", "story").stdout
    registry.npm("tiny-pad", license="ISC")
    gate.listing("npm", "tiny-pad", {"Cache-Control": "no-cache"})
    gate.create_sandbox().close()
    assert gate.cli("sbom", "story", "--format", "cyclonedx").stdout == first


def test_a_sealed_sbom_outlives_the_cache(registry, gate):
    registry.npm("tiny-pad")
    gate.download("npm", "tiny-pad")
    gate.sandbox.close()
    gate.cli("cache", "prune", "--all")
    printed = gate.cli("sbom", "story").stdout.encode()
    assert hashlib.sha256(printed).hexdigest() == gate.sandbox.entries("sbom")[0].sha256
