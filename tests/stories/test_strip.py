"""`install_scripts: strip` delivers a copy without the code, and lists that copy's hashes."""

import base64
import csv
import hashlib
import json

import pytest

from fixtures import days_ago
from fixtures.npm import ABBREVIATED
from harness.install_code import DELIVERED, POSTINSTALL, members, picked, properties, sha256
from harness.wire import file_path

REFUSED = (403, "install-script")
NEWEST = {"2.0.0": days_ago(300)}


@pytest.fixture(autouse=True)
def _strip(gate):
    gate.use_profile(install_scripts="strip")


def integrity(content):
    return "sha512-" + base64.b64encode(hashlib.sha512(content).digest()).decode()


def test_a_tarball_loses_its_install_time_code_and_nothing_else(registry, gate):
    scripts = dict.fromkeys(["preinstall", "install", "postinstall", "test"], "echo hello")
    files = {"binding.gyp": b"{}", "node_modules/inner/binding.gyp": b"{}", "lib/a.js": b"1\n"}
    release = registry.npm("tiny-pad", scripts=scripts, files=files, bundled={"inner": {"scripts": scripts}})
    original, copy = members(release["1.0.0"].content), members(picked(gate, "npm", "tiny-pad").body)
    for path in ("package/package.json", "package/node_modules/inner/package.json"):
        expected = json.loads(original.pop(path)) | {"scripts": {"test": "echo hello"}}
        assert json.loads(copy.pop(path)) == expected
    assert copy == {path: content for path, content in original.items() if not path.endswith(".gyp")}


def test_a_wheel_loses_its_start_up_files_and_its_record_is_mended(registry, gate):
    code = dict.fromkeys(["a.pth", "sitecustomize.py", "tiny_pad-1.0.0.data/purelib/b.pth"], b"import os\n")
    original = members(registry.pypi("tiny-pad", files=code | {"paths.pth": b"lib\n"})["1.0.0"].content)
    copy = members(picked(gate, "pypi", "tiny-pad").body)
    record = "tiny_pad-1.0.0.dist-info/RECORD"
    rows = list(csv.reader(copy.pop(record).decode().splitlines()))
    assert copy == {path: content for path, content in original.items() if path not in {*code, record}}
    assert rows == [row for row in csv.reader(original[record].decode().splitlines()) if row[0] not in code]


def test_the_copy_is_the_same_after_a_prune_after_a_restart_and_on_another_gate(
    gate, ecosystem, publish, runs
):
    original = publish("tiny-pad", **runs())["1.0.0"]
    copy = picked(gate, ecosystem, "tiny-pad")
    assert (copy.outcome, copy.body == original.content) == (DELIVERED, False)
    gate.cli("cache", "prune", "--all")
    assert not gate.cached_file(sha256(copy.body)).exists()
    assert gate.download(ecosystem, "tiny-pad").body == copy.body
    gate.stop()
    assert gate.download(ecosystem, "tiny-pad").body == copy.body
    gate.start_afresh()
    assert picked(gate, ecosystem, "tiny-pad").body == copy.body


def test_a_damaged_copy_in_the_cache_is_made_again(gate, ecosystem, publish, runs):
    original = publish("tiny-pad", **runs())["1.0.0"]
    copy = picked(gate, ecosystem, "tiny-pad").body
    gate.stop()
    gate.cached_file(sha256(copy)).unlink()
    gate.cached_file(sha256(copy)).write_bytes(original.content)
    assert gate.download(ecosystem, "tiny-pad").body == copy


def test_the_log_has_both_hashes_and_the_sbom_those_that_were_delivered(gate, ecosystem, publish, runs):
    original = publish("tiny-pad", **runs())["1.0.0"]
    copy = picked(gate, ecosystem, "tiny-pad").body
    gate.sandbox.close()
    (entry,) = gate.log.verified("deliver")
    assert (entry.sha256, entry.size, entry.original_sha256) == (sha256(copy), len(copy), original.sha256)
    assert "stripped" in entry.flags
    (component,) = gate.sandbox.sbom()["components"]
    hashes = {item["alg"]: item["content"] for item in component["hashes"]}
    assert hashes == {"SHA-256": sha256(copy), "SHA-512": hashlib.sha512(copy).hexdigest()}
    assert properties(component, "original-sha256") == [original.sha256]


def test_sandboxes_of_two_profiles_each_get_their_own_bytes(gate, ecosystem, publish, runs):
    original = publish("tiny-pad", **runs())["1.0.0"]
    lenient = gate.create_sandbox("lenient", "--profile", "default")
    for _ in range(2):
        assert picked(lenient, ecosystem, "tiny-pad").body == original.content
        assert members(picked(gate, ecosystem, "tiny-pad").body) != members(original.content)


@pytest.mark.parametrize("accept", ["application/json", ABBREVIATED])
def test_a_packument_describes_the_copy(registry, gate, sigstore, accept):
    signs = {"hasInstallScript": True, "gypfile": True}
    sigstore.attest(registry.npm("tiny-pad", listed=signs, **POSTINSTALL)["1.0.0"])
    sigstore.attest(registry.npm("plain")["1.0.0"])
    listed = gate.packument("tiny-pad", {"Accept": accept})["versions"]["1.0.0"]
    copy = gate.download("npm", "tiny-pad").body
    assert not any(listed.get(key) for key in ("scripts", *signs))
    assert listed["dist"].keys() == {"tarball", "integrity", "shasum"}
    assert listed["dist"]["integrity"] == integrity(copy)
    assert listed["dist"]["shasum"] == hashlib.sha1(copy).hexdigest()
    plain = gate.packument("plain", {"Accept": accept})["versions"]["1.0.0"]
    assert plain["dist"].keys() >= {"signatures", "attestations"}


