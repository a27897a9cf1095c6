"""A release that gains install-time code waits `suspect_age`."""

from datetime import timedelta

import pytest

from fixtures import days_ago
from harness.install_code import DELIVERED, LATER, POSTINSTALL, RECENT
from harness.log import moment

HELD = (403, "new-install-script")
PTH = {"files": {"hook.pth": b"import os\n"}}


def test_a_script_in_the_listing_holds_the_release_and_npm_falls_back(registry, gate, npm):
    registry.npm("tiny-pad")
    registry.npm("tiny-pad", RECENT, **POSTINSTALL)
    assert npm.install("tiny-pad").versions == {"tiny-pad": "1.0.0"}
    reply = gate.download("npm", "tiny-pad", "1.0.1")
    assert (reply.outcome, reply.json["action"]) == (HELD, "wait")
    assert "(postinstall) that 1.0.0 did not have" in reply.json["error"]
    assert abs(moment(reply.json["eligible_at"]) - RECENT["1.0.1"] - timedelta(days=30)) < timedelta(
        seconds=2
    )


@pytest.mark.parametrize(
    ("ecosystem", "gain"),
    [
        ("npm", {"packed": POSTINSTALL}),
        ("npm", {"files": {"binding.gyp": b"{}"}}),
        ("npm", {"bundled": {"inner": POSTINSTALL}}),
        ("pypi", PTH),
    ],
)
def test_code_in_the_file_alone_is_held_at_the_download_and_leaves_the_listing(
    gate, ecosystem, publish, gain
):
    publish("tiny-pad")
    publish("tiny-pad", RECENT, **gain)
    assert gate.download(ecosystem, "tiny-pad", "1.0.1").outcome == HELD
    assert gate.offered(ecosystem, "tiny-pad") == {"1.0.0"}


def test_the_sdist_of_a_held_wheel_is_hidden_with_it(registry, gate):
    registry.pypi("tiny-pad").add_sdist("1.0.0", days_ago(400))
    sdist = registry.pypi("tiny-pad", RECENT, **PTH).add_sdist("1.0.1", RECENT["1.0.1"])
    assert gate.download("pypi", "tiny-pad", "1.0.1").outcome == HELD
    assert "new-install-script" in gate.files("tiny-pad")[sdist.name]["yanked"]
    assert gate.offered("pypi", "tiny-pad") == {"1.0.0"}


def test_a_release_that_drops_its_wheel_for_an_sdist_is_held(registry, gate):
    sdist = registry.pypi("tiny-pad").add_sdist("1.0.1", RECENT["1.0.1"])
    assert gate.offered("pypi", "tiny-pad") == {"1.0.0"}
    assert gate.follow(f"/pypi/files/tiny-pad/{sdist.name}").outcome == HELD


def test_a_second_release_cannot_stand_on_the_first(gate, ecosystem, publish, runs):
    publish("tiny-pad")
    publish("tiny-pad", RECENT | {"1.0.2": days_ago(9)}, **runs())
    assert [gate.download(ecosystem, "tiny-pad", v).outcome for v in ("1.0.2", "1.0.1")] == [HELD, HELD]
    assert gate.offered(ecosystem, "tiny-pad") == {"1.0.0"}


def test_code_that_the_line_already_had_is_not_new(gate, ecosystem, publish, runs):
    publish("tiny-pad", **runs("one"))
    publish("tiny-pad", RECENT, **runs("another"))
    assert gate.download(ecosystem, "tiny-pad", "1.0.1").outcome == DELIVERED


def test_a_script_that_only_the_older_tarball_shows_is_not_new(registry, gate):
    registry.npm("tiny-pad", packed=POSTINSTALL)
    registry.npm("tiny-pad", RECENT, **POSTINSTALL)
    assert gate.download("npm", "tiny-pad", "1.0.1").outcome == DELIVERED


def test_a_backport_is_compared_with_its_own_line(registry, gate):
    registry.npm("tiny-pad", {"1.0.0": days_ago(400), **RECENT}, **POSTINSTALL)
    registry.npm("tiny-pad", {"2.0.0": days_ago(200)})
    assert gate.download("npm", "tiny-pad", "1.0.1").outcome == DELIVERED


def test_the_wait_ends(gate, ecosystem, publish, runs):
    publish("tiny-pad")
    publish("tiny-pad", LATER, **runs())
    assert gate.download(ecosystem, "tiny-pad", "1.0.1").outcome == DELIVERED


def test_the_printed_waiver_ends_the_wait(gate, ecosystem, publish, runs):
    publish("tiny-pad")
    publish("tiny-pad", RECENT, **runs())
    gate.cli("allowlist", "add", gate.download(ecosystem, "tiny-pad", "1.0.1").json["waiver"])
    assert gate.download(ecosystem, "tiny-pad", "1.0.1").outcome == DELIVERED
    assert gate.offered(ecosystem, "tiny-pad") == {"1.0.0", "1.0.1"}
