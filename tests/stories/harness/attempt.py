"""Evaluates each argument, and prints what each gave, or the name of its errno, as one JSON object."""

import errno
import fcntl
import json
import os
import socket
import sys
import termios
from pathlib import Path


def read(path):
    return Path(path).read_text()


def write(path):
    Path(path).write_text("changed")


def connect(address):
    with socket.socket(socket.AF_UNIX if isinstance(address, str) else socket.AF_INET) as client:
        client.connect(address)


def talk_to_itself(address):
    with socket.socket(socket.AF_UNIX if isinstance(address, str) else socket.AF_INET) as server:
        server.bind(address)
        server.listen()
        connect(server.getsockname())


def status(field):
    return next(line.split()[1] for line in read("/proc/self/status").splitlines() if line.startswith(field))


def type_into_own_terminal():
    fcntl.ioctl(os.openpty()[1], termios.TIOCSTI, b"x")


def outcome(expression):
    try:
        result = eval(expression)
    except OSError as error:
        return errno.errorcode[error.errno or 0]
    return "ok" if result is None else result


print(json.dumps({expression: outcome(expression) for expression in sys.argv[1:]}))
