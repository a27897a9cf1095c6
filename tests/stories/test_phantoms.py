"""A name that a sandbox asked for before it existed stays refused, however long its owner waits."""

from datetime import datetime, timezone

import pytest

from fixtures import EVERY_PATH, days_ago, faults
from harness.gate import Gate
from harness.log import moment
from harness.machine import Machine
from harness.trees import names_on_path

NAME = "quokka-ledger-kit"
DELIVERED, MISSING, PHANTOM = (200, None), (404, "not-found"), (403, "phantom")
PAST_EVERY_AGE_RULE = {"1.0.0": days_ago(900)}
DAY_MS = 86_400_000


@pytest.fixture(autouse=True)
def _ask_the_upstream_each_time(gate):
    gate.configure(revalidate_after="0s")


def remembered(gate, *flags):
    return {row["name"]: row for row in gate.json("names", "phantoms", *flags)}


def miss(caller, ecosystem, name=NAME):
    assert caller.download(ecosystem, name).outcome == MISSING


def let_years_pass(gate):
    """Stops the gate. What is published PAST_EVERY_AGE_RULE then came after the misses so far."""
    gate.stop()
    with gate.log.database() as db:
        db.execute("UPDATE phantoms SET missed = missed - ?", [1000 * DAY_MS])


def import_old_misses(gate, ecosystem, *names):
    path = gate.machine.write("list.txt", "\n".join(names))
    gate.cli("names", "phantoms", "import", path, "--ecosystem", ecosystem, "--since", "1000d")


def just_now():
    return {"1.0.0": datetime.now(timezone.utc)}


@pytest.fixture
def squatted(gate, ecosystem, publish):
    miss(gate, ecosystem)
    let_years_pass(gate)
    publish(NAME, PAST_EVERY_AGE_RULE)


def test_a_squatter_cannot_outwait_the_gate(gate, ecosystem, publish, installer):
    allowlist = gate.use_allowlist("")
    assert installer.install(NAME, expect=1).versions == {}
    let_years_pass(gate)
    publish(NAME, PAST_EVERY_AGE_RULE)
    for _ in ("at first", "after a restart"):
        gate.stop()
        install = installer.install(NAME, expect=1)
        assert install.versions == {}
        assert "phantom" in install.output
    refusal = gate.download(ecosystem, NAME).json
    assert (refusal["rules"], refusal["action"]) == (["phantom"], "use-other")
    assert "eligible_at" not in refusal
    assert gate.log.verified("deliver") == []

    gate.stop()
    allowlist.write_text(refusal["waiver"] + "\n")
    assert installer.install(NAME).versions == {NAME: "1.0.0"}


def test_a_name_registered_a_moment_after_its_miss_is_refused(gate, ecosystem, publish):
    gate.use_profile(min_version_age="0s", min_package_age="0s")
    miss(gate, ecosystem)
    publish(NAME, just_now())
    assert gate.download(ecosystem, NAME).outcome == PHANTOM


@pytest.mark.usefixtures("squatted")
def test_being_allowed_does_not_lift_it(gate, ecosystem):
    gate.use_allowlist(f"allow {ecosystem} {NAME}\n")
    assert gate.download(ecosystem, NAME).outcome == PHANTOM


@pytest.mark.usefixtures("squatted")
@pytest.mark.parametrize(("response", "flags"), [("flag", ["phantom"]), ("off", [])])
def test_a_profile_may_only_flag_it_or_turn_it_off(gate, ecosystem, response, flags):
    gate.use_profile(phantom=response)
    assert gate.download(ecosystem, NAME).outcome == DELIVERED
    assert gate.log.entries("deliver")[0].get("flags", []) == flags


@pytest.mark.usefixtures("squatted")
def test_a_phantom_holds_the_release_that_needs_it(gate, ecosystem, publish, needs, installer):
    publish("app", {"1.0.0": days_ago(400)})
    publish("app", {"1.1.0": days_ago(9)}, **needs(NAME))
    assert installer.install("app").versions == {"app": "1.0.0"}
    refusal = gate.download(ecosystem, "app", "1.1.0").json
    assert (refusal["rule"], names_on_path(refusal)) == ("dependency", ["app", NAME])
    assert "phantom" in refusal["waiver"]


