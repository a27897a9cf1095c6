"""The exported log, in the hands of an auditor who has no data folder."""

import base64
import csv
import hashlib
import io
import json
import shutil

import pytest

from fixtures import days_ago
from harness.gate import BINARY
from harness.log import leaf_hash, merkle_root


@pytest.fixture
def auditor(machine):
    yield lambda *words, **options: machine.execute(BINARY, "log", *words, **options)
    assert not (machine.home / ".local/state/sandgate").exists()


@pytest.fixture
def folder(machine):
    return machine.root / "exported"


@pytest.fixture
def key(gate):
    return gate.cli("log", "key").stdout.strip()


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_running_gates_log_is_exported_with_its_records_and_verified_elsewhere(
    registry, gate, auditor, folder, key
):
    registry.npm("tiny-pad", {"1.0.0": days_ago(400), "2.0.0": days_ago(1)})
    gate.download("npm", "tiny-pad", "1.0.0")
    gate.download("npm", "tiny-pad", "2.0.0")
    gate.cli("log", "export", folder)
    gate.cli("log", "export", folder, "--records")
    gate.sandbox.close()
    gate.create_sandbox("again", "--replay", gate.machine.write("sbom.json", json.dumps(gate.sandbox.sbom())))
    assert gate.json("log", "export", folder)["records_written"] == 2
    with gate.log.database() as db:
        named = set(db.execute("SELECT sha256 FROM records JOIN log ON entry LIKE '%' || sha256 || '%'"))
    assert {(path.name,) for path in (folder / "records").iterdir()} == named
    assert (folder / "checkpoint").read_text() == gate.log.checkpoint()
    assert json.loads(auditor("verify", "--from", folder, "--key", key, "--json").stdout)["ok"]

    line, _ = json.loads(auditor("sandboxes", folder, "--key", key, "--json").stdout)
    shown = gate.sandbox.show() | {"deliveries": 1, "refusals": 1}
    assert line == {name: shown[name] for name in line}
    sbom = folder / "records" / line["sbom_sha256"]
    assert json.loads(sbom.read_bytes()) == gate.sandbox.sbom()

    sbom.write_text("{}")
    assert f"records/{sbom.name} was changed" in auditor("verify", folder, "--key", key, expect=1).stderr
    record = gate.log.entries("deliver")[0].record
    (folder / "records" / record).unlink()
    assert f"records/{record} is missing" in auditor("verify", folder, "--key", key, expect=1).stderr


def test_either_key_of_a_rotated_log_verifies_it_and_no_other_does(gate, machine, auditor, folder, key):
    gate.create_sandbox("before")
    saved = machine.write("saved", gate.log.checkpoint())
    new_key = gate.rotate_key()
    gate.cli("log", "export", folder)
    for trusted in (key, new_key):
        auditor("verify", folder, "--key", trusted, "--checkpoint", saved)

    gate.create_sandbox("after")
    saved.write_text(gate.log.checkpoint())
    assert "ends after" in auditor("verify", folder, "--key", key, "--checkpoint", saved, expect=1).stderr
    assert "--key" in auditor("verify", folder, expect=2).stderr
    assert "no exported log" in auditor("verify", machine.project, "--key", key, expect=2).stderr

    other = ("--data", machine.root / "other")
    other_key = auditor("key", *other).stdout.strip()
    before = contents(folder)
    assert "another log" in auditor("export", folder, *other, expect=1).stderr
    assert contents(folder) == before
    for command in ("verify", "sandboxes"):
        refused = auditor(command, folder, "--key", other_key, expect=1)
        assert "checkpoint" in refused.stderr
        assert not refused.stdout


def test_an_auditor_lists_a_period_and_draws_a_sample_that_anyone_can_repeat(gate, auditor, folder, key):
    ids = [f"job-{number}" for number in range(6)]
    for name in ids:
        gate.create_sandbox(name, "--owner", '=1+1,"x"', "--label", f"last={name == ids[-1]}")
    (gate.data / "log.key").unlink()
    gate.cli("log", "export", folder)
    assert gate.json("log", "sandboxes") == json.loads(auditor("sandboxes", folder, "--json").stdout)
    shutil.rmtree(gate.data)

    def listed(*words):
        return [line["id"] for line in json.loads(auditor("sandboxes", folder, "--json", *words).stdout)]

    rows = list(csv.DictReader(io.StringIO(auditor("sandboxes", folder, "--key", key, "--csv").stdout)))
    assert [(row["id"], row["owner"]) for row in rows] == [(name, '\'=1+1,"x"') for name in ids]
    assert listed("--since", rows[0]["created_at"][:10], "--until", rows[-1]["created_at"][:10]) == ids
    assert listed("--until", "2d") == listed("--since", "2999-01-01") == []
    assert listed("--label", "last=True") == ids[-1:]

    drawn = auditor("sandboxes", folder, "--sample", "2")
    assert "signature was not checked" in drawn.stderr
    seed = drawn.stderr.split("drew 2 of 6 with --seed ")[1].strip()
    expected = sorted(sorted(ids, key=lambda name: hashlib.sha256(f"{seed} {name}".encode()).digest())[:2])
    assert [line.split()[0] for line in drawn.stdout.splitlines()[1:]] == expected
    assert listed("--sample", "2", "--seed", seed) == expected
    for wrong in (("--sample", "0"), ("--seed", "x"), ("--since", "1d", "--until", "2d"), ("--label", "x")):
        auditor("sandboxes", folder, *wrong, expect=2)


def test_a_proof_is_given_for_any_size_up_to_the_head(gate, machine):
    gate.create_sandbox("box").close()
    leaves = gate.log.leaves()
    hashes = [base64.b64encode(leaf_hash(leaf)).decode() for leaf in leaves]
    assert gate.json("log", "proof", "0", "--size", "2") == {
        "index": 0,
        "leaf": hashes[0],
        "size": 2,
        "root": base64.b64encode(merkle_root(leaves[:2])).decode(),
        "hashes": hashes[1:2],
    }
    assert gate.cli("log", "proof", "--from", "2").stdout == f"old 2\n{hashes[2]}\n\n{gate.log.checkpoint()}"
    for wrong in ((), ("3",), ("x",), ("0", "--size", "4"), ("--from", "4"), ("0", "--from", "1")):
        gate.cli("log", "proof", *wrong, expect=2)
    fork = machine.write("fork", gate.log.checkpoint().replace("\n3\n", "\n2\n"))
    assert "are not those" in gate.cli("log", "proof", "--from", fork, expect=1).stderr


def test_the_index_of_a_proof_may_be_an_option(gate):
    gate.create_sandbox("first")
    assert gate.cli("log", "proof", "--index", "0").stdout == gate.cli("log", "proof", "0").stdout
