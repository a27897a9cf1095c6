"""A release is offered only if its whole tree is, and a refusal names the path to what is wrong."""

from datetime import timedelta

import pytest

from fixtures import days_ago, faults
from fixtures.distributions import sdist_name, wheel_name
from harness.log import moment
from harness.trees import CLEAN_TREE, DAY_OLD, OLD_AND_YOUNG, names_on_path, publish_hijack, steps
from harness.waiting import eventually
from harness.wire import file_path, listing_path

DELIVERED = (200, None)
HELD = (403, "dependency")


def sdist(gate, name, version="1.0.0"):
    return gate.follow(f"/pypi/files/{name}/{sdist_name(name, version)}")


def flags(gate):
    (delivery,) = gate.log.entries("deliver")
    return delivery.get("flags", [])


def test_a_hijack_three_levels_down_installs_the_previous_clean_tree(registry, gate, ecosystem, installer):
    publish_hijack(registry, ecosystem)
    assert installer.install("app").versions == CLEAN_TREE
    assert gate.log.entries("refuse") == []


def test_an_exact_request_is_refused_with_the_path_and_what_to_do(registry, gate, ecosystem):
    publish_hijack(registry, ecosystem)
    reply = gate.download(ecosystem, "app", "1.1.0")
    refusal = reply.json
    assert reply.outcome == HELD
    assert steps(refusal) == ["app@1.1.0", "middle@1.1.0", "leaf@1.1.0", "payload"]
    assert " > ".join(refusal["path"]) in refusal["error"]
    assert refusal["suggestion"] == f"pkg:{ecosystem}/app@1.0.0"
    assert moment(refusal["eligible_at"]) == DAY_OLD["1.0.0"] + timedelta(days=30)
    assert refusal["waiver"].startswith(f"waive {ecosystem} payload ")
    (entry,) = gate.log.entries("refuse")
    assert (entry.path, entry.waiver) == (refusal["path"], refusal["waiver"])


def test_the_suggestion_is_the_nearest_version_whose_tree_is_clean(gate, ecosystem, publish, needs):
    publish("payload", DAY_OLD)
    publish("app", {"1.0.0": days_ago(400), "1.1.0": days_ago(300)})
    publish("app", {"1.2.0": days_ago(9), "1.3.0": days_ago(8)}, **needs("payload"))
    assert gate.download(ecosystem, "app", "1.3.0").json["suggestion"] == f"pkg:{ecosystem}/app@1.1.0"


def test_a_young_release_suggests_none_whose_tree_is_refused(gate, ecosystem, publish, needs):
    publish("payload", DAY_OLD)
    publish("app")
    publish("app", {"1.1.0": days_ago(9), "1.2.0": days_ago(1)}, **needs("payload"))
    assert gate.download(ecosystem, "app", "1.2.0").json["suggestion"] == f"pkg:{ecosystem}/app@1.0.0"


@pytest.mark.parametrize("denied", ["a-denied", "z-denied"])
def test_no_time_is_promised_unless_waiting_clears_every_branch(gate, ecosystem, publish, needs, denied):
    publish("payload", DAY_OLD)
    publish(denied)
    publish("app", **needs(*sorted(["payload", denied])))
    gate.deny(f"{ecosystem}:{denied}")
    refusal = gate.download(ecosystem, "app").json
    assert "eligible_at" not in refusal
    assert refusal["action"] != "wait"


def test_no_time_is_promised_for_a_young_release_with_a_denied_dependency(gate, ecosystem, publish, needs):
    publish("ms")
    publish("app", OLD_AND_YOUNG, **needs("ms"))
    gate.deny(f"{ecosystem}:ms")
    refusal = gate.download(ecosystem, "app", "2.0.0").json
    assert refusal["rules"] == ["version-age", "dependency"]
    assert "eligible_at" not in refusal


def test_the_promised_time_is_that_of_the_slowest_branch(gate, ecosystem, publish, needs):
    publish("a-sooner", OLD_AND_YOUNG)
    publish("payload", DAY_OLD)
    publish("app", **needs("a-sooner>=2", "payload"))
    refusal = gate.download(ecosystem, "app").json
    assert moment(refusal["eligible_at"]) == DAY_OLD["1.0.0"] + timedelta(days=30)


