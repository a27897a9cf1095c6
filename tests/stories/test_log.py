"""An auditor can check the log without trusting the gate, and any edit shows."""

import base64
import hashlib
import json
import shutil
import stat

import pytest
from jsonschema import Draft7Validator

from fixtures import days_ago
from harness.gate import Gate
from harness.log import leaf_hash, merkle_root, moment
from harness.machine import REPOSITORY, Machine

ED25519_SPKI_PREFIX = bytes.fromhex("302a300506032b6570032100")


@pytest.fixture
def history(registry, gate):
    """A stopped gate whose log has entries of several kinds. Gives their indexes."""
    registry.npm("tiny-pad")
    registry.pypi("tiny-pad")
    gate.download("npm", "tiny-pad")
    gate.download("pypi", "tiny-pad")
    gate.listing("npm", "missing")
    gate.sandbox.close()
    gate.stop()
    return [entry.index for entry in gate.log.verified()]


def edit_entry(db, index, *, rehash):
    (entry,) = db.execute("SELECT CAST(entry AS BLOB) FROM log WHERE idx = ?", [index]).fetchone()
    (kind,) = db.execute("SELECT typeof(entry) FROM log WHERE idx = ?", [index]).fetchone()
    forged = entry.replace(b'"time":"2', b'"time":"1')
    assert forged != entry
    db.execute(f"UPDATE log SET entry = CAST(? AS {kind}) WHERE idx = ?", [forged, index])
    if rehash:
        db.execute("UPDATE log SET leaf = ? WHERE idx = ?", [leaf_hash(forged), index])


def swap_with_next(db, index):
    spare = 1_000_000
    for old, new in ((index, spare), (index + 1, index), (spare, index + 1)):
        db.execute("UPDATE log SET idx = ? WHERE idx = ?", [new, old])


TAMPERINGS = {
    "change": lambda db, index: edit_entry(db, index, rehash=False),
    "change-and-rehash": lambda db, index: edit_entry(db, index, rehash=True),
    "remove": lambda db, index: db.execute("DELETE FROM log WHERE idx = ?", [index]),
    "reorder": lambda db, index: swap_with_next(db, max(index - 1, 0)),
}


def restore(gate, copy):
    shutil.rmtree(gate.data)
    shutil.copytree(copy, gate.data)


def test_a_delivery_names_the_file_and_the_policy_that_allowed_it(gate, ecosystem, publish):
    file = publish("tiny-pad")["1.0.0"]
    gate.download(ecosystem, "tiny-pad")
    (entry,) = gate.log.verified("deliver")
    assert (entry.sandbox, entry.package) == ("story", f"pkg:{ecosystem}/tiny-pad@1.0.0")
    assert (entry.file, entry.sha256, entry.size) == (
        file.path.split("/")[-1],
        file.sha256,
        len(file.content),
    )
    assert len(bytes.fromhex(entry.record)) == 32
    assert entry.policy in [
        policy.policy for policy in gate.log.entries("policy") if policy.index < entry.index
    ]


def test_entries_are_numbered_without_gaps(gate, history):
    assert history == list(range(len(history)))
    assert all(entry.v == 1 and moment(entry.time) for entry in gate.log.entries())
    kinds = ["open", "deliver", "deliver", "refuse", "sbom", "close"]
    assert [(entry.seq, entry.kind) for entry in gate.sandbox.entries()] == list(enumerate(kinds, 1))


def test_a_changed_policy_is_logged_and_an_unchanged_one_is_not(gate):
    for age in ("5d", "5d", "6d"):
        gate.use_profile(min_version_age=age)
        gate.get("/npm/missing")
    digests = [entry.policy for entry in gate.log.entries("policy") if entry.profile == "story"]
    assert len(digests) == len(set(digests)) == 2


@pytest.mark.usefixtures("history")
def test_show_can_keep_to_one_sandbox(gate):
    gate.create_sandbox("other")
    shown = gate.cli("log", "show", "--sandbox", "other", "--json").stdout
    assert [json.loads(line)["kind"] for line in shown.splitlines()] == ["open"]
    assert "tiny-pad" in gate.cli("log", "show", "--sandbox", "story").stdout