@pytest.mark.usefixtures("squatted")
def test_a_running_gate_forgets_at_once(gate, ecosystem, publish, needs):
    gate.listing(ecosystem, NAME)  # Replaces the cached 404.
    gate.configure(revalidate_after="1h")
    publish("app", **needs(NAME))
    assert [gate.download(ecosystem, name).status for name in (NAME, "app")] == [403, 403]
    gate.cli("names", "phantoms", "--forget", f"{ecosystem}:{NAME}")
    assert [gate.download(ecosystem, name).status for name in (NAME, "app")] == [200, 200]
    assert remembered(gate) == {}


def test_a_forgotten_name_is_remembered_at_its_next_miss(gate, ecosystem):
    gate.configure(revalidate_after="1h")
    miss(gate, ecosystem)
    gate.cli("names", "phantoms", "--forget", f"{ecosystem}:{NAME}")
    miss(gate, ecosystem)
    assert list(remembered(gate)) == [NAME]


def test_an_import_applies_at_once_to_cached_files_and_known_trees(gate, ecosystem, publish, needs):
    gate.configure(revalidate_after="1h")
    publish(NAME, PAST_EVERY_AGE_RULE)
    publish("app", **needs(NAME))
    assert [gate.download(ecosystem, name).status for name in (NAME, "app")] == [200, 200]
    import_old_misses(gate, ecosystem, NAME)
    assert [gate.download(ecosystem, name).rule for name in (NAME, "app")] == ["phantom", "dependency"]


def test_listings_files_and_checks_all_count_as_asking(gate, ecosystem):
    gate.listing(ecosystem, "by-listing")
    gate.download(ecosystem, "by-file")
    gate.get(f"/-/check?package={ecosystem}:by-check")
    gate.cli("check", f"{ecosystem}:by-no-sandbox", expect=1)
    assert set(remembered(gate)) == {"by-listing", "by-file", "by-check"}


@pytest.mark.parametrize(
    ("fault", "is_miss"),
    [
        *((faults.status(code), False) for code in (401, 403, 429, 500, 503)),
        (faults.hang_up(), False),
        (faults.status(410), True),
    ],
)
def test_only_a_definite_answer_is_a_miss(registry, gate, ecosystem, fault, is_miss):
    registry.fault(EVERY_PATH, fault)
    assert gate.download(ecosystem, NAME).status == (404 if is_miss else 502)
    assert (NAME in remembered(gate)) == is_miss


def test_a_name_without_releases_or_a_missing_version_is_no_miss(registry, gate, ecosystem, publish):
    publish(NAME, {})
    publish("tiny-pad")
    if ecosystem == "npm":
        stub = b'{"name":"quokka-ledger-kit","time":{"unpublished":{"versions":["1.0.0"]}}}'
        registry.fault(registry.packages[NAME].path, faults.raw_body(stub))
    miss(gate, ecosystem)
    assert gate.download(ecosystem, "tiny-pad", "9.9.9").outcome == MISSING
    assert remembered(gate) == {}


def test_a_name_that_is_older_than_its_miss_is_no_phantom(gate, ecosystem, publish):
    gate.use_profile(min_version_age="0s")
    miss(gate, ecosystem)
    publish(NAME, {"0.1.0": days_ago(900)} | just_now())
    assert gate.download(ecosystem, NAME).outcome == DELIVERED
    assert remembered(gate, "--appeared") == {}


@pytest.mark.usefixtures("squatted")
def test_a_miss_says_nothing_about_another_upstream(gate, ecosystem, elsewhere):
    getattr(elsewhere, ecosystem)(NAME, PAST_EVERY_AGE_RULE)
    gate.configure(npm_upstream=elsewhere.npm_url, pypi_upstream=elsewhere.pypi_url)
    assert gate.download(ecosystem, NAME).outcome == DELIVERED


def test_an_upstream_can_opt_out(registry, gate, ecosystem):
    url = getattr(registry, f"{ecosystem}_url")
    ours = {"name": "ours", "ecosystem": ecosystem, "url": url, "match": ["ours-*"], "phantoms": False}
    gate.configure(upstreams=[ours])
    miss(gate, ecosystem, "ours-next")
    miss(gate, ecosystem)
    assert list(remembered(gate)) == [NAME]


