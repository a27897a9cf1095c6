"""sandgate.yaml, `init`, profile files, and the upstreams that the host's own clients use."""

import json

import pytest

from fixtures import days_ago
from harness.gate import BINARY, FETCH
from harness.wire import file_path


@pytest.fixture
def host(machine, registry):
    """A host whose npm and pip use the registry, and a gate that is told nothing."""
    machine.write("home/.npmrc", f"registry={registry.npm_url}\n")
    machine.write("home/.config/pip/pip.conf", f"[global]\nindex-url = {registry.pypi_url}\n")
    registry.npm("tiny-pad")
    registry.pypi("tiny-pad")
    return machine


def statuses(machine, *paths, **options):
    return machine.execute(BINARY, "run", "--", *FETCH, *paths, **options).stdout.split()


def test_the_default_upstreams_are_those_of_the_hosts_clients(host):
    assert statuses(host, file_path("npm", "tiny-pad"), file_path("pypi", "tiny-pad")) == ["200", "200"]


def test_the_working_folder_has_no_say(host, elsewhere):
    host.write("project/.npmrc", f"registry={elsewhere.npm_url}\n")
    host.write("project/package.json", "{}")
    host.write("project/sandgate.yaml", f"npm_upstream: {elsewhere.npm_url}\n")
    assert statuses(host, "/npm/tiny-pad") == ["200"]
    assert elsewhere.requests == []


def test_a_scope_of_the_hosts_npm_keeps_its_own_registry_and_token(host, registry, elsewhere):
    elsewhere.require_bearer("private-token")
    elsewhere.npm("@acme/ui")
    address = elsewhere.npm_url.removeprefix("http:")
    host.write(
        "home/.npmrc",
        f"registry={registry.npm_url}\n@acme:registry={elsewhere.npm_url}\n{address}:_authToken=private-token\n",
    )
    assert statuses(host, "/npm/@acme%2fui", "/npm/@acme%2fmissing") == ["200", "404"]
    assert registry.requests == []


def test_without_a_client_or_a_setting_the_start_up_line_names_the_flag(gate, machine):
    gate.configure(pypi_upstream=None)
    machine.env["PATH"] = str(machine.folder("empty"))
    assert "--pypi-upstream" in gate.start()["pypi"]
    assert gate.listing("pypi", "tiny-pad").outcome == (503, None)


def test_a_python_without_pip_is_no_cause_for_a_warning(gate, machine):
    gate.configure(pypi_upstream=None)
    machine.env["PATH"] = str(machine.write("bin/python3", "#!/bin/sh\nexit 1\n", mode=0o755).parent)
    gate.start()
    assert "warning" not in gate.stop()


def test_init_writes_what_it_found_and_overwrites_nothing(host, registry):
    path = json.loads(host.execute(BINARY, "init", "--json").stdout)["file"]
    assert path == str(host.home / ".config/sandgate/sandgate.yaml")
    assert "--force" in host.execute(BINARY, "init", expect=2).stderr
    host.write("home/.npmrc", f"registry={registry.origin}/nothing-here/\n")
    assert statuses(host, "/npm/tiny-pad", "/pypi/simple/tiny-pad/") == ["200", "200"]


def test_a_flag_beats_a_variable_which_beats_the_file(gate):
    for name in ("file", "variable", "flag"):
        gate.add_profile(name)
    gate.configure(profile="file")

    def profile(*flags, **variables):
        sandbox = gate.run("true", flags=flags, env=variables).summary["sandbox"]
        return gate.json("sandbox", "show", sandbox)["profile"]

    assert profile() == "file"
    assert profile(SANDGATE_PROFILE="variable") == "variable"
    assert profile("--profile", "flag", SANDGATE_PROFILE="variable") == "flag"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("min_verison_age: 3d", "min_version_age"),
        ("min_version_age: 3", "duration"),
        ("mode: lenient", "enforce"),
        ("provenance: always", "no-downgrade"),
        ("audit_rules: [integrity]", "integrity"),
    ],
)
def test_a_bad_profile_stops_start_up_with_file_and_line(gate, machine, line, cause):
    path = machine.write("rules/strict.yaml", f"# Ours.\nmin_package_age: 60d\n{line}\n")
    error = gate.cli("serve", "--listen", "127.0.0.1:0", "--rules", path.parent, expect=2).stderr
    assert f"{path}:3" in error
    assert cause in error


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_profile_saved_on_windows_means_the_same(registry, gate, machine, encoding):
    rules = machine.folder("rules")
    (rules / "strict.yaml").write_bytes("Mode: Enforce\r\nmin_version_age:\t2w  # Ours.\r\n".encode(encoding))
    gate.configure(rules=rules, profile="strict")
    registry.npm("tiny-pad", {"1.0.0": days_ago(400), "2.0.0": days_ago(10)})
    assert gate.offered("npm", "tiny-pad") == {"1.0.0"}
