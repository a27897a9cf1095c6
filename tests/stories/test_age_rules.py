"""`version-age`, `package-age` and `unknown-age`, on listings and on downloads."""

from datetime import timedelta

import pytest

from fixtures import days_ago, faults, hours_ago
from harness.gate import FETCH
from harness.log import moment
from harness.waiting import eventually
from harness.wire import file_path

OLD_AND_YOUNG = {"1.0.0": days_ago(400), "2.0.0": days_ago(1)}


def test_a_new_release_waits_out_the_minimum_age(registry, gate, npm):
    registry.npm("tiny-pad", OLD_AND_YOUNG)
    assert npm.install("tiny-pad").versions == {"tiny-pad": "1.0.0"}
    assert gate.download("npm", "tiny-pad", "2.0.0").rule == "version-age"
    assert [entry.kind for entry in gate.log.verified()][-2:] == ["deliver", "refuse"]


def test_pip_falls_back_to_the_newest_version_that_is_old_enough(registry, pip):
    registry.pypi("tiny-pad", {"1.0.0": days_ago(400), "1.1.0": days_ago(4), "2.0.0": days_ago(2)})
    assert pip.install("tiny-pad").versions == {"tiny-pad": "1.1.0"}


def test_a_young_file_is_refused_without_being_fetched(registry, gate, ecosystem, publish):
    young = publish("tiny-pad", OLD_AND_YOUNG)["2.0.0"]
    assert gate.download(ecosystem, "tiny-pad", "2.0.0").outcome == (403, "version-age")
    assert registry.requests_for(young.path) == []


def test_a_young_file_is_refused_from_a_warm_cache(gate, ecosystem, publish):
    young = publish("tiny-pad", OLD_AND_YOUNG)["2.0.0"]
    assert gate.create_sandbox("--profile", "audit").download(ecosystem, "tiny-pad", "2.0.0").status == 200
    assert gate.cached_file(young.sha256).exists()
    assert gate.download(ecosystem, "tiny-pad", "2.0.0").outcome == (403, "version-age")


def test_a_young_version_is_refused_from_a_lockfile(registry, unguarded_npm, npm):
    registry.npm("tiny-pad", OLD_AND_YOUNG)
    unguarded_npm("install", "tiny-pad", "--package-lock-only")
    install = npm.ci("--replace-registry-host=always", expect=1)
    assert install.versions == {}
    assert "version-age" in install.output


def test_a_young_version_is_refused_from_hashed_requirements(registry, machine, pip):
    young = registry.pypi("tiny-pad", OLD_AND_YOUNG)["2.0.0"]
    pins = machine.write("project/requirements.txt", f"tiny-pad==2.0.0 --hash=sha256:{young.sha256}\n")
    install = pip.install("--require-hashes", "-r", pins, expect=1)
    assert install.versions == {}
    assert "version-age" in install.output


def test_a_version_document_is_judged_too(registry, gate):
    registry.npm("tiny-pad", OLD_AND_YOUNG)
    assert gate.get("/npm/tiny-pad/2.0.0").outcome == (403, "version-age")
    assert gate.get("/npm/tiny-pad/latest").json["version"] == "1.0.0"
    assert gate.get("/npm/-/package/tiny-pad/dist-tags").json == {"latest": "1.0.0"}


def test_head_is_judged_too(registry, gate):
    registry.npm("tiny-pad", OLD_AND_YOUNG)
    assert gate.request("HEAD", file_path("npm", "tiny-pad", "2.0.0")).outcome == (403, "version-age")


def test_the_minimum_age_is_three_days_unless_the_profile_says_otherwise(gate, ecosystem, publish):
    publish("tiny-pad", {"1.0.0": days_ago(400), "1.1.0": hours_ago(73), "1.2.0": hours_ago(71)})
    assert gate.offered(ecosystem, "tiny-pad") == {"1.0.0", "1.1.0"}
    gate.use_profile(min_version_age="8h")
    assert gate.offered(ecosystem, "tiny-pad") == {"1.0.0", "1.1.0", "1.2.0"}


