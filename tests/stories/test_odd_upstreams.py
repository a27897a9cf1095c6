"""Upstreams that answer 200 with something else, or only half work. A fault must not pass for a fact."""

import re
import shutil
from dataclasses import replace

import pytest

from fixtures import EVERY_PATH, days_ago, faults
from fixtures.distributions import wheel_name
from harness.waiting import eventually
from harness.wire import file_path

SIGN_IN = b"<html><body><h1>Down for maintenance</h1></body></html>"


@pytest.fixture
def dateless(registry, gate):
    """An index whose dates are in its legacy API alone, asked afresh each time."""
    registry.index.dates = False
    registry.index.legacy_api = True
    gate.configure(revalidate_after="0s")


def test_a_maintenance_page_does_not_mean_that_a_package_is_missing(registry, gate, ecosystem, publish):
    gate.configure(revalidate_after="0s")
    known, unknown = publish("known"), publish("unknown")
    gate.listing(ecosystem, "known")
    for package in (known, unknown):
        registry.fault(package.path, faults.raw_body(SIGN_IN))
    assert gate.listing(ecosystem, "known").headers["Sandgate-Stale"] == "true"
    assert gate.listing(ecosystem, "unknown").outcome == (502, None)


@pytest.mark.parametrize("hashes", ["none", "both"])
@pytest.mark.parametrize("body", [b"", SIGN_IN, b"\xef\xbb\xbf\n" + SIGN_IN, b'{\n  "error": "sign in"}'])
def test_a_page_in_place_of_a_file_is_neither_pinned_nor_called_tampering(registry, gate, hashes, body):
    release = registry.npm("tiny-pad", hashes=hashes)["1.0.0"]
    registry.fault(release.path, faults.raw_body(body))
    assert gate.download("npm", "tiny-pad").outcome == (502, None)
    registry.recover()
    assert gate.download("npm", "tiny-pad").body == release.content


@pytest.mark.parametrize("hashes", ["none", "both"])
def test_a_file_that_ends_with_its_connection_is_not_called_tampering(registry, gate, hashes):
    registry.fault(registry.npm("tiny-pad", hashes=hashes)["1.0.0"].path, faults.cut_short(delimited=False))
    assert gate.download("npm", "tiny-pad").outcome == (502, None)


def test_a_whole_but_shorter_replacement_is_tampering(registry, gate):
    registry.fault(registry.pypi("tiny-pad")["1.0.0"].path, faults.raw_body(b"PK and little else"))
    assert gate.download("pypi", "tiny-pad").outcome == (403, "integrity")


@pytest.mark.parametrize(("delimited", "status"), [(True, 200), (False, 502)])
def test_html_may_lack_its_closing_tags_if_its_length_is_known(registry, gate, delimited, status):
    registry.index.json = False
    project = registry.pypi("tiny-pad")
    registry.fault(
        project.path, lambda page: replace(page, body=page.body.split(b"</body>")[0], delimited=delimited)
    )
    assert gate.listing("pypi", "tiny-pad").status == status


@pytest.mark.parametrize("hashed", [True, False])
def test_a_sidecar_that_may_be_cut_short_comes_from_the_wheel(registry, gate, hashed):
    registry.pypi("b")
    registry.pypi("c")
    project = registry.pypi("tiny-pad", requires=["b", "c"])
    wheel = project["1.0.0"]
    if not hashed:
        registry.fault(
            project.path, faults.edited(lambda body: re.sub(rb'(metadata": ?){.*?}', rb"\1true", body))
        )
    registry.fault(wheel.path + ".metadata", faults.cut_short(delimited=False))
    assert gate.follow(file_path("pypi", "tiny-pad") + ".metadata").body == wheel.metadata


@pytest.mark.usefixtures("dateless")
@pytest.mark.parametrize("fault", [faults.status(403), faults.status(404), faults.raw_body(SIGN_IN)])
def test_dates_that_were_known_are_not_lost_with_the_legacy_api(registry, gate, fault):
    gate.use_profile(unknown_age="first-seen")
    gate.cli("cache", "baseline")
    project = registry.pypi("tiny-pad", {"1.0.0": days_ago(400), "2.0.0": days_ago(1)})
    assert gate.offered("pypi", "tiny-pad") == {"1.0.0"}
    registry.fault(project.legacy_path, fault)
    assert gate.offered("pypi", "tiny-pad") == {"1.0.0"}


