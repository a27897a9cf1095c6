"""`names phantoms` imports, exports and forgets: logged, all or nothing, and harmless to repeat."""

import json
from datetime import datetime, timedelta, timezone

import pytest
from jsonschema import Draft7Validator

from fixtures import days_ago
from harness.log import moment
from harness.machine import REPOSITORY
from harness.saving import SAVINGS

TYPED = """\
# From the café's agents
npm:made-up 2024-03-01T10:20:30.900Z
pkg:npm/%40shop/made-up@2.0.0\t2024-03-02   # a purl

- pypi:Made_Up>=3,<4 2024-03-03 14:00 +02:00
"npm:Made-Up","2024-03-04T00:00:00Z"
npm made-up; 2024-06-01
"""
EXPORTED = [
    "npm:@shop/made-up 2024-03-02T00:00:00Z",
    "npm:Made-Up 2024-03-04T00:00:00Z",
    "npm:made-up 2024-03-01T10:20:30Z",
    "pypi:made-up 2024-03-03T12:00:00Z",
]


def phantoms(gate, *words, **options):
    return gate.cli("names", "phantoms", *words, **options)


def load(gate, text, *flags, expect=0):
    return phantoms(gate, "--import", gate.machine.write("list.txt", text), *flags, expect=expect)


def exported(gate, *flags):
    return phantoms(gate, "--export", *flags).stdout.splitlines()[1:]


@pytest.mark.parametrize("saving", SAVINGS)
def test_a_list_is_read_as_people_save_it(gate, saving):
    path = gate.machine.root / "list.txt"
    path.write_bytes(SAVINGS[saving](TYPED.rstrip()))
    assert gate.json("names", "phantoms", "--import", path) == {"imported": 4}
    assert exported(gate) == EXPORTED


def test_importing_again_changes_and_logs_nothing(gate):
    text = TYPED + "npm:undated\n"
    load(gate, text)
    before = exported(gate), gate.log.leaves()
    assert load(gate, text).stdout == "0 names imported, 5 unchanged\n"
    assert load(gate, phantoms(gate, "export").stdout).code == 0
    assert exported(gate) == before[0]
    assert gate.log.leaves() == before[1]


def test_the_earlier_miss_is_kept(gate):
    load(gate, "npm:one 2024-02-02\nnpm:two 2024-02-02\n")
    assert load(gate, "npm:one 2024-01-01\nnpm:two 2024-03-03\n").stdout == "1 name imported, 1 unchanged\n"
    assert exported(gate) == ["npm:one 2024-01-01T00:00:00Z", "npm:two 2024-02-02T00:00:00Z"]


def test_bare_names_count_from_the_import_or_from_a_given_time(gate):
    load(gate, "npm\n", "--ecosystem", "npm")
    load(gate, "Made.Up\nnpm:dated 2023-01-01\n", "--ecosystem", "pypi", "--since", "2024-01-01")
    *dated, latest = gate.json("names", "phantoms")
    assert [(row["package"], row["missed_at"][:10]) for row in dated] == [
        ("pkg:npm/dated", "2023-01-01"),
        ("pkg:pypi/made-up", "2024-01-01"),
    ]
    assert latest["package"] == "pkg:npm/npm"
    assert datetime.now(timezone.utc) - moment(latest["missed_at"]) < timedelta(minutes=5)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("made-up", "give --ecosystem"),
        ("cargo:made-up", "no known ecosystem"),
        ("npm:../made-up", "npm:../made-up"),
        ("npm:@acme/*", "npm:@acme/*"),
        ("npm:one npm:two", "one name"),
        ("npm:made-up 01/02/2024", "not a time"),
        ("npm:made-up 1700000000", "not a time"),
        ("npm:made-up 3d", "not a time"),
        ("npm:made-up 2024-02-30", "not a time"),
        ("npm:made-up 1970-01-01", "too long ago"),
        (f"npm:made-up {days_ago(-2):%Y-%m-%d}", "in the future"),
    ],
)
def test_one_bad_line_imports_nothing(gate, line, cause):
    load(gate, "")
    error = load(gate, f"npm:fine\n\n{line}\n", expect=2).stderr
    assert "list.txt:3: " in error
    assert cause in error
    assert (exported(gate), gate.log.entries()) == ([], [])


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["forget"], "forget needs a SPEC"),
        (["import"], "import needs a FILE"),
        (["import", "absent.txt"], "absent.txt"),
        (["import", "-", "--since", "2999-01-01"], "in the future"),
        (["forgot", "npm:a"], 'the nearest is "forget"'),
        (["export", "one", "two"], "one argument too many"),
        (["--export", "--forget", "npm:a"], "--forget does not go with export"),
        (["--forget", "npm:a", "--appeared"], "--appeared does not go with forget"),
        (["--since", "2024-01-01"], "--since does not go with list"),
        (["--limit", "many"], "--limit takes a number"),
    ],
)
def test_a_slip_on_the_command_line_is_named(gate, words, cause):
    assert cause in phantoms(gate, *words, expect=2).stderr


