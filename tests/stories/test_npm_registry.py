"""The npm routes, and the odd packuments that real registries hold."""

import gzip
import hashlib
import json

import pytest

from fixtures import days_ago, faults
from fixtures.npm import ABBREVIATED
from harness.clients import components
from harness.wire import file_path

TWO_OLD_VERSIONS = {"1.0.0": days_ago(400), "1.1.0": days_ago(300)}


def test_npm_installs_a_tree_through_the_gate(registry, gate, npm):
    registry.npm("tiny-pad", TWO_OLD_VERSIONS)
    registry.npm("@acme/ui", dependencies={"tiny-pad": "~1.0"})
    assert npm.install("@acme/ui").versions == {"@acme/ui": "1.0.0", "tiny-pad": "1.0.0"}
    assert [entry.package for entry in gate.log.verified("refuse")] == []
    assert len(gate.log.entries("deliver")) == 2


@pytest.mark.parametrize("accept", ["application/json", ABBREVIATED])
def test_every_tarball_url_leads_to_the_gate(registry, gate, accept):
    package = registry.npm("@acme/ui", TWO_OLD_VERSIONS)
    reply = gate.get("/npm/@acme%2fui", {"Accept": accept})
    for version, release in package.releases.items():
        dist = reply.json["versions"][version]["dist"]
        assert dist["tarball"] == f"{gate.url}/npm/@acme/ui/-/ui-{version}.tgz"
        assert dist["integrity"] == release.integrity
    assert registry.origin.encode() not in reply.body


def test_the_abbreviated_form_keeps_what_an_install_needs(registry, gate):
    registry.npm("ms", {"2.0.0": days_ago(400)})
    registry.npm("tiny-pad", dependencies={"ms": "^2"}, bin={"pad": "index.js"}, readme="A long story.")
    reply = gate.get("/npm/tiny-pad", {"Accept": f"{ABBREVIATED}; q=1.0, application/json; q=0.8, */*"})
    version = reply.json["versions"]["1.0.0"]
    assert reply.headers.get_content_type() == ABBREVIATED
    assert (version["dependencies"], version["bin"]) == ({"ms": "^2"}, {"pad": "index.js"})
    assert "readme" not in version
    assert "1.0.0" in reply.json["time"]


def test_a_full_request_after_an_abbreviated_one_has_everything(registry, gate):
    package = registry.npm("tiny-pad", description="Pads.")
    gate.packument("tiny-pad", {"Accept": ABBREVIATED})
    full = gate.packument("tiny-pad")
    assert full["versions"]["1.0.0"]["description"] == "Pads."
    assert "1.0.0" in full["time"]
    assert len(registry.requests_for(package.path)) == 1


def test_three_spellings_of_a_scoped_name_are_one_package(registry, gate):
    registry.npm("@acme/ui")
    assert {gate.packument(name)["name"] for name in ("@acme/ui", "@acme%2fui", "@acme%2Fui")} == {"@acme/ui"}
    assert [request.target.lower() for request in registry.requests] == ["/npm/@acme%2fui"]


def test_names_that_differ_in_case_are_two_packages(registry, gate):
    for name in ("JSONPath", "jsonpath"):
        release = registry.npm(name)["1.0.0"]
        assert gate.download("npm", name).body == release.content
    assert components(gate.sandbox.sbom()) == ["pkg:npm/JSONPath@1.0.0", "pkg:npm/jsonpath@1.0.0"]


@pytest.mark.parametrize(("selector", "version"), [("1.0.0", "1.0.0"), ("latest", "1.1.0"), ("lts", "1.0.0")])
@pytest.mark.parametrize("name", ["tiny-pad", "@acme/ui"])
def test_a_version_document_is_found_by_version_or_tag(registry, gate, name, selector, version):
    registry.npm(name, TWO_OLD_VERSIONS).tags["lts"] = "1.0.0"
    document = gate.get(f"/npm/{name}/{selector}").json
    assert document["version"] == version
    assert document["dist"]["tarball"] == gate.url + file_path("npm", name, version)


def test_dist_tags_have_their_own_route(registry, gate):
    registry.npm("@acme/ui", TWO_OLD_VERSIONS).tags["lts"] = "1.0.0"
    assert gate.get("/npm/-/package/@acme%2fui/dist-tags").json == {"latest": "1.1.0", "lts": "1.0.0"}


