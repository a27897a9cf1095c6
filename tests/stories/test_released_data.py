"""What an earlier release wrote into a data folder still opens and verifies."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

RELEASED = Path(__file__).parent / "released/schema-3"


def test_a_sealed_sbom_verifies_and_comes_back_byte_for_byte(gate):
    gate.data.mkdir(mode=0o700)
    shutil.copy(RELEASED / "anchor.json", gate.data)
    with closing(sqlite3.connect(gate.data / "sandgate.db")) as db:
        db.executescript((RELEASED / "database.sql").read_text())
    key = (RELEASED / "verifier-key.txt").read_text().strip()
    assert "8 entries are as they were signed" in gate.cli("log", "verify", "--key", key).stdout
    assert gate.cli("sbom", "story").stdout == (RELEASED / "sbom.json").read_text()

    evidence = gate.machine.root / "evidence.json"
    gate.cli("sbom", "story", "--evidence", evidence)
    assert (
        gate.cli("verify", evidence, "--key", key, "-o", "-").stdout == (RELEASED / "sbom.json").read_text()
    )
