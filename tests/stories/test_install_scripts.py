"""`install_scripts: flag` records what would run, and `deny` refuses it. Waivers let it through."""

import pytest

from fixtures import days_ago
from harness.gate import FETCH
from harness.install_code import DELIVERED, LATER, POSTINSTALL, picked, properties, sha256
from harness.wire import file_path

REFUSED = (403, "install-script")
HOOKS = {
    "npm": {"route": "postinstall", "path": "package.json", "text": "node hook.js"},
    "pypi": {"route": "startup", "path": "hook.pth", "text": "import hook"},
}


def test_flag_delivers_the_original_and_records_what_would_run(gate, ecosystem, publish, runs):
    original = publish("tiny-pad", **runs())["1.0.0"]
    publish("plain")
    assert gate.download(ecosystem, "tiny-pad").body == original.content
    assert gate.download(ecosystem, "plain").outcome == DELIVERED

    flagged, plain = gate.log.verified("deliver")
    assert (flagged.sha256, flagged.flags) == (original.sha256, ["install-script"])
    assert flagged.install_code == [HOOKS[ecosystem]]
    assert not plain.keys() & {"flags", "install_code"}
    components = {component["name"]: component for component in gate.sandbox.sbom()["components"]}
    described = "{route} in {path}: {text}".format(**HOOKS[ecosystem])
    assert properties(components["tiny-pad"], "install-code") == [described]
    assert properties(components["tiny-pad"], "flag") == ["install-script"]
    assert properties(components["plain"], "install-code") == []


def test_the_summary_of_a_run_says_what_would_run(gate, ecosystem, publish, runs):
    publish("tiny-pad", **runs())
    command = [*FETCH, file_path(ecosystem, "tiny-pad")]
    (flagged,) = gate.run(*command).summary["flagged"]
    assert flagged["install_code"] == [HOOKS[ecosystem]]
    said = "{route}: {text}" if ecosystem == "npm" else "{route} in {path}: {text}"
    assert said.format(**HOOKS[ecosystem]) in gate.cli("run", "--", *command).stderr


@pytest.mark.parametrize("mode", ["flag", "strip", "deny"])
def test_what_does_not_run_at_install_time_is_left_alone(registry, gate, mode):
    scripts = dict.fromkeys(["prepare", "prepack", "test"], "echo built")
    tarball = registry.npm("tiny-pad", scripts=scripts, files={"test/binding.gyp": b"{}"})["1.0.0"]
    files = {"paths.pth": b"# import nothing\nvendor\n", "tiny_pad/weights.pth": b"import os\n"}
    wheel = registry.pypi("tiny-pad", files=files)["1.0.0"]
    gate.use_profile(install_scripts=mode)
    assert picked(gate, "npm", "tiny-pad").body == tarball.content
    assert picked(gate, "pypi", "tiny-pad").body == wheel.content
    assert [entry.get("flags") for entry in gate.log.entries("deliver")] == [None, None]


def test_deny_refuses_and_steers_to_the_release_before(gate, ecosystem, publish, runs):
    publish("tiny-pad")
    publish("tiny-pad", LATER, **runs())
    gate.use_profile(install_scripts="deny")
    assert gate.offered(ecosystem, "tiny-pad") == {"1.0.0"}
    reply = gate.download(ecosystem, "tiny-pad", "1.0.1")
    assert reply.outcome == REFUSED
    assert HOOKS[ecosystem]["route"] in reply.json["error"]
    assert reply.json["suggestion"] == f"pkg:{ecosystem}/tiny-pad@1.0.0"
    assert gate.download(ecosystem, "tiny-pad").outcome == DELIVERED


def test_deny_does_not_fall_back_over_years_of_releases(registry, gate):
    registry.npm("browser-driver", {"0.0.1": days_ago(900)})
    registry.npm("browser-driver", {"1.0.0": days_ago(800), "2.0.0": days_ago(100)}, **POSTINSTALL)
    gate.use_profile(install_scripts="deny")
    assert gate.packument("browser-driver")["dist-tags"]["latest"] == "2.0.0"
    assert gate.download("npm", "browser-driver", "2.0.0").outcome == REFUSED


def test_deny_steers_a_parent_around_a_dependency_with_a_script(registry, gate):
    registry.npm("native", **POSTINSTALL)
    registry.npm("app")
    registry.npm("app", LATER, dependencies={"native": "^1"})
    gate.use_profile(install_scripts="deny")
    assert gate.offered("npm", "app") == {"1.0.0"}
    reply = gate.download("npm", "app", "1.0.1")
    assert (reply.status, reply.json["path"][-1].partition("@")[0]) == (403, "native")


def test_under_deny_code_found_at_a_download_leaves_the_next_listing(registry, gate):
    registry.npm("tiny-pad", {"1.0.0": days_ago(400), "2.0.0": days_ago(300)})
    registry.npm("tiny-pad", LATER, packed=POSTINSTALL)
    gate.use_profile(install_scripts="deny")
    assert "1.0.1" in gate.offered("npm", "tiny-pad")
    assert gate.download("npm", "tiny-pad", "1.0.1").outcome == REFUSED
    assert gate.offered("npm", "tiny-pad") == {"1.0.0", "2.0.0"}


