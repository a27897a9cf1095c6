"""`sbom export` and `sbom diff`."""

import csv
import json

from fixtures import days_ago


def test_export_takes_sandboxes_by_label_owner_and_time(registry, gate, machine):
    registry.npm("tiny-pad")
    one = gate.create_sandbox("one", "--owner", "ci", "--label", "job=nightly")
    two = gate.create_sandbox("two", "--label", "job=release")
    for sandbox in (one, two):
        sandbox.download("npm", "tiny-pad")
    one.close()

    def exported(*flags):
        return [each["sandbox"] for each in gate.json("sbom", "export", "out", *flags)["sandboxes"]]

    assert exported("--label", "job", "--until", "today", "--format", "spdx") == ["one", "two"]
    assert exported("--label", "job=release") == ["two"]
    assert exported("--owner", "ci", "--since", "1h") == ["one"]
    assert exported("--until", "1d") == []
    assert (machine.project / "out/one.cdx.json").read_text() == gate.cli("sbom", "one").stdout
    assert json.loads((machine.project / "out/two.spdx.json").read_text())["name"] == "two"
    sheet = gate.cli("sbom", "export", "-")
    assert [row["sandbox"] for row in csv.DictReader(sheet.stdout.splitlines())] == ["one", "two"]
    assert "still open" in sheet.stderr
    assert "name a folder" in gate.cli("sbom", "export", "all.csv", "--format", "spdx", expect=2).stderr

    with gate.log.database() as db:
        db.execute("DELETE FROM records WHERE sha256 = ?", [one.entries("sbom")[0].sha256])
    damaged = gate.cli("sbom", "export", "rest", expect=1)
    assert "one is left out" in damaged.stderr
    assert [path.name for path in (machine.project / "rest").iterdir()] == ["two.cdx.json"]


def test_diff_tells_what_changed_between_sandboxes_whatever_they_are_called(registry, gate):
    registry.npm("tiny-pad", {"1.0.0": days_ago(400), "2.0.0": days_ago(300)})
    registry.npm("dropped")
    registry.npm("gained")
    project = registry.pypi("acme-tool")
    sdist = project.add_sdist("1.0.0", days_ago(400))
    before, after = gate.create_sandbox("export"), gate.create_sandbox("diff")
    for release in [("npm", "tiny-pad"), ("npm", "dropped"), ("pypi", "acme-tool")]:
        before.download(*release)
    for release in [("npm", "tiny-pad", "2.0.0"), ("npm", "gained")]:
        after.download(*release)
    after.get(f"/pypi/files/acme-tool/{sdist.name}")

    assert after.sbom()["metadata"]["component"]["name"] == "diff"
    gate.cli("sbom", "export", "-o", "before.spdx.json")
    found = gate.json("sbom", "diff", "before.spdx.json", "diff")
    assert [each["package"] for each in found["added"] + found["removed"]] == [
        "pkg:npm/gained@1.0.0",
        "pkg:npm/dropped@1.0.0",
    ]
    assert [(each["from"]["version"], each["to"]["version"]) for each in found["changed"]] == [
        ("1.0.0", "2.0.0")
    ]
    assert [each["to"]["sha256"] for each in found["other_bytes"]] == [sdist.sha256]
    assert (
        "other bytes  pypi:acme-tool"
        in gate.cli("sbom", "diff", "export", "diff", "--exit-code", expect=1).stdout
    )
    assert "neither a sandbox nor a file" in gate.cli("sbom", "diff", "diff", "typo", expect=2).stderr


def test_run_takes_the_format_from_the_name(gate):
    assert gate.run("true", sbom="out.spdx.json").sbom["spdxVersion"] == "SPDX-2.3"


def test_diff_reads_names_and_versions_as_their_ecosystems_do(gate, machine):
    def document(name, *purls):
        components = [{"purl": f"pkg:{purl}"} for purl in purls]
        return machine.write(name, json.dumps({"bomFormat": "CycloneDX", "components": components}))

    left = document("a.json", "pypi/zope.interface@1.0", "pypi/py-pad@1.0")
    right = document("b.json", "pypi/zope-interface@1.0", "pypi/py-pad@1.0.0")
    gate.cli("sbom", "diff", left, right, "--exit-code")
    left = document("a.json", "npm/pad@1.0.0", "npm/pad@1.0.0-rc.1")
    [change] = gate.json("sbom", "diff", left, document("b.json", "npm/pad@2.0.0"))["changed"]
    assert change["from"]["version"] == "1.0.0-rc.1"


def test_blank_text_is_absent(registry, gate):
    bundled = {"inner": {"version": " "}, "other": {"name": "\u2028"}}
    registry.npm("crate", bundled=bundled)
    assert gate.download("npm", "crate").status == 200
    packages = json.loads(gate.cli("sbom", "story", "--format", "spdx").stdout)["packages"]
    assert len(packages) == 4
    assert all(each["versionInfo"].strip() and each["name"].strip() for each in packages)
