"""Go's sumdb packages check the checkpoint, the tiles and the proofs. The program is tests/tlog."""

import os
import shutil
import subprocess

import pytest

from harness.machine import REPOSITORY, missing_tool
from harness.padding import pad_log


@pytest.fixture
def tlog(gate, machine):
    if not shutil.which("go"):
        missing_tool("Go is not installed; scripts/install-clients installs it")
    program = machine.root / "tlog"
    built = subprocess.run(
        ["go", "build", "-buildvcs=false", "-o", program],
        cwd=REPOSITORY / "tests/tlog",
        env=os.environ | {"GOPROXY": "off"},
        capture_output=True,
        text=True,
        check=False,
    )
    if built.returncode:
        missing_tool(f"tests/tlog did not build; scripts/install-clients fetches its module: {built.stderr}")
    key = gate.cli("log", "key").stdout.strip()
    return lambda *words, **options: machine.execute(program, key, *words, **options)


def with_other_first_hash(proof, header_lines):
    lines = proof.split("\n")
    lines[header_lines] = "A" * 43 + "="
    return "\n".join(lines)


def test_go_verifies_three_levels_of_tiles_and_both_proofs_and_rejects_damaged_ones(gate, machine, tlog):
    gate.create_sandbox("first")
    small = machine.write("small", gate.log.checkpoint())
    leaves = pad_log(gate, 65_535)
    unhashed = machine.write("proof", gate.cli("log", "proof", "300").stdout)
    assert tlog("inclusion", unhashed, leaves[300].decode()).stdout == "65535\n"

    large = machine.write("large", gate.log.checkpoint())
    gate.create_sandbox("last").close()
    with gate.log.database() as db:
        assert db.execute("SELECT count(*) FROM tree_hashes").fetchone() == (256 + 1,)
    folder = machine.root / "exported"
    gate.cli("log", "export", folder)
    assert tlog("tiles", folder).stdout == "65538\n"

    for index in (0, 255, 256, 65_534):
        proof = machine.write("proof", gate.cli("log", "proof", index).stdout)
        assert tlog("inclusion", proof, leaves[index].decode()).stdout == "65538\n"
    tlog("inclusion", proof, leaves[0].decode(), expect=1)
    proof.write_text(with_other_first_hash(proof.read_text(), 2))
    tlog("inclusion", proof, leaves[index].decode(), expect=1)
    proof.write_text(gate.cli("log", "proof", "256", "--size", large).stdout)
    assert tlog("inclusion", proof, leaves[256].decode()).stdout == "65535\n"

    for old in (small, large):
        proof.write_text(gate.cli("log", "proof", "--from", old).stdout)
        assert tlog("consistency", proof, old).stdout == "65538\n"
    proof.write_text(with_other_first_hash(proof.read_text(), 1))
    tlog("consistency", proof, large, expect=1)

    for name, fault in {
        "checkpoint": "signature",
        "tile/1/000": "tile/8/1/000",
        "tile/entries/007": "root",
    }.items():
        good = (folder / name).read_bytes()
        (folder / name).write_bytes(good[:30] + bytes([good[30] ^ 1]) + good[31:])
        assert fault in tlog("tiles", folder, expect=1).stderr
        (folder / name).write_bytes(good)
