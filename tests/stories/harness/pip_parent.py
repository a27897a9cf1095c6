"""Imports pip once, and forks it for the command on each line of input. Answers with exit codes."""

import gc
import importlib
import json
import os
import signal
import sys
import traceback
from contextlib import suppress

from pip._internal.cli.main import main

LOADED_LATE = (
    "commands.install",
    "resolution.resolvelib.resolver",
    "metadata.importlib",
    "metadata.pkg_resources",
)


def become_pip(words, cwd, env, stdout, stderr, timeout_s):
    signal.alarm(timeout_s)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    for number, path in enumerate((os.devnull, stdout, stderr)):
        os.dup2(os.open(path, os.O_RDWR), number)
    sys.argv = ["pip", *words]
    try:
        return main(words)
    except SystemExit as end:
        return end.code
    except BaseException:
        traceback.print_exc()
        return 1


gc.disable()
for module in LOADED_LATE:
    with suppress(ImportError):  # Releases of pip differ.
        importlib.import_module(f"pip._internal.{module}")
for line in sys.stdin:
    if (child := os.fork()) == 0:
        code = become_pip(**json.loads(line))
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(code)
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
