"""A file is judged by what its listing says and by what it holds: manifest, bundles and shrinkwrap."""

import pytest

from fixtures import days_ago, osv
from fixtures.distributions import core_metadata
from fixtures.npm import shrinkwrap_of
from harness.install_code import DELIVERED, LATER, POSTINSTALL, members, picked, properties

URL = "https://files.example/payload.tgz"


@pytest.fixture
def hiding(ecosystem):
    """The options of `publish` for a dependency of tiny-pad 1.0.1 that its listing leaves out."""

    def options(name, url=None):
        if ecosystem == "npm":
            return {"packed": {"dependencies": {name: url or "*"}}}
        return {"own_metadata": core_metadata("tiny-pad", "1.0.1", [f"{name} @ {url}" if url else name])}

    return options


def test_a_harmless_difference_is_flagged(gate, ecosystem, publish, hiding):
    publish("extra")
    publish("tiny-pad", LATER, **hiding("extra"))
    assert gate.download(ecosystem, "tiny-pad", "1.0.1").outcome == DELIVERED
    assert gate.log.entries("deliver")[0].flags == ["manifest-mismatch"]
    packages = gate.json("check", "--deep", f"{ecosystem}:tiny-pad")["packages"]
    assert [package.get("differences") for package in packages] == [["dependencies"], None]


@pytest.mark.parametrize(("url", "rule"), [(None, "version-age"), (URL, "url-dependency")])
def test_a_dependency_that_only_the_file_names_is_judged(gate, ecosystem, publish, hiding, url, rule):
    publish("payload", {"1.0.0": days_ago(1)})
    publish("tiny-pad")
    publish("tiny-pad", LATER, **hiding("payload", url))
    gate.use_profile(min_package_age="0d")
    reply = gate.download(ecosystem, "tiny-pad", "1.0.1")
    assert reply.outcome == (403, rule if url else "dependency")
    assert "payload" in reply.json["error"]
    assert gate.offered(ecosystem, "tiny-pad") == {"1.0.0"}
    gate.stop()
    assert gate.offered(ecosystem, "tiny-pad") == {"1.0.0"}


def test_a_dependency_that_only_the_listing_names_is_judged(registry, gate):
    registry.npm("tiny-pad", listed={"dependencies": {"payload": URL}})
    assert gate.download("npm", "tiny-pad").outcome == (403, "url-dependency")


@pytest.mark.parametrize(("name", "version"), [("wormy", "1.0.0"), ("tiny-pad", "6.6.6")])
def test_a_file_that_calls_itself_something_denied_is_refused(gate, ecosystem, publish, name, version):
    if ecosystem == "npm":
        publish("tiny-pad", packed={"name": name, "version": version})
    else:
        publish("tiny-pad", own_metadata=core_metadata(name, version, []))
    assert gate.download(ecosystem, "tiny-pad").outcome == DELIVERED
    assert gate.log.entries("deliver")[0].flags == ["manifest-mismatch"]
    gate.deny(f"pkg:{ecosystem}/{name}@{version}")
    reply = gate.download(ecosystem, "tiny-pad")
    assert reply.outcome == (403, "deny-list")
    assert "its own manifest says" in reply.json["error"]


@pytest.mark.parametrize("rule", ["malware", "deny-list"])
def test_a_bad_bundled_package_refuses_its_carrier(registry, gate, machine, rule):
    registry.npm("app", bundled={"inner": {}, "inner/node_modules/wormy": {"version": "2.0.0"}})
    registry.npm("app", LATER, bundled={"inner": {}, "inner/node_modules/wormy": {"version": "2.0.1"}})
    assert gate.download("npm", "app", "1.0.1").outcome == DELIVERED
    if rule == "malware":
        record = osv.record("MAL-2026-1", "npm", "wormy", versions=["2.0.1"])
        gate.cli("advisories", "import", osv.write_folder(machine.root / "osv", [record]))
    else:
        gate.deny("npm:wormy@2.0.1")
    reply = gate.download("npm", "app", "1.0.1")
    assert reply.outcome == (403, rule)
    assert "it bundles wormy@2.0.1" in reply.json["error"]
    assert gate.offered("npm", "app") == {"1.0.0"}
    assert gate.download("npm", "app").outcome == DELIVERED


def test_the_sbom_names_what_is_bundled(registry, gate):
    registry.npm("app", bundled={"inner": {"version": "2.0.0"}})
    gate.download("npm", "app")
    (component,) = gate.sandbox.sbom()["components"]
    (bundled,) = properties(component, "bundled")
    assert bundled.startswith("inner 2.0.0 in node_modules/inner")


def publish_shrinkwrap(registry, lockfile_version=3, **pin):
    registry.npm("pinned")
    shrinkwrap = shrinkwrap_of({"pinned": pin}, lockfile_version)
    return registry.npm("app", dependencies={"pinned": "1.0.0"}, shrinkwrap=shrinkwrap)["1.0.0"]


@pytest.mark.parametrize("lockfile_version", [1, 2, 3])
def test_a_shrinkwrap_that_names_a_stray_address_is_refused(registry, gate, lockfile_version):
    publish_shrinkwrap(registry, lockfile_version, resolved=URL)
    reply = gate.download("npm", "app")
    assert reply.outcome == (403, "url-dependency")
    assert "its shrinkwrap takes pinned" in reply.json["error"]


@pytest.mark.parametrize(
    "pin",
    [{"resolved": "https://registry.example/pinned/-/pinned-1.0.0.tgz"}, POSTINSTALL],
    ids=["host", "script"],
)
def test_a_shrinkwrap_with_a_host_or_a_script_is_install_time_code(registry, gate, pin):
    original = publish_shrinkwrap(registry, **pin)
    assert gate.download("npm", "app").body == original.content
    assert "install-script" in gate.log.entries("deliver")[0].flags
    gate.use_profile(install_scripts="deny")
    assert gate.download("npm", "app").outcome == (403, "install-script")


def test_strip_takes_such_a_shrinkwrap_from_tarball_and_listing(registry, gate):
    publish_shrinkwrap(registry, resolved=URL)
    gate.use_profile(install_scripts="strip")
    assert not gate.packument("app")["versions"]["1.0.0"].get("_hasShrinkwrap")
    assert members(gate.download("npm", "app").body).keys() == {"package/package.json", "package/index.js"}


def test_a_shrinkwrap_that_only_pins_versions_is_kept(registry, gate):
    original = publish_shrinkwrap(registry)
    gate.use_profile(install_scripts="strip")
    assert picked(gate, "npm", "app").body == original.content
    assert gate.packument("app")["versions"]["1.0.0"]["_hasShrinkwrap"]
