"""`names score` and `names update`: the name test alone, and the lists that it rests on."""

import csv
import hashlib
import json

import pytest
from jsonschema import Draft7Validator

from fixtures import days_ago
from harness.machine import REPOSITORY
from harness.saving import SAVINGS

LABELLED = REPOSITORY.parent / "shared/names"
OURS = ["acme-billing", *(f"part-{number}" for number in range(99))]


def score(gate, ecosystem, data, *flags, **options):
    path = gate.machine.root / "names-to-score"
    path.write_bytes(data)
    with path.open() as stdin:
        return gate.cli("names", "score", ecosystem, *flags, stdin=stdin, **options)


def imitated(gate, ecosystem, *names):
    lines = score(gate, ecosystem, "\n".join(names).encode()).stdout.splitlines()
    assert [line.split("\t")[0] for line in lines] == list(names)
    return [line.split("\t")[1] for line in lines]


def update(gate, file_name, text, *flags, **options):
    return gate.cli("names", "update", gate.machine.write(file_name, text), *flags, **options)


@pytest.mark.parametrize("saving", SAVINGS)
def test_each_line_is_answered_however_it_was_saved(gate, saving):
    typed = "SQLAlchmey\n\n  Flask\t# café\nnot a name\ncv2"
    result = score(gate, "pypi", SAVINGS[saving](typed))
    assert result.stdout == "SQLAlchmey\tsqlalchemy\n\t-\nFlask\t-\nnot a name\t-\ncv2\topencv-python\n"
    assert "standard input:4: " in result.stderr
    assert not gate.data.exists()


def test_outside_text_stays_in_its_column(gate):
    line = score(gate, "npm", b"a\tb\x1b[2J\n").stdout
    assert line.count("\t") == 1
    assert "\x1b" not in line


def test_json_says_how_and_what_was_meant(gate):
    lines = score(gate, "pypi", b"cv2\nhuggingface-cli\nflask\n", "--json").stdout.splitlines()
    module, invented, popular = map(json.loads, lines)
    assert (module["imitates"], module["how"]) == ("opencv-python", "is the import name of")
    assert (invented["imitates"], invented["suggestion"]) == (None, "huggingface-hub")
    assert popular["rank"] < 1000


def test_an_unknown_ecosystem_is_a_usage_error(gate):
    assert "give npm or pypi" in score(gate, "cargo", b"a\n", expect=2).stderr


def test_an_update_replaces_one_list_until_it_is_reset(gate):
    assert update(gate, "top-npm.txt", "\n".join(OURS + OURS)).stdout == "npm: 100 popular names\n"
    assert imitated(gate, "npm", "acme-biling", "typescirpt") == ["acme-billing", "-"]
    assert imitated(gate, "pypi", "acme-biling", "sqlalchmey") == ["-", "sqlalchemy"]
    kept = (gate.data / "names/npm.txt").read_bytes()

    gate.cli("names", "update", "--reset")
    assert imitated(gate, "npm", "acme-biling", "typescirpt") == ["-", "typescript"]

    shipped = (REPOSITORY / "rules/names/npm.txt").read_bytes()
    entries = gate.log.verified("names")
    assert [entry.sha256 for entry in entries] == [
        hashlib.sha256(text).hexdigest() for text in (kept, shipped)
    ]
    validator = Draft7Validator(json.loads((REPOSITORY / "sbom/log-entry.schema.json").read_text()))
    for leaf in gate.log.leaves():
        validator.validate(json.loads(leaf))


@pytest.mark.parametrize(
    ("file_name", "text", "flags"),
    [
        ("top-pypi-packages.json", json.dumps({"rows": [{"project": name} for name in OURS]}), ()),
        ("ranking.csv", "project\n" + "\n".join(OURS), ("--ecosystem", "pypi")),
        ("not-npm.txt", "# ecosystem: PyPI\n" + "\n".join(OURS), ()),
    ],
    ids=["name", "flag", "header"],
)
def test_the_ecosystem_comes_from_the_flag_the_header_or_the_name(gate, file_name, text, flags):
    result = json.loads(update(gate, file_name, text, *flags, "--json").stdout)
    assert (result["ecosystem"], result["count"]) == ("pypi", 100)
    assert imitated(gate, "pypi", "acme-biling") == ["acme-billing"]


@pytest.mark.parametrize(
    ("file_name", "text", "flags", "complaint"),
    [
        ("npm.txt", "", (), "--force"),
        ("npm.txt", "one\ntwo\n", (), "--force"),
        ("npm.txt", "one\n../two\n", ("--force",), "npm.txt:2: "),
        ("ranking.txt", "one\n", ("--force",), "give --ecosystem"),
        ("ranking.txt", "# ecosystem: pypi\none\n", ("--force", "--ecosystem", "npm"), "ranks pypi names"),
        ("npm.txt", "one\n", ("--reset",), "either a FILE or --reset"),
    ],
)
def test_a_bad_update_changes_nothing(gate, file_name, text, flags, complaint):
    update(gate, "good/npm.txt", "acme-billing\n", "--force")
    assert complaint in update(gate, file_name, text, *flags, expect=2).stderr
    assert imitated(gate, "npm", "acme-biling") == ["acme-billing"]
    assert len(gate.log.entries("names")) == 1


def test_a_running_gate_heeds_an_update_at_once(gate, ecosystem, publish):
    publish("acme-biling", {"1.0.0": days_ago(400)})
    assert gate.download(ecosystem, "acme-biling").outcome == (200, None)
    update(gate, f"{ecosystem}.txt", "\n".join(OURS))
    assert gate.download(ecosystem, "acme-biling").outcome == (403, "lookalike")
    gate.cli("names", "update", "--reset", "--ecosystem", ecosystem)
    assert gate.download(ecosystem, "acme-biling").outcome == (200, None)


def test_an_update_says_when_the_rules_folder_overrides_it(gate):
    gate.configure(rules=gate.machine.write("etc/rules/names/npm.txt", "acme-shipping\n").parents[1])
    assert "is used instead" in update(gate, "npm.txt", "\n".join(OURS)).stderr
    assert imitated(gate, "npm", "acme-biling", "acme-shiping") == ["-", "acme-shipping"]


def labelled(file_name, ecosystem):
    with (LABELLED / file_name).open(newline="") as file:
        return [row for row in csv.DictReader(file, delimiter="\t") if row["ecosystem"] == ecosystem]


def count_flagged(gate, ecosystem, rows):
    return sum(original != "-" for original in imitated(gate, ecosystem, *(row["name"] for row in rows)))


@pytest.mark.skipif(not LABELLED.is_dir(), reason="the labelled names are not in ../shared/names")
def test_most_squats_are_caught_and_few_benign_names(gate, ecosystem):
    popular = set((REPOSITORY / f"rules/names/{ecosystem}.txt").read_text().splitlines())
    squats, benign = labelled("squats.tsv", ecosystem), labelled("benign.tsv", ecosystem)
    aimed = [row for row in squats if row["target"] in popular]
    caught = count_flagged(gate, ecosystem, aimed)
    mistaken = count_flagged(gate, ecosystem, benign)

    slop = labelled("slop.tsv", ecosystem)
    print(f"\n{ecosystem}: popular target {caught}/{len(aimed)}, benign {mistaken}/{len(benign)}")
    print(f"all squats {count_flagged(gate, ecosystem, squats)}/{len(squats)}")
    print(f"invented {count_flagged(gate, ecosystem, slop)}/{len(slop)}")
    assert not popular & {row["name"] for row in squats}
    assert caught / len(aimed) >= 0.85
    assert mistaken / len(benign) <= 0.03
