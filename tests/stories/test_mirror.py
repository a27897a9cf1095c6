"""The mirror of advisories: importing, looking into and refreshing it."""

import io
import json
import resource
import signal
import subprocess
import zipfile

import pytest
from jsonschema import Draft7Validator

from fixtures import faults, osv
from fixtures.server import file_response
from harness.machine import REPOSITORY
from harness.waiting import eventually

EARLIER, LATER = "2024-06-01T00:00:00Z", "2025-06-01T00:00:00Z"
WORM = osv.record("MAL-1", "npm", "tiny-pad", versions=["2.0.0"])
FLAW = osv.record("PYSEC-1", "pypi", "Tiny_Pad", fixed="1.5", severity="high", aliases=["CVE-1"])
NEWS = osv.record("MAL-2", "npm", "tiny-pad", versions=["3.0.0"], modified=EARLIER)
VECTORS = REPOSITORY.parent / "shared/vectors/osv"


def save(gate, name, content):
    path = gate.machine.root / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content)
    return path


def load(gate, *records):
    return gate.json("advisories", "import", save(gate, "all.zip", osv.zipped(records)))


def shown(gate, operand):
    return gate.json("advisories", "show", operand)["advisories"]


def ids(gate, operand):
    return [each["id"] for each in shown(gate, operand)]


def sizes(gate):
    return {ecosystem: state["records"] for ecosystem, state in gate.json("advisories", "status").items()}


@pytest.fixture
def export(elsewhere, gate):
    elsewhere.osv.publish(WORM, FLAW)
    gate.configure(advisories_url=elsewhere.osv_url)
    return elsewhere


@pytest.mark.parametrize("kind", ["zip", "folder", "url"])
def test_records_come_from_a_zip_a_folder_or_a_url(elsewhere, gate, kind):
    records = [WORM, FLAW, osv.record("GO-1", "Go", "tiny-pad")]
    elsewhere.fault("/all.zip", lambda _: file_response(osv.zipped(records)))
    source = {
        "zip": save(gate, "no-suffix", osv.zipped(records)),
        "folder": osv.write_folder(gate.machine.root / "records/nested", records).parent,
        "url": elsewhere.origin + "/all.zip",
    }[kind]
    assert "read 3 records: 2 added, 1 skipped" in gate.cli("advisories", "import", source).stdout
    assert ids(gate, "npm:tiny-pad@2.0.0") == ["MAL-1"]
    assert ids(gate, "npm:tiny-pad@1.0.0") == ids(gate, "pypi:tiny-pad==1.5.0") == []
    (flaw,) = shown(gate, "pypi:TINY.pad==1.5rc1")
    assert (flaw["severity"], flaw["score"], flaw["affected"]) == ("high", 7.5, "<1.5")
    assert shown(gate, "cve-1") == shown(gate, "PYSEC-1") == [flaw]


@pytest.mark.skipif(not VECTORS.exists(), reason="the conformance vectors are absent")
def test_real_records_import_and_a_later_revision_replaces_an_earlier(gate):
    gate.cli("advisories", "import", VECTORS / "superseded")
    assert ids(gate, "npm:@ctrl/tinycolor@4.0.0") == ["MAL-2025-47141"]
    counts = gate.json("advisories", "import", VECTORS / "records")
    assert [counts[key] for key in ("added", "updated", "withdrawn", "unusable")] == [36, 1, 4, 0]
    assert ids(gate, "npm:@ctrl/tinycolor@4.0.0") == ids(gate, "pypi:fastapi") == []


def test_an_older_revision_undoes_neither_a_newer_one_nor_a_withdrawal(gate):
    narrowed = osv.record("MAL-1", "npm", "other-pad", modified=LATER)
    load(gate, WORM, FLAW)
    load(gate, narrowed, FLAW | {"withdrawn": LATER})
    assert load(gate, WORM, FLAW)["unchanged"] == 2
    assert (ids(gate, "npm:tiny-pad"), ids(gate, "npm:other-pad")) == ([], ["MAL-1"])
    assert shown(gate, "PYSEC-1")[0]["withdrawn"]
    assert sizes(gate) == {"npm": 1, "pypi": 0}


