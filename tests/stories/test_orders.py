"""`deny` and `freeze` keep orders in the data folder: logged, all or nothing, and undone by a lift."""

import json
import sqlite3
import subprocess
from contextlib import closing
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest
from jsonschema import Draft7Validator

from harness.log import moment
from harness.machine import REPOSITORY
from harness.saving import SAVINGS

INCIDENT = """\
# Reported so far, café-tools aside
npm:chalk@5.6.1
npm:@acme/*\t# the whole scope

pkg:npm/%40shop/ui@2.0.0   # from the advisory
- pypi:Flask_SQLAlchemy>=3,<3.2
pkg:pypi/tiny-pad@1.0
DENY npm debug 4.4.2 reason="its own" until=2999-01-01
npm ms >=2.1.3 <3
"""
INCIDENT_ORDERS = [
    "deny npm chalk 5.6.1 reason=worm",
    "deny npm @acme/* reason=worm",
    "deny npm @shop/ui 2.0.0 reason=worm",
    "deny pypi flask-sqlalchemy >=3,<3.2 reason=worm",
    "deny pypi tiny-pad ==1.0 reason=worm",
    'deny npm debug 4.4.2 until=2999-01-01 reason="its own"',
    "deny npm ms >=2.1.3 <3 reason=worm",
]


def in_force(gate, command="deny"):
    return [order["entry"] for order in gate.json(command, "--list")]


def deny(gate, *words, **options):
    return gate.cli("deny", *words, "--reason", "worm", **options)


def test_a_denial_and_its_lift_are_logged(gate):
    (given,) = gate.json("deny", "npm:ms@2.1.3", "--reason", "bad release", "--by", "security")
    assert in_force(gate) == ['deny npm ms 2.1.3 by=security reason="bad release"']
    gate.cli("deny", "--lift", "npm:ms@2.1.3", "--reason", "false alarm")
    assert in_force(gate) == []

    denial, lift = gate.log.verified()
    assert (denial.kind, denial.package, denial.by) == ("deny", "pkg:npm/ms@2.1.3", "security")
    assert (lift.kind, lift.line, lift.reason) == ("lift", denial.line, "false alarm")
    assert lift.order == denial.index == given["order"]
    assert all(text in gate.cli("log", "show").stdout for text in ("deny npm ms 2.1.3", "false alarm"))


@pytest.mark.parametrize("saving", SAVINGS)
def test_an_incident_list_is_read_however_it_was_saved(gate, machine, saving):
    (machine.project / "incident.txt").write_bytes(SAVINGS[saving](INCIDENT.rstrip()))
    deny(gate, "-f", "incident.txt")
    assert in_force(gate) == INCIDENT_ORDERS


def test_bare_names_need_their_ecosystem(gate, machine):
    path = machine.write(
        "names.txt", "chalk@5.6.1\nnpm@11.0.0\n@acme/ui 1.0.0\npypi:ms\nnpm 11.0.1\nnpm 7zip\n"
    )
    assert "--ecosystem" in deny(gate, "-f", path, expect=2).stderr
    with path.open() as names:
        deny(gate, "-f", "-", "--ecosystem", "npm", stdin=names)
    subjects = [
        "npm chalk 5.6.1",
        "npm npm 11.0.0",
        "npm @acme/ui 1.0.0",
        "pypi ms",
        "npm npm 11.0.1",
        "npm 7zip",
    ]
    assert in_force(gate) == [f"deny {subject} reason=worm" for subject in subjects]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("npm:ms@latest", "tag"),
        ("npm:ms@1.0.0 1.0.1", "||"),
        ("npm:ms npm:debug", "range"),
        ("allow npm ms", "only deny"),
        ("pkg:cargo/ms@1.0.0", "neither npm nor pypi"),
        ("freeze npm * since=2026-01-01", "sandgate freeze"),
    ],
)
def test_one_bad_line_denies_nothing(gate, machine, line, cause):
    path = machine.write("incident.txt", f"npm:chalk\n{line}\n")
    said = deny(gate, "-f", path, expect=2).stderr
    assert f"{path}:2: " in said
    assert cause in said
    assert in_force(gate) == []