@pytest.fixture
def express(publish, needs):
    """Has needed `ms` for years, though its first release did not."""
    publish("ms", {"2.0.0": days_ago(3000), "2.1.3": days_ago(1500)})
    publish("debug", {"4.0.0": days_ago(2000)}, **needs("ms"))
    publish("express", {"4.4.1": days_ago(4000)})
    publish("express", {"4.21.0": days_ago(800), "5.1.0": days_ago(200)}, **needs("debug"))


@pytest.mark.usefixtures("express")
def test_a_denied_dependency_is_not_escaped_through_an_ancient_release(gate, ecosystem, installer):
    gate.deny(f"{ecosystem}:ms")
    install = installer.install("express", expect=1)
    assert install.versions == {}
    assert all(word in install.output for word in ("express", "debug", "deny-list"))
    assert names_on_path(gate.download(ecosystem, "express", "5.1.0").json) == ["express", "debug", "ms"]


@pytest.mark.usefixtures("express")
@pytest.mark.parametrize(("bound", "newest"), [("45d", "5.1.0"), ("5000d", "4.4.1")])
def test_how_far_a_listing_falls_back_is_a_setting(gate, ecosystem, bound, newest):
    gate.use_profile(max_fallback=bound)
    gate.deny(f"{ecosystem}:ms")
    assert max(gate.offered(ecosystem, "express")) == newest
    assert gate.download(ecosystem, "express", "4.4.1").outcome == DELIVERED


def test_a_lockfile_with_an_older_clean_dependency_still_installs(registry, gate, npm, unguarded_npm):
    registry.npm("app", dependencies={"debug": "^4"})
    registry.npm("debug", {"4.0.0": days_ago(2000)})
    unguarded_npm.install("app", "--package-lock-only", "--omit-lockfile-registry-resolved")
    registry.npm("debug", {"4.1.0": days_ago(900), "4.2.0": days_ago(100)}, dependencies={"ms": "*"})
    registry.npm("ms")
    gate.deny("npm:ms")
    assert npm.ci().versions == {"app": "1.0.0", "debug": "4.0.0"}


def test_an_older_line_that_a_parent_asks_for_falls_back_too(gate, ecosystem, publish, needs):
    publish("payload", DAY_OLD)
    publish("leaf", {"1.0.0": days_ago(400), "2.0.0": days_ago(300)})
    publish("leaf", {"1.1.0": days_ago(5)}, **needs("payload"))
    publish("app", **needs("leaf<2"))
    gate.listing(ecosystem, "app")
    assert gate.offered(ecosystem, "leaf") == {"1.0.0", "2.0.0"}


def test_a_dependency_that_does_not_exist_holds_its_parent(gate, ecosystem, publish, needs):
    publish("app", **needs("missing"))
    reply = gate.download(ecosystem, "app")
    assert (reply.outcome, names_on_path(reply.json)) == (HELD, ["app", "missing"])


@pytest.mark.parametrize(
    ("fields", "outcome"),
    [
        ({"dependencies": {"harmless": "npm:leaf@^2"}}, HELD),
        ({"dependencies": {"leaf": "npm:harmless@^1"}}, DELIVERED),
        ({"dependencies": {"leaf": "^2 || ^1"}}, DELIVERED),
        ({"dependencies": {"leaf": ""}}, DELIVERED),
        ({"dependencies": {"leaf": "latest"}}, DELIVERED),
        ({"dependencies": {"leaf": "legacy"}}, DELIVERED),
        ({"dependencies": {"leaf": "next"}}, HELD),
        ({"dependencies": {"leaf": "^2"}, "bundleDependencies": ["leaf"]}, DELIVERED),
        ({"dependencies": {"leaf": "^2"}, "bundledDependencies": True}, DELIVERED),
        ({"dependencies": {"leaf": "^2"}, "optionalDependencies": {"leaf": "^2"}}, DELIVERED),
        ({"devDependencies": {"leaf": "^2"}}, DELIVERED),
        ({"peerDependencies": {"leaf": "^2"}}, HELD),
        (
            {"peerDependencies": {"leaf": "^2"}, "peerDependenciesMeta": {"leaf": {"optional": True}}},
            DELIVERED,
        ),
        ({"peerDependencies": {"leaf": "workspace:*"}}, DELIVERED),
        ({"optionalDependencies": {"leaf": "^2"}}, DELIVERED),
        ({"optionalDependencies": {"leaf": "2.0.0"}}, HELD),
        ({"optionalDependencies": {"missing": "1.0.0"}}, DELIVERED),
    ],
    ids=str,
)
def test_only_what_an_npm_package_requires_holds_it(registry, gate, fields, outcome):
    registry.npm("harmless")
    registry.npm("leaf", OLD_AND_YOUNG).tags |= {"legacy": "1.0.0", "next": "2.0.0"}
    registry.npm("app", **fields)
    reply = gate.download("npm", "app")
    assert reply.outcome == outcome
    assert outcome == DELIVERED or names_on_path(reply.json) == ["app", "leaf"]


