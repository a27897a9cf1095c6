"""`sandbox create --env` sets up a sandbox's clients for a gate that is serving."""

import json
import shutil

import pytest

from harness.clients import components, write_package_json

INSTALL = "npm install tiny-pad && pip install --target lib tiny-pad"
BOTH = ["pkg:npm/tiny-pad@1.0.0", "pkg:pypi/tiny-pad@1.0.0"]


@pytest.fixture(autouse=True)
def _serving(registry, gate, machine):
    registry.npm("tiny-pad")
    registry.pypi("tiny-pad")
    write_package_json(machine)
    gate.start()


def test_the_shell_form_can_be_evaluated(gate, machine):
    exports = gate.cli("sandbox", "create", "job", "--env", "--env-dir", machine.root / "it's $here").stdout
    machine.execute("sh", "-c", f'eval "$0" && {INSTALL}', exports)
    assert components(gate.json("sbom", "job")) == BOTH


def test_the_folder_can_be_mounted_elsewhere(gate, machine):
    made, mounted = machine.root / "made", machine.root / "mounted"
    lines = gate.cli(
        "sandbox", "create", "job", "--env=docker", "--env-dir", made, "--env-mount", mounted
    ).stdout
    shutil.move(made, mounted)
    machine.execute("sh", "-c", INSTALL, env=dict(line.split("=", 1) for line in lines.splitlines()))
    assert components(gate.json("sbom", "job")) == BOTH
    assert not made.exists()


def test_the_json_form_has_the_address_and_a_token_that_works(gate):
    variables = json.loads(gate.cli("sandbox", "create", "job", "--env", "json").stdout)
    whoami = gate.nobody.get("/npm/-/whoami", {"Authorization": f"Bearer {variables['SANDGATE_TOKEN']}"})
    assert (variables["SANDGATE_URL"], whoami.json) == (gate.url, {"username": "job"})


def test_a_bad_url_is_found_before_the_id_is_used_up(gate):
    gate.cli("sandbox", "create", "job", "--env", "--url", "gate.example", expect=2)
    assert gate.json("sandbox", "list") == []
