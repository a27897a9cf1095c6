"""Real npm and pip, and what they leave on disk."""

import json
import shutil
import tempfile
from dataclasses import dataclass
from importlib.metadata import distributions
from pathlib import Path
from urllib.parse import quote

from fixtures.distributions import normalise

from .machine import REPOSITORY, missing_tool
from .warm_pip import execute_pip

OTHER_CLIENTS = REPOSITORY / "build/clients/bin"


@dataclass
class Install:
    code: int
    output: str
    versions: dict


def need_client(machine, program):
    """Puts what scripts/install-clients installs on the machine's path."""
    if not (OTHER_CLIENTS / program).exists():
        missing_tool(f"{program} is not installed; scripts/install-clients installs it")
    machine.env["PATH"] = f"{OTHER_CLIENTS}:{machine.env['PATH']}"


def npm_packages(project):
    """Every (name, version) under node_modules, nested ones too, by what each calls itself."""
    patterns = ("**/node_modules/[!.@]*/package.json", "**/node_modules/@*/*/package.json")
    manifests = [json.loads(path.read_text()) for pattern in patterns for path in project.glob(pattern)]
    return {(manifest["name"], manifest["version"]) for manifest in manifests}


def python_packages(folder):
    return {(normalise(found.metadata["Name"]), found.version) for found in distributions(path=[str(folder)])}


def purls(ecosystem, packages):
    return sorted(f"pkg:{ecosystem}/{quote(name)}@{quote(version)}" for name, version in packages)


def components(sbom):
    return sorted(component["purl"].partition("?")[0] for component in sbom.get("components", []))


def write_package_json(machine, dependencies=None):
    manifest = {"name": "project", "version": "1.0.0", "private": True, "dependencies": dependencies or {}}
    machine.write("project/package.json", json.dumps(manifest))


class Npm:
    """`locate` gives the registry's URL and a token. Each command starts with an empty cache."""

    def __init__(self, machine, locate):
        self._machine = machine
        self._locate = locate
        write_package_json(machine)

    def __call__(self, *words, expect=0):
        url, token = self._locate()
        npmrc = self._machine.write("etc/client.npmrc", f"{url.removeprefix('http:')}:_authToken={token}\n")
        flags = [f"--registry={url}", f"--userconfig={npmrc}", "--fetch-retries=0", "--no-update-notifier"]
        cache = tempfile.mkdtemp(dir=self._machine.env["TMPDIR"])
        return self._machine.execute("npm", *words, *flags, f"--cache={cache}", expect=expect)

    def install(self, *specs, expect=0):
        return self._installed(self("install", *specs, expect=expect))

    def ci(self, *flags, expect=0):
        return self._installed(self("ci", *flags, expect=expect))

    def check_signature(self, spec):
        """npm's word on a registry signature: "verified", "missing" or the code of its error."""
        folder = Path(shutil.which("npm")).resolve().parents[1]
        if not (folder / "lib/npm.js").exists():
            missing_tool("npm is a wrapper, so its libraries cannot be found")
        script = Path(__file__).with_name("check_signature.js")
        return self._machine.execute("node", script, folder, *self._locate(), spec).stdout.strip()

    def _installed(self, result):
        return Install(result.code, result.output, dict(npm_packages(self._machine.project)))


class Pip:
    """`locate` gives the index's URL, credentials included. Each install starts from nothing."""

    def __init__(self, machine, locate):
        self._machine = machine
        self._locate = locate

    def install(self, *requirements, expect=0):
        target = self._machine.project / "lib"
        shutil.rmtree(target, ignore_errors=True)
        flags = ["--index-url", self._locate(), "--target", target, "--retries=0", "--no-cache-dir"]
        flags += ["--disable-pip-version-check", "--no-input"]
        result = execute_pip(self._machine, "install", *flags, *requirements, expect=expect)
        return Install(result.code, result.output, dict(python_packages(target)))