def test_a_pinned_optional_package_that_is_denied_does_not_hold_its_parent(registry, gate):
    registry.npm("binary")
    registry.npm("app", optionalDependencies={"binary": "1.0.0"})
    gate.deny("npm:binary")
    assert gate.download("npm", "app").outcome == DELIVERED
    assert gate.download("npm", "binary").outcome == (403, "deny-list")


def test_a_release_is_not_listed_before_its_platform_binary(registry, gate):
    registry.npm("binary", OLD_AND_YOUNG)
    for version, age in (("1.0.0", 400), ("2.0.0", 4)):
        registry.npm("app", {version: days_ago(age)}, optionalDependencies={"binary": version})
    assert gate.offered("npm", "app") == {"1.0.0"}


@pytest.mark.parametrize("first", ["ping", "pong"])
@pytest.mark.parametrize(("way_out", "outcome"), [("leaf", DELIVERED), ("leaf>=2", HELD)])
def test_a_cycle_is_as_clean_as_what_hangs_from_it(gate, ecosystem, publish, needs, first, way_out, outcome):
    publish("leaf", OLD_AND_YOUNG)
    publish("ping", **needs("pong", way_out))
    publish("pong", **needs("ping"))
    assert {gate.download(ecosystem, name).outcome for name in (first, "ping", "pong")} == {outcome}


@pytest.fixture
def new_binary(registry):
    """A package in a scope, past `min_version_age` but short of `min_package_age`."""
    registry.npm("@pixel-works/old-binary")
    registry.npm("@pixel-works/new-binary", {"1.0.0": days_ago(5)})


@pytest.mark.usefixtures("new_binary")
def test_a_new_package_in_the_scope_of_an_allowed_one_need_not_wait(registry, gate):
    registry.npm("@other/new-binary", {"1.0.0": days_ago(5)})
    registry.npm("@pixel-works/day-old", DAY_OLD)
    gate.use_allowlist("allow npm @pixel-works/old-binary\n")
    assert gate.download("npm", "@pixel-works/new-binary").outcome == DELIVERED
    assert gate.download("npm", "@other/new-binary").outcome == (403, "package-age")
    assert gate.download("npm", "@pixel-works/day-old").outcome == (403, "version-age")


@pytest.mark.usefixtures("new_binary")
def test_a_new_package_in_a_scope_that_its_parent_has_long_used_need_not_wait(registry, npm):
    registry.npm("sharp", optionalDependencies={"@pixel-works/old-binary": "1.0.0"})
    registry.npm("sharp", {"1.1.0": days_ago(5)}, optionalDependencies={"@pixel-works/new-binary": "1.0.0"})
    assert npm.install("sharp").versions == {"sharp": "1.1.0", "@pixel-works/new-binary": "1.0.0"}


@pytest.mark.usefixtures("new_binary")
def test_a_scope_that_the_parent_has_only_just_taken_up_earns_nothing(registry, gate):
    registry.npm("sharp")
    registry.npm("sharp", {"1.1.0": days_ago(6)}, dependencies={"@pixel-works/old-binary": "1.0.0"})
    registry.npm("sharp", {"1.2.0": days_ago(5)}, dependencies={"@pixel-works/new-binary": "1.0.0"})
    assert gate.download("npm", "sharp", "1.2.0").outcome == HELD
    assert gate.download("npm", "@pixel-works/new-binary").outcome == (403, "package-age")


@pytest.mark.usefixtures("new_binary")
def test_a_name_that_was_registered_anew_earns_nothing_from_its_old_parent(registry, gate):
    registry.npm("sharp", dependencies={"@pixel-works/new-binary": "*"})
    assert gate.download("npm", "sharp").outcome == HELD
    assert gate.download("npm", "@pixel-works/new-binary").outcome == (403, "package-age")