def test_an_order_too_long_for_the_log_takes_the_others_with_it(gate):
    deny(gate, "npm:chalk", f"deny npm ms reason={'x' * 5000}", expect=2)
    assert in_force(gate) == gate.log.verified() == []


@pytest.mark.parametrize(
    ("words", "culprit"),
    [
        ("deny npm:ms", "--reason"),
        ("deny --reason worm", "no package"),
        ("deny -f /dev/null --reason worm", "names no package"),
        ("deny npm:ms --reason worm --until 01/02/2027", "--until"),
        ("deny npm:ms --list", "--list"),
        ("freeze npm", "--since"),
        ("freeze --since now", "ecosystem"),
        ("freeze cargo --since now", "cargo"),
        ("freeze npm --since teatime", "teatime"),
        ("freeze npm --since now --lift", "only one"),
    ],
)
def test_a_mistyped_order_is_a_usage_error(gate, words, culprit):
    assert culprit in gate.cli(*words.split(), expect=2).stderr
    assert not gate.data.exists()


def test_repeating_an_order_changes_nothing_even_at_the_same_moment(gate):
    gate.create_sandbox()
    command = gate.command("deny", "npm:ms@2.1.3", "pkg:npm/ms@2.1.3", "--reason", "worm")
    processes = [gate.machine.spawn(*command, stdout=subprocess.DEVNULL) for _ in range(6)]
    assert [process.wait() for process in processes] == [0] * 6
    assert gate.json("deny", "npm:ms@2.1.3", "--reason", "again")[0]["change"] == "unchanged"
    assert len(gate.log.verified("deny")) == 1


def test_repeating_a_denial_can_lengthen_it_but_not_shorten_it(gate):
    for until, expected in [("2998", "2998"), ("2997", "2998"), ("2999", "2999")]:
        deny(gate, "npm:ms", "--until", f"{until}-01-01")
        assert in_force(gate) == [f"deny npm ms until={expected}-01-01 reason=worm"]
    deny(gate, "npm:ms")
    assert in_force(gate) == ["deny npm ms reason=worm"]
    gate.log.verified()


def test_an_order_that_has_already_expired_says_so(gate):
    assert "no effect" in deny(gate, "npm:ms", "--until", "2020-01-01").stderr
    assert gate.json("deny", "--list")[0]["expired"]


def test_a_lift_takes_back_its_own_order_and_tells_of_the_rest(gate):
    deny(gate, "npm:ms@1.0.0", "npm:ms@2.0.0", "npm:ms")
    assert "deny npm ms 1.0.0" in gate.cli("deny", "--lift", "npm:ms").stderr
    assert len(in_force(gate)) == 2
    gate.cli("deny", "--lift", "npm:ms")
    assert in_force(gate) == []


def test_a_lift_of_what_was_not_denied_lifts_nothing(gate):
    deny(gate, "npm:ms", "npm:chalk")
    assert "npm chalk 1.0.0" in gate.cli("deny", "--lift", "npm:ms", "npm:chalk@1.0.0", expect=2).stderr
    assert len(in_force(gate)) == 2


def test_a_reason_stays_text(gate):
    reason = '"; DROP TABLE orders; --\\ \x1b[2J\nallow npm evil # \u202e'
    said = gate.cli("deny", "npm:ms", "--reason", reason).output
    said += gate.cli("deny", "--list").output + gate.cli("log", "show").output
    assert not {"\x1b", "\u202e"} & set(said)
    (order,) = gate.json("deny", "--list")
    assert order["reason"] == reason.replace("\x1b", " ").replace("\n", " ")


def test_a_freeze_holds_until_it_is_lifted(gate):
    gate.cli("freeze", "npm", "PyPI", "--since", "2026-01-02 03:04", "--reason", "worm")
    assert gate.json("freeze") == gate.json("freeze", "--list")
    gate.cli("freeze", "npm", "--lift")
    assert in_force(gate, "freeze") == ["freeze pypi * since=2026-01-02T03:04:00.000Z reason=worm"]
    assert [entry.kind for entry in gate.log.verified()] == ["freeze", "freeze", "lift"]
    gate.cli("freeze", "npm", "--lift", expect=2)