def test_the_root_is_what_anyone_computes_from_the_entries(gate):
    for n in range(18):
        gate.get(f"/npm/missing-{n}")
        leaves = gate.log.leaves()
        assert gate.log.head() == (len(leaves), merkle_root(leaves))


@pytest.mark.usefixtures("history")
def test_a_checkpoint_is_a_signed_note_that_openssl_accepts(gate, machine):
    name, key_id, encoded = gate.cli("log", "key").stdout.strip().split("+", 2)
    key = base64.b64decode(encoded)
    text, _, signature_line = gate.log.checkpoint().rpartition("\n\n")
    dash, signer, signed = signature_line.split()
    signature = base64.b64decode(signed)
    assert (dash, signer, text.splitlines()[0]) == ("—", name, name)
    assert key_id == signature[:4].hex() == hashlib.sha256(f"{name}\n".encode() + key).hexdigest()[:8]

    files = {"key": ED25519_SPKI_PREFIX + key[1:], "text": f"{text}\n".encode(), "signature": signature[4:]}
    for file, content in files.items():
        (machine.project / file).write_bytes(content)
    verify = "openssl pkeyutl -verify -pubin -keyform DER -inkey key -rawin -in text -sigfile signature"
    machine.execute(*verify.split())


@pytest.mark.sqlite
@pytest.mark.parametrize("tampering", TAMPERINGS)
def test_tampering_with_any_entry_fails_verification(gate, machine, history, tampering):
    honest = shutil.copytree(gate.data, machine.root / "honest")
    for index in history:
        with gate.log.database() as db:
            TAMPERINGS[tampering](db, index)
        assert gate.cli("log", "verify", expect=None).code == 1, f"entry {index}"
        restore(gate, honest)
    gate.cli("log", "verify")


@pytest.mark.usefixtures("history")
def test_moving_an_entry_to_another_sandbox_fails_verification(gate):
    gate.create_sandbox("other")
    with gate.log.database() as db:
        db.execute("UPDATE log SET sandbox = 'other' WHERE kind = 'deliver'")
    gate.cli("log", "verify", expect=1)


def test_cutting_off_the_tail_fails_against_a_saved_checkpoint(gate, machine, history):
    saved = machine.write("saved.note", gate.log.checkpoint())
    with gate.log.database() as db:
        db.execute("DELETE FROM log WHERE idx >= ?", [history[-2]])
    (gate.data / "anchor.json").unlink()
    gate.cli("log", "verify", "--checkpoint", saved, expect=1)


@pytest.mark.sqlite
def test_a_data_folder_rolled_back_whole_fails_only_against_a_saved_checkpoint(gate, machine):
    gate.create_sandbox("first")
    earlier = shutil.copytree(gate.data, machine.root / "earlier")
    gate.create_sandbox("forgotten")
    saved = machine.write("saved.note", gate.log.checkpoint())
    restore(gate, earlier)
    gate.cli("log", "verify")
    gate.cli("log", "verify", "--checkpoint", saved, expect=1)
    for name in ("regrown", "further"):
        gate.create_sandbox(name)
        gate.cli("log", "verify", "--checkpoint", saved, expect=1)


@pytest.mark.sqlite
def test_a_database_rolled_back_alone_is_caught_by_the_head_kept_beside_it(gate, machine):
    gate.create_sandbox("first")
    earlier = shutil.copytree(gate.data, machine.root / "earlier")
    gate.create_sandbox("forgotten")
    shutil.copy(gate.data / "anchor.json", earlier)
    restore(gate, earlier)
    gate.cli("log", "verify", expect=1)


def test_a_log_that_has_only_grown_agrees_with_a_saved_checkpoint(gate, machine):
    gate.create_sandbox()
    saved = machine.write("saved.note", gate.log.checkpoint())
    gate.create_sandbox().close()
    gate.cli("log", "verify", "--checkpoint", saved)