@pytest.mark.parametrize(
    "spec",
    [
        "git+https://ci:hunter2@git.example/tool.git#main",
        "git+ssh://git@git.example/tool.git",
        "someone/tool",
        "https://ci:hunter2@files.example/tool.tgz",
        "https://files.example/tool.tgz?token=hunter2",
        "file:../tool",
    ],
)
def test_an_npm_dependency_that_goes_around_the_gate_refuses_its_parent(registry, gate, spec):
    registry.npm("app", dependencies={"tool": spec})
    reply = gate.download("npm", "app")
    assert reply.outcome == (403, "url-dependency")
    assert "tool" in reply.json["error"]
    assert "hunter2" not in f"{reply.body}{reply.headers}{gate.log.leaves()}{gate.stop()}"


def test_an_optional_url_dependency_goes_around_the_gate_as_well(registry, gate):
    registry.npm("app", optionalDependencies={"tool": "https://files.example/tool.tgz"})
    assert gate.download("npm", "app").outcome == (403, "url-dependency")


@pytest.fixture
def with_url(ecosystem):
    url = "https://ci:hunter2@files.example/tool.tar.gz"
    return {"dependencies": {"tool": url}} if ecosystem == "npm" else {"requires": [f"tool @ {url}"]}


def test_a_url_dependency_further_down_holds_the_tree(gate, ecosystem, publish, needs, with_url):
    publish("middle", **with_url)
    publish("app", **needs("middle"))
    own, above = gate.download(ecosystem, "middle"), gate.download(ecosystem, "app")
    assert (own.outcome, above.outcome) == ((403, "url-dependency"), HELD)
    assert "url-dependency" in above.json["error"]
    checked = gate.cli("check", f"{ecosystem}:app", expect=1).output
    checked += gate.cli("check", f"{ecosystem}:app", "--json", expect=1).output
    assert "hunter2" not in f"{own.body}{above.body}{checked}"


def test_a_listing_falls_back_from_a_release_with_a_url_dependency(gate, ecosystem, publish, with_url):
    publish("app")
    publish("app", {"1.1.0": days_ago(5)}, **with_url)
    assert gate.offered(ecosystem, "app") == {"1.0.0"}


@pytest.mark.parametrize(("setting", "expected"), [("flag", ["url-dependency"]), ("off", [])])
def test_url_dependencies_can_be_let_through(gate, ecosystem, publish, with_url, setting, expected):
    gate.use_profile(url_dependencies=setting)
    publish("app", **with_url)
    assert gate.download(ecosystem, "app").outcome == DELIVERED
    assert flags(gate) == expected


@pytest.mark.parametrize(
    ("requirement", "outcome"),
    [
        ("Tiny_Pad (>=2)", HELD),
        ("tiny-pad[fast]~=2.0", HELD),
        ("tiny-pad!=2.*", DELIVERED),
        ("tiny-pad>=2; sys_platform == 'win32'", DELIVERED),
        ("tiny-pad>=2; python_version >= '3'", DELIVERED),
        ("tiny-pad>=2; extra == 'fast'", DELIVERED),
    ],
)
def test_only_a_python_requirement_without_a_marker_holds_its_parent(registry, gate, requirement, outcome):
    registry.pypi("tiny-pad", OLD_AND_YOUNG)
    registry.pypi("app", requires=[requirement])
    assert gate.download("pypi", "app").outcome == outcome


def test_an_index_without_sidecars_is_walked_through_its_wheels(registry, gate):
    registry.index.sidecars = False
    publish_hijack(registry, "pypi")
    assert gate.offered("pypi", "app") == {"1.0.0"}
    assert gate.log.entries("deliver") == []


def test_each_wheel_is_held_by_its_own_requirements(registry, gate):
    tag = "py3-none-win_amd64"
    registry.pypi("payload", DAY_OLD)
    registry.pypi("app").add_wheel("1.0.0", days_ago(400), tag=tag, requires=["payload"])
    assert gate.download("pypi", "app").outcome == DELIVERED
    assert gate.follow(f"/pypi/files/app/{wheel_name('app', '1.0.0', tag)}").outcome == HELD


def test_an_sdist_is_held_by_its_static_requirements(registry, gate):
    registry.pypi("payload", DAY_OLD)
    registry.pypi("app", {}).add_sdist("1.0.0", days_ago(400), requires=["payload"], static=True)
    reply = sdist(gate, "app")
    assert (reply.outcome, names_on_path(reply.json)) == (HELD, ["app", "payload"])