def test_a_mistyped_data_folder_does_not_empty_a_shared_list(gate):
    shared = gate.machine.write("shared.txt", TYPED)
    phantoms(gate, "--export", shared, expect=2)
    assert shared.read_text() == TYPED


@pytest.mark.parametrize("dashes", ["", "--"])
def test_actions_are_words_or_options(gate, dashes):
    path = gate.machine.root / "out.txt"
    with gate.machine.write("list.txt", TYPED).open() as typed:
        phantoms(gate, f"{dashes}import", "-", stdin=typed)
    phantoms(gate, f"{dashes}forget", "npm:made-up", "pkg:pypi/made-up@1.0", "pypi:Made.Up")
    assert phantoms(gate, f"{dashes}export", path).stdout == "2 names exported\n"
    assert path.read_text().splitlines()[1:] == EXPORTED[:2]


def test_one_unknown_name_forgets_nothing(gate):
    load(gate, TYPED)
    assert "npm:mad-up" in phantoms(gate, "forget", "npm:made-up", "npm:mad-up", expect=2).stderr
    assert exported(gate) == EXPORTED
    assert len(gate.log.entries()) == 1


def test_rows_can_be_limited_and_chosen_by_ecosystem(gate):
    load(gate, "".join(f"npm:made-up-{number}\n" for number in range(60)) + "pypi:made-up\n")
    assert phantoms(gate).stdout.splitlines()[51:] == ["and 11 more; --limit 0 shows all"]
    assert len(phantoms(gate, "--limit", "0").stdout.splitlines()) == 62
    assert [len(gate.json("names", "phantoms", *flags)) for flags in ([], ["--limit", "2"])] == [61, 2]
    assert len(exported(gate, "--ecosystem", "pypi")) == 1


def test_the_log_says_who_imported_and_forgot_what(gate):
    load(gate, "npm:one 2024-01-01\n", "--by", "platform")
    phantoms(gate, "forget", "npm:one", "--reason", "ours")
    imported, forgotten = gate.log.verified("phantoms")
    assert (imported.change, imported["count"], imported.by) == ("import", 1, "platform")
    assert (forgotten.change, forgotten.package, forgotten.reason) == ("forget", "pkg:npm/one", "ours")
    with gate.log.database() as db:
        (body,) = db.execute("SELECT body FROM records WHERE sha256 = ?", [imported.record]).fetchone()
    assert body == "npm:one 2024-01-01T00:00:00Z\n"
    schema = Draft7Validator(json.loads((REPOSITORY / "sbom/log-entry.schema.json").read_text()))
    for entry in (imported, forgotten):
        schema.validate(entry)


def test_a_change_that_cannot_be_logged_is_not_made(gate):
    load(gate, TYPED)
    too_long = ("--reason", "x" * 5000)
    load(gate, "npm:another\n", *too_long, expect=2)
    phantoms(gate, "forget", "npm:made-up", *too_long, expect=2)
    assert exported(gate) == EXPORTED
