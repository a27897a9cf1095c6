"""`run --isolate`, and a look around from inside it."""

import json
import subprocess
import sys
from functools import cache
from pathlib import Path

from .machine import missing_tool

ATTEMPT = (sys.executable, "-I", Path(__file__).with_name("attempt.py"))
OWN_NETWORK = ("unshare", "-rn", sys.executable, "-I", Path(__file__).with_name("own_network.py"))
"""Before a command, so that it can take fixed ports without touching this machine's."""


@cache
def has_namespaces():
    trial = ["unshare", "--map-root-user", "--net", "--pid", "--fork", "--mount-proc", "true"]
    return subprocess.run(trial, capture_output=True, check=False).returncode == 0


def need_namespaces():
    if not has_namespaces():
        missing_tool("this system allows no unprivileged user namespaces")


def isolated(gate, *command, flags=(), **options):
    return gate.cli("run", "--isolate", *flags, "--", *command, **options)


def attempt(gate, expressions, **options):
    """What each Python expression gives inside, or the name of its errno."""
    return json.loads(isolated(gate, *ATTEMPT, *expressions, **options).stdout)


def assert_inside(gate, expected, **options):
    found = attempt(gate, expected, **options)
    surprises = {key: found[key] for key in expected if found[key] != expected[key]}
    assert not surprises, surprises