def test_a_sandbox_adds_only_so_many_even_across_a_restart(gate, ecosystem):
    gate.configure(max_sandbox_phantoms=2)
    for name in ("first", "first", "second", "third"):
        miss(gate, ecosystem, name)
    gate.stop()
    miss(gate, ecosystem, "fourth")
    miss(gate.create_sandbox("other"), ecosystem, "fifth")
    assert list(remembered(gate)) == ["first", "second", "fifth"]


def test_names_rank_by_the_sandboxes_that_asked(gate, ecosystem):
    for _ in range(3):
        miss(gate, ecosystem, "often-by-one")
    for sandbox in ("one", "two"):
        miss(gate.create_sandbox(sandbox), ecosystem, "once-by-two")
    rows = [line.split()[:2] for line in gate.cli("names", "phantoms").stdout.splitlines()[1:]]
    assert rows == [[f"{ecosystem}:once-by-two", "2"], [f"{ecosystem}:often-by-one", "1"]]


@pytest.mark.usefixtures("squatted")
def test_a_gate_notes_the_names_that_it_sees_appear(gate, ecosystem):
    assert not remembered(gate)[NAME]["appeared"]
    gate.download(ecosystem, NAME)
    assert moment(remembered(gate)[NAME]["appeared_at"]) == PAST_EVERY_AGE_RULE["1.0.0"]


def test_a_refresh_reads_listings_and_nothing_else(registry, gate, ecosystem, publish, needs):
    gate.configure(revalidate_after="1h")
    for name in (NAME, "still-missing"):
        miss(gate, ecosystem, name)
    publish(NAME, just_now(), **needs("payload"))
    leaves = gate.log.leaves()
    assert list(remembered(gate, "--refresh", "--appeared")) == [NAME]
    assert not registry.was_asked_about("payload")
    assert not registry.was_asked_about("1.0.0")
    assert gate.log.leaves() == leaves
    assert [row["sandboxes"] for row in remembered(gate).values()] == [1, 1]


def test_a_refresh_goes_through_more_names_than_one_walk_may(gate, ecosystem, publish):
    gate.configure(max_walk_packages=10)
    names = [f"made-up-{number:02}" for number in range(35)]
    import_old_misses(gate, ecosystem, *names)
    for name in names[::17]:
        publish(name, PAST_EVERY_AGE_RULE)
    assert list(remembered(gate, "--refresh", "--appeared")) == names[::17]


def test_a_refresh_during_an_outage_is_no_clean_bill(registry, gate, ecosystem):
    miss(gate, ecosystem)
    registry.fault(EVERY_PATH, faults.status(503))
    assert "1 of 1 could not be checked" in gate.cli("names", "phantoms", "--refresh", expect=3).stderr


def test_a_refresh_keeps_to_the_names_that_the_profile_admits(registry, gate):
    gate.use_allowlist("allow npm tiny-pad\n", admit="listed")
    import_old_misses(gate, "npm", NAME)
    assert "no upstream was asked about 1 of 1" in gate.cli("names", "phantoms", "--refresh").stderr
    assert not registry.was_asked_about(NAME)


@pytest.mark.usefixtures("squatted")
def test_a_shared_list_protects_a_team_with_another_upstream(registry, gate, ecosystem, elsewhere, tmp_path):
    shared = tmp_path / "phantoms.txt"
    gate.cli("names", "phantoms", "--export", shared)
    assert not any(private in shared.read_text() for private in (gate.sandbox.id, registry.origin))

    getattr(elsewhere, ecosystem)(NAME, PAST_EVERY_AGE_RULE)
    theirs = Gate(Machine(gate.machine.folder("theirs"), dead_end=elsewhere.origin), elsewhere)
    theirs.cli("names", "phantoms", "--import", shared)
    try:
        assert theirs.download(ecosystem, NAME).outcome == PHANTOM
    finally:
        theirs.stop()
    assert theirs.cli("names", "phantoms", "--export").stdout == shared.read_text()


def test_a_dependency_that_did_not_exist_becomes_a_phantom(gate, ecosystem, publish, needs, installer):
    publish("wombat-tables", **needs("tiny-pad"))
    installer.install("wombat-tables", expect=1)
    assert [row["name"] for row in gate.json("names", "phantoms")] == ["tiny-pad"]