def test_ping_and_whoami_are_answered_by_the_gate_itself(registry, npm):
    npm("ping")
    assert npm("whoami").stdout.strip() == "story"
    assert registry.requests == []


@pytest.mark.parametrize(
    "path",
    [
        "/npm/@acme/ui/-/ui-1.0.0.tgz",
        "/npm/@acme%2fui/-/ui-1.0.0.tgz",
        "/@acme/ui/-/ui-1.0.0.tgz",
        "/repository/npm-group/@acme/ui/-/ui-1.0.0.tgz",
        "/npm/repository/npm-group/@acme/ui/-/ui-1.0.0.tgz",
    ],
)
def test_a_tarball_is_found_under_any_prefix(registry, gate, path):
    release = registry.npm("@acme/ui")["1.0.0"]
    assert gate.get(path).body == release.content


def test_a_tarball_is_identified_by_the_listing_not_by_its_hyphens(registry, gate):
    registry.npm("pad-2", {"1.0.0-beta.1": days_ago(400)})
    assert gate.download("npm", "pad-2", "1.0.0-beta.1").status == 200
    assert [entry.package for entry in gate.log.entries("deliver")] == ["pkg:npm/pad-2@1.0.0-beta.1"]


def test_a_tarball_that_no_version_owns_is_not_found(registry, gate):
    registry.npm("tiny-pad")
    assert gate.get("/npm/tiny-pad/-/something-else.tgz").outcome == (404, "not-found")
    assert not [request for request in registry.requests if request.path.endswith(".tgz")]


def test_a_version_that_does_not_exist_is_not_found(registry, gate):
    registry.npm("tiny-pad")
    assert gate.get("/npm/tiny-pad/9.9.9").outcome == (404, "not-found")


def test_a_shasum_alone_is_enough(registry, gate, npm):
    release = registry.npm("tiny-pad", hashes="shasum")["1.0.0"]
    assert npm.install("tiny-pad").versions == {"tiny-pad": "1.0.0"}
    listed = gate.packument("tiny-pad")["versions"]["1.0.0"]["dist"]
    assert listed["shasum"] == hashlib.sha1(release.content).hexdigest()


def test_a_shasum_alone_is_still_checked(registry, gate):
    release = registry.npm("tiny-pad", hashes="shasum")["1.0.0"]
    registry.fault(release.path, faults.changed_bytes())
    assert gate.download("npm", "tiny-pad").outcome == (403, "integrity")


def test_a_dependency_that_is_not_a_string_does_not_spoil_the_package(registry, gate, npm):
    package = registry.npm("tiny-pad", TWO_OLD_VERSIONS)
    package["1.0.0"].manifest["dependencies"] = {"odd": {"version": "1"}}
    assert npm.install("tiny-pad").versions == {"tiny-pad": "1.1.0"}
    assert gate.download("npm", "tiny-pad", "1.0.0").status == 200


@pytest.mark.parametrize("odd", [None, 7, "text", [], {}, {"dist": 7}, {"dist": {"tarball": 7}}], ids=str)
def test_an_unusable_version_is_skipped(registry, gate, odd):
    package = registry.npm("tiny-pad", {"0.1.0": days_ago(500), "1.0.0": days_ago(400)})
    package.edit = lambda doc: doc["versions"].update({"0.1.0": odd})
    assert gate.offered("npm", "tiny-pad") == {"1.0.0"}


def test_an_unpublished_stub_is_not_found(registry, gate):
    package = registry.npm("tiny-pad")
    times = {"1.0.0": "2020-01-01T00:00:00Z", "unpublished": {"versions": ["1.0.0"]}}
    registry.fault(package.path, faults.raw_body(json.dumps({"name": "tiny-pad", "time": times}).encode()))
    assert gate.listing("npm", "tiny-pad").outcome == (404, "not-found")


@pytest.mark.parametrize(
    "member",
    [
        rb'"a":"\ud800"',
        rb'"a":"\u0000"',
        rb'"\u0000":1',
        b'"a":9223372036854775808',
        b'"a":1e999',
        b'"a":"\xff"',
    ],
)
def test_json_that_strict_parsers_reject_leaves_the_package_usable(registry, gate, member):
    package = registry.npm("tiny-pad", description="HERE")
    registry.fault(package.path, faults.edited(lambda body: body.replace(b'"description":"HERE"', member)))
    reply = gate.listing("npm", "tiny-pad")
    assert list(json.loads(reply.body.decode(errors="replace"))["versions"]) == ["1.0.0"]
    assert gate.download("npm", "tiny-pad").status == 200


