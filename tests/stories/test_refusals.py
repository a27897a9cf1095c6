"""A refusal says which rule and what to do next, in a way that reaches the screen."""

import json
from datetime import timedelta
from urllib.parse import urlsplit

import pytest

from fixtures import days_ago
from harness.log import moment
from harness.wire import file_path

OLD_AND_YOUNG = {"1.0.0": days_ago(400), "2.0.0": days_ago(1)}


def test_a_refusal_explains_itself(gate, ecosystem, publish):
    publish("tiny-pad", OLD_AND_YOUNG)
    refusal = gate.download(ecosystem, "tiny-pad", "2.0.0").json
    assert (refusal["rule"], refusal["rules"]) == ("version-age", ["version-age"])
    assert refusal["package"] == f"pkg:{ecosystem}/tiny-pad@2.0.0"
    assert refusal["action"] in ("wait", "use-other")
    assert moment(refusal["eligible_at"]) == OLD_AND_YOUNG["2.0.0"] + timedelta(days=3)
    assert "tiny-pad" in refusal["error"]
    assert refusal["error"].endswith(".")


def test_a_refusal_points_at_its_one_log_entry(gate, ecosystem, publish):
    publish("tiny-pad", OLD_AND_YOUNG)
    refusal = gate.download(ecosystem, "tiny-pad", "2.0.0").json
    (entry,) = gate.log.verified("refuse")
    assert (entry.index, entry.sandbox) == (refusal["log_index"], "story")
    for key in ("rule", "rules", "error", "action", "package", "eligible_at"):
        assert entry[key] == refusal[key]


def test_a_name_that_does_not_exist_is_a_logged_404(gate, ecosystem):
    reply = gate.listing(ecosystem, "missing")
    assert reply.outcome == (404, "not-found")
    assert reply.json["package"] == f"pkg:{ecosystem}/missing"
    assert [entry.rule for entry in gate.log.entries("refuse")] == ["not-found"]


def test_an_npm_refusal_carries_a_notice(registry, gate):
    registry.npm("tiny-pad", OLD_AND_YOUNG)
    assert "version-age" in gate.download("npm", "tiny-pad", "2.0.0").headers["npm-notice"]


def test_upstream_text_cannot_add_a_header(registry, gate):
    hostile = "2.0.0\r\nX-Injected: yes"
    registry.npm("tiny-pad", {"1.0.0": days_ago(400), hostile: days_ago(1)}).tags["latest"] = hostile
    reply = gate.listing("npm", "tiny-pad")
    assert (reply.status, reply.headers["X-Injected"]) == (200, None)


def test_npm_shows_why_a_package_is_refused(registry, npm):
    registry.npm("brand-new", {"1.0.0": days_ago(5)})
    assert "package-age" in npm.install("brand-new", expect=1).output


def test_npm_shows_why_an_exact_version_is_refused(registry, npm):
    registry.npm("tiny-pad", OLD_AND_YOUNG)
    assert "version-age" in npm.install("tiny-pad@2.0.0", expect=1).output


def test_npm_names_the_young_dependency_that_blocks_an_old_package(registry, npm):
    registry.npm("tiny-pad", OLD_AND_YOUNG)
    registry.npm("@acme/ui", dependencies={"tiny-pad": "2.0.0"})
    output = npm.install("@acme/ui", expect=1).output
    assert "tiny-pad" in output
    assert "version-age" in output


def test_pip_shows_why_an_exact_version_is_refused(registry, pip):
    registry.pypi("tiny-pad", OLD_AND_YOUNG)
    assert "/denied/version-age/" in pip.install("tiny-pad==2.0.0", expect=1).output


def test_pip_shows_why_a_project_is_refused(registry, pip):
    registry.pypi("brand-new", {"1.0.0": days_ago(5)})
    assert "/denied/package-age/" in pip.install("brand-new", expect=1).output


@pytest.mark.parametrize("suffix", ["", ".metadata"])
def test_a_held_python_file_redirects_to_a_readable_reason(registry, gate, suffix):
    registry.pypi("tiny-pad", OLD_AND_YOUNG)
    reply = gate.get(file_path("pypi", "tiny-pad", "2.0.0") + suffix)
    reason = urlsplit(reply.headers["Location"]).path
    assert reply.status == 302
    assert reason.startswith("/denied/version-age/")
    assert "tiny-pad" in reason


@pytest.mark.parametrize(
    ("agent", "status"),
    [
        ("Bun/1.5.0", 302),
        ("got (https://github.com/sindresorhus/got)", 302),
        ("yarn/1.22.22 npm/? node/v20.0.0 linux x64", 403),
        ("npm/11.0.0 node/v20.0.0 linux x64", 403),
    ],
)
def test_npm_clients_that_show_only_a_url_are_redirected_too(registry, gate, agent, status):
    registry.npm("tiny-pad", OLD_AND_YOUNG)
    path, headers = file_path("npm", "tiny-pad", "2.0.0"), {"User-Agent": agent}
    assert gate.get(path, headers).status == status
    assert gate.follow(path, headers).outcome == (403, "version-age")