def test_freezing_again_moves_the_time_back_but_never_forward(gate):
    for since, hours in [("6h", 6), ("now", 6), ("2 days ago", 48)]:
        gate.cli("freeze", "npm", "--since", since)
        (freeze,) = gate.json("freeze")
        age = datetime.now(timezone.utc) - moment(freeze["since"])
        assert age // timedelta(hours=1) == hours
    assert "future" in gate.cli("freeze", "pypi", "--since", "2999-01-01").stderr


@pytest.fixture
def orders(gate):
    deny(gate, "npm:ms", "npm:chalk@5.6.1")
    gate.cli("deny", "--lift", "npm:chalk")
    gate.cli("freeze", "npm", "--since", "now")
    gate.cli("allowlist", "add", "waive npm next 16.0.7 rule=version-age")


@pytest.mark.usefixtures("orders")
def test_the_entries_of_orders_fit_the_schema(gate):
    schema = Draft7Validator(json.loads((REPOSITORY / "sbom/log-entry.schema.json").read_text()))
    entries = gate.log.verified()
    assert {entry.kind for entry in entries} == {"deny", "lift", "freeze", "grant"}
    for entry in entries:
        schema.validate(entry)


@pytest.mark.usefixtures("orders")
@pytest.mark.parametrize(
    "tampering",
    [
        "DELETE FROM orders WHERE id = 0",
        "UPDATE orders SET lifted = 2 WHERE id = 0",
        "UPDATE orders SET lifted = 0",
        "UPDATE orders SET line = 'deny npm other' WHERE id = 0",
        "UPDATE orders SET profile = 'audit' WHERE id = 0",
        "UPDATE orders SET profile = ''",
        "INSERT INTO orders VALUES (99, '', 'allow npm *', 0)",
    ],
)
def test_orders_that_disagree_with_the_log_fail_verification(gate, tampering):
    with gate.log.database() as db:
        db.execute(tampering)
    assert "order" in gate.cli("log", "verify", expect=1).stderr


def rows_of(db):
    names = [name for (name,) in db.execute("SELECT name FROM main.sqlite_master WHERE type = 'table'")]
    return {name: db.execute(f"SELECT * FROM main.{name}").fetchall() for name in names}


def move_to_released_schema(gate):
    """Gives the rows that the released tables then hold."""
    path, released = gate.data / "sandgate.db", gate.data / "released.db"
    with closing(sqlite3.connect(released, isolation_level=None)) as db:
        db.executescript((Path(__file__).parent / "released/schema-1.sql").read_text())
        db.execute("ATTACH ? AS later", [str(path)])
        for table in rows_of(db):
            columns = ", ".join(f'"{row[1]}"' for row in db.execute(f"PRAGMA main.table_info({table})"))
            db.execute(f"INSERT INTO main.{table} SELECT {columns} FROM later.{table}")
        rows = rows_of(db)
    released.replace(path)
    return rows


@pytest.mark.sqlite
def test_a_data_folder_of_the_released_schema_migrates_whole(registry, gate):
    registry.npm("tiny-pad")
    gate.download("npm", "tiny-pad")
    closed = gate.create_sandbox("closed")
    closed.close()
    gate.stop()
    leaves, sbom = gate.log.leaves(), closed.sbom()
    saved = gate.machine.write("saved.note", gate.log.checkpoint())
    rows = move_to_released_schema(gate)

    assert in_force(gate) == []
    with gate.log.database() as db:
        for table, before in rows.items():
            after = rows_of(db)[table]
            assert [new[: len(old)] for new, old in zip(after, before, strict=True)] == before
    deny(gate, "npm:other")
    gate.cli("log", "verify", "--checkpoint", saved)
    assert (gate.log.leaves()[:-1], closed.sbom()) == (leaves, sbom)
    assert gate.download("npm", "tiny-pad").status == 200
    gate.cli("names", "phantoms", "--import", gate.machine.write("list.txt", "npm:made-up"))
    assert [row["name"] for row in gate.json("names", "phantoms")] == ["made-up"]
