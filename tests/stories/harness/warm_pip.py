"""The real pip, less the time that it takes to import itself. Under `sandgate run` it starts as usual."""

import atexit
import json
import os
import subprocess
import sys
from functools import cache
from pathlib import Path
from tempfile import NamedTemporaryFile

from .machine import COMMAND_TIMEOUT_S, Result


@cache
def _parent():
    process = subprocess.Popen(
        [sys.executable, "-I", Path(__file__).with_name("pip_parent.py")],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={"LANG": "C.UTF-8", "HOME": os.devnull},  # pip settles its default cache on import.
        encoding="utf-8",
    )
    atexit.register(process.communicate)
    return process


def execute_pip(machine, *words, expect=0, cwd=None, env=None):
    """As `machine.execute("pip", ...)`."""
    with NamedTemporaryFile("r", encoding="utf-8") as out, NamedTemporaryFile("r", encoding="utf-8") as err:
        command = {"words": words, "cwd": cwd or machine.project, "env": machine.env | (env or {})}
        command |= {"stdout": out.name, "stderr": err.name, "timeout_s": COMMAND_TIMEOUT_S}
        print(json.dumps(command, default=str), file=_parent().stdin, flush=True)
        return Result(int(_parent().stdout.readline()), out.read(), err.read()).checked(words, expect)
