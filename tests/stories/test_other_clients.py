"""pnpm, Yarn, Bun, uv and PDM under `sandgate run`. scripts/install-clients installs them."""

from dataclasses import dataclass

import pytest

from fixtures import days_ago, osv
from harness.clients import components, need_client, npm_packages, purls, python_packages, write_package_json
from harness.trees import CLEAN_TREE, publish_hijack

OLD_AND_YOUNG = {"1.0.0": days_ago(400), "2.0.0": days_ago(1)}
PYPROJECT = """\
[project]
name = "project"
version = "1.0.0"
requires-python = ">=3.8"

[tool.pdm]
distribution = false
"""


@dataclass
class Client:
    ecosystem: str
    command: str
    shows: str
    """What reaches the screen when "brand-new" is refused for its age."""

    def packages(self, project):
        if self.ecosystem == "npm":
            return npm_packages(project)
        return python_packages(next(project.glob(".venv/lib/*/site-packages"), project / "lib"))


CLIENTS = {
    "pnpm": Client("npm", "pnpm add", shows="403"),
    "yarn-1": Client("npm", "yarn add", shows="package-age"),
    "berry": Client("npm", "yarn-berry add", shows="/denied/package-age/"),
    "bun": Client("npm", "bun add", shows="/denied/package-age/"),
    "uv": Client("pypi", "uv pip install --python python --target lib", shows="package-age"),
    "pdm": Client("pypi", "pdm add", shows="/denied/package-age/"),
}


@pytest.fixture(params=CLIENTS)
def client(request, machine):
    client = CLIENTS[request.param]
    need_client(machine, client.command.split()[0])
    if request.param == "berry":
        machine.write("project/.yarnrc.yml", "nodeLinker: node-modules\n")
        machine.write("project/yarn.lock", "")
    if request.param == "pdm":
        machine.write("project/pyproject.toml", PYPROJECT)
        machine.execute("python", "-m", "venv", "--without-pip", ".venv")
    write_package_json(machine)
    return client


def test_it_installs_through_the_gate_and_falls_back_from_a_young_release(registry, gate, machine, client):
    if client.ecosystem == "npm":
        registry.npm("app", dependencies={"tiny-pad": "*"})
    else:
        registry.pypi("app", requires=["tiny-pad"])
    getattr(registry, client.ecosystem)("tiny-pad", OLD_AND_YOUNG)
    run = gate.run(*client.command.split(), "app")
    installed = client.packages(machine.project)
    assert installed == {("app", "1.0.0"), ("tiny-pad", "1.0.0")}
    assert components(run.sbom) == purls(client.ecosystem, installed)


def test_it_shows_a_refusal(registry, gate, machine, client):
    getattr(registry, client.ecosystem)("brand-new", {"1.0.0": days_ago(5)})
    run = gate.run(*client.command.split(), "brand-new", expect=None)
    assert run.code not in (0, 125)
    assert client.shows in "".join(run.output.split())  # Some clients wrap long URLs.
    assert "package-age" in str(run.summary["refused"])
    assert client.packages(machine.project) == set()


def test_it_takes_no_release_candidate_in_place_of_a_held_release(registry, gate, machine, client):
    candidate = "1.0.0-rc.1" if client.ecosystem == "npm" else "1.0.0rc1"
    getattr(registry, client.ecosystem)("tiny-pad", {candidate: days_ago(400), "1.0.0": days_ago(1)})
    run = gate.run(*client.command.split(), "tiny-pad", expect=None)
    assert run.code not in (0, 125)
    assert client.packages(machine.project) == set()


def test_it_installs_the_clean_tree_of_an_allowed_package_after_a_hijack(registry, gate, machine, client):
    publish_hijack(registry, client.ecosystem)
    gate.use_allowlist(f"allow {client.ecosystem} app\n", admit="closure")
    gate.run(*client.command.split(), "app")
    assert client.packages(machine.project) == set(CLEAN_TREE.items())


@pytest.mark.parametrize("client", ["uv", "pdm"], indirect=True)
def test_it_shows_why_a_name_is_outside_the_allowlist(registry, gate, client):
    registry.pypi("lodash")
    gate.use_allowlist("", admit="closure")
    run = gate.run(*client.command.split(), "lodash", expect=None)
    assert run.code not in (0, 125)
    assert "not-allowlisted" in "".join(run.output.split())
    assert not registry.was_asked_about("lodash")


# Yarn 1 is not here: it sends audits to a host of its own, whatever its registry is.
@pytest.mark.parametrize(
    ("client", "audit"),
    [("pnpm", "pnpm audit"), ("berry", "yarn-berry npm audit --recursive"), ("bun", "bun audit")],
    indirect=["client"],
)
def test_it_audits_against_the_mirror_and_fails_without_one(registry, gate, machine, client, audit):
    def load(name):
        flaw = osv.record(f"GHSA-{name}", "npm", name, fixed="1.0.1", severity="high")
        gate.cli("advisories", "import", osv.write_folder(machine.root / "osv", [flaw]))

    machine.env["npm_config_fetch_retries"] = "0"
    registry.npm("app", dependencies={"tiny-pad": "*"})
    registry.npm("tiny-pad")
    gate.run(*client.command.split(), "app")
    assert "503" in gate.run(*audit.split(), expect=1).output
    load("other")
    gate.run(*audit.split())
    load("tiny-pad")
    assert "GHSA-tiny-pad" in gate.run(*audit.split(), expect=1).output
