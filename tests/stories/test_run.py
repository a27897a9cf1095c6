"""`sandgate run`: one command, one sandbox, one summary."""

import hashlib
import json
import signal
import subprocess

import pytest

from fixtures import days_ago, faults
from harness.clients import components, npm_packages, write_package_json
from harness.gate import FETCH
from harness.machine import COMMAND_TIMEOUT_S
from harness.wire import file_path

OLD_AND_YOUNG = {"1.0.0": days_ago(400), "2.0.0": days_ago(1)}


def test_the_summary_says_what_happened_and_where_the_sbom_is(registry, gate, machine):
    registry.npm("tiny-pad", OLD_AND_YOUNG)
    registry.npm("brand-new", {"1.0.0": days_ago(5)})
    paths = ["/npm/tiny-pad", file_path("npm", "tiny-pad"), "/npm/brand-new"]
    result = gate.cli("run", "--sbom", "bill.json", "--", *FETCH, *paths)
    assert result.stdout.split() == ["200", "200", "403"]
    for words in (
        "delivered",
        "held back",
        "tiny-pad",
        "refused",
        "brand-new",
        "package-age",
        "bill.json",
        "log",
    ):
        assert words in result.stderr.lower()
    assert (machine.project / "bill.json").exists()


def test_the_json_summary_agrees_with_the_log(registry, gate):
    registry.npm("tiny-pad", OLD_AND_YOUNG)
    registry.npm("unhashed", hashes="none")
    paths = ["/npm/tiny-pad", file_path("npm", "tiny-pad"), file_path("npm", "unhashed"), "/npm/missing"]
    run = gate.run(*FETCH, *paths, flags=["--id", "job-7"])
    (sealed,) = gate.log.verified("sbom")
    summary = run.summary
    assert (summary["sandbox"], summary["delivered"], summary["exit_code"]) == ("job-7", 2, 0)
    assert (summary["sbom"], summary["log_index"]) == (str(run.sbom_file), sealed.index)
    assert summary["sbom_sha256"] == sealed.sha256 == hashlib.sha256(run.sbom_file.read_bytes()).hexdigest()
    for key, name in {"held_back": "tiny-pad", "flagged": "unhashed", "refused": "missing"}.items():
        (item,) = summary[key]
        assert name in str(item)


def test_it_warns_when_nothing_was_delivered(registry, gate):
    registry.npm("tiny-pad")
    assert "nothing was delivered" in gate.cli("run", "--", "true").stderr.lower()
    busy = gate.cli("run", "--", *FETCH, file_path("npm", "tiny-pad"))
    assert "nothing was delivered" not in busy.stderr.lower()


@pytest.mark.parametrize("command", ["npm install tiny-pad", "pip install --target lib tiny-pad"])
def test_an_ordinary_install_has_a_clean_summary(registry, gate, machine, command):
    registry.npm("tiny-pad")
    registry.pypi("tiny-pad")
    write_package_json(machine)
    expected = {"delivered": 1, "held_back": [], "flagged": [], "refused": []}
    assert gate.run(*command.split()).summary.items() >= expected.items()


def test_a_refused_optional_package_that_npm_skips_in_silence_is_named(registry, gate, machine):
    registry.npm("native-linux", OLD_AND_YOUNG)
    registry.npm("native", optionalDependencies={"native-linux": "^2"})
    write_package_json(machine, {"native": "1.0.0"})
    summary = gate.run("npm", "install").summary
    assert npm_packages(machine.project) == {("native", "1.0.0")}
    assert "native-linux" in str(summary["held_back"] + summary["refused"])


def test_a_lockfile_made_in_a_run_works_outside(registry, gate, machine, unguarded_npm):
    registry.npm("tiny-pad")
    run = gate.run("sh", "-c", 'echo "$SANDGATE_TOKEN" && npm install --package-lock-only tiny-pad')
    assert run.output.split()[0] not in (machine.project / "package-lock.json").read_text()
    assert unguarded_npm.ci("--replace-registry-host=always").versions == {"tiny-pad": "1.0.0"}


def test_a_lockfile_from_outside_cannot_bring_in_a_young_version(registry, gate, machine, unguarded_npm):
    registry.npm("tiny-pad", OLD_AND_YOUNG)
    unguarded_npm("install", "tiny-pad", "--package-lock-only")
    run = gate.run("npm", "ci", expect=1)
    assert "version-age" in str(run.summary["refused"])
    assert npm_packages(machine.project) == set()