@pytest.mark.usefixtures("history")
def test_a_saved_checkpoint_needs_its_signature(gate, machine):
    origin, _, _, *signature = gate.log.checkpoint().split("\n")
    true_root = base64.b64encode(merkle_root(gate.log.leaves()[:2])).decode()
    forged = machine.write("forged.note", "\n".join([origin, "2", true_root, *signature]))
    gate.cli("log", "verify", "--checkpoint", forged, expect=1)


@pytest.mark.usefixtures("history")
def test_verification_trusts_only_the_keys_that_it_is_given(registry, gate, machine):
    other = Gate(Machine(machine.folder("other"), registry.origin), registry)
    other.create_sandbox()
    own, foreign = (each.cli("log", "key").stdout.strip() for each in (gate, other))
    gate.cli("log", "verify", "--key", foreign, expect=1)
    gate.cli("log", "verify", "--key", foreign, "--key", own)


def test_an_auditor_needs_no_signing_key(gate):
    gate.create_sandbox()
    key = gate.cli("log", "key").stdout.strip()
    (gate.data / "log.key").unlink()
    gate.cli("log", "verify", "--key", key)


def test_the_signing_key_is_private(gate):
    gate.create_sandbox()
    assert stat.S_IMODE((gate.data / "log.key").stat().st_mode) == 0o600


def test_the_signing_key_can_live_apart_from_the_data(gate, machine):
    key = machine.folder("keys") / "signing.key"
    gate.configure(log_key=key)
    gate.create_sandbox()
    assert stat.S_IMODE(key.stat().st_mode) == 0o600
    assert not (gate.data / "log.key").exists()
    assert gate.log.verified("open")


def test_a_lost_signing_key_is_not_quietly_replaced(gate):
    gate.create_sandbox()
    (gate.data / "log.key").unlink()
    result = gate.cli("sandbox", "create", expect=None)
    assert result.code in (2, 3)
    assert "key" in result.stderr


def test_every_kind_of_entry_fits_the_published_schema(registry, gate):
    schema = json.loads((REPOSITORY / "sbom/log-entry.schema.json").read_bytes())
    registry.npm("tiny-pad", {"1.0.0": days_ago(400), "2.0.0": days_ago(1)}, hashes="none")
    gate.listing("npm", "tiny-pad")
    for version in ("1.0.0", "2.0.0"):
        gate.download("npm", "tiny-pad", version)
    registry.npm("app", dependencies={"tiny-pad": "^2"})
    gate.download("npm", "app")
    gate.create_sandbox("--profile", "audit").download("npm", "tiny-pad", "2.0.0")
    gate.cli("cache", "baseline")
    gate.cli("sandbox", "update", "story", "--owner", "ci", "--new-token")
    gate.sandbox.close()
    entries = gate.log.verified()
    for entry in entries:
        Draft7Validator(schema | {"additionalProperties": False}).validate(dict(entry))
    assert len({entry.kind for entry in entries}) == 9
    assert any("path" in entry and "waiver" in entry for entry in entries)


def replace_database(folder, source):
    for path in folder.glob("sandgate.db*"):
        path.unlink()
    for path in source.glob("sandgate.db*"):
        shutil.copy(path, folder)


@pytest.mark.sqlite
def test_a_longer_fork_is_not_signed_on(registry, gate, tmp_path):
    registry.npm("tiny-pad")
    gate.create_sandbox()
    original, fork = gate.data, shutil.copytree(gate.data, tmp_path / "fork")
    gate.download("npm", "tiny-pad")
    gate.stop()
    size, _ = gate.log.head()
    gate.data = fork
    for _ in range(size):
        gate.create_sandbox()
    gate.data = original
    replace_database(original, fork)
    for command in ("log checkpoint", "sandbox create", "log verify"):
        gate.cli(*command.split(), expect=1)