def test_a_wholly_held_project_is_listed_unyanked(registry, gate):
    registry.pypi("brand-new", {"1.0.0": days_ago(5)})
    assert gate.offered("pypi", "brand-new") == {"1.0.0"}


def test_uv_hears_about_a_wholly_held_project_on_its_page(registry, gate):
    registry.pypi("brand-new", {"1.0.0": days_ago(5)})
    reply = gate.listing("pypi", "brand-new", {"User-Agent": "uv/0.12.0"})
    assert reply.outcome == (451, "package-age")
    assert reply.headers["Content-Type"] == "application/problem+json"
    assert "brand-new" in reply.json["detail"]


def test_one_sandbox_cannot_read_the_refusal_of_another(registry, gate):
    registry.pypi("secret-plan", OLD_AND_YOUNG)
    location = urlsplit(gate.get(file_path("pypi", "secret-plan", "2.0.0")).headers["Location"])
    reply = gate.create_sandbox().get(f"/denied/version-age/guess?{location.query}")
    assert b"secret-plan" not in reply.body


@pytest.mark.parametrize(
    ("method", "path"),
    [
        ("PUT", "/npm/tiny-pad"),
        ("PUT", "/npm/-/user/org.couchdb.user:someone"),
        ("POST", "/npm/-/v1/login"),
        ("PUT", "/npm/-/package/tiny-pad/dist-tags/latest"),
        ("DELETE", "/npm/tiny-pad/-rev/1"),
        ("POST", "/pypi/"),
        ("POST", "/pypi/simple/"),
    ],
)
def test_writes_are_refused_and_logged(registry, gate, method, path):
    assert gate.request(method, path, body=b'{"password":"hunter2"}').outcome == (405, "read-only")
    assert [entry.rule for entry in gate.log.entries("refuse")] == ["read-only"]
    assert registry.requests == []
    assert b"hunter2" not in gate.stored_bytes()


def test_npm_publish_is_refused(registry, machine, npm):
    machine.write("project/package.json", json.dumps({"name": "leak", "version": "1.0.0"}))
    assert "405" in npm("publish", expect=1).output
    assert {request.method for request in registry.requests} <= {"GET"}


def test_what_a_listing_hides_is_logged_once_with_when_it_will_be_offered(gate, ecosystem, publish):
    publish("tiny-pad", OLD_AND_YOUNG)
    for _ in range(3):
        gate.listing(ecosystem, "tiny-pad")
    gate.stop()
    (hold,) = gate.log.entries("hold")
    (held,) = hold.versions
    assert (hold.package, hold.rule, hold.count) == (f"pkg:{ecosystem}/tiny-pad@2.0.0", "version-age", 1)
    assert hold.offered == f"pkg:{ecosystem}/tiny-pad@1.0.0"
    assert (held["version"], held["rule"]) == ("2.0.0", "version-age")
    assert moment(held["eligible_at"]) == OLD_AND_YOUNG["2.0.0"] + timedelta(days=3)


def test_a_hold_of_many_versions_still_fits_a_log_entry(registry, gate):
    registry.npm("busy", {"1.0.0": days_ago(400)} | {f"2.0.{patch}": days_ago(1) for patch in range(300)})
    assert gate.offered("npm", "busy") == {"1.0.0"}
    gate.stop()
    assert [entry.count for entry in gate.log.entries("hold")] == [300]
    assert max(map(len, gate.log.leaves())) < 4096


def test_why_tells_a_sandbox_about_itself_alone(registry, gate):
    registry.npm("tiny-pad", OLD_AND_YOUNG)
    gate.listing("npm", "tiny-pad")
    gate.listing("npm", "missing")
    why = gate.get("/-/why").json
    assert why["sandbox"] == "story"
    assert [entry["package"] for entry in why["refusals"]] == ["pkg:npm/missing"]
    assert [entry["package"] for entry in why["held"]] == ["pkg:npm/tiny-pad@2.0.0"]
    assert gate.create_sandbox("other").get("/-/why").json == {"sandbox": "other", "refusals": [], "held": []}


def test_refusals_past_the_cap_are_logged_as_a_count(gate):
    gate.configure(max_logged_refusals=3)
    assert {gate.get(f"/npm/missing-{n}").outcome for n in range(8)} == {(404, "not-found")}
    gate.stop()
    gate.sandbox.close()
    assert len(gate.log.verified("refuse")) == 3
    assert [entry.unlogged_refusals for entry in gate.log.entries("close")] == [5]
