"""Help, exit codes, colour and the server's own log."""

import json
import re
from types import SimpleNamespace

import pytest

from harness.gate import BINARY
from harness.log import moment
from harness.wire import Caller

GROUPS = {
    "sandbox": ["create", "update", "list", "show", "close"],
    "log": ["show", "key", "checkpoint", "verify"],
    "cache": ["stats", "prune", "verify", "baseline"],
    "allowlist": ["add", "remove", "import", "list", "lint", "stale"],
    "advisories": ["import", "refresh", "status", "show"],
    "grant": ["add"],
    "policy": ["list", "show"],
    "trust": ["show", "import"],
    "attest": ["verify"],
    "token": ["create"],
}
TOP_LEVEL = ["serve", "run", "sbom", "verify", "init", "deny", "freeze", *GROUPS]
COMMANDS = TOP_LEVEL + [f"{group} {verb}" for group, verbs in GROUPS.items() for verb in verbs]
ESCAPE = "\x1b["


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help_with_an_example(machine, command):
    text = machine.execute(BINARY, *command.split(), "--help").stdout
    _, heading, examples = text.lower().partition("example")
    assert heading
    assert f"sandgate {command}" in examples
    assert not (machine.home / ".local/state").exists()


def test_the_main_help_names_every_command(machine):
    assert set(re.findall(r"\w+", machine.execute(BINARY, "--help").stdout)) >= set(TOP_LEVEL)


def test_the_help_of_run_says_what_it_does_not_do(machine):
    text = " ".join(machine.execute(BINARY, "run", "--help").stdout.split())
    assert "steers" in text
    assert "not contain hostile code" in text


def test_it_tells_its_version(machine):
    assert re.match(r"sandgate \d+\.\d+\.\d+", machine.execute(BINARY, "--version").stdout)


@pytest.mark.parametrize(
    ("words", "culprit"),
    [
        ("frobnicate", "frobnicate"),
        ("sandbox frobnicate", "frobnicate"),
        ("sandbox list --frobnicate", "--frobnicate"),
        ("sandbox list --state ajar", "ajar"),
        ("sandbox list surplus", "surplus"),
        ("sbom story --format papyrus", "papyrus"),
        ("serve --listen nonsense", "nonsense"),
    ],
)
def test_a_usage_error_is_exit_2_and_names_the_culprit(gate, words, culprit):
    gate.create_sandbox("story")
    result = gate.cli(*words.split(), expect=2)
    assert culprit in result.stderr
    assert result.stdout == ""


@pytest.mark.sqlite
def test_the_data_folder_defaults_to_the_xdg_state_home(gate, machine):
    machine.execute(BINARY, "sandbox", "create", "--config", gate.config)
    assert (machine.home / ".local/state/sandgate/sandgate.db").exists()


def test_colour_appears_only_on_a_terminal(gate):
    capable = {"TERM": "xterm"}
    assert ESCAPE in gate.on_a_terminal("run", "--", "true", env=capable)
    assert ESCAPE not in gate.on_a_terminal("run", "--", "true", env=capable | {"NO_COLOR": "1"})
    assert ESCAPE not in gate.cli("run", "--", "true", env=capable).output


def test_the_start_up_line_says_how_the_gate_stands(gate):
    line = gate.start("--profile", "audit")
    assert (line["level"], line["event"], line["profile"]) == ("info", "listening", "audit")
    assert line.keys() >= {"url", "npm", "pypi", "anonymous"}
    assert line["admin_url"] != line["url"]


def test_the_server_logs_one_json_object_a_line(registry, gate):
    registry.npm("tiny-pad")
    for path in ("/npm/tiny-pad", "/npm/missing", "/npm/%0a%1b%22%ff"):
        gate.get(path)
    lines = [json.loads(line) for line in gate.stop().splitlines()]
    assert lines
    assert all(moment(line["time"]) and line["level"] and line["event"] for line in lines)


def test_the_admin_listener_answers_health_and_serves_no_packages(registry, gate):
    registry.npm("tiny-pad")
    url = gate.start("--admin-listen", "127.0.0.1:0")["admin_url"]
    admin = Caller(SimpleNamespace(url=url), gate.headers)
    assert admin.get("/-/health").status == 200
    assert admin.get("/npm/tiny-pad").status == 404


def test_a_port_that_is_taken_is_named(gate):
    address = gate.url.removeprefix("http://")
    result = gate.cli("serve", "--listen", address, expect=None)
    assert result.code in (2, 3)
    assert address in result.stderr


@pytest.mark.parametrize("command", ["log show", "log key", "log checkpoint", "cache stats", "sandbox list"])
def test_a_command_that_only_looks_says_when_the_data_folder_is_new(gate, command):
    assert "new, empty folder" in gate.cli(*command.split()).stderr
    assert gate.cli(*command.split()).stderr == ""