@pytest.mark.sqlite
def test_a_database_replaced_under_a_running_gate_stops_deliveries(registry, gate, tmp_path):
    registry.npm("tiny-pad")
    gate.download("npm", "tiny-pad")
    replace_database(gate.data, shutil.copytree(gate.data, tmp_path / "backup"))
    assert gate.download("npm", "tiny-pad").outcome == (503, None)


def test_a_delivery_filed_under_another_kind_is_not_left_out_of_a_seal(registry, gate):
    registry.npm("tiny-pad")
    gate.download("npm", "tiny-pad")
    with gate.log.database() as db:
        db.execute("UPDATE log SET kind = 'other' WHERE kind = 'deliver'")
    assert "another sandbox, kind or number" in gate.cli("sandbox", "close", "story", expect=1).stderr


def test_an_sbom_sealed_over_an_entry_that_was_changed_meanwhile_fails(registry, gate):
    registry.npm("tiny-pad")
    gate.download("npm", "tiny-pad")
    gate.stop()
    honest = gate.log.leaves()[-1]
    gate.cli("log", "checkpoint")

    def put(entry):
        with gate.log.database() as db:
            db.execute(
                "UPDATE log SET entry = ?, leaf = ? WHERE kind = 'deliver'",
                [entry.decode(), leaf_hash(entry)],
            )

    put(honest.replace(b"pkg:npm/tiny-pad", b"pkg:npm/harmless"))
    gate.sandbox.close()
    put(honest)
    assert "its SBOM is not the one" in gate.cli("log", "verify", expect=1).stderr


SANDBOX_EDITS = ["closed = 0", "profile = 'audit'", "entries = 1", "owner = 'x'", "expires = 1", "sbom = ''"]
SANDBOX_EDITS += ['labels = \'{"a":"b"}\'', "as_of = 1", "replay = 'x'"]
STORE_EDITS = {
    f"UPDATE sandboxes SET {edit} WHERE id = 'story'": "sandbox story" for edit in SANDBOX_EDITS
} | {
    "UPDATE sandboxes SET owner = 'first' WHERE id = 'other'": "sandbox other",
    "UPDATE sandboxes SET closed = 1 WHERE id = 'other'": "sandbox other",
    "UPDATE sandboxes SET id = 'renamed' WHERE id = 'other'": "sandbox renamed",
    "DELETE FROM sandboxes WHERE id = 'other'": "a sandbox of the log is missing",
    "UPDATE records SET body = body || ' ' WHERE sha256 IN (SELECT sbom FROM sandboxes)": "was changed",
    "DELETE FROM records WHERE sha256 IN (SELECT sbom FROM sandboxes)": "is missing",
    "DELETE FROM records WHERE sha256 IN (SELECT record FROM pins)": "is missing",
    "INSERT INTO records VALUES ('named by no entry', '')": "was changed",
}


@pytest.mark.sqlite
def test_what_is_stored_otherwise_than_logged_fails(gate, machine, history):
    gate.create_sandbox("other")
    for owner in ("first", "second"):
        gate.cli("sandbox", "update", "other", "--owner", owner)
    assert gate.json("log", "verify")["sboms_rendered"]
    honest = shutil.copytree(gate.data, machine.root / "honest")
    for edit, message in STORE_EDITS.items():
        with gate.log.database() as db:
            db.execute(edit)
        assert message in gate.cli("log", "verify", expect=1).stderr, edit
        restore(gate, honest)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_checkpoint_that_was_pasted_and_saved_again_still_verifies(gate, machine, history, encoding):
    saved = machine.root / "saved.txt"
    saved.write_bytes((gate.log.checkpoint().replace("\n", "  \r\n") + " \r\n").encode(encoding))
    assert f"{len(history)} entries" in gate.cli("log", "verify", "--checkpoint", saved).stdout


@pytest.mark.parametrize("column", ["created", "closed"])
def test_a_sandbox_that_is_backdated_in_the_database_does_not_verify(gate, column):
    gate.create_sandbox("hidden").close()
    with gate.log.database() as db:
        db.execute(f"UPDATE sandboxes SET {column} = 1000")
    assert "sandbox hidden" in gate.cli("log", "verify", expect=1).stderr