@pytest.mark.usefixtures("dateless")
def test_a_broken_legacy_api_is_named_and_can_be_skipped(registry, gate):
    registry.fault(registry.pypi("tiny-pad").legacy_path, faults.status(500))
    assert "skip_legacy_api" in gate.listing("pypi", "tiny-pad").json["error"]
    upstream = {"ecosystem": "pypi", "url": registry.pypi_url, "skip_legacy_api": True}
    gate.configure(pypi_upstream=None, upstreams=[upstream])
    assert gate.download("pypi", "tiny-pad").outcome == (403, "unknown-age")


def test_a_refresh_during_an_outage_gets_the_cached_listing(registry, gate):
    package = registry.npm("tiny-pad")
    gate.listing("npm", "tiny-pad")
    registry.fault(package.path, faults.status(503))
    assert gate.listing("npm", "tiny-pad", {"Cache-Control": "no-cache"}).headers["Sandgate-Stale"] == "true"


def test_a_takedown_counts_even_if_it_cannot_be_cached(registry, gate):
    gate.configure(revalidate_after="0s")
    package = registry.npm("tiny-pad")
    gate.download("npm", "tiny-pad")
    shutil.rmtree(gate.data / "cache/documents")
    (gate.data / "cache/documents").write_text("")
    registry.fault(package.path, faults.status(404))
    assert gate.download("npm", "tiny-pad").outcome == (404, "not-found")


def test_a_silent_upstream_holds_up_neither_the_cache_nor_another_upstream(registry, elsewhere, gate):
    gate.configure(pypi_upstream=elsewhere.pypi_url, upstream_timeout="10m", redirect_after="10m")
    registry.npm("cold")
    elsewhere.pypi("cached")
    gate.download("pypi", "cached")
    gate.stop()
    hold = elsewhere.hold(EVERY_PATH)
    waiting = [gate.send(f"/pypi/simple/name-{n}/") for n in range(200)]
    eventually(lambda: len(elsewhere.requests) > 128)
    assert gate.download("pypi", "cached").status == 200
    assert gate.download("npm", "cold").status == 200
    hold.release()
    assert {request.reply().status for request in waiting} == {404}


def test_missing_names_count_towards_the_cap_by_the_blocks_that_they_take(gate):
    gate.configure(cache_max_size="40KiB")
    for n in range(30):
        gate.get(f"/npm/name-{n}")
    assert 0 < gate.json("cache", "stats")["missing_names"] <= 10


def test_only_an_archive_is_pinned_when_no_hash_is_listed(registry, gate):
    release = registry.npm("tiny-pad", hashes="none")["1.0.0"]
    registry.fault(release.path, faults.raw_body(b"Service Unavailable"))
    assert gate.download("npm", "tiny-pad").outcome == (502, None)


def test_a_page_in_place_of_a_sidecar_gives_way_to_the_wheels_metadata(registry, gate):
    wheel = registry.pypi("tiny-pad")["1.0.0"]
    registry.fault(wheel.path + ".metadata", faults.raw_body(SIGN_IN))
    assert gate.follow(file_path("pypi", "tiny-pad") + ".metadata").body == wheel.metadata


@pytest.mark.usefixtures("dateless")
def test_a_takedown_counts_while_the_legacy_api_is_down(registry, gate):
    project = registry.pypi("tiny-pad", {"1.0.0": days_ago(400), "2.0.0": days_ago(300)})
    assert gate.download("pypi", "tiny-pad", "2.0.0").status == 200
    del project.files[wheel_name("tiny-pad", "2.0.0")]
    registry.fault(project.legacy_path, faults.status(500))
    assert gate.download("pypi", "tiny-pad", "2.0.0").outcome == (404, "not-found")


def test_an_outage_does_not_bring_back_access_that_was_withdrawn(registry, gate):
    gate.configure(revalidate_after="0s")
    package = registry.npm("tiny-pad")
    assert gate.download("npm", "tiny-pad").status == 200
    for status in (403, 503):
        registry.fault(package.path, faults.status(status))
        assert gate.download("npm", "tiny-pad").outcome == (502, None)


def test_wished_for_refreshes_leave_one_for_a_file_that_is_new(registry, gate):
    registry.npm("tiny-pad")
    for _ in range(10):
        gate.listing("npm", "tiny-pad", {"Cache-Control": "no-cache"})
    registry.npm("tiny-pad", {"1.1.0": days_ago(10)})
    assert gate.download("npm", "tiny-pad", "1.1.0").status == 200
