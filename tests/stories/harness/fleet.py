"""Several gates on one PostgreSQL, as on machines of their own."""

import copy
import select
import socket
import threading
from contextlib import suppress

from fixtures import postgres, s3

from .log import Log
from .machine import missing_tool
from .wire import Caller


def start_postgres(**options):
    if not postgres.programs():
        missing_tool("PostgreSQL is not installed; scripts/install-clients installs it")
    return postgres.Postgres(**options)


def start_s3():
    if not s3.program():
        missing_tool("SeaweedFS is not installed; scripts/install-clients installs it with micromamba")
    return s3.S3()


def peer_of(gate, name):
    """A gate with the same settings, which must name the key, and a data folder of its own."""
    peer = copy.copy(gate)
    peer.gate, peer.server, peer.data = peer, None, gate.machine.root / name
    peer.log, peer.nobody = Log(peer), Caller(peer, {})
    vars(peer)["sandbox"] = gate.sandbox
    return peer


class Cable:
    """The way to a port on loopback. While it is `pulled`, what is sent waits, and nobody is told."""

    def __init__(self, target_port):
        self._target = ("127.0.0.1", target_port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._plugged_in = threading.Event()
        self._plugged_in.set()
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.plug_in()
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def pull(self):
        self._plugged_in.clear()

    def plug_in(self):
        self._plugged_in.set()

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._carry, args=self._listener.accept()[:1], daemon=True).start()

    def _carry(self, near):
        with suppress(OSError), near, socket.create_connection(self._target) as far:
            for end in (near, far):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while True:
                source = select.select([near, far], [], [])[0][0]
                self._plugged_in.wait()
                if not (data := source.recv(65536)):
                    return
                (far if source is near else near).sendall(data)
