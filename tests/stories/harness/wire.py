"""Plain HTTP, with paths sent exactly as they are written."""

import base64
import http.client
import json
from contextlib import closing
from dataclasses import dataclass
from html.parser import HTMLParser
from urllib.parse import urljoin, urlsplit

from fixtures.distributions import normalise, wheel_name
from fixtures.pypi import SIMPLE_JSON

from .waiting import DEADLINE_S

MAX_REDIRECTS = 20


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def rule(self):
        return self.headers["Sandgate-Rule"]

    @property
    def outcome(self):
        """A refusal has a rule beside its status; a fault has None."""
        return self.status, self.rule


class Pending:
    """A request that is on its way."""

    def __init__(self, url, method, path, headers, body, timeout):
        self._connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=timeout)
        self._connection.request(method, path, body, headers)

    def reply(self):
        with closing(self._connection):
            response = self._connection.getresponse()
            return Reply(response.status, response.headers, response.read())


class Caller:
    """Someone who asks the gate, with or without credentials."""

    def __init__(self, gate, headers):
        self.gate = gate
        self.headers = headers

    def send(self, path, headers=None, *, method="GET", body=None, timeout=DEADLINE_S):
        return Pending(self.gate.url, method, path, self.headers | (headers or {}), body, timeout)

    def request(self, method, path, headers=None, body=None):
        return self.send(path, headers, method=method, body=body).reply()

    def get(self, path, headers=None):
        return self.request("GET", path, headers)

    def follow(self, path, headers=None):
        for _ in range(MAX_REDIRECTS):
            reply = self.get(path, headers)
            if "Location" not in reply.headers:
                return reply
            target = urljoin(self.gate.url + path, reply.headers["Location"])
            assert target.startswith(self.gate.url + "/")
            path = target.removeprefix(self.gate.url)
        raise AssertionError(f"{path} redirects without end")

    def download(self, ecosystem, name, version="1.0.0"):
        return self.follow(file_path(ecosystem, name, version))

    def listing(self, ecosystem, name, headers=None):
        accept = {"Accept": SIMPLE_JSON} if ecosystem == "pypi" else {}
        return self.follow(listing_path(ecosystem, name), accept | (headers or {}))

    def packument(self, name, headers=None):
        reply = self.listing("npm", name, headers)
        assert reply.status == 200, reply.body
        return reply.json

    def files(self, name, headers=None):
        """A Python project's files by name, from its JSON page."""
        reply = self.listing("pypi", name, headers)
        assert reply.status == 200, reply.body
        return {file["filename"]: file for file in reply.json["files"]}

    def links(self, name):
        """A Python project's files by name, from its HTML page: the attributes of each anchor."""
        reply = self.get(listing_path("pypi", name), {"Accept": "text/html"})
        assert reply.status == 200, reply.body
        page = _Anchors()
        page.feed(reply.body.decode())
        return page.anchors

    def offered(self, ecosystem, name, headers=None):
        """The versions among which a client would choose."""
        if ecosystem == "npm":
            return set(self.packument(name, headers)["versions"])
        usable = [name for name, file in self.files(name, headers).items() if not file.get("yanked")]
        return {name.removesuffix(".tar.gz").split("-")[1] for name in usable}


class _Anchors(HTMLParser):
    def __init__(self):
        super().__init__()
        self.anchors = {}
        self._open = None

    def handle_starttag(self, tag, attrs):
        self._open = dict(attrs) if tag == "a" else None

    def handle_data(self, data):
        if self._open:
            self.anchors[data], self._open = self._open, None


def listing_path(ecosystem, name):
    return f"/npm/{name}" if ecosystem == "npm" else f"/pypi/simple/{name}/"


def file_path(ecosystem, name, version="1.0.0"):
    if ecosystem == "npm":
        return f"/npm/{name}/-/{name.rpartition('/')[2]}-{version}.tgz"
    return f"/pypi/files/{normalise(name)}/{wheel_name(name, version)}"


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def basic(username, password):
    return {"Authorization": "Basic " + base64.b64encode(f"{username}:{password}".encode()).decode()}
