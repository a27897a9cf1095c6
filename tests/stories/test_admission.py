"""Under `admit: closure` an allowed package brings its tree; under `listed` each package needs an entry."""

import pytest

from fixtures import days_ago, faults
from harness.trees import DAY_OLD, names_on_path
from harness.waiting import eventually
from harness.wire import file_path

DELIVERED = (200, None)
OUTSIDE = (403, "not-allowlisted")
TREE = {"express": "5.1.0", "debug": "1.0.0", "ms": "1.0.0"}


@pytest.fixture
def express(gate, ecosystem, publish, needs):
    """Only its fifth line is allowed. Gives the list."""
    publish("express", {"4.0.0": days_ago(900)}, **needs("of-four"))
    publish("express", {"5.1.0": days_ago(200)}, **needs("debug"))
    publish("express", {"6.0.0": days_ago(100)}, **needs("of-six"))
    publish("debug", **needs("ms"))
    for name in ("ms", "of-four", "of-six", "lodash"):
        publish(name)
    versions = "^5" if ecosystem == "npm" else ">=5,<6"
    return gate.use_allowlist(f"allow {ecosystem} express {versions}\n", admit="closure")


def outcomes(gate, ecosystem, *names):
    return [gate.download(ecosystem, name).outcome for name in names]


@pytest.mark.usefixtures("express")
def test_one_entry_is_enough_for_a_whole_tree_and_for_nothing_else(registry, installer):
    assert installer.install("express").versions == TREE
    assert "not-allowlisted" in installer.install("lodash", expect=1).output
    assert not registry.was_asked_about("lodash")


@pytest.mark.usefixtures("express")
@pytest.mark.parametrize("ecosystem", ["npm"])
def test_a_lockfile_installs_on_a_cold_gate(npm, unguarded_npm):
    unguarded_npm.install("express@5", "--package-lock-only", "--omit-lockfile-registry-resolved")
    assert npm.ci().versions == TREE


@pytest.mark.usefixtures("express")
def test_children_may_be_asked_for_before_their_parents(gate, ecosystem):
    assert outcomes(gate, ecosystem, "ms", "debug") == [DELIVERED, DELIVERED]


@pytest.mark.usefixtures("express")
def test_no_route_takes_an_outside_name_upstream(registry, gate, ecosystem):
    gate.listing(ecosystem, "lodash", {"Cache-Control": "no-cache"})
    file = file_path(ecosystem, "lodash")
    others = {"npm": ["/npm/lodash/1.0.0", "/npm/-/package/lodash/dist-tags"], "pypi": [f"{file}.metadata"]}
    for path in (file, *others[ecosystem]):
        assert gate.follow(path).outcome == OUTSIDE
    assert gate.get(f"/-/check?package={ecosystem}:lodash").rule == "not-allowlisted"
    gate.cli("check", f"{ecosystem}:lodash", expect=1)
    assert not registry.was_asked_about("lodash")


@pytest.mark.usefixtures("express")
def test_a_root_keeps_its_range_and_other_versions_bring_nothing(gate, ecosystem):
    assert gate.offered(ecosystem, "express") == {"5.1.0"}
    refusal = gate.download(ecosystem, "express", "6.0.0")
    assert refusal.outcome == OUTSIDE
    assert refusal.json["suggestion"] == f"pkg:{ecosystem}/express@5.1.0"
    assert outcomes(gate, ecosystem, "of-four", "of-six") == [OUTSIDE, OUTSIDE]


def test_a_member_is_admitted_in_any_eligible_version(gate, ecosystem, publish, needs):
    publish("app", **needs("leaf==1.0.0"))
    publish("leaf", {"1.0.0": days_ago(400), "2.0.0": days_ago(300), "3.0.0": days_ago(1)})
    gate.use_allowlist(f"allow {ecosystem} app\n", admit="closure")
    assert gate.offered(ecosystem, "leaf") == {"1.0.0", "2.0.0"}


