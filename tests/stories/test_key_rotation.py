"""The log's key can be replaced at any time, and the first key still verifies all that follows."""

import json
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest
from jsonschema import Draft7Validator

from harness.machine import REPOSITORY

pytestmark = pytest.mark.sqlite


def current_key(gate):
    return gate.json("log", "key")["key"]


def test_any_key_of_a_log_verifies_it_and_its_saved_checkpoints(gate, machine):
    keys, saved, secrets = [], [], []
    for n, command in enumerate([("log", "rotate"), ("log", "key", "--rotate")]):
        gate.create_sandbox()
        keys.append(current_key(gate))
        saved += ["--checkpoint", machine.write(f"{n}.checkpoint", gate.log.checkpoint())]
        secrets.append((gate.data / "log.key").read_bytes().strip())
        assert gate.cli(*command).stdout.strip() == current_key(gate)
    keys.append(current_key(gate))

    assert len({key.split("+")[0] for key in keys}) == 1
    assert len({key.split("+")[1] for key in keys}) == 3
    for trusted in ([], *(["--key", key] for key in keys)):
        gate.cli("log", "verify", *trusted, *saved)
    assert gate.json("log", "key", "--all")["keys"] == [
        {"key": keys[0], "first_size": 0, "last_size": 1},
        {"key": keys[1], "first_size": 2, "last_size": 3},
        {"key": keys[2], "first_size": 4},
    ]
    assert "retired: signed 2 to 3 entries" in gate.cli("log", "key", "--all").stdout
    assert not any(secret in gate.stored_bytes() for secret in secrets)
    assert stat.S_IMODE((gate.data / "log.key").stat().st_mode) == 0o600
    schema = json.loads((REPOSITORY / "sbom/log-entry.schema.json").read_bytes())
    for entry, old, new in zip(gate.log.entries("key"), keys[:-1], keys[1:], strict=True):
        Draft7Validator(schema | {"additionalProperties": False}).validate(dict(entry))
        assert (entry.old_key, entry.new_key) == (old, new)


def test_a_gate_goes_on_delivering_through_rotations(registry, gate):
    registry.npm("tiny-pad")
    gate.download("npm", "tiny-pad")
    first = current_key(gate)
    with ThreadPoolExecutor(3) as pool:
        rotations = [pool.submit(gate.cli, "log", "rotate") for _ in range(6)]
        while not all(rotation.done() for rotation in rotations):
            assert gate.download("npm", "tiny-pad").status == 200
        assert len({rotation.result().stdout for rotation in rotations}) == 6
    assert gate.download("npm", "tiny-pad").status == 200
    gate.stop()
    gate.cli("log", "verify", "--key", first)
    gate.cli("log", "verify", "--key", current_key(gate))


def test_a_retired_key_signs_nothing_more(gate, machine):
    gate.create_sandbox()
    first, original = current_key(gate), gate.data
    copy = shutil.copytree(original, machine.root / "copy")
    gate.cli("log", "rotate")
    gate.data = copy
    gate.create_sandbox()
    late = machine.write("late.checkpoint", gate.log.checkpoint())
    gate.data = original
    assert (
        "retired at entry 1"
        in gate.cli("log", "verify", "--key", first, "--checkpoint", late, expect=1).stderr
    )
    shutil.copy(copy / "log.key", original)
    assert "was rotated" in gate.cli("sandbox", "create", expect=2).stderr


@pytest.mark.parametrize("committed", [False, True])
def test_a_rotation_that_was_cut_short_leaves_a_log_that_goes_on(gate, machine, committed):
    gate.create_sandbox()
    first = current_key(gate)
    before = shutil.copytree(gate.data, machine.root / "before")
    second = gate.json("log", "rotate")["key"]
    shutil.copy(gate.data / "log.key", before / "log.key.next")
    if committed:
        shutil.copy(gate.data / "sandgate.db", before)
    gate.data = before

    gate.cli("log", "verify")
    gate.create_sandbox()
    assert current_key(gate) == (second if committed else first)
    assert (gate.data / "log.key.next").exists() != committed
    gate.cli("log", "rotate")
    assert not (gate.data / "log.key.next").exists()
    gate.cli("log", "verify", "--key", first)


def test_a_key_that_cannot_be_replaced_is_followed_by_one_elsewhere(registry, gate, machine):
    registry.npm("tiny-pad")
    key, new_key = machine.folder("keys") / "log.key", machine.root / "new.key"
    gate.configure(log_key=key)
    gate.download("npm", "tiny-pad")
    first = current_key(gate)
    (key.parent / "log.key.next/in-the-way").mkdir(parents=True)  # A mode would not stop root.
    assert "use --new-key FILE" in gate.cli("log", "rotate", expect=2).stderr
    assert "signed this log before" in gate.cli("log", "rotate", "--new-key", key, expect=2).stderr
    assert current_key(gate) == first

    assert "still holds a retired key" in gate.cli("log", "rotate", "--new-key", new_key).stderr
    assert gate.download("npm", "tiny-pad").status == 200
    gate.create_sandbox()
    new_key.replace(key)
    gate.create_sandbox()
    assert current_key(gate) != first
    gate.cli("log", "verify", "--key", first)


def test_a_linked_key_is_replaced_where_it_lies_and_keeps_its_mode(gate, machine):
    gate.create_sandbox()
    link = gate.data / "log.key"
    key = link.replace(machine.root / "real.key")
    link.symlink_to(key)
    key.chmod(0o440)
    old = key.read_bytes()
    gate.cli("log", "rotate")
    assert link.is_symlink()
    assert key.read_bytes() != old
    assert stat.S_IMODE(key.stat().st_mode) == 0o440