def test_a_release_appears_when_it_comes_of_age_with_no_word_from_upstream(
    registry, gate, ecosystem, publish
):
    for seconds_left in (2, 10, 50):  # On a slow machine the first try may come too late to see it held.
        name = f"pad{seconds_left}"
        package = publish(
            name, {"1.0.0": days_ago(400), "2.0.0": days_ago(3) + timedelta(seconds=seconds_left)}
        )
        etag = gate.listing(ecosystem, name).headers["ETag"]
        if gate.offered(ecosystem, name) == {"1.0.0"}:
            break
    eventually(lambda: gate.listing(ecosystem, name, {"If-None-Match": etag}).status == 200)
    assert gate.offered(ecosystem, name) == {"1.0.0", "2.0.0"}
    assert len(registry.requests_for(package.path)) == 1
    assert gate.download(ecosystem, name, "2.0.0").status == 200


def test_a_date_in_the_future_is_too_young(gate, ecosystem, publish):
    publish("tiny-pad", {"1.0.0": days_ago(400), "2.0.0": days_ago(-400)})
    assert gate.download(ecosystem, "tiny-pad", "2.0.0").outcome == (403, "version-age")


def test_a_new_name_waits_thirty_days(gate, ecosystem, publish):
    first = days_ago(20)
    publish("brand-new", {"1.0.0": first, "1.0.1": days_ago(1)})
    refusal = gate.download(ecosystem, "brand-new", "1.0.1").json
    assert (refusal["rule"], refusal["rules"]) == ("package-age", ["package-age", "version-age"])
    assert moment(refusal["eligible_at"]) == first + timedelta(days=30)


def test_a_mirror_without_a_creation_time_is_aged_by_its_first_release(registry, gate):
    registry.npm("tiny-pad").edit = lambda doc: doc["time"].pop("created")
    assert gate.download("npm", "tiny-pad").status == 200


def test_a_held_version_leaves_the_packument_and_is_explained(registry, gate):
    registry.npm("tiny-pad", OLD_AND_YOUNG)
    reply = gate.listing("npm", "tiny-pad")
    assert list(reply.json["versions"]) == ["1.0.0"]
    assert "2.0.0" not in reply.json["time"]
    assert list(reply.json["policyRestrictions"]["versions"]) == ["2.0.0"]
    assert reply.json["policyRestrictions"]["message"]
    assert "2.0.0" in reply.headers["npm-notice"]
    assert "no-store" in reply.headers["Cache-Control"]


def test_a_packument_with_every_version_held_is_refused(registry, gate):
    registry.npm("brand-new", {"1.0.0": days_ago(5)})
    assert gate.listing("npm", "brand-new").outcome == (403, "package-age")


def test_latest_falls_back_to_a_stable_version_that_is_not_deprecated(registry, gate):
    registry.npm("tiny-pad", OLD_AND_YOUNG | {"1.2.0-rc.1": days_ago(30)})
    registry.npm("tiny-pad", {"1.1.0": days_ago(40), "2.0.0-beta.1": days_ago(20)}, deprecated="Do not use.")
    assert gate.packument("tiny-pad")["dist-tags"] == {"latest": "1.0.0"}


def test_latest_falls_back_by_version_not_by_date(registry, gate):
    versions = {"5.2.0": days_ago(90), "4.22.1": days_ago(10), "5.2.1": days_ago(1), "6.0.0": days_ago(20)}
    registry.npm("tiny-pad", versions).tags["latest"] = "5.2.1"
    assert gate.packument("tiny-pad")["dist-tags"] == {"latest": "5.2.0"}


def test_latest_never_falls_back_to_a_prerelease(registry, gate):
    registry.npm("tiny-pad", {"1.0.0-rc.1": days_ago(400), "1.0.0": days_ago(1)})
    assert gate.packument("tiny-pad")["dist-tags"] == {}


def test_other_tags_stay_in_their_line_or_go(registry, gate):
    old = dict.fromkeys(("4.1.0", "5.0.0", "6.0.0-beta.1", "6.0.0-alpha.9"), days_ago(90))
    young = dict.fromkeys(("4.2.0", "6.0.0-beta.2", "6.0.0-rc.1", "3.0.0"), days_ago(1))
    tags = {"v4": "4.2.0", "beta": "6.0.0-beta.2", "next": "6.0.0-rc.1", "v3": "3.0.0"}
    registry.npm("tiny-pad", old | young).tags = tags
    assert gate.packument("tiny-pad")["dist-tags"] == {
        "latest": "5.0.0",
        "v4": "4.1.0",
        "beta": "6.0.0-beta.1",
    }


