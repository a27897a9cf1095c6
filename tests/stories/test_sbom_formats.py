"""CycloneDX, SPDX and CSV say the same, and independent tools accept them."""

import csv
import hashlib
import json
from types import SimpleNamespace

import pytest
from jsonschema import Draft7Validator
from referencing import Registry as Schemas
from referencing import Resource

from fixtures import Registry, days_ago
from harness.gate import Gate
from harness.install_code import DELIVERED, properties
from harness.machine import REPOSITORY, Machine, missing_tool
from harness.showcase import save, showcase

SCHEMAS = REPOSITORY.parent / "shared/vectors/sbom"
CHECKERS = REPOSITORY / "build/venv/sbom/bin/python"
LICENCES = ["Apache-2.0+", "GPL-2.0+", "OSSP", "Home-Made", "NONE", "=1+1\n\0", "", {"type": "ISC"}, None, 7]
ODD_ORIGINS = [
    {
        "author": {"name": "=A (b)\n\u2028c", "email": "x y"},
        "homepage": "https://user:secret@acme.example/?secret",
    },
    {"author": " ", "maintainers": 7, "repository": "git+https://user:secret@git.example/acme/pad.git"},
    {"optionalDependencies": {"x": "https://user:secret@files.example/x.tgz"}, "homepage": ["x"]},
    {
        "bundled": {
            "inner": {"name": 'no "name"\n', "version": "?#"},
            "other": {"name": None, "version": None},
        }
    },
]
UI, NATIVE, PAD = "pkg:npm/%40acme/ui@1.0.0", "pkg:npm/acme-native@1.0.0", "pkg:npm/tiny-pad@1.0.0"
CLIENT, PYTHON_PAD = "pkg:pypi/acme-client@1.10", "pkg:pypi/tiny-pad@1.0.0"
EDGES = {("sandbox", UI), ("sandbox", CLIENT), (UI, NATIVE), (UI, PAD), (CLIENT, PYTHON_PAD)}


def odd_sandbox(registry, gate):
    sandbox = gate.create_sandbox("odd", "--profile", "audit", "--owner", "(ci)", "--label", "blank=")
    for n, licence in enumerate(LICENCES):
        origin = ODD_ORIGINS[n % len(ODD_ORIGINS)]
        registry.npm(
            f"odd{n}", license=licence, dependencies={f"odd{(n + 1) % len(LICENCES)}": "*"}, **origin
        )
    for n in range(len(LICENCES)):
        assert sandbox.download("npm", f"odd{n}").outcome == DELIVERED
    project = registry.pypi("sourced", {})
    project.add_sdist("1.0.0", days_ago(400), requires=["sourced-too"], static=True)
    project.add_sdist("2.0.0", days_ago(400), requires=["sourced-too"])
    for name in project.files:
        assert sandbox.get(f"/pypi/files/sourced/{name}").status == 200
    return sandbox


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    with Registry() as registry:
        machine = Machine(tmp_path_factory.mktemp("sboms"), dead_end=f"{registry.origin}/nowhere/")
        gate = Gate(machine, registry)
        try:
            rich, minimal = showcase(registry, gate), gate.create_sandbox("minimal")
            minimal.download("npm", "tiny-pad")
            for sandbox in (rich, minimal, odd_sandbox(registry, gate), gate.create_sandbox("empty")):
                save(sandbox, machine.project)
        finally:
            gate.stop()
    return SimpleNamespace(gate=gate, rich=rich, folder=machine.project, upstream=registry.origin)


def document(world, name):
    return json.loads((world.folder / name).read_bytes())


def by_purl(world, name):
    return {component["purl"]: component for component in document(world, name)["components"]}


def test_cyclonedx_says_who_made_each_file_where_and_what_it_needs(world):
    sbom, files = document(world, "example.cdx.json"), by_purl(world, "example.cdx.json")
    assert {(node["ref"], child) for node in sbom["dependencies"] for child in node["dependsOn"]} == EDGES
    assert {each["aggregate"]: each["dependencies"] for each in sbom["compositions"]} == {
        "complete": list(files),
        "unknown": ["sandbox"],
    }
    assert [(file["supplier"]["name"], *properties(file, "supplier-basis")) for file in files.values()][
        :4
    ] == [
        ("Acme", "author"),
        ("acme-bot", "maintainer"),
        ("upstream npm, as distributor", "upstream"),
        ("Acme", "author"),
    ]
    assert files[UI]["externalReferences"][0]["comment"] == "verified by provenance"
    assert files[CLIENT]["externalReferences"] == [
        {
            "type": "vcs",
            "url": "https://git.example/acme/client",
            "comment": "claimed by the package, not verified",
        }
    ]
    assert {"author", "source"} <= set(properties(files[PAD], "unknown"))
    assert [inner["name"] for inner in files[UI]["components"]] == ["inner"]
    (stripped,) = [entry for entry in world.rich.entries("deliver") if entry.package == NATIVE]
    assert files[NATIVE]["hashes"][0]["content"] == stripped.sha256
    assert files[NATIVE]["pedigree"]["ancestors"][0]["hashes"][0]["content"] == stripped.original_sha256


