"""Trees that are broken, huge or awkward spoil no more than they must, and let nothing through."""

from fixtures import days_ago, distributions, faults, hours_ago
from harness.wire import file_path

LINUX = "py3-none-linux_x86_64"
HUGE_RANGE = " || ".join(f"1.0.{patch}" for patch in range(1200))


def test_denying_years_of_an_older_line_does_not_install_its_oldest_release(gate, registry, npm):
    line = {f"4.{n}.0": days_ago(4000 - 180 * n) for n in range(21)}
    registry.npm("express", line | {"5.0.0": days_ago(100)})
    gate.deny("npm:express@>=4.1.0 <5")
    gate.cli("check", "npm:express@^4", expect=1)
    assert npm.install("express@^4", expect=None).versions == {}


def test_fallback_is_bounded_on_a_mirror_without_dates(gate, registry, npm):
    registry.npm("ms", {"1.0.0": None})
    registry.npm("express", {"1.0.0": None})
    registry.npm("express", {f"{n}.0.0": None for n in range(2, 40)}, dependencies={"ms": "^1"})
    gate.use_profile(min_version_age="0", min_package_age="0")
    gate.deny("npm:ms")
    assert npm.install("express", expect=None).versions == {}


def test_a_fault_in_a_pinned_waiver_is_no_verdict(gate, registry):
    registry.npm("core", {"1.0.0": days_ago(400), "1.0.1": hours_ago(1)})
    registry.npm("app", {"1.0.0": days_ago(400)})
    app = registry.npm("app", {"1.0.1": hours_ago(1)}, dependencies={"core": "1.0.1"})
    gate.use_allowlist("waive npm app 1.0.1 rule=version-age tree=pinned\n")
    registry.fault(app.path, faults.status(500))
    assert gate.download("npm", "core", "1.0.1").status >= 500


def test_a_pinned_waiver_does_not_hold_up_other_packages(gate, registry):
    registry.npm("other")
    app = registry.npm("app")
    gate.use_allowlist("waive npm app 1.0.0 rule=version-age tree=pinned\n")
    gate.configure(drain_timeout="1s")
    registry.hold(app.path)
    assert gate.send(file_path("npm", "other"), timeout=5).reply().status == 200


def test_a_denied_name_does_not_wait_for_the_closure(gate, registry):
    app = registry.npm("app")
    gate.use_allowlist("allow npm app\ndeny npm worm\n", admit="closure")
    gate.configure(drain_timeout="1s")
    registry.hold(app.path)
    assert gate.send("/npm/worm", timeout=5).reply().outcome == (403, "deny-list")


def test_a_broken_newest_dependency_does_not_stop_a_lockfile(gate, registry):
    registry.pypi("app", requires=["util>=1"])
    util = registry.pypi("util", {"1.0.0": days_ago(400), "2.0.0": days_ago(100)})
    registry.fault(util["2.0.0"].path, faults.status(404))
    registry.fault(util["2.0.0"].path + ".metadata", faults.status(404))
    assert gate.download("pypi", "util", "1.0.0").status == 200
    assert gate.download("pypi", "app").status == 200


def test_a_mirror_may_block_another_platforms_binary(gate, registry):
    registry.npm("app", optionalDependencies={"app-aix": "1.0.0"})
    registry.fault(registry.npm("app-aix").path, faults.status(403))
    assert gate.download("npm", "app").status == 200


def test_audit_mode_delivers_while_the_closure_is_unfinished(gate, registry):
    registry.npm("other")
    app = registry.npm("app")
    gate.use_allowlist("allow npm app\n", admit="closure", mode="audit")
    registry.fault(app.path, faults.status(500))
    assert gate.download("npm", "other").status == 200


def test_metadata_over_the_limit_is_refused(gate, registry):
    registry.index.sidecars = False
    file = registry.pypi("app")["1.0.0"]
    file.content = distributions.wheel("app", "1.0.0", file.metadata + b"x" * (17 << 20))
    assert gate.download("pypi", "app").outcome == (403, "archive")


def test_an_overlong_range_does_not_take_the_listing_down(gate, registry):
    registry.npm("util")
    registry.npm("app")
    registry.npm("app", {"1.0.1": days_ago(5)}, dependencies={"util": HUGE_RANGE})
    reply = gate.listing("npm", "app")
    assert reply.status == 200, reply.body