def test_a_held_python_file_stays_listed_and_yanked_in_both_forms(registry, gate):
    project = registry.pypi("tiny-pad", OLD_AND_YOUNG)
    old, young = project["1.0.0"].name, project["2.0.0"].name
    files, links = gate.files("tiny-pad"), gate.links("tiny-pad")
    assert "version-age" in files[young]["yanked"]
    assert links[young]["data-yanked"] == files[young]["yanked"]
    assert not files[old].get("yanked")
    assert "data-yanked" not in links[old]


def test_a_wheel_added_today_to_an_old_release_ages_alone(registry, gate):
    project = registry.pypi("tiny-pad")
    sdist = project.add_sdist("1.0.0", days_ago(400))
    late = project.add_wheel("1.0.0", days_ago(0), tag="cp313-cp313-linux_x86_64")
    assert gate.follow(f"/pypi/files/tiny-pad/{late.name}").outcome == (403, "version-age")
    assert gate.follow(f"/pypi/files/tiny-pad/{sdist.name}").status == 200
    assert gate.download("pypi", "tiny-pad").status == 200


def test_an_sdist_waits_for_the_wheels_of_its_own_upload(registry, gate):
    project = registry.pypi("tiny-pad", {"1.0.0": days_ago(400), "2.0.0": hours_ago(70)})
    sdist = project.add_sdist("2.0.0", hours_ago(74))
    assert gate.follow(f"/pypi/files/tiny-pad/{sdist.name}").outcome == (403, "version-age")


def test_a_held_final_release_does_not_push_clients_to_a_candidate(registry, gate):
    registry.pypi("tiny-pad", {"1.0.0rc1": days_ago(400), "1.0.0": days_ago(1)})
    assert gate.offered("pypi", "tiny-pad") == {"1.0.0rc1", "1.0.0"}
    assert gate.download("pypi", "tiny-pad", "1.0.0").outcome == (403, "version-age")


@pytest.mark.parametrize(
    "time", [None, 0, 1_500_000_000, "", "yesterday", "2020-13-45T00:00:00Z", {}], ids=repr
)
def test_an_unreadable_publish_time_is_unknown_not_zero(registry, gate, time):
    package = registry.npm("tiny-pad", OLD_AND_YOUNG)
    package.edit = lambda doc: doc["time"].update({"2.0.0": time})
    assert gate.offered("npm", "tiny-pad") == {"1.0.0"}
    assert gate.download("npm", "tiny-pad", "2.0.0").outcome == (403, "unknown-age")


def test_a_missing_publish_time_is_held_and_waiting_will_not_help(gate, ecosystem, publish):
    publish("tiny-pad", {"1.0.0": days_ago(400), "2.0.0": None})
    refusal = gate.download(ecosystem, "tiny-pad", "2.0.0").json
    assert refusal["rule"] == "unknown-age"
    assert "eligible_at" not in refusal


@pytest.mark.parametrize("time", ["2020-01-02T03:04:05Z", "2020-01-02T03:04:05.678901+00:00"])
def test_dates_are_read_as_mirrors_write_them(registry, gate, time):
    registry.npm("tiny-pad", {"1.0.0": time})
    assert gate.download("npm", "tiny-pad").status == 200


def test_with_no_minimum_ages_an_unknown_date_refuses_nothing(gate, ecosystem, publish):
    gate.use_profile(min_version_age=0, min_package_age=0)
    publish("tiny-pad", {"1.0.0": None})
    assert gate.download(ecosystem, "tiny-pad").status == 200


@pytest.mark.parametrize("style", [{"json": False}, {"dates": False}], ids=str)
def test_an_undated_page_takes_its_dates_from_the_legacy_api(registry, gate, style):
    vars(registry.index).update(style, legacy_api=True)
    registry.pypi("tiny-pad", OLD_AND_YOUNG)
    assert gate.offered("pypi", "tiny-pad") == {"1.0.0"}
    assert gate.download("pypi", "tiny-pad", "2.0.0").outcome == (403, "version-age")


def test_a_mirror_with_no_dates_anywhere_is_held(registry, gate):
    registry.index.dates = False
    registry.pypi("tiny-pad")
    assert gate.download("pypi", "tiny-pad").outcome == (403, "unknown-age")


def test_a_failing_legacy_api_is_a_fault_not_an_unknown_age(registry, gate):
    registry.index.dates = False
    registry.fault(registry.pypi("tiny-pad").legacy_path, faults.status(500))
    assert gate.download("pypi", "tiny-pad").outcome == (502, None)