def test_an_sdist_whose_requirements_only_a_build_shows_is_flagged(registry, gate):
    registry.pypi("payload", DAY_OLD)
    registry.pypi("app", {}).add_sdist("1.0.0", days_ago(400), hidden_requires=["payload"])
    assert sdist(gate, "app").outcome == DELIVERED
    assert flags(gate) == ["install-script", "unknown-dependencies"]
    assert "unknown" in gate.cli("check", "pypi:app").stdout


def test_hiding_a_wheel_hides_its_sdist(registry, gate):
    publish_hijack(registry, "pypi")
    registry.pypi("app", {}).add_sdist("1.1.0", days_ago(5), hidden_requires=["middle>=1.1.0"])
    assert gate.offered("pypi", "app") == {"1.0.0"}


def test_a_project_that_overrides_a_refused_dependency_waives_the_parent(gate, ecosystem, publish, needs):
    publish("ms")
    publish("debug", **needs("ms"))
    publish("app", **needs("debug"))
    publish("other", **needs("ms"))
    gate.use_allowlist(f"deny {ecosystem} ms\nwaive {ecosystem} debug rule=dependency\n")
    outcomes = [gate.download(ecosystem, name).outcome for name in ("app", "debug", "ms", "other")]
    assert outcomes == [DELIVERED, DELIVERED, (403, "deny-list"), HELD]


@pytest.mark.parametrize("rules", [{"mode": "audit"}, {"audit_rules": ["dependency"]}], ids=str)
def test_an_audit_hides_no_tree_and_logs_what_it_would_refuse(registry, gate, ecosystem, rules):
    gate.use_profile(**rules)
    publish_hijack(registry, ecosystem)
    assert gate.offered(ecosystem, "app") == {"1.0.0", "1.1.0"}
    assert gate.download(ecosystem, "app", "1.1.0").outcome == DELIVERED
    assert [entry.would_refuse for entry in gate.log.entries("deliver")] == [["dependency"]]


@pytest.mark.parametrize(
    "fault", [faults.status(500), faults.status(403), faults.raw_body(b"{")], ids=["500", "403", "garbage"]
)
def test_a_fault_deep_in_the_tree_is_no_verdict_and_is_forgotten(
    registry, gate, ecosystem, publish, needs, fault
):
    publish("app", **needs("middle"))
    publish("middle", **needs("leaf"))
    registry.fault(publish("leaf").path, fault)
    assert gate.download(ecosystem, "app").outcome == (502, None)
    registry.recover()
    assert gate.download(ecosystem, "app").outcome == DELIVERED


def test_a_fault_in_the_tree_does_not_steer_a_client_to_an_older_release(
    registry, gate, ecosystem, publish, needs
):
    publish("app")
    publish("app", {"1.1.0": days_ago(5)}, **needs("leaf"))
    registry.fault(publish("leaf").path, faults.status(500))
    listing = gate.listing(ecosystem, "app")
    assert listing.outcome == (502, None) or "1.1.0" in gate.offered(ecosystem, "app")
    registry.recover()
    assert "1.1.0" in gate.offered(ecosystem, "app")


def test_a_listing_made_during_a_fault_is_not_remembered(registry, gate, ecosystem, publish):
    publish_hijack(registry, ecosystem)
    registry.fault(publish("payload", {}).path, faults.status(500))
    gate.listing(ecosystem, "app")
    registry.recover()
    assert gate.offered(ecosystem, "app") == {"1.0.0"}


def test_a_fault_in_a_sidecar_is_no_verdict(registry, gate):
    registry.pypi("app", requires=["leaf"])
    wheel = registry.pypi("leaf")["1.0.0"]
    for path in (wheel.path, f"{wheel.path}.metadata"):
        registry.fault(path, faults.status(500))
    assert gate.download("pypi", "app").outcome == (502, None)
    registry.recover()
    assert gate.download("pypi", "app").outcome == DELIVERED