def test_aliases_lend_their_severity_and_their_malice_until_they_are_withdrawn(gate):
    unrated = osv.record("GHSA-1", "pypi", "tiny-pad", aliases=["CVE-1"])
    twin, worm = osv.record("GHSA-2", "npm", "twin"), WORM | {"aliases": ["GHSA-2"]}
    load(gate, unrated, twin)
    load(gate, FLAW, worm)
    assert (shown(gate, "GHSA-1")[0]["severity"], shown(gate, "GHSA-2")[0]["malware"]) == ("high", True)
    load(gate, FLAW | {"withdrawn": LATER}, worm | {"withdrawn": LATER})
    assert (shown(gate, "GHSA-1")[0]["severity"], shown(gate, "GHSA-2")[0]["malware"]) == ("unrated", False)


def test_unusable_records_are_named_and_lose_nothing_else(gate):
    load(gate, WORM)
    misshapen = WORM | {"modified": LATER, "affected": [WORM["affected"][0] | {"versions": "2.0.0"}]}
    content = io.BytesIO(osv.zipped([misshapen, FLAW]))
    with zipfile.ZipFile(content, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("cut.json", '{\n"id": ')
        archive.writestr("huge.json", " " * 9_000_000)
        archive.writestr("__MACOSX/._cut.json", "\0")
    result = gate.cli("advisories", "import", save(gate, "mixed.zip", content.getvalue()))
    assert "4 records: 1 added, 3 unusable" in result.stdout
    for complaint in ("MAL-1.json: tiny-pad: `versions`", "cut.json:2: ", "huge.json: it is over the limit"):
        assert complaint in result.stderr
    assert ids(gate, "npm:tiny-pad@2.0.0") == ["MAL-1"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_record_may_be_saved_by_any_editor(gate, encoding):
    text = json.dumps(WORM, indent="\t").replace("\n", "\r\n")
    assert gate.json("advisories", "import", save(gate, "ours.json", text.encode(encoding)))["added"] == 1


def spoil_last_record(content):
    at = content.index(b"PK\x01\x02") - 20
    return content[:at] + bytes([content[at] ^ 0xFF]) + content[at + 1 :]


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: content[:-30],
        lambda content: content[: len(content) // 2],
        spoil_last_record,
        lambda _: b"",
        lambda _: osv.zipped([]),
        lambda _: osv.zipped([osv.record("GO-1", "Go", "tiny-pad")]),
    ],
)
def test_a_damaged_or_empty_archive_leaves_the_mirror_as_it_was(gate, damage):
    load(gate, WORM)
    archive = save(gate, "bad.zip", damage(osv.zipped([NEWS, FLAW])))
    assert "bad.zip" in gate.cli("advisories", "import", archive, expect=2).stderr
    assert sizes(gate) == {"npm": 1, "pypi": 0}
    assert len(gate.log.entries("advisories")) == 1


@pytest.mark.sqlite
def test_an_import_that_fills_the_disk_is_neither_kept_nor_logged(gate):
    load(gate, WORM)
    archive = save(gate, "big.zip", osv.zipped(osv.record(f"MAL-9-{n}", "npm", "worm") for n in range(5000)))

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))

    gate.cli("advisories", "import", archive, expect=3, preexec_fn=limit_file_size)
    assert sizes(gate)["npm"] == 1
    (line,) = gate.cli("log", "show").stdout.splitlines()
    assert "advisories -  source=" in line


def test_an_archive_may_have_more_entries_than_sixteen_bits_count(gate):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for number in range(66_000):
            archive.writestr(str(number), "")
        archive.writestr("last.json", json.dumps(WORM))
    assert gate.json("advisories", "import", save(gate, "long.zip", content.getvalue()))["added"] == 1


def test_only_a_change_is_logged_and_never_with_a_credential(export, gate):
    export.require_basic("reader", "s3cret")
    url = export.osv_url.replace("//", "//reader:s3cret@") + "npm/all.zip?signature=s3cret"
    for _ in range(2):
        assert "s3cret" not in gate.cli("advisories", "import", url).output
    (entry,) = gate.log.verified("advisories")
    assert (entry.source, entry.added) == (export.osv_url + "npm/all.zip", 1)
    schema = json.loads((REPOSITORY / "sbom/log-entry.schema.json").read_bytes())
    Draft7Validator(schema | {"additionalProperties": False}).validate(dict(entry))
    assert b"s3cret" not in gate.stored_bytes()


def test_without_a_mirror_a_package_gets_no_clean_bill(gate):
    load(gate, FLAW)
    assert "no advisories for npm" in gate.cli("advisories", "show", "npm:tiny-pad", expect=2).stderr
    assert "no record MAL-9" in gate.cli("advisories", "show", "MAL-9", expect=2).stderr


