"""Lockfiles that were made without the gate, under `sandgate run --proxy`."""

import json
import shutil
from dataclasses import dataclass

import pytest

from fixtures import days_ago
from harness.clients import components, need_client, npm_packages, purls, python_packages, write_package_json
from harness.proxy import public_registry

PYPROJECT = """\
[project]
name = "project"
version = "1.0.0"
requires-python = ">=3.9"
dependencies = ["app"]

[tool.pdm]
distribution = false

[tool.poetry]
package-mode = false
source = [{{ name = "index", url = "{url}" }}]
"""


@dataclass
class Client:
    ecosystem: str
    lockfile: str
    lock: str
    install: str
    has_urls: bool = False
    """The lockfile says where each file is."""


CLIENTS = {
    "npm": Client("npm", "package-lock.json", "npm install --package-lock-only", "npm ci", has_urls=True),
    "pnpm": Client("npm", "pnpm-lock.yaml", "pnpm install --lockfile-only", "pnpm install --frozen-lockfile"),
    "yarn-1": Client("npm", "yarn.lock", "yarn install", "yarn install --frozen-lockfile", has_urls=True),
    "berry": Client("npm", "yarn.lock", "yarn-berry install", "yarn-berry install --immutable"),
    "bun": Client("npm", "bun.lock", "bun install", "bun install --frozen-lockfile", has_urls=True),
    "pip": Client(
        "pypi",
        "requirements.txt",
        "pip install app --dry-run --ignore-installed --report report.json",
        "pip install --target lib --require-hashes -r requirements.txt",
    ),
    "uv": Client("pypi", "uv.lock", "uv lock", "uv sync --frozen", has_urls=True),
    "poetry": Client("pypi", "poetry.lock", "poetry lock", "poetry install"),
    "pdm": Client("pypi", "pdm.lock", "pdm lock --strategy static_urls", "pdm sync"),
}


class Project:
    def __init__(self, machine, upstream, client):
        self.machine, self.upstream, self.client = machine, upstream, client
        self.lockfile = machine.project / client.lockfile
        if client.ecosystem == "npm":
            upstream.npm("app", dependencies={"@acme/pad": "*"})
            upstream.npm("@acme/pad", {"1.0.0": days_ago(400), "2.0.0": days_ago(90)})
            write_package_json(machine, {"app": "*"})
            machine.write("project/.yarnrc.yml", "nodeLinker: node-modules\n")
            self.leaf = "@acme/pad"
        else:
            upstream.pypi("app", requires=["acme-pad"])
            upstream.pypi("acme-pad", {"1.0.0": days_ago(400), "2.0.0": days_ago(90)})
            machine.write("project/pyproject.toml", PYPROJECT.format(url=upstream.pypi_url))
            self.leaf = "acme-pad"
        self.clean()

    def clean(self):
        for folder in ("node_modules", "lib", ".venv", ".yarn"):
            shutil.rmtree(self.machine.project / folder, ignore_errors=True)
        if self.client.ecosystem == "pypi":
            self.machine.execute("python", "-m", "venv", "--without-pip", ".venv")

    def lock_without_the_gate(self):
        registries = ("npm_config_registry", "YARN_REGISTRY", "YARN_NPM_REGISTRY_SERVER")
        roots = ("NODE_EXTRA_CA_CERTS", "npm_config_cafile", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE")
        env = dict.fromkeys(registries, self.upstream.npm_url)
        env |= dict.fromkeys(("PIP_INDEX_URL", "UV_INDEX_URL", "PDM_PYPI_URL"), self.upstream.pypi_url)
        env |= dict.fromkeys(roots, str(self.upstream.ca_file)) if self.upstream.ca_file else {}
        env |= {"npm_config_audit": "false", "YARN_UNSAFE_HTTP_WHITELIST": "127.0.0.1"}
        self.machine.execute(*self.client.lock.split(), env=env)
        if self.client is CLIENTS["pip"]:
            self._pin_report()
        self.clean()
        self.upstream.requests.clear()
        self.upstream.files.requests.clear()
        return self.lockfile.read_bytes()

    def _pin_report(self):
        with self.lockfile.open("w") as pins:
            for item in json.loads((self.machine.project / "report.json").read_text())["install"]:
                url, hashes = item["download_info"]["url"], item["download_info"]["archive_info"]["hashes"]
                print(f"{item['metadata']['name']} @ {url} --hash=sha256:{hashes['sha256']}", file=pins)

    def packages(self):
        folder = self.machine.project
        if self.client.ecosystem == "npm":
            return npm_packages(folder)
        environment = next(folder.glob(".venv/lib/*/site-packages"))
        return python_packages(folder / "lib") | python_packages(environment)


@pytest.fixture(params=CLIENTS)
def project(request, machine, gate):
    client = CLIENTS[request.param]
    if request.param not in ("npm", "pip"):
        need_client(machine, client.lock.split()[0])
    machine.env["npm_config_fetch_retries"] = "0"
    with public_registry(gate) as upstream:
        yield Project(machine, upstream, client)


def test_a_lockfile_installs_unchanged_on_a_cold_gate_until_a_pin_is_denied(gate, project):
    client, upstream = project.client, project.upstream
    locked = project.lock_without_the_gate()

    run = gate.run(*client.install.split(), flags=["--proxy"])
    assert project.packages() == {("app", "1.0.0"), (project.leaf, "2.0.0")}
    assert components(run.sbom) == purls(client.ecosystem, project.packages())
    assert project.lockfile.read_bytes() == locked
    assert (run.summary["refused"], run.summary["warnings"]) == ([], [])

    if client.has_urls:
        project.clean()
        project.lockfile.unlink()
        gate.run(*client.lock.split(), flags=["--proxy"])
        assert project.lockfile.read_bytes() == locked

    project.clean()
    gate.deny(f"npm:{project.leaf}@2.0.0" if client.ecosystem == "npm" else f"pypi:{project.leaf}==2.0.0")
    run = gate.run(*client.install.split(), flags=["--proxy"], expect=None)
    assert run.code not in (0, 125)
    assert {refusal["rule"] for refusal in run.summary["refused"]} == {"deny-list"}
    assert (project.leaf, "2.0.0") not in project.packages()
    assert all("sandgate-via" in request.headers for request in upstream.requests + upstream.files.requests)