def test_a_release_that_is_not_eligible_adds_nothing(gate, ecosystem, publish, needs):
    publish("app")
    publish("app", {"1.1.0": days_ago(9)}, **needs("of-denied"))
    publish("app", {"1.2.0": days_ago(1)}, **needs("of-young"))
    publish("of-denied")
    publish("of-young")
    gate.use_allowlist(f"allow {ecosystem} app\ndeny {ecosystem} app 1.1.0\n", admit="closure")
    assert outcomes(gate, ecosystem, "of-denied", "of-young") == [OUTSIDE, OUTSIDE]


def test_an_entry_lifts_no_age_rule(gate, ecosystem, publish):
    publish("app", DAY_OLD)
    gate.use_allowlist(f"allow {ecosystem} app\n", admit="closure")
    assert gate.download(ecosystem, "app").outcome == (403, "package-age")


def test_under_listed_each_package_needs_its_own_entry(registry, gate, ecosystem, publish, needs):
    publish("app", **needs("leaf"))
    publish("leaf")
    gate.use_allowlist(f"allow {ecosystem} app\n", admit="listed")
    refusal = gate.download(ecosystem, "app")
    assert (refusal.rule, names_on_path(refusal.json)) == ("dependency", ["app", "leaf"])
    assert "not-allowlisted" in refusal.json["error"]
    assert not registry.was_asked_about("leaf")
    gate.cli("allowlist", "add", f"{ecosystem}:leaf")
    assert outcomes(gate, ecosystem, "app", "leaf") == [DELIVERED, DELIVERED]


def test_a_glob_admits_but_is_no_root(registry, gate, ecosystem, publish, needs):
    publish("acme-ui")
    publish("acme-app", **needs("leaf"))
    publish("leaf")
    gate.use_allowlist(f"allow {ecosystem} acme-*\n", admit="closure")
    found = outcomes(gate, ecosystem, "acme-ui", "acme-app", "leaf")
    assert found == [DELIVERED, (403, "dependency"), OUTSIDE]
    assert not registry.was_asked_about("leaf")


def test_an_entry_holds_through_its_last_day_and_then_takes_its_tree_along(gate, ecosystem, publish, needs):
    entries = ""
    for name, until in (("current", days_ago(-0.01)), ("expired", days_ago(1))):
        publish(name, **needs(f"of-{name}"))
        publish(f"of-{name}")
        entries += f"allow {ecosystem} {name} until={until.date()}\n"
    gate.use_allowlist(entries, admit="closure")
    assert outcomes(gate, ecosystem, "current", "of-current") == [DELIVERED, DELIVERED]
    assert outcomes(gate, ecosystem, "expired", "of-expired") == [OUTSIDE, OUTSIDE]


def test_an_entry_of_one_ecosystem_admits_nothing_in_the_other(registry, gate):
    registry.npm("app", dependencies={"leaf": "*"})
    for publish, name in ((registry.npm, "leaf"), (registry.pypi, "app"), (registry.pypi, "leaf")):
        publish(name)
    gate.use_allowlist("allow npm app\n", admit="closure")
    assert outcomes(gate, "pypi", "app", "leaf") == [OUTSIDE, OUTSIDE]


def test_npm_releases_superseded_within_a_year_still_bring_their_dependencies(registry, gate):
    for version, age, name in (
        ("1.0.0", 900, "ancient"),
        ("1.1.0", 500, "of-last-year"),
        ("1.2.0", 200, "newest"),
    ):
        registry.npm("app", {version: days_ago(age)}, dependencies={name: "*"})
        registry.npm(name)
    gate.use_allowlist("allow npm app\n", admit="closure")
    assert outcomes(gate, "npm", "ancient", "of-last-year", "newest") == [OUTSIDE, DELIVERED, DELIVERED]