def test_a_records_text_cannot_drive_the_terminal(gate):
    load(gate, WORM | {"summary": "\x1b[2Jgone"})
    text = gate.cli("advisories", "show", "MAL-1").stdout
    assert "gone" in text
    assert "\x1b" not in text


def test_the_start_up_line_says_how_old_the_mirror_is(gate):
    assert gate.start()["advisories"].startswith("none")
    gate.stop()
    load(gate, WORM)
    assert gate.start()["advisories"].endswith("d old; pypi: none")


def test_a_refresh_takes_all_at_first_and_then_only_what_is_new(export, gate):
    assert gate.json("advisories", "refresh")["added"] == 2
    export.osv.publish(NEWS, {"id": "PYSEC-1", "modified": LATER, "withdrawn": LATER})
    export.osv.publish(osv.record("PYSEC-2", "pypi", "other-pad"))
    export.requests.clear()
    assert "3 records: 2 added, 1 withdrawn" in gate.cli("advisories", "refresh").stdout
    assert [request.path for request in export.requests if not request.path.endswith(".csv")] == [
        "/osv/npm/MAL-2.json",
        "/osv/PyPI/PYSEC-2.json",
        "/osv/[EMPTY]/PYSEC-1.json",
    ]
    assert "nothing is new" in gate.cli("advisories", "refresh").stdout
    assert len(gate.log.verified("advisories")) == 2


def test_a_mirror_that_is_far_behind_takes_the_archive_again(export, gate):
    gate.cli("advisories", "refresh")
    export.osv.publish(*(osv.record(f"MAL-9-{n}", "npm", f"worm-{n}") for n in range(1001)))
    assert gate.json("advisories", "refresh")["added"] == 1001
    assert not export.was_asked_about(".json")


@pytest.mark.parametrize(
    ("path", "fault"),
    [
        ("/osv/PyPI/modified_id.csv", faults.status(500)),
        ("/osv/PyPI/modified_id.csv", faults.raw_body(b"<html>Sign in</html>")),
        ("/osv/npm/MAL-2.json", faults.cut_short()),
    ],
)
def test_a_failed_refresh_keeps_the_mirror_and_the_next_catches_up(export, gate, path, fault):
    gate.cli("advisories", "refresh")
    before = gate.json("advisories", "status")
    export.osv.publish(NEWS)
    export.fault(path, fault)
    assert path.removeprefix("/osv/") in gate.cli("advisories", "refresh", expect=3).stderr
    assert gate.json("advisories", "status") == before
    export.recover()
    assert gate.json("advisories", "refresh")["added"] == 1


def test_an_export_may_have_an_empty_archive_for_one_ecosystem(export, gate):
    export.fault("/osv/PyPI/all.zip", faults.raw_body(osv.zipped([])))
    assert gate.json("advisories", "refresh")["added"] == 1


def test_a_refresh_needs_an_export(elsewhere, gate):
    assert "advisories_url" in gate.cli("advisories", "refresh", expect=2).stderr
    result = gate.cli("advisories", "refresh", "--advisories-url", elsewhere.osv_url, expect=3)
    assert "no OSV export" in result.stderr


def test_a_gate_refreshes_on_schedule_and_reports_failures(export, gate):
    gate.configure(advisories_refresh="1s")
    export.fault("/osv/npm/all.zip", faults.status(503))
    gate.start()
    assert "HTTP 503" in eventually(lambda: gate.server.events("advisories-stale"))[0]["error"]
    export.recover()
    eventually(lambda: sizes(gate)["npm"] == 1)
    export.osv.publish(NEWS)
    eventually(lambda: sizes(gate)["npm"] == 2)


def test_a_stalled_refresh_holds_up_neither_an_import_nor_the_gates_end(export, gate):
    hold = export.hold("/osv/npm/all.zip")
    gate.start()
    hold.wait_until_reached()
    assert load(gate, NEWS)["added"] == 1
    gate.signal(signal.SIGTERM)
    assert "advisories-stale" not in gate.wait()


def test_imports_at_once_take_turns(gate):
    sizes(gate)
    archives = [
        save(gate, f"{n}.zip", osv.zipped(osv.record(f"MAL-{n}-{i}", "npm", "worm") for i in range(300)))
        for n in range(3)
    ]
    commands = [gate.command("advisories", "import", archive) for archive in archives]
    processes = [gate.machine.spawn(*command, stdout=subprocess.DEVNULL) for command in commands]
    assert [process.wait() for process in processes] == [0, 0, 0]
    assert sizes(gate)["npm"] == 900
