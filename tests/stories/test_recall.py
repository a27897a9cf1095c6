"""`who` names the sandboxes that received a package, and malware among past deliveries raises an alert."""

import csv
import io
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from fixtures import days_ago, osv
from harness.waiting import eventually

PAD = {"1.0.0": days_ago(400), "1.1.0-rc.1": days_ago(300), "2.0.0": days_ago(200)}
WORM = osv.record("MAL-2026-1", "npm", "tiny-pad", versions=["1.0.0"], aliases=["GHSA-aaaa-bbbb-cccc"])


def learn(gate, *records):
    archive = gate.machine.root / "osv.zip"
    archive.write_bytes(osv.zipped(records))
    return gate.cli("advisories", "import", archive).stdout


def receive(gate, name, *releases, flags=(), ecosystem="npm"):
    sandbox = gate.create_sandbox(name, *flags)
    for release in releases:
        assert sandbox.download(ecosystem, *release.split()).status == 200
    return sandbox


def who(gate, *words):
    return gate.json("who", *words)["deliveries"]


def named(gate, *words):
    return [found["sandbox"] for found in who(gate, *words)]


def alerts(gate):
    return [(each.advisory, each.package, each.count, each.sandboxes) for each in gate.log.entries("alert")]


@pytest.fixture
def incident(registry, gate):
    """tiny-pad 1.0.0 reached `deep` through two parents, and `stowed` inside another tarball."""
    registry.npm("tiny-pad", PAD)
    registry.npm("@acme/ui", dependencies={"pad": "npm:tiny-pad@^1"})
    registry.npm("app", dependencies={"@acme/ui": "*"})
    registry.npm("newer", dependencies={"tiny-pad": "^2"})
    registry.npm("crate", bundled={"tiny-pad": {"version": "1.0.0"}})
    flags = ("--owner", "=ci", "--label", "team=web")
    receive(gate, "deep", "tiny-pad", "newer", "app", "@acme/ui", "tiny-pad", flags=flags).close()
    receive(gate, "early", "tiny-pad 1.1.0-rc.1")
    receive(gate, "stowed", "crate")


@pytest.mark.usefixtures("incident")
def test_who_says_when_and_through_which_parent(gate):
    deep, stowed = who(gate, "npm:tiny-pad@1.0.0")
    first = gate.log.verified("deliver")[0]
    assert deep == {
        **{key: first[key] for key in ("sandbox", "package", "file", "sha256", "time", "index")},
        "owner": "=ci",
        "labels": {"team": "web"},
        "open": False,
        "direct": False,
        "parents": ["pkg:npm/%40acme/ui@1.0.0"],
        "path": ["pkg:npm/app@1.0.0", "pkg:npm/%40acme/ui@1.0.0"],
    }
    assert (stowed["open"], stowed["parents"]) == (True, ["pkg:npm/crate@1.0.0"])
    assert (stowed["file"], stowed["bundled_at"]) == ("crate-1.0.0.tgz", "node_modules/tiny-pad")
    text = gate.cli("who", "npm:tiny-pad").stdout
    assert "  deep (closed; owner =ci; team=web) got tiny-pad-1.0.0.tgz at " in text
    assert text.endswith("    no known parent\n3 sandboxes received 2 releases; 2 still open\n")
    rows = list(csv.DictReader(io.StringIO(gate.cli("who", "npm:tiny-pad", "--csv").stdout)))
    assert [(row["owner"], row["parents"]) for row in rows[::2]] == [
        ("'=ci", *deep["parents"]),
        ("", "no known parent"),
    ]
    assert "parents" not in who(gate, "npm:tiny-pad", "--no-parents")[0]

    for words, expected in {
        ("npm:tiny-pad@>1.0.0 <2",): ["early"],
        ("pkg:npm/%40acme/ui@1.0.0", "npm:@acme/*"): ["deep"],
        ("npm:tiny-pad", "--label", "team=web"): ["deep"],
        ("npm:tiny-pad", "--until", first.time): ["deep"],
        ("npm:tiny-pad", "--since", stowed["time"]): ["stowed"],
        ("npm:tiny", "pypi:tiny-pad", "npm:tiny-pad@2"): [],
    }.items():
        assert named(gate, *words) == expected, words
    assert gate.cli("who", "npm:other").stdout == "no sandbox received any of it\n"
    with gate.log.database() as db:
        db.execute("DELETE FROM arrivals WHERE sandbox = 'early'")
    assert "the index of deliveries" in gate.cli("log", "verify", expect=1).stderr


@pytest.mark.usefixtures("incident")
def test_new_malware_raises_one_alert_and_who_takes_its_id(gate):
    assert "no mirror" in gate.cli("who", "MAL-2026-1", expect=2).stderr
    mild = osv.record("GHSA-mild", "npm", "newer", severity="high")
    assert "2 sandboxes received it; run `sandgate who MAL-2026-1`" in learn(gate, WORM, mild)
    assert "alert" not in learn(gate, WORM | {"modified": "2025-02-01T00:00:00Z"})
    assert "`sandgate who MAL-2026-1`" in gate.stop()
    assert alerts(gate) == [("MAL-2026-1", "pkg:npm/tiny-pad@1.0.0", 2, ["deep", "stowed"])]

    assert named(gate, "ghsa-aaaa-bbbb-cccc") == ["deep", "stowed"]
    listed = gate.machine.write("list.txt", "\ufeff# Monday\r\n- MAL-2026-1, GHSA-mild # two\r\ncrate@1")
    found = who(gate, "-f", listed, "--ecosystem", "npm")
    assert [each.get("advisories") for each in found] == [None, ["GHSA-mild"], ["MAL-2026-1"], ["MAL-2026-1"]]
    listed = gate.machine.write("list.txt", "crate\nMAL-2026-2\n")
    refusal = gate.cli("who", "-f", listed, "--ecosystem", "npm", expect=2)
    assert (refusal.stdout, "list.txt:2: the mirror has no record MAL-2026-2" in refusal.stderr) == ("", True)


