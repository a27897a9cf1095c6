"""From SQLite to PostgreSQL, with nothing lost and no way to a second history."""

import json

import pytest

from fixtures import days_ago, osv
from fixtures.sigstore import Sigstore
from harness.fleet import peer_of
from harness.provenance import trust
from harness.receiver import Receiver
from harness.waiting import eventually

pytestmark = pytest.mark.sqlite
REPORTS = (
    "log show",
    "sandbox list",
    "deny --list",
    "token list",
    "names phantoms",
    "trust show",
    "who npm:evil",
    "review list --state all",
)


def test_all_that_was_stored_reads_the_same_and_old_proofs_still_verify(registry, gate, postgres, machine):
    for name in ("tiny-pad", "evil", "wormy"):
        registry.npm(name, description="nul \0, private \U0010fe41 and é")
    gate.configure(log_key=machine.root / "etc/log.key")
    key, sealed = gate.cli("log", "key").stdout.strip(), gate.create_sandbox("sealed")
    assert [sealed.download("npm", name).status for name in ("tiny-pad", "evil", "made-up")] == [
        200,
        200,
        404,
    ]
    sealed.close()
    saved = machine.write("saved", gate.log.checkpoint())
    gate.cli("sbom", "sealed", "-o", "sbom.json", "--evidence", "old.json")
    gate.deny("npm:wormy")
    gate.cli(
        "advisories", "import", osv.write_folder(machine.root / "osv", [osv.record("MAL-1", "npm", "evil")])
    )
    trust(gate, Sigstore())
    gate.admin("auditor")
    gate.cli("log", "rotate")
    assert gate.download("npm", "tiny-pad").status == 200
    registry.npm("fresh-pad", {"1.0.0": days_ago(0)})
    assert gate.download("npm", "fresh-pad").status == 403
    before = [gate.cli(*report.split(), "--json", expect=None).stdout for report in REPORTS]
    assert all(before)
    assert "fresh-pad" in before[-1]

    store = postgres.new_store()
    assert "sandgate migrate" in gate.cli("serve", "--store", store, expect=2).stderr
    assert gate.json("migrate", "--store", store)["entries"] == len(before[0].splitlines())
    assert gate.download("npm", "tiny-pad").outcome == (503, None)
    assert "has moved to PostgreSQL" in gate.cli("sandbox", "create", expect=2).stderr
    assert "has moved already" in gate.cli("migrate", "--store", postgres.new_store(), expect=2).stderr

    gate.configure(store=store)
    elsewhere = peer_of(gate, "elsewhere")
    assert [elsewhere.cli(*report.split(), "--json", expect=None).stdout for report in REPORTS] == before
    assert [gate.download("npm", name).rule for name in ("tiny-pad", "evil", "wormy")] == [
        None,
        "malware",
        "deny-list",
    ]
    elsewhere.cli("log", "verify", "--key", key, "--checkpoint", saved)
    assert (
        elsewhere.cli("sbom", "sealed", "--evidence", "new.json", "-o", "-").stdout
        == (machine.project / "sbom.json").read_text()
    )
    for evidence in ("old.json", "new.json"):
        gate.cli("verify", evidence, "--key", key)


def test_a_message_that_waits_for_its_webhook_moves_too(registry, gate, postgres, machine):
    registry.npm("evil")
    with Receiver(machine, "soc") as soc:
        gate.configure(webhooks=[soc.entry(events="alert")])
        assert gate.download("npm", "evil").status == 200
        gate.stop()
        records = osv.write_folder(machine.root / "osv", [osv.record("MAL-1", "npm", "evil")])
        gate.cli("advisories", "import", records)
        store = postgres.new_store()
        gate.cli("migrate", "--store", store)
        gate.start("--store", store)
        assert eventually(lambda: soc.messages)[0].json["data"]["advisory"] == "MAL-1"


def test_a_move_that_cannot_be_made_changes_nothing(registry, gate, postgres, machine):
    registry.npm("tiny-pad")
    assert gate.download("npm", "tiny-pad").status == 200
    taken, failing = postgres.new_store(), postgres.new_store()
    for store, words in ((taken, ("sandbox", "create")), (failing, ("log", "key"))):
        machine.execute(gate.command()[0], *words, "--data", machine.root / store[-7:], "--store", store)
    postgres.sql(failing, "ALTER TABLE pins ADD CHECK (size < 0)")

    assert "say where to" in gate.cli("migrate", expect=2).stderr
    assert "has a log already" in gate.cli("migrate", "--store", taken, expect=2).stderr
    assert "copy the table pins" in gate.cli("migrate", "--store", failing, expect=3).stderr
    assert postgres.sql(failing, "SELECT count(*) FROM log") == "0"
    assert gate.download("npm", "tiny-pad").status == 200

    gate.stop()
    with gate.log.database() as db:
        db.execute("UPDATE log SET entry = replace(entry, 'tiny-pad', 'tidy-pad')")
    gate.cli("migrate", "--store", postgres.new_store(), expect=1)


@pytest.mark.parametrize("had_committed", [False, True])
def test_a_move_that_was_cut_short_is_finished_by_the_next(gate, postgres, had_committed):
    gate.create_sandbox("job")
    store = postgres.new_store()
    gate.cli("migrate", "--store", store)
    with gate.log.database() as db:
        db.execute("UPDATE meta SET value = 'leaving' WHERE key = 'relocation'")
    store = store if had_committed else postgres.new_store()

    for flags in ((), ("--store", store)):
        assert "cut short" in gate.cli("sandbox", "create", *flags, expect=2).stderr
    gate.cli("migrate", "--store", store)
    assert (
        json.loads(gate.cli("sandbox", "show", "job", "--store", store, "--json").stdout)["state"] == "open"
    )
