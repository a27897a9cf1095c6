"""The simple index in both forms, in front of mirrors that leave things out."""

import hashlib
from urllib.parse import urljoin

import pytest

from fixtures import days_ago, faults
from fixtures.pypi import SIMPLE_JSON
from harness.log import moment
from harness.wire import file_path

WHEEL = "tiny_pad-1.0.0-py3-none-any.whl"
WHEEL_PATH = file_path("pypi", "tiny-pad")
MIRRORS = {
    "complete": {},
    "json-only": {"html": False},
    "html-only": {"json": False, "legacy_api": True},
    "relative-links": {"relative_links": True},
    "bare-html": {"json": False, "legacy_api": True, "relative_links": True, "sidecars": False},
}


@pytest.fixture(params=MIRRORS)
def any_mirror(request, registry):
    vars(registry.index).update(MIRRORS[request.param])


@pytest.mark.usefixtures("any_mirror")
def test_pip_installs_a_tree_through_the_gate(registry, gate, pip):
    registry.pypi("tiny-pad", {"1.0.0": days_ago(400), "2.0.0": days_ago(300)})
    registry.pypi("acme-ui", requires=["tiny-pad<2"])
    assert pip.install("acme-ui").versions == {"acme-ui": "1.0.0", "tiny-pad": "1.0.0"}
    assert len(gate.log.verified("deliver")) == 2


def test_pip_builds_an_sdist_from_the_gate(registry, gate, pip):
    sdist = registry.pypi("tiny-pad", {}).add_sdist("1.0.0", days_ago(400))
    assert pip.install("tiny-pad").versions == {"tiny-pad": "1.0.0"}
    assert {entry.sha256 for entry in gate.log.entries("deliver")} == {sdist.sha256}


@pytest.mark.usefixtures("any_mirror")
def test_the_json_page_describes_each_file(registry, gate):
    wheel = registry.pypi("tiny-pad")["1.0.0"]
    wheel.requires_python = ">=3.8,<4"
    reply = gate.listing("pypi", "tiny-pad")
    (file,) = reply.json["files"]
    assert reply.headers.get_content_type() == SIMPLE_JSON
    assert (reply.json["name"], reply.json["versions"]) == ("tiny-pad", ["1.0.0"])
    assert urljoin(f"{gate.url}/pypi/simple/tiny-pad/", file["url"]) == gate.url + WHEEL_PATH
    assert (file["filename"], file["hashes"]["sha256"]) == (WHEEL, wheel.sha256)
    assert (moment(file["upload-time"]), file["requires-python"]) == (wheel.uploaded, ">=3.8,<4")


@pytest.mark.usefixtures("any_mirror")
def test_the_html_page_describes_each_file(registry, gate):
    wheel = registry.pypi("tiny-pad")["1.0.0"]
    wheel.requires_python = ">=3.8,<4"
    link = gate.links("tiny-pad")[WHEEL]
    target = urljoin(f"{gate.url}/pypi/simple/tiny-pad/", link["href"])
    assert target == f"{gate.url}{WHEEL_PATH}#sha256={wheel.sha256}"
    assert link["data-requires-python"] == ">=3.8,<4"


def test_a_size_is_passed_on(registry, gate):
    wheel = registry.pypi("tiny-pad")["1.0.0"]
    assert gate.files("tiny-pad")[WHEEL]["size"] == len(wheel.content)


@pytest.mark.parametrize(
    ("accept", "expected"),
    [
        ({}, "text/html"),
        ({"Accept": "text/html"}, "text/html"),
        (
            {"Accept": f"{SIMPLE_JSON}, application/vnd.pypi.simple.v1+html;q=0.1, text/html;q=0.01"},
            SIMPLE_JSON,
        ),
        ({"Accept": f"{SIMPLE_JSON};q=0.1, text/html"}, "text/html"),
    ],
)
def test_the_accept_header_chooses_the_form(registry, gate, accept, expected):
    registry.pypi("tiny-pad")
    assert gate.get("/pypi/simple/tiny-pad/", accept).headers.get_content_type() == expected


def test_the_root_of_the_index_names_no_project(registry, gate):
    registry.pypi("tiny-pad")
    gate.files("tiny-pad")
    assert gate.get("/pypi/simple/", {"Accept": SIMPLE_JSON}).json["projects"] == []


def test_every_spelling_of_a_name_is_one_project(registry, gate):
    project = registry.pypi("Zope.Interface")
    for name in ("Zope.Interface", "zope_interface", "zope-_.interface"):
        assert gate.listing("pypi", name).json["name"] == "zope-interface"
    assert [request.path for request in registry.requests if "/simple/" in request.path] == [project.path]


