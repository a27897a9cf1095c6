"""Every client with scripts switched on and retries off. Each install starts from nothing but a lockfile."""

import json
import re
import shutil
import tempfile
import venv
from dataclasses import dataclass
from pathlib import Path

from fixtures.distributions import normalise

from .clients import need_client, npm_packages, python_packages
from .warm_pip import execute_pip


@dataclass
class Lock:
    text: str
    origin: str

    def moved_to(self, origin):
        """The same hashes at a gate's addresses, since some clients go straight to those."""
        files = re.escape(self.origin) + r"/python/packages/(([^-]+)-)"
        text = re.sub(files, lambda found: f"{origin}/pypi/files/{normalise(found[2])}/{found[1]}", self.text)
        return text.replace(self.origin, origin)


@dataclass
class Outcome:
    code: int
    output: str
    versions: dict
    ran: set
    """The names of the markers that appeared."""
    lock: Lock
    project: Path


class ScriptedClient:
    """`install` takes the fake registry or a gate, which is asked without credentials."""

    def __init__(self, name, machine):
        self.name = name
        self.machine = machine
        self.markers = machine.folder("markers")
        if name not in ("npm", "pip"):
            need_client(machine, self.program)

    def install(self, source, wanted, lock=None, expect=0):
        origin = getattr(source, "origin", None) or source.url
        project = Path(tempfile.mkdtemp(dir=self.machine.project))
        caches = Path(tempfile.mkdtemp(dir=self.machine.env["TMPDIR"]))
        if lock:
            (project / self.lockfile).write_text(lock.moved_to(origin))
        command = self.prepare(project, wanted, is_locked=bool(lock))
        env = self.settings(getattr(source, "pypi_url", None), origin, caches)
        result = self.execute(*command, cwd=project, env=env, expect=expect)
        versions = dict(self.finish(project))
        ran = {marker.name for marker in self.markers.iterdir()}
        shutil.rmtree(self.markers)
        self.markers.mkdir()
        made = project / self.lockfile
        lock = Lock(made.read_text(), origin) if made.exists() else None
        return Outcome(result.code, result.output, versions, ran, lock, project)

    def execute(self, program, *words, **options):
        if program == "pip":
            return execute_pip(self.machine, *words, **options)
        return self.machine.execute(program, *words, **options)


class NodeClient(ScriptedClient):
    """With `group` set to optional dependencies, a client goes on after a refusal if it can."""

    WAYS = (
        ("npm", "package-lock.json", "npm install", "npm ci"),
        ("pnpm", "pnpm-lock.yaml", "pnpm install --no-frozen-lockfile", "pnpm install --frozen-lockfile"),
        ("yarn-1", "yarn.lock", "yarn install", "yarn install --frozen-lockfile"),
        ("berry", "yarn.lock", "yarn-berry install", "yarn-berry install --immutable"),
        ("bun", "bun.lock", "bun install", "bun install --frozen-lockfile"),
    )
    NAMES = tuple(way[0] for way in WAYS)

    def __init__(self, name, machine):
        _, self.lockfile, self.fresh, self.frozen = self.WAYS[self.NAMES.index(name)]
        self.program = self.fresh.split()[0]
        self.group = "dependencies"
        super().__init__(name, machine)

    def prepare(self, project, wanted, is_locked):
        trusted = [*wanted, "inner", "pinned"]
        manifest = {"name": "project", "private": True, self.group: wanted, "trustedDependencies": trusted}
        (project / "package.json").write_text(json.dumps(manifest))
        if self.name == "berry":
            (project / "yarn.lock").touch()
        return (self.frozen if is_locked else self.fresh).split()

    def settings(self, _, origin, caches):
        registries = (
            "npm_config_registry",
            "YARN_REGISTRY",
            "YARN_NPM_REGISTRY_SERVER",
            "BUN_CONFIG_REGISTRY",
        )
        return dict.fromkeys(registries, f"{origin}/npm/") | {
            "npm_config_ignore_scripts": "false",
            "npm_config_dangerously_allow_all_scripts": "true",
            "npm_config_dangerously_allow_all_builds": "true",
            "npm_config_disturl": f"{origin}/no-headers-for-node-gyp/",
            "npm_config_fetch_retries": "0",
            "npm_config_audit": "false",
            "npm_config_update_notifier": "false",
            "npm_config_cache": f"{caches}/npm",
            "npm_config_cache_dir": f"{caches}/pnpm",
            "npm_config_store_dir": f"{caches}/pnpm-store",
            "YARN_ENABLE_SCRIPTS": "true",
            "YARN_NODE_LINKER": "node-modules",
            "YARN_HTTP_RETRY": "0",
            "YARN_UNSAFE_HTTP_WHITELIST": "127.0.0.1",
            "YARN_CACHE_FOLDER": f"{caches}/yarn",
            "YARN_GLOBAL_FOLDER": f"{caches}/yarn-global",
            "BUN_CONFIG_HTTP_RETRY_COUNT": "0",
            "BUN_INSTALL_CACHE_DIR": f"{caches}/bun",
        }

    def finish(self, project):
        return npm_packages(project)


class PythonClient(ScriptedClient):
    """It installs into a new environment, and then starts that environment's interpreter."""

    NAMES = ("pip", "uv")

    def __init__(self, name, machine):
        self.program = name
        self.lockfile = "uv.lock" if name == "uv" else "requirements.txt"
        super().__init__(name, machine)

    def prepare(self, project, wanted, is_locked):
        requirements = [name + versions for name, versions in wanted.items()]
        venv.create(project / ".venv", symlinks=True)
        if self.name == "uv":
            (project / "pyproject.toml").write_text(
                '[project]\nname = "project"\nversion = "1"\nrequires-python = ">=3.8"\n'
                f"dependencies = {json.dumps(requirements)}\n"
            )
            return ["uv", "sync", *(["--frozen"] if is_locked else [])]
        asked = (
            ["--require-hashes", "-r", self.lockfile]
            if is_locked
            else ["--report=report.json", *requirements]
        )
        return ["pip", "install", "--prefix=.venv", "--ignore-installed", "--no-compile", *asked]

    def settings(self, index_url, origin, caches):
        return dict.fromkeys(("PIP_INDEX_URL", "UV_INDEX_URL"), index_url or f"{origin}/pypi/simple/") | {
            "PIP_RETRIES": "0",
            "PIP_CACHE_DIR": f"{caches}/pip",
            "PIP_DISABLE_PIP_VERSION_CHECK": "true",
            "UV_HTTP_RETRIES": "0",
            "UV_CACHE_DIR": f"{caches}/uv",
            "UV_PYTHON_DOWNLOADS": "never",
        }

    def finish(self, project):
        if (project / "report.json").exists():
            report = json.loads((project / "report.json").read_text())
            (project / self.lockfile).write_text("".join(map(_pinned, report["install"])))
        self.machine.execute(project / ".venv/bin/python", "-c", "pass")
        return python_packages(next(project.glob(".venv/lib/*/site-packages")))


def _pinned(item):
    sha256 = item["download_info"]["archive_info"]["hashes"]["sha256"]
    return f"{item['metadata']['name']}=={item['metadata']['version']} --hash=sha256:{sha256}\n"
