"""`cmake --install`, the Debian package, and what the program writes for them."""

import re
import shutil
import socket
from pathlib import Path

import pytest

from harness.gate import BINARY
from harness.machine import REPOSITORY, missing_tool
from harness.overlay import Overlay
from harness.waiting import DEADLINE_S

BASH_COMPLETION = Path("/usr/share/bash-completion/bash_completion")
# What readline does at a tab, for each of the lines that follow.
TABS_IN_BASH = f"""
source {BASH_COMPLETION}
source <(sandgate completions bash)
for COMP_LINE; do
    COMP_POINT=${{#COMP_LINE}} COMPREPLY=()
    read -ra COMP_WORDS <<<"${{COMP_LINE//=/ = }}"
    [[ $COMP_LINE == *' ' ]] && COMP_WORDS+=('')
    COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
    _sandgate sandgate
    echo "${{COMPREPLY[*]}}"
done
"""
COMPLETIONS = {
    "sandgate sand": {"sandbox"},
    "sandgate --data x sandbox c": {"create", "connection", "close"},
    "sandgate sbom e": {"export"},
    "sandgate sbom job-1 --ev": {"--evidence"},
    "sandgate sbom job-1 --format ": {"cyclonedx", "spdx", "csv"},
    "sandgate sbom job-1 --format=s": {"spdx"},
    "sandgate token create --role a": {"auditor", "admin"},
    "sandgate names phantoms ": {"forget", "import", "export", "lock.json", "locks"},
    "sandgate check -f lo": {"lock.json", "locks"},
    "sandgate serve --rules lo": {"locks"},
    "sandgate sandbox close job-1 ": set(),
    "sandgate run --label a=b -- sandgate doc": {"doctor"},
}


def need(*programs):
    for program in programs:
        if not shutil.which(program):
            missing_tool(f"{program} is not installed; scripts/install-clients installs it")


@pytest.fixture
def build():
    if not (BINARY.parent / "CPackConfig.cmake").exists():
        missing_tool("the program under test is not in a build folder")
    return BINARY.parent


def test_an_installation_runs_from_anywhere_and_its_settings_set_nothing(build, machine, registry):
    prefix = machine.root / "my prefix"
    machine.execute("cmake", "--install", build, "--prefix", prefix, "--component", "Unspecified")
    example = prefix / "share/doc/sandgate/examples/sandgate.yaml"
    assert re.findall(r"^ *[^#\s].*", example.read_text(), re.MULTILINE) == ["upstreams:"]

    registry.npm("tiny-pad")
    flags = ("--config", example, "--npm-upstream", registry.npm_url, "--pypi-upstream", "off")
    assert "tiny-pad" in machine.execute(prefix / "bin/sandgate", "check", "npm:tiny-pad", *flags).stdout

    need("systemd-analyze")
    unit = (prefix / "lib/systemd/system/sandgate.service").read_text()
    unit = machine.write("sandgate.service", unit.replace("=sandgate serve", f"={BINARY} serve"), 0o644)
    assert "sandgate" not in machine.execute("systemd-analyze", "verify", "--man=no", unit).output
    machine.execute("systemd-analyze", "security", "--offline=yes", "--threshold=20", unit)


def test_the_package_serves_users_and_the_service_and_a_purge_keeps_the_log(build, machine, registry):
    need("dpkg-shlibdeps", "file")
    machine.execute("cpack", "--config", build / "CPackConfig.cmake")
    (package,) = machine.project.glob("*.deb")
    depends, version = (machine.execute("dpkg", "-f", package, key).stdout for key in ("Depends", "Version"))
    assert "libmicrohttpd" in depends
    assert (REPOSITORY / "packaging/debian/changelog").read_text().startswith(f"sandgate ({version.strip()})")

    system = Overlay(machine)
    system.execute("dpkg", "--install", "--no-triggers", system.bring(package))
    system.execute("sh", "-c", "echo 'profile: only-for-the-service' >> /etc/sandgate/sandgate.yaml")

    registry.npm("tiny-pad")
    flags = f"--npm-upstream {registry.npm_url} --pypi-upstream off"
    install = f"mkdir u && cd u && HOME=$PWD sandgate run {flags} -- npm install tiny-pad && ls node_modules"
    assert "tiny-pad" in system.execute("sh", "-c", install, user="nobody").stdout

    as_under_sudo_e = ("env", "HOME=/var/tmp/u", "XDG_STATE_HOME=/var/tmp/u")
    system.execute(*as_under_sudo_e, "sandgate", "token", "create", "--role", "admin", user="sandgate")
    assert (
        "only-for-the-service"
        in system.execute("sandgate", "policy", "show", user="sandgate", expect=2).stderr
    )

    system.execute("dpkg", "--purge", "--no-triggers", "sandgate")
    assert {"log.key", "sandgate.db"} <= {
        path.name for path in (system.changes / "var/lib/sandgate").iterdir()
    }
    assert not (system.changes / "etc/sandgate").exists()


def test_bash_completes_commands_options_and_their_values(machine):
    if not BASH_COMPLETION.exists():
        missing_tool("bash-completion is not installed; scripts/install-clients installs it")
    machine.write("project/lock.json", "")
    machine.folder("project/locks")
    (machine.folder("bin") / "sandgate").symlink_to(BINARY)
    machine.env["PATH"] = f"{machine.root / 'bin'}:{machine.env['PATH']}"
    lines = machine.execute("bash", "-c", TABS_IN_BASH, "bash", *COMPLETIONS).stdout.splitlines()
    assert {typed: set(line.split()) for typed, line in zip(COMPLETIONS, lines, strict=True)} == COMPLETIONS
    assert "bash|fish|zsh" in machine.execute(BINARY, "completions", "csh", expect=2).stderr


def test_the_manual_renders_without_warnings_and_has_every_command(machine):
    need("groff")
    page = machine.write("sandgate.1", machine.execute(BINARY, "manual").stdout)
    shown = machine.execute("groff", "-man", "-ww", "-Tutf8", "-P-cbou", page)
    assert shown.stderr == ""
    listed = machine.execute(BINARY, "--help").stdout.partition("Commands\n")[2].partition("\n\n")[0]
    commands = re.findall(r"^  (\S+(?: \S+)?)  ", listed, re.MULTILINE)
    assert "sandbox create" in commands
    assert re.findall(r"^   sandgate (.+) \[OPTIONS\]", shown.stdout, re.MULTILINE) == commands
    assert "$ sandgate check npm:express@^5 'pypi:requests[socks]>=2.32'" in shown.stdout
    assert "drain_timeout (default 20s)" in shown.stdout


def test_systemd_is_told_when_the_gate_serves(gate, machine):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind("")  # It gets an abstract name.
        systemd.settimeout(DEADLINE_S)
        machine.env["NOTIFY_SOCKET"] = "@" + systemd.getsockname()[1:].decode()
        gate.start()
        assert systemd.recv(64) == b"READY=1"