@pytest.mark.parametrize("plus", ["+", "%2B"])
def test_a_plus_in_a_file_name_may_be_spelled_either_way(registry, gate, plus):
    wheel = registry.pypi("tiny-pad", {"1.0+cpu": days_ago(400)})["1.0+cpu"]
    assert gate.get(f"/pypi/files/tiny-pad/tiny_pad-1.0{plus}cpu-py3-none-any.whl").body == wheel.content
    assert "1.0%2Bcpu" in registry.requests_for(wheel.path)[0].target


@pytest.mark.usefixtures("any_mirror")
def test_an_upstream_yank_is_passed_on_as_text(registry, gate):
    reason = '<b>broken</b> & "bad"'
    registry.pypi("tiny-pad", {"1.0.0": days_ago(400), "1.1.0": days_ago(300)})["1.0.0"].yanked = reason
    assert gate.files("tiny-pad")[WHEEL]["yanked"] == reason
    assert gate.links("tiny-pad")[WHEEL]["data-yanked"] == reason


def test_an_upstream_yank_is_no_refusal(registry, gate):
    registry.pypi("tiny-pad")["1.0.0"].yanked = True
    assert gate.download("pypi", "tiny-pad").status == 200


def test_a_sidecar_is_served_without_fetching_its_wheel(registry, gate):
    registry.pypi("six")
    wheel = registry.pypi("tiny-pad", requires=["six"])["1.0.0"]
    digest = hashlib.sha256(wheel.metadata).hexdigest()
    assert gate.files("tiny-pad")[WHEEL]["core-metadata"] == {"sha256": digest}
    assert gate.links("tiny-pad")[WHEEL]["data-core-metadata"] == f"sha256={digest}"
    assert gate.get(WHEEL_PATH + ".metadata").body == wheel.metadata
    assert registry.requests_for(wheel.path) == []


def test_json_leaves_out_the_old_sidecar_key_that_crashes_some_pips(registry, gate):
    registry.pypi("tiny-pad")
    assert "dist-info-metadata" not in gate.files("tiny-pad")[WHEEL]


def test_a_sidecar_that_the_upstream_lacks_is_taken_from_the_wheel(registry, gate):
    registry.index.sidecars = False
    registry.pypi("six")
    decoy = {"tiny_pad/_vendor/six-1.0.dist-info/METADATA": b"Name: six\n"}
    wheel = registry.pypi("tiny-pad", requires=["six"], files=decoy)["1.0.0"]
    assert gate.files("tiny-pad")[WHEEL]["core-metadata"]
    assert gate.get(WHEEL_PATH + ".metadata").body == wheel.metadata
    assert gate.log.entries("deliver") == []


def test_a_wheel_that_cannot_be_opened_gives_no_sidecar_and_harms_nothing(registry, gate):
    registry.index.sidecars = False
    registry.pypi("broken")["1.0.0"].content = b"PK\x03\x04 and nothing of use"
    sound = registry.pypi("tiny-pad")["1.0.0"]
    assert gate.follow(file_path("pypi", "broken") + ".metadata").outcome in [(502, None), (403, "archive")]
    assert gate.get(WHEEL_PATH + ".metadata").body == sound.metadata


def test_a_sidecar_that_misses_its_hash_is_never_served(registry, gate):
    wheel = registry.pypi("tiny-pad")["1.0.0"]
    registry.fault(wheel.path + ".metadata", faults.changed_bytes())
    reply = gate.follow(WHEEL_PATH + ".metadata")
    assert reply.outcome == (403, "integrity") or reply.body == wheel.metadata


def test_an_sdist_advertises_no_sidecar(registry, gate):
    sdist = registry.pypi("tiny-pad").add_sdist("1.0.0", days_ago(400))
    assert not gate.files("tiny-pad")[sdist.name].get("core-metadata")
    assert gate.get(f"/pypi/files/tiny-pad/{sdist.name}.metadata").status == 404


def test_an_odd_file_does_not_spoil_its_project(registry, gate):
    project = registry.pypi("tiny-pad")
    odd = b'"files":[7,{},{"filename":"tiny-pad.win32.exe","url":"x.exe","hashes":{}},'
    registry.fault(project.path, faults.edited(lambda body: body.replace(b'"files":[', odd)))
    assert gate.download("pypi", "tiny-pad").status == 200


def test_a_slow_upstream_keeps_pip_waiting_with_redirects_to_the_same_place(registry, gate):
    gate.configure(redirect_after="1s")
    wheel = registry.pypi("tiny-pad")["1.0.0"]
    hold = registry.hold(wheel.path)
    reply = gate.get(WHEEL_PATH)
    assert urljoin(gate.url, reply.headers["Location"]).partition("?")[0] == gate.url + WHEEL_PATH
    hold.release()
    assert gate.follow(WHEEL_PATH).body == wheel.content
    assert len(registry.requests_for(wheel.path)) == 1
