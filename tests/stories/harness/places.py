"""Connections that come from a loopback address of the story's choice, or by a Unix socket."""

import http.client
import socket
from urllib.parse import urlsplit

from .waiting import DEADLINE_S
from .wire import Reply


class Connection(http.client.HTTPConnection):
    """Made at once, and never again behind a story's back."""

    auto_open = 0

    def __init__(self, made):
        super().__init__("gate.example")
        self.sock = made

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def ask(self, path, headers=None):
        self.request("GET", path, headers=headers or {})
        return self

    def reply(self):
        response = self.getresponse()
        return Reply(response.status, response.headers, response.read())

    def get(self, path, headers=None):
        return self.ask(path, headers).reply()

    def who(self, headers=None):
        """The sandbox that the gate takes it for, or else the status and what to do."""
        reply = self.get("/npm/-/whoami", headers)
        return reply.json["username"] if reply.status == 200 else verdict(reply)


def verdict(reply):
    return reply.status, reply.rule, reply.json["action"], reply.headers["Retry-After"]


def from_address(gate, source):
    return Connection(
        socket.create_connection(("127.0.0.1", urlsplit(gate.url).port), DEADLINE_S, (source, 0))
    )


def by_socket(path):
    made = socket.socket(socket.AF_UNIX)
    made.settimeout(DEADLINE_S)
    try:
        made.connect(str(path))
    except OSError:
        made.close()
        raise
    return Connection(made)