def test_spdx_says_the_same_and_is_sealed_too(world):
    sbom = document(world, "example.spdx.json")
    names = {
        package["SPDXID"]: package.get("externalRefs", [{}])[0].get("referenceLocator", "sandbox")
        for package in sbom["packages"]
    }

    def related(kind):
        pairs = [each for each in sbom["relationships"] if each["relationshipType"] == kind]
        return {(names[each["spdxElementId"]], names[each["relatedSpdxElement"]]) for each in pairs}

    assert related("DEPENDS_ON") == EDGES
    assert related("CONTAINS") == {(UI, "pkg:npm/inner@1.0.0")}
    world.gate.cli("sbom", "diff", "example.cdx.json", "example.spdx.json", "--exit-code")
    (seal,) = world.rich.entries("sbom")
    assert hashlib.sha256((world.folder / "example.spdx.json").read_bytes()).hexdigest() == seal.spdx_sha256


def test_the_sheet_has_a_row_for_each_file_and_text_stays_text(world):
    with (world.folder / "example.csv").open(newline="") as file:
        rows = {row["purl"]: row for row in csv.DictReader(file, strict=True)}
    assert list(rows) == list(by_purl(world, "example.cdx.json"))
    assert (rows[UI]["name"], rows[UI]["version"], rows[CLIENT]["version"]) == ("'@acme/ui", "1.0.0", "'1.10")
    assert (rows[PAD]["needed_by"], rows[PAD]["labels"]) == (UI, "job=nightly")


def test_an_sdist_gives_its_licence_and_only_the_dependencies_that_it_promises(world):
    files = by_purl(world, "odd.cdx.json")
    static, dynamic = files["pkg:pypi/sourced@1.0.0"], files["pkg:pypi/sourced@2.0.0"]
    assert static["licenses"][0]["license"]["id"] == "MIT"
    assert properties(static, "not-delivered") == ["sourced-too"]
    assert "dependencies" in set(properties(dynamic, "unknown")) - set(properties(static, "unknown"))


def test_no_document_has_a_credential_or_the_upstreams_address(world):
    text = "".join(path.read_text() for path in world.folder.iterdir())
    assert "https://git.example/acme/pad" in text
    assert "secret" not in text
    assert world.upstream.partition("://")[2] not in text


def documents(world, suffix):
    """Ours, and the example that is committed."""
    paths = [*world.folder.glob(f"*.{suffix}"), REPOSITORY / f"sbom/example.{suffix}"]
    assert len(paths) == 5
    return paths


@pytest.mark.skipif(not SCHEMAS.is_dir(), reason="the SBOM schemas are not in ../shared/vectors")
@pytest.mark.parametrize(("suffix", "schema"), [("cdx.json", "bom-1.6"), ("spdx.json", "spdx-2.3")])
def test_the_official_schemas_accept_them(world, suffix, schema):
    schemas = {path.name: json.loads(path.read_bytes()) for path in SCHEMAS.glob("*/*.json")}
    known = Schemas().with_resources(
        (key, Resource.from_contents(each)) for name, each in schemas.items() for key in (name, each["$id"])
    )
    validator = Draft7Validator(schemas[f"{schema}.schema.json"], registry=known)
    for path in documents(world, suffix):
        validator.validate(json.loads(path.read_bytes()))


def test_spdx_tools_and_the_ntia_checker_accept_them(world):
    if not CHECKERS.exists():
        missing_tool("the SPDX checkers are absent; scripts/install-clients installs them")
    paths, script = documents(world, "spdx.json"), REPOSITORY / "tests/stories/harness/check_spdx.py"
    verdicts = json.loads(world.gate.machine.execute(CHECKERS, "-I", script, *paths).stdout)
    assert verdicts == {str(path): {"faults": [], "ntia": True} for path in paths}
