"""scripts/sandgate, on a toy project and with stand-ins for the system's package tools."""

import shutil
from pathlib import Path

import pytest

from harness.machine import REPOSITORY

TOY_BUILD = """\
cmake_minimum_required(VERSION 3.18)
project(toy NONE)
configure_file(program.sh sandgate COPYONLY)
add_custom_target(sandgate COMMAND echo chatter)
add_custom_target(tests ALL COMMAND false)
"""
STAND_INS = {
    "dpkg-query": 'for name; do [ "$name" = "$ABSENT" ] || echo "installed $name"; done',
    "id": "echo 1000",
    "sudo": 'echo "$*" >> "$HOME/sudo.log"',
}


@pytest.fixture
def launcher(machine):
    """A link to the script, which lies in a folder with spaces in its name."""
    scripts = shutil.copytree(REPOSITORY / "scripts", machine.root / "my source/scripts")
    machine.write("my source/CMakeLists.txt", TOY_BUILD)
    write_program(machine, 'pwd -P; cat; printf "%s\\n" "$@"; exit 7')
    for name, body in STAND_INS.items():
        machine.write(f"bin/{name}", f"#!/bin/sh\n{body}\n", mode=0o700)
    machine.env["PATH"] = f"{machine.root / 'bin'}:{machine.env['PATH']}"
    link = machine.root / "bin/sandgate"
    link.symlink_to(scripts / "sandgate")
    return link


def write_program(machine, body):
    machine.write("my source/program.sh", f"#!/bin/sh\n{body}\n", mode=0o700)


def test_it_builds_and_hands_over_folder_arguments_streams_and_exit_code(machine, launcher):
    with machine.write("input", "typed\n").open() as stdin:
        result = machine.execute(launcher, "run", "--", "a  b", stdin=stdin, expect=7)
    assert result.stdout.splitlines() == [str(machine.project.resolve()), "typed", "run", "--", "a  b"]
    assert not (machine.home / "sudo.log").exists()


def test_it_rebuilds_quietly_when_a_source_changes(machine, launcher):
    machine.execute(launcher, expect=7)
    write_program(machine, "echo changed")
    assert machine.execute(launcher).output == "changed\n"


def test_it_says_what_it_installs_and_uses_sudo(machine, launcher):
    result = machine.execute(launcher, env={"ABSENT": "libyaml-dev"}, expect=7)
    assert "installing libyaml-dev\n" in result.stderr
    assert (machine.home / "sudo.log").read_text().endswith(" --no-install-recommends libyaml-dev\n")


@pytest.mark.parametrize(("client", "package"), [("npm", "npm"), ("pip", "python3-pip")])
def test_it_installs_the_client_that_a_run_needs(machine, launcher, client, package):
    for program in Path("/usr/bin").iterdir():
        if program.name not in (client, launcher.name, *STAND_INS):
            (launcher.parent / program.name).symlink_to(program)
    env = {"ABSENT": package, "PATH": str(launcher.parent)}
    assert "installing" not in machine.execute(launcher, "run", "--", "true", env=env, expect=7).stderr
    assert (
        f"installing {package}\n" in machine.execute(launcher, "run", "--", client, env=env, expect=7).stderr
    )


def test_a_failed_build_shows_why_and_runs_nothing(machine, launcher):
    machine.execute(launcher, expect=7)
    machine.write("my source/CMakeLists.txt", TOY_BUILD + 'message(FATAL_ERROR "the reason")\n')
    result = machine.execute(launcher, expect=125)
    assert result.stdout == ""
    assert "the reason" in result.stderr
