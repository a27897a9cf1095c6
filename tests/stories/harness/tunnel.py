"""CONNECT and TLS by hand, so that a story decides what goes in which packet."""

import base64
import http.client
import io
import socket
import ssl
from contextlib import suppress
from urllib.parse import urlsplit

from .waiting import DEADLINE_S
from .wire import Reply


def trusting(pem):
    """As strict as Python 3.13 is by default."""
    context = ssl.create_default_context(cadata=pem)
    context.verify_flags |= ssl.VERIFY_X509_STRICT
    context.set_alpn_protocols(["h2", "http/1.1"])
    return context


def connect_head(authority, sandbox=None, more=""):
    if sandbox:
        login = base64.b64encode(f"{sandbox.id}:{sandbox.token}".encode()).decode()
        more += f"Proxy-Authorization: Basic {login}\r\n"
    return f"CONNECT {authority} HTTP/1.1\r\nHost: {authority}\r\n{more}\r\n".encode()


def get_head(url, headers=None):
    parts = urlsplit(url)
    lines = "".join(f"{name}: {value}\r\n" for name, value in (headers or {}).items())
    return f"GET {parts.path} HTTP/1.1\r\nHost: {parts.netloc}\r\n{lines}\r\n".encode()


class Line(io.RawIOBase):
    """A connection. It reads nothing ahead, so TLS can begin on it at any point."""

    def __init__(self, address, receive_buffer=None):
        parts = urlsplit(address if "//" in address else f"//{address}")
        self.socket = socket.socket()
        self.socket.settimeout(DEADLINE_S)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if receive_buffer:
            self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, receive_buffer)
        self.socket.connect((parts.hostname, parts.port))
        self.send, self.receive = self.socket.sendall, self.socket.recv

    def close(self):
        self.socket.close()

    def readinto(self, buffer):
        data = self.receive(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def head(self):
        status = int(self.readline().split()[1])
        return Reply(status, http.client.parse_headers(self), b"")

    def body(self, reply):
        body, size = bytearray(), int(reply.headers.get("Content-Length", 0))
        while len(body) < size and (part := self.receive(size - len(body))):
            body += part
        return bytes(body)

    def reply(self):
        reply = self.head()
        reply.body = self.body(reply)
        return reply

    def ask(self, head):
        self.send(head)
        return self.reply()

    def get(self, url, headers=None):
        return self.ask(get_head(url, headers))

    def has_ended(self):
        return self.receive(1) == b""

    def secure(self, context, host, behind=None):
        """Adds a layer of TLS. Its first message goes in one packet with the CONNECT `behind`."""
        incoming, outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        tls = context.wrap_bio(incoming, outgoing, server_hostname=host)
        send, receive = self.send, self.receive

        def drive(step, *arguments):
            while True:
                try:
                    return step(*arguments)
                except ssl.SSLWantReadError:
                    pass
                finally:
                    if outgoing.pending:
                        send(outgoing.read())
                data = receive(65536)
                incoming.write(data) if data else incoming.write_eof()

        if behind:
            with suppress(ssl.SSLWantReadError):
                tls.do_handshake()
            assert self.ask(behind + outgoing.read()).status == 200
        drive(tls.do_handshake)
        self.send = lambda data: drive(tls.write, data)
        self.receive = lambda size: drive(tls.read, min(size, 65536))
        return tls
