"""What an earlier release wrote into a data folder still opens and verifies."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

pytestmark = pytest.mark.sqlite
RELEASED = Path(__file__).parent / "released/schema-3"


def test_a_sealed_sbom_verifies_and_comes_back_byte_for_byte(gate):
    gate.data.mkdir(mode=0o700)
    shutil.copy(RELEASED / "anchor.json", gate.data)
    with closing(sqlite3.connect(gate.data / "sandgate.db")) as db:
        db.executescript((RELEASED / "database.sql").read_text())
    key = (RELEASED / "verifier-key.txt").read_text().strip()
    assert "8 entries are as they were signed" in gate.cli("log", "verify", "--key", key).stdout
    assert gate.cli("sbom", "story").stdout == (RELEASED / "sbom.json").read_text()
    spdx = json.loads(gate.cli("sbom", "story", "--format", "spdx").stdout)
    files = [package for package in spdx["packages"] if "checksums" in package]
    assert len(files) == len(json.loads((RELEASED / "sbom.json").read_text())["components"])
    assert {package["sourceInfo"] for package in files} == {"NOASSERTION"}
    for package in files:
        said = {annotation["comment"] for annotation in package["annotations"]}
        assert {"sandgate:unknown=install-code", "sandgate:unknown=bundled"} <= said
    assert "2 files that it never searched for bundled copies" in gate.cli("who", "npm:other").stderr
    assert gate.json("who", "npm:other")["unsearched_files"] == 2

    evidence = gate.machine.root / "evidence.json"
    gate.cli("sbom", "story", "--evidence", evidence)
    assert (
        gate.cli("verify", evidence, "--key", key, "-o", "-").stdout == (RELEASED / "sbom.json").read_text()
    )