def test_an_overlong_range_does_not_end_the_closure(gate, registry):
    registry.npm("util")
    registry.npm("odd", dependencies={"util": HUGE_RANGE})
    for level in range(12):
        registry.npm(f"p{level}", dependencies={f"p{level + 1}": "^1"} if level < 11 else {})
    gate.use_allowlist("allow npm odd\nallow npm p0\n", admit="closure")
    reply = gate.download("npm", "p0")
    assert reply.status == 200, reply.body


def test_a_pinned_waiver_sends_no_outside_name_upstream(gate, registry):
    registry.npm("outsider")
    registry.npm(
        "app",
        peerDependencies={"outsider": "1.0.0"},
        peerDependenciesMeta={"outsider": {"optional": True}},
    )
    gate.use_allowlist("allow npm app\nwaive npm app 1.0.0 rule=version-age tree=pinned\n", admit="closure")
    assert gate.listing("npm", "outsider").outcome == (403, "not-allowlisted")
    assert not registry.was_asked_about("outsider")


def test_a_pinned_waiver_leaves_out_extras_that_no_one_asks_for(gate, registry):
    registry.pypi("linter", {"1.0.0": days_ago(400), "2.0.0": hours_ago(1)})
    registry.pypi("app", requires=['linter==2.0.0; extra == "dev"'])
    gate.use_allowlist("waive pypi app ==1.0.0 rule=version-age tree=pinned\n")
    assert gate.download("pypi", "linter", "2.0.0").status == 403


def test_a_denied_name_is_not_sent_upstream_for_pip(gate, registry):
    gate.use_allowlist("allow pypi acme-*\ndeny pypi acme-secret*\n", admit="listed")
    gate.listing("pypi", "acme-secret-plan", {"User-Agent": "pip/24.0"})
    assert not registry.was_asked_about("acme-secret-plan")


def test_the_wheel_that_pip_takes_is_the_one_that_counts(gate, registry, pip):
    registry.pypi("evil", {"1.0.0": days_ago(5)})
    app = registry.pypi("app", {"1.0.0": days_ago(400), "1.1.0": days_ago(20)})
    app.add_wheel("1.1.0", days_ago(5), tag=LINUX, requires=["evil"])
    verdict = gate.json("check", "pypi:app==1.1.0", expect=None)["verdict"]
    first, second = pip.install("app", expect=None), pip.install("app", expect=None)
    assert (verdict, first.code, second.code) == ("refused", 0, 0)


def test_a_deprecated_release_superseded_last_month_is_in_the_closure(gate, registry):
    registry.npm("util")
    registry.npm("app", {"1.0.0": days_ago(800), "1.1.0": days_ago(500), "1.3.0": days_ago(30)})
    registry.npm("app", {"1.2.0": days_ago(100)}, dependencies={"util": "^1"}, deprecated="upgrade")
    gate.use_allowlist("allow npm app ^1\n", admit="closure")
    assert gate.download("npm", "app", "1.2.0").status == 200


def test_a_new_binary_needed_by_a_range_is_exempt_in_its_parents_scope(gate, registry):
    registry.npm("@pixel-works/old")
    registry.npm("@pixel-works/new", {"1.0.0": days_ago(5)})
    registry.npm("app", optionalDependencies={"@pixel-works/old": "^1"})
    registry.npm(
        "app",
        {"1.1.0": days_ago(5)},
        optionalDependencies={"@pixel-works/old": "^1", "@pixel-works/new": "^1"},
    )
    gate.cli("check", "npm:app")
    assert gate.download("npm", "app", "1.1.0").status == 200
    assert gate.download("npm", "@pixel-works/new").status == 200


def test_a_release_with_a_shrinkwrap_is_flagged(gate, registry):
    registry.npm("app", _hasShrinkwrap=True)
    assert gate.download("npm", "app").status == 200
    assert [entry.flags for entry in gate.log.entries("deliver")] == [["unknown-dependencies"]]


def test_one_readable_wheel_of_a_dependency_is_enough(gate, registry):
    registry.index.sidecars = False
    registry.pypi("app", requires=["util"])
    linux = registry.pypi("util").add_wheel("1.0.0", days_ago(400), tag=LINUX)
    registry.fault(linux.path, faults.status(500))
    assert gate.download("pypi", "app").status == 200
