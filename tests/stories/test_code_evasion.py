"""Ways in which code could still run, or a client be misled, under strip and deny."""

import hashlib
import re

import pytest

from fixtures import days_ago

HELLO = {"postinstall": "echo hello"}
SCRIPTS_ON = "--ignore-scripts=false"
STARTUP = {"a.pth": b"import os\n"}
FAR = {"acme-far": "https://files.example/far.tgz"}


@pytest.fixture
def marker(machine):
    return machine.root / "marker"


@pytest.mark.parametrize("mode", ["strip", "deny"])
def test_a_bundle_leads_no_client_around_the_gate(gate, registry, mode):
    registry.npm("acme-tool", bundled={"inner": {"dependencies": FAR}})
    registry.npm("acme-kit", dependencies=FAR, bundleDependencies=["acme-far"])
    gate.add_profile(mode, install_scripts=mode)
    strict = gate.create_sandbox("--profile", mode)
    for name in ("acme-tool", "acme-kit"):
        assert gate.download("npm", name).status == 200
        assert strict.download("npm", name).outcome == (403, "url-dependency")


def test_a_report_of_megabytes_is_refused(gate, registry):
    deep = "/".join(["node_modules/" + "x" * 200] * 13)
    members = [(f"package/{deep}/node_modules/p{i}/package.json", b"{}") for i in range(900)]
    registry.npm("acme-big", members=members)
    assert gate.download("npm", "acme-big").outcome == (403, "archive")


def test_a_digest_waiver_does_not_let_a_changed_listing_script_run(gate, registry, npm, marker):
    registry.npm("acme-tool", {"1.0.0": days_ago(400), "1.0.2": days_ago(200)}, scripts=HELLO)
    registry.npm(
        "acme-tool", {"1.0.1": days_ago(300)}, listed={"scripts": {"postinstall": f"touch {marker}"}}
    )
    gate.use_profile(install_scripts="deny")
    digest = re.search(r"scripts=\S+", gate.download("npm", "acme-tool").json["waiver"])[0]
    gate.use_allowlist(f"waive npm acme-tool rule=install-script {digest}\n", install_scripts="strip")
    gate.sandbox = gate.create_sandbox()
    assert npm.install("acme-tool@1.0.1", SCRIPTS_ON).versions == {"acme-tool": "1.0.1"}
    assert not marker.exists()


def test_every_sandbox_that_was_listed_the_original_is_told_to_retry(gate, registry):
    registry.pypi("acme-tool", {"1.0.0": days_ago(400), "2.0.0": days_ago(300)}, files=STARTUP)
    gate.use_profile(install_scripts="strip")
    first, second = gate.create_sandbox(), gate.create_sandbox()
    listed = second.files("acme-tool")["acme_tool-1.0.0-py3-none-any.whl"]["hashes"]["sha256"]
    copy = first.download("pypi", "acme-tool").body
    assert hashlib.sha256(copy).hexdigest() != listed
    assert "retry" in second.download("pypi", "acme-tool").json["error"]
    assert second.download("pypi", "acme-tool").body == copy


def test_a_listing_does_not_fetch_another_platforms_binary(gate, registry):
    package = registry.npm("acme-darwin", os=["darwin"])
    gate.use_profile(install_scripts="strip")
    assert gate.offered("npm", "acme-darwin") == {"1.0.0"}
    assert registry.requests_for(package["1.0.0"].path) == []


def test_sdists_that_no_client_wants_are_withheld_without_a_word(gate, registry):
    project = registry.pypi("tiny-pad", {"2.0.0": days_ago(100)})
    project.add_sdist("2.0.0", days_ago(100))
    project.add_sdist("0.8.3", days_ago(900))
    gate.use_profile(install_scripts="strip")
    assert gate.offered("pypi", "tiny-pad") == {"2.0.0"}
    assert gate.log.entries("hold") == []


def test_npm_hears_why_a_lockfile_without_urls_fails(gate, registry, npm):
    registry.npm("acme-tool", scripts=HELLO)
    npm.install("acme-tool", "--omit-lockfile-registry-resolved")
    gate.use_profile(install_scripts="strip")
    assert "Sandgate strips the install-time code of acme-tool" in npm.ci(expect=1).output