def test_a_byte_order_mark_leaves_the_package_usable(registry, gate):
    registry.fault(registry.npm("tiny-pad").path, faults.edited(lambda body: b"\xef\xbb\xbf" + body))
    assert gate.offered("npm", "tiny-pad") == {"1.0.0"}


def test_a_lone_surrogate_in_a_url_drops_only_that_version(registry, gate):
    package = registry.npm("tiny-pad", TWO_OLD_VERSIONS)
    package.edit = lambda doc: doc["versions"]["1.0.0"]["dist"].update(
        tarball=f"{registry.npm_url}\ud800.tgz"
    )
    assert gate.offered("npm", "tiny-pad") == {"1.1.0"}


def test_numbers_are_served_as_they_were_written(registry, gate):
    registry.npm("tiny-pad", config={"whole": 123, "part": 0.1})
    assert b'{"whole":123,"part":0.1}' in gate.listing("npm", "tiny-pad").body


def test_an_escaped_key_cannot_smuggle_an_upstream_url(registry, gate):
    package = registry.npm("tiny-pad")
    registry.fault(package.path, faults.edited(lambda body: body.replace(b'"tarball"', rb'"t\u0061rball"')))
    dist = gate.packument("tiny-pad")["versions"]["1.0.0"]["dist"]
    assert dist["tarball"] == gate.url + file_path("npm", "tiny-pad")


def test_of_two_equal_keys_the_last_one_counts(registry, gate):
    package = registry.npm("tiny-pad", {"1.0.0": days_ago(400), "2.0.0": days_ago(1)})
    forged = b'"time":{"2.0.0":"2001-01-01T00:00:00Z",'
    registry.fault(package.path, faults.edited(lambda body: body.replace(b'"time":{', forged)))
    assert gate.download("npm", "tiny-pad", "2.0.0").outcome == (403, "version-age")


def test_a_packument_nested_without_end_is_a_fault(registry, gate):
    package = registry.npm("tiny-pad", description="HERE")
    abyss = b"[" * 100_000 + b"]" * 100_000
    registry.fault(package.path, faults.edited(lambda body: body.replace(b'"HERE"', abyss)))
    assert gate.listing("npm", "tiny-pad").outcome == (502, None)


def test_a_packument_of_105_megabytes_and_9000_versions_is_served(registry, gate):
    def multiply(doc):
        model = doc["versions"]["1.0.0"] | {"readme": "x" * 11_500}
        for version in (f"0.{minor}.0" for minor in range(8999)):
            dist = model["dist"] | {"tarball": f"{registry.npm_url}huge/-/huge-{version}.tgz"}
            doc["versions"][version] = model | {"version": version, "dist": dist}
            doc["time"][version] = doc["time"]["1.0.0"]

    registry.npm("huge").edit = multiply
    reply = gate.listing("npm", "huge", {"Accept-Encoding": "gzip"})
    full = gzip.decompress(reply.body)
    assert len(full) > 105_000_000
    assert len(json.loads(full)["versions"]) == 9000
    assert gate.download("npm", "huge").status == 200


@pytest.mark.parametrize(
    ("method", "path"),
    [
        ("POST", "/npm/-/npm/v1/security/other"),
        ("GET", "/npm/-/npm/v1/security/advisories/bulk"),
        ("GET", "/npm/-/v1/search?text=secret"),
    ],
)
def test_search_and_other_services_are_absent_and_no_refusal(registry, gate, method, path):
    assert gate.request(method, path, body=b"{}" if method == "POST" else None).outcome == (404, None)
    assert gate.log.entries("refuse") == []
    assert registry.requests == []


@pytest.mark.parametrize(
    "path",
    [
        "/api/npm/repo/@acme/ui/-/@acme/ui-1.0.0.tgz",
        "/@acme/ui/download/@acme/ui-1.0.0.tgz",
        "/download/@acme/ui/1.0.0/0123abcd",
        "/npm/download/@acme/ui/1.0.0/0123abcd",
    ],
)
def test_a_tarball_is_found_by_the_path_that_another_registry_gave_it(registry, gate, path):
    content = registry.npm("@acme/ui")["1.0.0"].content
    assert gate.get(path).body == content
    assert [entry.package for entry in gate.log.entries("deliver")] == ["pkg:npm/%40acme/ui@1.0.0"]
