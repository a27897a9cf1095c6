"""`cache warm` fetches what an offline gate needs, and delivers nothing."""

import json
import shutil

from fixtures import days_ago, faults, hours_ago
from harness.install_code import running

OLD = days_ago(400)


def warm(gate, *words, expect=0):
    return gate.json("cache", "warm", *words, expect=expect)


def files(outcomes):
    return sorted(outcome["file"] for outcome in outcomes)


def cross_the_gap(gate, registry):
    """Goes on from a copy of the data folder, with the registry gone."""
    gate.configure(offline=True)
    registry.close()
    original, gate.data = gate.data, gate.data.with_name("carried")
    shutil.copytree(original, gate.data)
    shutil.rmtree(original)


def test_npm_and_pip_install_offline_from_a_copy_of_the_folder(registry, gate, npm, pip, unguarded_npm):
    pad = registry.npm("tiny-pad")
    registry.npm("@acme/ui", dependencies={"tiny-pad": "^1"})
    unguarded_npm("install", "@acme/ui", "--omit-lockfile-registry-resolved")
    registry.npm("later")
    pad.publish("1.1.0", OLD, dependencies={"later": "*"})
    registry.pypi("py-pad", {"1.0.0": OLD, "2.0.0": hours_ago(1)})
    registry.pypi("py-ui", requires=["py-pad"])
    gate.machine.write("project/requirements.txt", "py-ui==1.0.0\n")

    report = warm(gate, "package-lock.json", "-f", "requirements.txt")
    assert len(report["cached"]) == 4
    assert gate.cli("log", "show").stdout == ""
    cross_the_gap(gate, registry)
    assert npm.ci().versions == {"@acme/ui": "1.0.0", "tiny-pad": "1.0.0"}
    assert pip.install("-r", "requirements.txt").versions == {"py-ui": "1.0.0", "py-pad": "1.0.0"}


def test_an_sbom_warms_exactly_its_files_with_their_copies_and_attestations(registry, gate, sigstore):
    gate.use_profile(install_scripts="strip")
    registry.npm("acme-setup", **running("npm"))
    sigstore.attest(registry.npm("signed")["1.0.0"])
    registry.pypi("py-pad").add_wheel("1.0.0", OLD, tag="cp312-cp312-win_amd64")
    wanted = [("npm", "acme-setup"), ("npm", "signed"), ("pypi", "py-pad")]
    gate.listing("npm", "acme-setup")
    replies = [gate.download(*release) for release in wanted]
    assert [reply.status for reply in replies] == [200] * 3
    sbom = gate.cli("sbom", "story").stdout
    gate.stop()
    shutil.rmtree(gate.data / "cache")

    assert (
        "is unknown"
        not in gate.cli("cache", "warm", gate.machine.write("cut.json", sbom[:400]), expect=2).stderr
    )
    altered = json.loads(sbom.replace(gate.log.entries("deliver")[1].sha256, "0" * 64))
    [refused] = warm(gate, gate.machine.write("altered.json", json.dumps(altered)), expect=1)["refused"]
    assert (refused["file"], refused["rule"]) == ("signed-1.0.0.tgz", "integrity")
    report = warm(gate, gate.machine.write("sbom.json", sbom))
    assert files(report["cached"]) == files(gate.log.entries("deliver"))
    cross_the_gap(gate, registry)
    assert [gate.download(*release).body for release in wanted] == [reply.body for reply in replies]
    assert gate.get("/npm/-/npm/v1/attestations/signed@1.0.0").status == 200


def test_every_file_of_a_python_release_is_warmed_unless_a_platform_is_given(registry, gate):
    project = registry.pypi("py-fast", {})
    linux = project.add_wheel("1.0.0", OLD, tag="cp312-cp312-manylinux_2_17_x86_64.manylinux2014_x86_64").name
    windows = project.add_wheel("1.0.0", OLD, tag="cp311-cp311-win_amd64").name
    sdist = project.add_sdist("1.0.0", OLD, static=True).name
    for platform, expected in {"manylinux2014*": linux, "cp311-*": windows, "macosx*": sdist}.items():
        assert files(warm(gate, "pypi:py-fast==1.0.0", "--platform", platform)["cached"]) == [expected]
    assert files(warm(gate, "pypi:py-fast")["cached"]) == sorted([linux, windows, sdist])
    gate.use_profile(install_scripts="deny")
    assert files(warm(gate, "pypi:py-fast")["skipped"]) == [sdist]


def test_it_reports_refusals_faults_and_a_cache_that_is_too_small(registry, gate):
    registry.npm("tiny-pad")
    registry.npm("fresh", {"1.0.0": OLD, "2.0.0": hours_ago(1)})
    registry.fault(registry.npm("broken")["1.0.0"].path, faults.status(403))
    report = warm(gate, "npm:tiny-pad", "npm:fresh@2.0.0", "npm:made-up", expect=1)
    assert [each["rule"] for each in report["refused"]] == ["not-found", "version-age"]
    assert (files(report["cached"]), report["fits"]) == (["tiny-pad-1.0.0.tgz"], True)
    assert "failed  broken-1.0.0.tgz: " in gate.cli("cache", "warm", "npm:broken", expect=3).stdout
    gate.configure(cache_max_size="8KiB")
    assert "cache_max_size is 8" in gate.cli("cache", "warm", "npm:tiny-pad").stderr


def test_a_replay_is_warmed_by_its_own_rules_from_evidence(registry, gate, machine):
    registry.npm("tiny-pad")
    gate.download("npm", "tiny-pad")
    gate.sandbox.close()
    evidence = machine.root / "evidence.json"
    gate.cli("sbom", "story", "--evidence", evidence)
    gate.stop()
    gate.start_afresh()
    gate.use_profile(deny_licenses=["MIT"])
    warm(gate, evidence, expect=1)
    assert files(warm(gate, "--replay", evidence)["cached"]) == ["tiny-pad-1.0.0.tgz"]
    gate.cli("cache", "warm", "--replay", evidence, "npm:other", expect=2)

    gate.configure(offline=True)
    sandbox = gate.create_sandbox("--replay", evidence, "--as-of", "1d")
    gate.cli("log", "verify")
    assert sandbox.download("npm", "tiny-pad").status == 200
    said = {each["name"] for each in sandbox.sbom()["metadata"]["component"]["properties"]}
    assert {"sandgate:replay", "sandgate:as-of"} <= said


def test_the_sboms_of_npm_are_warmed_without_their_project_or_bundles(registry, gate, unguarded_npm):
    registry.npm("tiny-pad")
    unguarded_npm("install", "tiny-pad")
    spdx = gate.machine.write("npm.json", unguarded_npm("sbom", "--sbom-format", "spdx").stdout)
    assert files(warm(gate, spdx)["cached"]) == ["tiny-pad-1.0.0.tgz"]
    assert gate.create_sandbox("--replay", spdx).download("npm", "tiny-pad").status == 200

    registry.npm("crate", bundled={"inner": {}})
    unguarded_npm("install", "crate")
    cyclonedx = gate.machine.write("npm.json", unguarded_npm("sbom", "--sbom-format", "cyclonedx").stdout)
    assert files(warm(gate, cyclonedx)["cached"]) == ["crate-1.0.0.tgz", "tiny-pad-1.0.0.tgz"]


def test_an_unknown_format_is_told_of_sboms_too(gate, machine):
    path = machine.write("odd.json", '{"odd": 1}')
    assert "CycloneDX and SPDX" in gate.cli("cache", "warm", path, expect=2).stderr