@pytest.mark.sqlite
def test_a_gate_alerts_for_an_importer_that_died_and_for_later_sandboxes(registry, gate, machine):
    registry.npm("tiny-pad")
    gate.use_allowlist("waive npm tiny-pad 1.0.0 rule=malware\n")
    receive(gate, "first", "tiny-pad")
    gate.stop()
    folder = osv.write_folder(machine.root / "osv", [WORM])
    machine.execute(*gate.command("advisories", "import", folder), "--data", machine.root / "other")
    shutil.copy(machine.root / "other/advisories.db", gate.data)
    gate.start()
    eventually(lambda: gate.server.events("alert"))
    receive(gate, "second", "tiny-pad", "tiny-pad")
    gate.stop()
    gate.start()
    eventually(lambda: len(alerts(gate)) > 1)
    learn(gate, WORM)
    gate.stop()
    assert [sandboxes for *_, sandboxes in alerts(gate)] == [["first"], ["second"]]


def test_a_gate_alerts_after_its_own_refresh(registry, gate):
    registry.pypi("Tiny_Pad")
    receive(gate, "first", "tiny-pad", ecosystem="pypi")
    registry.osv.publish(osv.record("MAL-2026-1", "pypi", "tiny.pad"))
    gate.configure(advisories_url=registry.osv_url)
    gate.start()
    eventually(lambda: gate.server.events("advisories-refreshed"))
    assert "`sandgate who MAL-2026-1`" in gate.stop()
    assert alerts(gate) == [("MAL-2026-1", "pkg:pypi/tiny-pad@1.0.0", 1, ["first"])]


def test_an_extra_is_a_parent_only_where_it_was_installed(registry, gate):
    for name in ("fast-pad", "fast-io"):
        registry.pypi(name)
    registry.pypi("acme", requires=["fast-pad>=1; extra == 'fast'", "fast-io; extra == 'fast'"])
    receive(gate, "plain", "acme", "fast-pad", ecosystem="pypi")
    receive(gate, "with-extra", "acme", "fast-pad", "fast-io", ecosystem="pypi")
    assert [found["path"] for found in who(gate, "pypi:Fast_Pad")] == [[], ["pkg:pypi/acme@1.0.0"]]


def test_a_long_answer_is_streamed_as_one_document(registry, gate):
    registry.npm("crate", bundled={f"part-{number}": {"version": "1.0.0"} for number in range(400)})
    receive(gate, "first", "crate")
    assert len(who(gate, "npm:part-*")) == 400


@pytest.mark.sqlite
def test_who_answers_in_full_from_a_released_data_folder(gate):
    released = Path(__file__).parent / "released/schema-3"
    assert "holds no Sandgate data" in gate.cli("who", "npm:*", expect=2).stderr
    gate.data.mkdir(mode=0o700)
    with closing(sqlite3.connect(gate.data / "sandgate.db")) as db:
        db.executescript((released / "database.sql").read_text())
    found = {each["index"] for each in who(gate, "npm:*", "pypi:*")}
    assert found == {entry.index for entry in gate.log.entries("deliver")} != set()
    gate.cli("log", "verify", "--key", (released / "verifier-key.txt").read_text().strip())


def test_an_answer_that_is_written_in_pieces_is_one_json_document(registry, gate):
    versions = [f"1.0.{patch}" for patch in range(50)]
    registry.npm("tiny-pad", dict.fromkeys(versions, days_ago(400)))
    sandbox = gate.create_sandbox(*(f"--label={key}={'x' * 500}" for key in "abc"))
    for version in versions:
        sandbox.download("npm", "tiny-pad", version)
    assert len(gate.json("who", "npm:tiny-pad")["deliveries"]) == len(versions)


def test_bundled_copies_are_found_whatever_their_manifests_say(registry, gate):
    odd = {"short": {"version": "1.0"}, "tagged": {"version": "latest"}, "misnamed": {"name": "Not A Name"}}
    registry.npm("tiny-pad")
    registry.npm("crate", bundled={**odd, "tiny-pad": {}})
    sandbox = gate.create_sandbox("one", "--owner", "ci", "--label", "job=nightly")
    for name in ("tiny-pad", "crate"):
        assert sandbox.download("npm", name).status == 200
    assert len(gate.json("who", *(f"npm:{name}@<2" for name in odd))["deliveries"]) == len(odd)

    sheet = gate.cli("who", "npm:tiny-pad", "--format", "csv", "--owner", "ci", "--label", "job").stdout
    parents = [row["parents"] for row in csv.DictReader(io.StringIO(sheet))]
    assert parents == ["no known parent", "pkg:npm/crate@1.0.0"]
    for option in ("--owner", "--label"):
        assert gate.json("who", "npm:tiny-pad", option, "other")["count"] == 0
    gate.cli("who", "npm:tiny-pad", "--format", "spdx", expect=2)

    learn(gate, WORM)
    alert = gate.cli("log", "show", "--kind", "alert").stdout
    assert "advisory=MAL-2026-1" in alert
    assert "count=1" in alert


def test_files_count_as_searched_where_provenance_is_off(registry, gate):
    registry.npm("tiny-pad")
    gate.use_profile(provenance="off")
    assert gate.download("npm", "tiny-pad").status == 200
    assert "unsearched_files" not in gate.json("who", "npm:tiny-pad")