def test_the_closure_has_what_npm_would_install_and_no_more(registry, gate):
    inside, outside = ["real", "optional", "peer"], ["alias", "optional-peer", "dev"]
    for name in inside + outside:
        registry.npm(name)
    registry.npm(
        "app",
        dependencies={"alias": "npm:real@^1"},
        optionalDependencies={"optional": "*"},
        peerDependencies={"peer": "*", "optional-peer": "*"},
        peerDependenciesMeta={"optional-peer": {"optional": True}},
        devDependencies={"dev": "*"},
    )
    gate.use_allowlist("allow npm app\n", admit="closure")
    assert outcomes(gate, "npm", *inside, *outside) == [DELIVERED] * 3 + [OUTSIDE] * 3


def test_the_closure_has_requested_extras_and_every_platform(registry, gate):
    inside, outside = ["of-socks", "of-fast", "of-windows"], ["of-docs", "of-test"]
    for name in inside + outside:
        registry.pypi(name)
    requires = ["of-socks; extra == 'socks'", "of-docs; extra == 'docs'", "of-windows; os_name == 'nt'"]
    registry.pypi("app", requires=[*requires, "Middle[Fast]"])
    registry.pypi("middle", requires=["of-fast; extra == 'fast'", "of-test; extra == 'test'"])
    gate.use_allowlist("allow pypi App[socks]\n", admit="closure")
    assert outcomes(gate, "pypi", *inside, *outside) == [DELIVERED] * 3 + [OUTSIDE] * 2


def test_pip_can_build_an_allowed_sdist(registry, gate, pip):
    registry.pypi("builder", requires=["of-builder"])
    registry.pypi("of-builder")
    registry.pypi("leaf")
    registry.pypi("app", {}).add_sdist(
        "1.0.0", days_ago(400), requires=["leaf"], static=True, build_requires=["builder"]
    )
    gate.use_allowlist("allow pypi app\n", admit="closure")
    assert pip.install("app").versions == {"app": "1.0.0", "leaf": "1.0.0"}


@pytest.mark.usefixtures("express")
@pytest.mark.parametrize("ecosystem", ["npm"])
def test_a_request_waits_for_an_unfinished_closure(registry, gate):
    hold = registry.hold(registry.packages["debug"].path)
    pending = [gate.send(file_path("npm", name)) for name in ("ms", "lodash")]
    hold.wait_until_reached()
    hold.release()
    assert [request.reply().outcome for request in pending] == [DELIVERED, OUTSIDE]


@pytest.mark.usefixtures("express")
def test_a_closure_that_a_fault_left_unfinished_refuses_nobody(registry, gate, ecosystem, publish):
    registry.fault(publish("debug", {}).path, faults.status(500))
    assert outcomes(gate, ecosystem, "ms", "lodash") == [(502, None), (502, None)]
    gate.cli("allowlist", "why", f"{ecosystem}:ms", expect=3)
    assert not registry.was_asked_about("lodash")
    registry.recover()
    assert outcomes(gate, ecosystem, "ms", "lodash") == [DELIVERED, OUTSIDE]


def test_a_fault_under_one_root_leaves_the_trees_of_the_others(registry, gate, ecosystem, publish, needs):
    publish("app", **needs("leaf"))
    publish("leaf")
    registry.fault(publish("broken").path, faults.status(500))
    gate.use_allowlist(f"allow {ecosystem} broken\nallow {ecosystem} app\n", admit="closure")
    assert outcomes(gate, ecosystem, "leaf", "app") == [DELIVERED, DELIVERED]


def test_a_root_that_does_not_exist_spoils_nothing(gate, ecosystem):
    gate.use_allowlist(f"allow {ecosystem} missing\n", admit="closure")
    assert outcomes(gate, ecosystem, "missing", "lodash") == [(404, "not-found"), OUTSIDE]


def test_the_closure_follows_a_new_release(gate, ecosystem, publish, needs):
    gate.configure(revalidate_after="0s")
    publish("app")
    publish("leaf")
    gate.use_allowlist(f"allow {ecosystem} app\n", admit="closure")
    assert gate.download(ecosystem, "leaf").outcome == OUTSIDE
    publish("app", {"1.1.0": days_ago(5)}, **needs("leaf"))
    eventually(lambda: gate.download(ecosystem, "leaf").outcome == DELIVERED)