def test_a_walk_past_its_size_says_so_and_passes_nothing(gate, ecosystem, publish, needs):
    gate.configure(max_walk_packages=5)
    for n in range(8):
        publish(f"link{n}", **needs(*[f"link{n + 1}"] * (n < 7)))
    for _ in range(3):
        reply = gate.download(ecosystem, "link0")
        assert (reply.status // 100, reply.rule) == (5, None)
        assert b"max_walk_packages" in reply.body
    assert "max_walk_packages" in gate.cli("check", f"{ecosystem}:link0", expect=3).output
    assert gate.download(ecosystem, "link6").outcome == DELIVERED


def test_a_walk_past_its_time_passes_nothing(registry, gate):
    gate.configure(walk_timeout="1s")
    registry.npm("app", dependencies={"leaf": "*"})
    hold = registry.hold(registry.npm("leaf").path)
    pending = gate.send(file_path("npm", "app"))
    gate.cli("check", "npm:app", expect=3)
    reply = pending.reply()
    assert (reply.status // 100, reply.rule) == (5, None)
    hold.release()
    eventually(lambda: gate.download("npm", "app").outcome == DELIVERED)


def test_a_walk_past_its_time_says_so(registry, gate):
    gate.configure(walk_timeout="1s")
    for n in range(40):
        registry.npm(f"app{n}", dependencies={f"leaf{n}": "*"})
        registry.hold(registry.npm(f"leaf{n}").path)
    pending = [gate.send(f"/npm/app{n}/-/app{n}-1.0.0.tgz") for n in range(40)]
    assert "walk_timeout" in gate.cli("check", "npm:app0", expect=3).output
    assert [body for request in pending if b"walk_timeout" not in (body := request.reply().body)] == []


def test_a_python_client_is_kept_waiting_through_a_long_walk(registry, gate):
    gate.configure(redirect_after="1s")
    registry.pypi("app", requires=["leaf"])
    hold = registry.hold(registry.pypi("leaf").path)
    pending = [gate.send(path("pypi", "app")) for path in (listing_path, file_path)]
    assert [request.reply().status for request in pending] == [307, 307]
    hold.release()
    assert gate.download("pypi", "app").outcome == DELIVERED


def test_many_requests_share_one_walk(registry, gate):
    publish_hijack(registry, "npm")
    pending = [gate.send(file_path("npm", "app", "1.1.0")) for _ in range(20)]
    assert {request.reply().outcome for request in pending} == {HELD}
    paths = [request.path for request in registry.requests]
    assert len(paths) == len(set(paths))


def test_offline_a_tree_is_judged_from_the_cache(registry, gate, ecosystem):
    publish_hijack(registry, ecosystem)
    gate.listing(ecosystem, "app")
    gate.download(ecosystem, "app")
    gate.configure(offline=True, revalidate_after="0s")
    registry.requests.clear()
    assert gate.download(ecosystem, "app").outcome == DELIVERED
    assert gate.download(ecosystem, "app", "1.1.0").outcome == HELD
    assert registry.requests == []


def test_offline_a_tree_with_a_gap_is_no_pass(gate, ecosystem, publish, needs):
    publish("leaf")
    publish("app", **needs("leaf"))
    gate.use_allowlist(f"waive {ecosystem} app rule=dependency\n")
    assert gate.download(ecosystem, "app").outcome == DELIVERED
    gate.use_profile()
    gate.configure(offline=True)
    assert gate.download(ecosystem, "app").outcome == (503, None)


def test_a_remembered_tree_follows_a_dependency_that_was_unpublished(registry, gate):
    gate.configure(revalidate_after="0s")
    registry.npm("leaf")
    registry.npm("app", dependencies={"leaf": "*"})
    assert gate.download("npm", "app").outcome == DELIVERED
    del registry.packages["leaf"]
    registry.npm("leaf", DAY_OLD)
    assert gate.download("npm", "app").outcome == HELD


def test_a_remembered_refusal_ends_when_the_dependency_comes_of_age(registry, gate):
    registry.npm("leaf", {"1.0.0": days_ago(400), "2.0.0": days_ago(3) + timedelta(seconds=2)})
    registry.npm("app", dependencies={"leaf": "^2"})
    eventually(lambda: gate.download("npm", "app").outcome == DELIVERED)


def test_a_tree_walked_for_one_profile_is_not_passed_for_another(registry, gate, ecosystem):
    publish_hijack(registry, ecosystem)
    gate.add_profile("hasty", min_version_age="0", min_package_age="0")
    hasty = gate.create_sandbox("--profile", "hasty")
    outcomes = [caller.download(ecosystem, "app", "1.1.0").outcome for caller in (hasty, gate, hasty)]
    assert outcomes == [DELIVERED, HELD, DELIVERED]


def test_the_path_leads_to_what_holds_the_download(registry, gate):
    registry.npm("ms")
    registry.npm("young", OLD_AND_YOUNG)
    registry.npm("debug", {"1.0.0": days_ago(900)})
    registry.npm("debug", {"1.1.0": days_ago(500), "1.2.0": days_ago(100)}, dependencies={"ms": "*"})
    registry.npm("other", dependencies={"debug": "^1"})
    registry.npm("app", dependencies={"debug": "^1", "young": "^2"})
    gate.deny("npm:ms")
    assert gate.download("npm", "other").outcome == DELIVERED
    refusal = gate.download("npm", "app").json
    assert names_on_path(refusal) == ["app", "young"]
    assert {"waiver", "eligible_at"} <= set(refusal)


def test_a_young_fix_is_blamed_before_the_denied_release_that_it_replaces(gate, ecosystem, publish, needs):
    publish("parser", {"1.0.0": days_ago(400), "1.0.1": days_ago(1)})
    publish("app", **needs("parser"))
    gate.deny(f"pkg:{ecosystem}/parser@1.0.0")
    gate.cli("allowlist", "add", gate.download(ecosystem, "app").json["waiver"])
    assert gate.download(ecosystem, "app").outcome == DELIVERED


def test_a_denied_dependency_calls_for_another_package(gate, ecosystem, publish, needs):
    publish("ms")
    publish("app", **needs("ms"))
    gate.deny(f"{ecosystem}:ms")
    assert gate.download(ecosystem, "app").json["action"] == "use-other"


def test_npm_is_told_the_clean_version_when_it_asks_for_a_hidden_one(registry, npm):
    publish_hijack(registry, "npm")
    output = npm.install("app@1.1.0", expect=1).output
    assert "app@1.1.0 > middle@1.1.0 > leaf@1.1.0 > payload" in output
    assert "the nearest clean one is app@1.0.0" in output


def test_a_hijack_of_an_older_line_falls_back_within_that_line(registry, npm):
    registry.npm("payload", DAY_OLD)
    registry.npm("client", {"0.30.3": days_ago(300), "1.14.0": days_ago(200)})
    registry.npm("client", {"0.30.4": days_ago(5)}, dependencies={"payload": "*"})
    registry.npm("client", {}).tags["latest"] = "1.14.0"
    assert npm.install("client@^0.30").versions == {"client": "0.30.3"}


@pytest.mark.parametrize(
    ("spec", "rule"),
    [
        ("https://registry.example/tool.tgz", "url-dependency"),
        ("github:acme/tool", "url-dependency"),
        ("workspace:*", None),
        ("catalog:", None),
        ("file:../tool", None),
    ],
)
def test_a_required_peer_goes_around_the_gate_only_if_it_is_remote(registry, gate, spec, rule):
    registry.npm("app", peerDependencies={"tool": spec})
    assert gate.download("npm", "app").rule == rule


@pytest.mark.parametrize(
    ("marker", "newest"),
    [
        ("platform_python_implementation != 'PyPy'", "1.0.0"),
        ("sys_platform == 'win32'", "1.1.0"),
        ("python_version < '3.11'", "1.1.0"),
    ],
)
def test_a_listing_steers_by_a_marker_that_usually_holds(registry, gate, marker, newest):
    registry.pypi("payload", DAY_OLD)
    registry.pypi("app")
    registry.pypi("app", {"1.1.0": days_ago(5)}, requires=[f"payload; {marker}"])
    assert max(gate.offered("pypi", "app")) == newest
    assert gate.download("pypi", "app", "1.1.0").outcome == DELIVERED


def test_uv_may_look_at_an_old_release_whose_tree_is_refused(registry, gate):
    registry.pypi("app", requires=["missing"])
    registry.pypi("app", {"2.0.0": days_ago(100)})
    registry.pypi("app", {"3.0.0": days_ago(10)}, requires=["missing"])
    uv = {"User-Agent": "uv/0.12.0"}
    assert gate.follow(file_path("pypi", "app") + ".metadata", uv).status == 200
    assert gate.follow(file_path("pypi", "app"), uv).outcome == (403, "dependency")
    assert gate.follow(file_path("pypi", "app", "3.0.0") + ".metadata", uv).outcome == (403, "dependency")
