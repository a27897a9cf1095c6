"""The log's keys, proofs, verification and export, through the admin API and `--server`."""

import pytest

from fixtures import days_ago


def files_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_an_auditor_verifies_the_log_from_afar_and_learns_of_a_changed_entry(registry, gate):
    registry.npm("tiny-pad", {"1.0.0": days_ago(400)})
    auditor = gate.admin("auditor")
    key, early = auditor.get("log/key")["key"], auditor.get("log/checkpoint")
    saved = {"name": "monday", "text": early["checkpoint"]}
    assert gate.download("npm", "tiny-pad").status == 200

    verified = auditor.post("log/verify", keys=[key], checkpoints=[saved])
    assert verified["ok"]
    assert verified == auditor.get("log/verify", keys=[key])
    assert auditor.get("log/proof", index=0)["root"] == verified["root"]
    assert auditor.post("log/proof", **{"from": saved})["old_root"] == early["root"]
    (listed,) = auditor.get("log/sandboxes", since="1d")
    assert (listed["id"], listed["deliveries"]) == ("story", 1)
    assert auditor.post("log/sandboxes", keys=[{"text": key}]) == [listed]

    with gate.log.database() as db:
        db.execute("UPDATE log SET entry = replace(entry, 'tiny-pad', 'tiny-pod')")
    failed = auditor.call("GET", "log/verify")
    assert (failed.status, failed.headers["Sandgate-Exit-Code"], failed.json["ok"]) == (200, "1", False)
    assert auditor.cli("log", "verify", expect=1).stderr == gate.cli("log", "verify", expect=1).stderr


@pytest.mark.sqlite
def test_the_serving_gate_signs_with_a_key_that_an_admin_rotates_in(registry, gate, machine):
    registry.npm("tiny-pad", {"1.0.0": days_ago(400)})
    admin = gate.admin(name="keeper")
    keys = [admin.get("log/key")["key"], admin.post("log/rotate")["key"]]
    for spelling in (["rotate"], ["rotate-key"], ["key", "rotate"], ["key", "--rotate"]):
        keys.append(admin.cli("log", *spelling).stdout.strip())
    assert [term["key"] for term in admin.get("log/key", all=True)["keys"]] == keys
    assert all(entry["by"].startswith("keeper") for entry in gate.log.entries("key"))

    assert gate.download("npm", "tiny-pad").status == 200
    assert gate.json("log", "verify", "--key", keys[0])["ok"]
    admin.cli("log", "key", "rotate", "--new-key", machine.root / "next.key", expect=2)
    assert not (machine.root / "next.key").exists()


def test_an_export_from_afar_is_the_same_as_one_from_the_data_folder(registry, gate, machine):
    registry.npm("tiny-pad", {"1.0.0": days_ago(400)})
    auditor, far, near = gate.admin("auditor"), machine.root / "far", machine.root / "near"
    for grow in (lambda: gate.download("npm", "tiny-pad"), gate.sandbox.close):
        grow()
        written = auditor.json("log", "export", far, "--records")
        assert written["records_written"]
        assert written == gate.json("log", "export", near, "--records")
        assert files_in(far) == files_in(near)
    assert auditor.json("log", "export", far)["tiles_written"] == 0
    assert gate.json("log", "verify", far, "--key", auditor.get("log/key")["key"])["ok"]
    assert auditor.json("log", "verify", "--checkpoint", far)["ok"]
    assert auditor.raw.get("/log/records/" + "0" * 64).status == 404

    gate.start_afresh()
    assert "another log" in gate.admin("auditor").cli("log", "export", far, expect=1).stderr
    assert files_in(far) == files_in(near)