@pytest.mark.parametrize("selector", ["1.0.0", "latest"])
def test_the_document_of_one_version_describes_the_copy(registry, gate, selector):
    registry.npm("tiny-pad", **POSTINSTALL)
    listed = gate.get(f"/npm/tiny-pad/{selector}").json
    assert not listed.get("scripts")
    assert listed["dist"]["integrity"] == integrity(gate.download("npm", "tiny-pad").body)


def test_both_forms_of_a_python_page_describe_the_copy(registry, gate, sigstore):
    wheel = registry.pypi("tiny-pad", files={"a.pth": b"import os\n"})["1.0.0"]
    sigstore.attest(wheel)
    listed, link = gate.files("tiny-pad")[wheel.name], gate.links("tiny-pad")[wheel.name]
    copy = gate.download("pypi", "tiny-pad").body
    assert (listed["hashes"], listed["size"]) == ({"sha256": sha256(copy)}, len(copy))
    assert link["href"].endswith(f"#sha256={sha256(copy)}")
    assert (listed.get("provenance"), link.get("data-provenance")) == (None, None)
    assert gate.get(file_path("pypi", "tiny-pad") + ".metadata").body == wheel.metadata


def test_a_script_in_the_listing_alone_goes_and_the_tarball_stays(registry, gate):
    release = registry.npm("tiny-pad", listed=POSTINSTALL)["1.0.0"]
    listed = gate.packument("tiny-pad")["versions"]["1.0.0"]
    assert (listed.get("scripts") or None, listed["dist"]["integrity"]) == (None, release.integrity)
    assert gate.download("npm", "tiny-pad").body == release.content


def test_an_sdist_is_withheld_unless_it_is_waived(registry, gate):
    sdist = registry.pypi("tiny-pad").add_sdist("1.0.0", days_ago(400))
    path = f"/pypi/files/tiny-pad/{sdist.name}"
    assert "install-script" in gate.files("tiny-pad")[sdist.name]["yanked"]
    assert gate.follow(path).outcome == REFUSED
    assert gate.download("pypi", "tiny-pad").outcome == DELIVERED
    gate.use_allowlist("waive pypi tiny-pad rule=install-script\n", install_scripts="strip")
    assert not gate.files("tiny-pad")[sdist.name].get("yanked")
    assert gate.follow(path).body == sdist.content


@pytest.mark.parametrize("audit", [{"mode": "audit"}, {"audit_rules": ["install-script"]}])
def test_an_audit_strips_nothing(gate, ecosystem, publish, runs, audit):
    original = publish("tiny-pad", **runs())["1.0.0"]
    gate.use_profile(install_scripts="strip", **audit)
    listed = original.integrity if ecosystem == "npm" else original.sha256
    assert listed in str(gate.listing(ecosystem, "tiny-pad").json)
    assert gate.download(ecosystem, "tiny-pad").body == original.content
    assert "stripped" not in gate.log.entries("deliver")[0].flags


def test_listing_400_versions_downloads_only_the_newest(registry, gate):
    versions = {f"{n // 20}.{n % 20}.0": days_ago(440 - n) for n in range(400)}
    package = registry.npm("tiny-pad", versions, **POSTINSTALL)
    listed = gate.packument("tiny-pad")["versions"]
    assert listed.keys() == versions.keys()
    assert not any(version.get("scripts") for version in listed.values())
    hashed = [
        name for name, version in listed.items() if any(map(version["dist"].get, ("integrity", "shasum")))
    ]
    assert hashed == ["19.19.0"]
    assert [request.path for request in registry.requests if ".tgz" in request.path] == [
        package["19.19.0"].path
    ]

    copy = gate.download("npm", "tiny-pad", "3.3.0").body
    assert gate.packument("tiny-pad")["versions"]["3.3.0"]["dist"]["integrity"] == integrity(copy)


def test_code_found_only_at_a_download_asks_for_a_retry(registry, gate, ecosystem, publish, runs):
    original = publish("tiny-pad", **({"packed": POSTINSTALL} if ecosystem == "npm" else runs()))["1.0.0"]
    publish("tiny-pad", NEWEST)
    spell = integrity if ecosystem == "npm" else sha256
    assert spell(original.content) in str(gate.listing(ecosystem, "tiny-pad").json)
    refusal = gate.download(ecosystem, "tiny-pad")
    assert refusal.outcome == REFUSED
    assert "retry" in refusal.json["error"]

    listing = str(gate.listing(ecosystem, "tiny-pad").json)
    copy = gate.download(ecosystem, "tiny-pad")
    assert copy.outcome == DELIVERED
    assert (spell(copy.body) in listing, spell(original.content) in listing) == (True, False)


def test_a_client_that_expects_the_original_is_refused_and_one_that_expects_the_copy_is_not(registry, gate):
    original = registry.npm("tiny-pad", packed=POSTINSTALL)["1.0.0"]
    copy = picked(gate, "npm", "tiny-pad").body
    gate.start_afresh()
    path = file_path("npm", "tiny-pad")
    assert gate.follow(path, {"pacote-integrity": integrity(copy)}).body == copy
    refusal = gate.follow(path, {"pacote-integrity": original.integrity})
    assert refusal.outcome == REFUSED
    assert "lockfile" in refusal.json["error"]


def test_a_lockfile_made_under_strip_gets_its_copy_from_a_gate_that_never_saw_the_file(
    gate, ecosystem, publish, runs
):
    publish("tiny-pad", **({"packed": POSTINSTALL} if ecosystem == "npm" else runs()))
    copy = picked(gate, ecosystem, "tiny-pad").body
    gate.start_afresh()
    assert gate.download(ecosystem, "tiny-pad").body == copy
