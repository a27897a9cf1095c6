"""Registries as the public ones are laid out, and a caller who uses the gate as a proxy."""

from contextlib import contextmanager
from urllib.parse import urljoin

from fixtures import PrivateCA, Registry
from fixtures.pypi import SIMPLE_JSON

from .wire import Caller, basic


@contextmanager
def public_registry(gate, secure=True):
    """Becomes the gate's upstreams. Its Python files are on `.files`, which has another host name."""
    ca = PrivateCA(gate.machine.folder("upstream-ca"), "localhost") if secure else None
    with Registry(ca=ca) as registry, Registry(ca=ca) as files:
        registry.files, registry.ca_file = files, ca and ca.certificate
        registry.index.file_origin = files.origin.replace("127.0.0.1", "localhost")
        files.index.projects = registry.index.projects
        urls = {"npm": registry.npm_url, "pypi": registry.pypi_url}
        upstreams = [
            {"ecosystem": name, "url": url, "ca_file": registry.ca_file} for name, url in urls.items()
        ]
        gate.configure(upstreams=upstreams, npm_upstream=None, pypi_upstream=None)
        yield registry


class Proxied(Caller):
    """Asks for whole URLs, as a client asks its proxy for plain HTTP."""

    def __init__(self, gate, sandbox=None):
        sandbox = sandbox or gate.sandbox
        super().__init__(gate, {"Proxy-Authorization": basic(sandbox.id, sandbox.token)["Authorization"]})

    def follow(self, path, headers=None):
        reply = self.get(path, headers)
        return self.get(urljoin(path, reply.headers["Location"]), headers) if reply.status == 302 else reply

    def tarball_url(self, url, version="1.0.0"):
        return self.get(url).json["versions"][version]["dist"]["tarball"]

    def page(self, url):
        return self.get(url, {"Accept": SIMPLE_JSON}).json["files"]