@pytest.mark.usefixtures("express")
def test_an_audit_delivers_an_outside_name_and_logs_it(gate, ecosystem):
    gate.use_profile(allowlists=["team"], admit="closure", mode="audit", lookalike="off")
    assert outcomes(gate, ecosystem, "ms", "lodash") == [DELIVERED, DELIVERED]
    assert [entry.get("would_refuse") for entry in gate.log.entries("deliver")] == [None, ["not-allowlisted"]]


@pytest.mark.usefixtures("express")
def test_why_names_the_entry_and_the_path_that_admit_a_package(gate, ecosystem):
    why = gate.json("allowlist", "why", f"{ecosystem}:ms")
    assert (why["admitted"], names_on_path(why)) == (True, ["express", "debug", "ms"])
    assert [(entry["list"], entry["line"]) for entry in why["entries"]] == [("team", 1)]
    said = gate.cli("allowlist", "why", f"{ecosystem}:ms").stdout
    assert " > ".join(why["path"]) in said
    assert f"allow {ecosystem} express" in said


@pytest.mark.usefixtures("express")
def test_why_tells_what_keeps_a_package_out(registry, gate, ecosystem):
    gate.deny(f"{ecosystem}:ms")
    for package, ground in (("lodash", "unlisted"), ("express@6.0.0", "out-of-range"), ("ms", "denied")):
        why = gate.json("allowlist", "why", f"pkg:{ecosystem}/{package}", expect=1)
        assert (why["admitted"], why["ground"]) == (False, ground)
    assert not registry.was_asked_about("lodash")


def test_a_new_package_in_a_scope_that_a_root_has_long_used_may_be_asked_for_first(registry, gate):
    for version, age, binary in (
        ("1.0.0", 400, "@pixel-works/old-binary"),
        ("1.1.0", 5, "@pixel-works/new-binary"),
    ):
        registry.npm("sharp", {version: days_ago(age)}, dependencies={binary: "1.0.0"})
        registry.npm(binary, {"1.0.0": days_ago(age)})
    gate.use_allowlist("allow npm sharp\n", admit="closure")
    assert gate.download("npm", "@pixel-works/new-binary").outcome == DELIVERED


def test_the_closure_holds_the_tree_that_a_client_falls_back_to(gate, ecosystem, publish, needs):
    publish("old-dependency")
    publish("payload", DAY_OLD)
    publish("app", **needs("old-dependency"))
    publish("app", {"1.1.0": days_ago(5)}, **needs("payload"))
    gate.use_allowlist(f"allow {ecosystem} app\n", admit="closure")
    assert gate.download(ecosystem, "old-dependency").outcome == DELIVERED
    assert gate.offered(ecosystem, "app") == {"1.0.0"}


def test_each_alternative_of_a_range_brings_its_own_dependencies(registry, gate):
    registry.npm("array-flatten")
    registry.npm("express", {"4.0.0": days_ago(900)}, dependencies={"array-flatten": "*"})
    registry.npm("express", {"5.0.0": days_ago(800)})
    gate.use_allowlist("allow npm express ^4 || ^5\n", admit="closure")
    assert gate.download("npm", "express", "4.0.0").outcome == DELIVERED


def test_the_closure_serves_a_python_that_the_newest_release_has_dropped(registry, gate):
    for major, (python, dependency) in enumerate(
        [("3.6", "ancient"), ("3.9", "pytz"), ("3.12", "tzdata")], 1
    ):
        registry.pypi(dependency)
        wheel = registry.pypi("pandas", {}).add_wheel(f"{major}.0.0", days_ago(900), requires=[dependency])
        wheel.requires_python = f">={python}"
    gate.use_allowlist("allow pypi pandas\n", admit="closure")
    rules = {name: gate.download("pypi", name).rule for name in ("ancient", "pytz", "tzdata")}
    assert rules == {"ancient": "not-allowlisted", "pytz": None, "tzdata": None}