@pytest.mark.parametrize("mode", ["strip", "deny"])
def test_a_waived_package_keeps_its_code(gate, ecosystem, publish, runs, mode):
    original = publish("tiny-pad", **runs())["1.0.0"]
    gate.use_allowlist(f"waive {ecosystem} tiny-pad rule=install-script\n", install_scripts=mode)
    assert picked(gate, ecosystem, "tiny-pad").body == original.content
    assert gate.log.entries("deliver")[0].install_code == [HOOKS[ecosystem]]


def test_the_printed_waiver_holds_for_the_code_that_was_reviewed(gate, ecosystem, publish, runs):
    publish("tiny-pad", **runs("reviewed"))
    gate.use_profile(install_scripts="deny")
    waiver = gate.download(ecosystem, "tiny-pad").json["waiver"]
    (package,) = gate.json("check", "--deep", f"pkg:{ecosystem}/tiny-pad@1.0.0", expect=1)["packages"]
    assert f"scripts={package['code']}" in waiver
    gate.use_allowlist(waiver, install_scripts="deny")
    assert gate.download(ecosystem, "tiny-pad").outcome == DELIVERED


@pytest.mark.parametrize("mode", ["strip", "deny"])
def test_a_waiver_with_a_digest_ends_when_the_code_changes(gate, ecosystem, publish, runs, mode):
    reviewed = runs("reviewed")
    other_hook = (
        reviewed | {"scripts": {"postinstall": "node hook.js --more"}}
        if ecosystem == "npm"
        else {"files": reviewed["files"] | {"hook.pth": b"import hook, os\n"}}
    )
    releases = {"1.0.0": reviewed, "1.0.1": reviewed, "1.0.2": runs("changed"), "1.0.3": other_hook}
    for version, options in releases.items():
        package = publish("tiny-pad", {version: days_ago(400)}, **options)
    (checked,) = gate.json("check", "--deep", f"pkg:{ecosystem}/tiny-pad@1.0.0")["packages"]
    waiver = f"waive {ecosystem} tiny-pad rule=install-script scripts={checked['code']}\n"
    gate.use_allowlist(waiver, install_scripts=mode)
    gate.start_afresh()
    kept = [v for v in releases if picked(gate, ecosystem, "tiny-pad", v).body == package[v].content]
    assert kept == ["1.0.0", "1.0.1"]


def test_a_waiver_with_a_digest_does_not_cover_a_script_that_the_listing_adds(registry, gate):
    registry.npm("tiny-pad", **POSTINSTALL)
    more = {"scripts": POSTINSTALL["scripts"] | {"preinstall": "echo more"}}
    registry.npm("tiny-pad", LATER, listed=more, **POSTINSTALL)
    (checked,) = gate.json("check", "--deep", "npm:tiny-pad@1.0.0")["packages"]
    waiver = f"waive npm tiny-pad rule=install-script scripts={checked['code']}\n"
    gate.use_allowlist(waiver, install_scripts="deny")
    assert gate.offered("npm", "tiny-pad") == {"1.0.0"}
    assert gate.download("npm", "tiny-pad", "1.0.1").outcome == REFUSED


def test_the_hardened_profile_strips_all_but_what_its_list_waives(registry, gate):
    esbuild = registry.npm("esbuild", {"0.25.0": days_ago(400)}, **POSTINSTALL)["0.25.0"]
    setuptools = registry.pypi("setuptools", files={"distutils.pth": b"import os\n"})["1.0.0"]
    express = registry.npm("express", {"5.0.0": days_ago(400)}, **POSTINSTALL)["5.0.0"]
    registry.npm("chromedriver", **POSTINSTALL)
    gate.configure(profile="hardened")
    assert picked(gate, "npm", "esbuild", "0.25.0").body == esbuild.content
    assert picked(gate, "pypi", "setuptools").body == setuptools.content
    stripped = picked(gate, "npm", "express", "5.0.0")
    entry = gate.log.entries("deliver")[-1]
    assert (entry.sha256, entry.original_sha256) == (sha256(stripped.body), express.sha256)
    assert gate.download("npm", "chromedriver").rule == "not-allowlisted"  # A waiver admits nothing.


def test_a_hundred_hooks_leave_the_log_entry_small(registry, gate):
    script = {"scripts": {"postinstall": "echo " + "\x01" * 500}}
    registry.npm("tiny-pad", bundled={f"inner-{n}": script for n in range(100)})
    assert gate.download("npm", "tiny-pad").outcome == DELIVERED
    assert len(max(gate.log.leaves(), key=len)) < 4096
    (component,) = gate.sandbox.sbom()["components"]
    assert len(properties(component, "install-code")) == 100