def test_first_seen_starts_the_wait_when_the_gate_first_sees_a_version(gate, ecosystem, publish):
    gate.use_profile(unknown_age="first-seen", min_package_age=0)
    publish("tiny-pad", {"1.0.0": None})
    refusal = gate.download(ecosystem, "tiny-pad").json
    assert refusal["rule"] == "version-age"
    gate.stop()
    gate.cli("cache", "prune", "--all")
    assert gate.download(ecosystem, "tiny-pad").json["eligible_at"] == refusal["eligible_at"]


def test_first_seen_can_be_set_for_one_upstream(registry, gate):
    mirror = {"name": "mirror", "ecosystem": "npm", "url": registry.npm_url, "match": ["@acme/*"]}
    gate.configure(upstreams=[mirror | {"unknown_age": "first-seen"}])
    registry.npm("@acme/ui", {"1.0.0": None})
    registry.npm("tiny-pad", {"1.0.0": None})
    assert gate.download("npm", "@acme/ui").json["rules"] == ["package-age", "version-age"]
    assert gate.download("npm", "tiny-pad").json["rules"] == ["unknown-age"]


def test_what_is_first_seen_during_a_baseline_is_old_enough_for_good(gate, ecosystem, publish):
    gate.use_profile(unknown_age="first-seen")
    publish("tiny-pad", {"1.0.0": None})
    gate.cli("cache", "baseline", "--for", "1h")
    assert gate.download(ecosystem, "tiny-pad").status == 200
    gate.cli("cache", "baseline", "--end")
    publish("tiny-pad", {"2.0.0": None})
    assert gate.download(ecosystem, "tiny-pad", "2.0.0").outcome == (403, "version-age")
    assert gate.download(ecosystem, "tiny-pad").status == 200


def test_the_first_baseline_covers_what_was_refused_before_it(gate, ecosystem, publish):
    gate.use_profile(unknown_age="first-seen")
    publish("tiny-pad", {"1.0.0": None})
    assert gate.download(ecosystem, "tiny-pad").status == 403
    gate.cli("cache", "baseline")
    assert gate.download(ecosystem, "tiny-pad").status == 200


def test_a_baseline_does_not_age_what_has_a_date(gate, ecosystem, publish):
    gate.use_profile(unknown_age="first-seen")
    publish("tiny-pad", OLD_AND_YOUNG)
    gate.cli("cache", "baseline")
    assert gate.download(ecosystem, "tiny-pad", "2.0.0").outcome == (403, "version-age")


def test_a_baseline_is_logged_and_limited(gate):
    gate.cli("cache", "baseline", "--for", "31d", expect=2)
    gate.cli("cache", "baseline", "--for", "2d")
    (entry,) = gate.log.verified("baseline")
    assert days_ago(-1) < moment(entry.until) < days_ago(-3)


@pytest.mark.parametrize("rules", [{"mode": "audit"}, {"audit_rules": ["version-age"]}], ids=str)
def test_audit_mode_delivers_and_logs_what_it_would_refuse(gate, ecosystem, publish, rules):
    gate.use_profile(**rules)
    publish("tiny-pad", OLD_AND_YOUNG)
    assert gate.offered(ecosystem, "tiny-pad") == {"1.0.0", "2.0.0"}
    assert gate.download(ecosystem, "tiny-pad", "2.0.0").status == 200
    assert [entry.would_refuse for entry in gate.log.entries("deliver")] == [["version-age"]]


def test_auditing_one_rule_leaves_the_others_in_force(gate, ecosystem, publish):
    gate.use_profile(audit_rules=["version-age"])
    publish("brand-new", {"1.0.0": days_ago(1)})
    assert gate.download(ecosystem, "brand-new").outcome == (403, "package-age")


def test_integrity_and_not_found_hold_in_audit_mode(registry, gate, ecosystem, publish):
    gate.configure(profile="audit")
    registry.fault(publish("tiny-pad")["1.0.0"].path, faults.changed_bytes())
    assert gate.download(ecosystem, "tiny-pad").outcome == (403, "integrity")
    assert gate.listing(ecosystem, "missing").outcome == (404, "not-found")


def test_run_takes_a_profile(registry, gate):
    registry.npm("tiny-pad", OLD_AND_YOUNG)
    run = gate.run(*FETCH, file_path("npm", "tiny-pad", "2.0.0"), flags=["--profile", "audit"])
    assert run.summary["delivered"] == 1
    assert "version-age" in str(run.summary["flagged"])