@pytest.mark.parametrize(
    ("command", "code"),
    [
        (["sh", "-c", "exit 42"], 42),
        (["sh", "-c", "kill -TERM $$"], 128 + signal.SIGTERM),
        (["sh", "-c", "kill -PIPE $$"], 128 + signal.SIGPIPE),
        (["no-such-command"], 127),
        (["./not-executable"], 126),
    ],
    ids=str,
)
def test_the_commands_exit_code_is_passed_on_and_its_sandbox_closed(gate, machine, command, code):
    machine.write("project/not-executable", "")
    gate.cli("run", "--", *command, expect=code)
    assert gate.json("sandbox", "list", "--state", "open") == []


@pytest.mark.parametrize("flags", [["--profile", "nope"], ["--sbom", "no/such/folder/sbom.json"]], ids=str)
def test_its_own_failures_are_125(gate, flags):
    assert flags[1] in gate.cli("run", *flags, "--", "true", expect=125).stderr


def test_the_command_keeps_its_arguments_folder_and_streams(gate, machine):
    script = 'pwd -P; cat; printf "%s\\n" "$@"'
    with machine.write("input", "typed\n").open() as stdin:
        result = gate.cli("run", "--", "sh", "-c", script, "sh", "--help", "a  b", "$HOME", stdin=stdin)
    assert result.stdout.splitlines() == [str(machine.project.resolve()), "typed", "--help", "a  b", "$HOME"]


def test_the_command_inherits_none_of_the_gates_descriptors(gate):
    listing = gate.cli("run", "--", "ls", "-l", "/proc/self/fd/").stdout
    assert str(gate.data) not in listing
    assert "socket:" not in listing


def test_the_command_keeps_the_descriptors_that_its_user_opened(gate, machine):
    command = gate.command("run", "--", "cat", "/dev/fd/7")
    result = machine.execute("sh", "-c", '"$@" 7<"$0"', machine.write("input", "typed"), *command)
    assert result.stdout == "typed"


def test_a_run_leaves_nothing_behind(gate, machine):
    gate.run("true")
    assert list(machine.folder("tmp").iterdir()) == []
    assert list(machine.project.iterdir()) == []


def test_a_runs_sandbox_carries_its_owner_and_labels(gate):
    gate.run("true", flags=["--id", "job-7", "--owner", "ci", "--label", "branch=main", "--ttl", "1h"])
    expected = {"state": "closed", "owner": "ci", "labels": {"branch": "main"}}
    assert gate.json("sandbox", "show", "job-7").items() >= expected.items()


@pytest.mark.parametrize("whose", ["nobody's", "another sandbox's"])
def test_a_runs_gate_takes_only_its_own_token(gate, whose):
    gate.configure(anonymous=True)
    token = "" if whose == "nobody's" else gate.sandbox.token
    run = gate.run("env", f"SANDGATE_TOKEN={token}", *FETCH, "/npm/-/whoami")
    assert run.output.split()[0] == "401"


def test_a_terminated_run_ends_its_command_and_still_seals(registry, gate, machine):
    registry.npm("tiny-pad")
    script = [
        "sh",
        "-c",
        '"$@" >/dev/null && echo ready && exec cat',
        "sh",
        *FETCH,
        file_path("npm", "tiny-pad"),
    ]
    command = gate.command("run", "--id", "story", "--", *script)
    with machine.spawn(*command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == "ready\n"
        process.terminate()
        assert process.wait(COMMAND_TIMEOUT_S) == 128 + signal.SIGTERM
    assert gate.json("sandbox", "show", "story")["state"] == "closed"
    assert components(gate.json("sbom", "story")) == ["pkg:npm/tiny-pad@1.0.0"]


def test_the_summary_counts_faults_apart_from_refusals(registry, gate):
    registry.fault(registry.npm("tiny-pad").path, faults.status(500))
    run = gate.run(*FETCH, "/npm/tiny-pad")
    assert (run.summary["failed"], run.summary["refused"]) == (1, [])
    assert "past the gate" not in run.output


def test_it_warns_of_a_lockfile_that_leads_past_the_gate(gate, machine):
    machine.write("project/yarn.lock", 'a@1:\n  resolved "https://registry.example/a/-/a-1.0.0.tgz"\n')
    (warning,) = gate.run("true").summary["warnings"]
    assert "yarn.lock has URLs that are not the gate's" in warning


def test_it_warns_of_a_lockfile_that_has_its_passing_address(gate):
    command = ["sh", "-c", 'echo "url = \\"$SANDGATE_URL/pypi/files/a/a.whl\\"" > uv.lock']
    (warning,) = gate.run(*command).summary["warnings"]
    assert "uv.lock now has this run's address" in warning
    assert gate.run(*command, flags=["--listen", "127.0.0.1:0"]).summary["warnings"] == []


def test_the_sbom_can_go_to_standard_output(gate):
    assert json.loads(gate.cli("run", "--sbom", "-", "--", "true").stdout)["bomFormat"] == "CycloneDX"
