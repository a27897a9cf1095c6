"""Finding a sandbox, and seeing what it did, on the gate's machine and from afar."""

import json

import pytest

from fixtures import days_ago


def test_sandboxes_are_searched_and_paged(gate):
    orchestrator = gate.admin("orchestrator")
    orchestrator.ok("PUT", "sandboxes/job-1", owner="ci", labels={"repo": "acme/Shop", "note": 'a "b" 100%'})
    orchestrator.ok("PUT", "sandboxes/job-2", owner="cid", profile="audit", addresses=["10.0.7.2"])
    orchestrator.ok("PUT", "sandboxes/shop-3", labels={"repo": "acme/web"})
    orchestrator.post("sandboxes/job-1/close")

    for words, ids in {
        (): "job-1 job-2 shop-3",
        ("--search", "SHOP"): "job-1 shop-3",
        ("--search", "repo=acme/w"): "shop-3",
        ("--search", '"b" 100%'): "job-1",
        ("--search", "job_"): "",
        ("--owner", "ci"): "job-1",
        ("--label", "repo", "--state", "open"): "shop-3",
        ("--profile", "default", "--newest"): "shop-3 job-1",
        ("--newest", "--after", "shop-3", "--limit", "1"): "job-2",
    }.items():
        listed = gate.json("sandbox", "list", *words)
        assert [sandbox["id"] for sandbox in listed] == ids.split(), words
        assert orchestrator.json("sandbox", "list", *words) == listed, words

    here, afar = (run("sandbox", "list", "--limit", "2") for run in (gate.cli, orchestrator.cli))
    assert (here.stdout, here.stderr) == (afar.stdout, afar.stderr)
    assert "10.0.7.2" in here.stdout
    assert "--after job-2" in here.stderr
    assert orchestrator.call("GET", "sandboxes", limit=3).headers["Sandgate-Next"] is None
    for query in ({"after": "job-9"}, {"limit": 0}, {"state": "lost"}):
        assert orchestrator.call("GET", "sandboxes", **query).status == 400


@pytest.mark.sqlite
def test_commands_follow_the_pages_of_a_long_list(gate, machine):
    auditor = gate.admin("auditor")
    with gate.log.database() as db:
        db.execute(
            "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1100) "
            "INSERT INTO sandboxes (id, token_sha256, profile, owner, labels, created, expires, closed, sbom,"
            " entries, refusals) SELECT 'old-' || i, i, '', '', '{}', 1 + i / 300, 9, 9, '', 0, 0 FROM n"
        )
    gate.create_sandbox("the-last-and-longest", "--owner", "ci")

    first = auditor.raw.get("/api/v1/sandboxes")
    assert (len(first.json), first.headers["Sandgate-Next"]) == (1000, first.json[-1]["id"])
    for words in ("--json", "--newest", "--limit 1050"):
        assert (
            auditor.cli("sandbox", "list", *words.split()).stdout
            == gate.cli("sandbox", "list", *words.split()).stdout
        )
    auditor.cli("sbom", "export", machine.root / "out", "--owner", "ci")
    assert list((machine.root / "out").glob("the-last-and-longest*"))


def test_a_sandbox_has_a_timeline_and_a_tree(registry, gate):
    registry.npm("app", dependencies={"left": "*", "right": "*", "absent": "*"})
    registry.npm("left", dependencies={"right": "*"})
    registry.npm("right", dependencies={"left": "*"}, scripts={"postinstall": "node build.js"})
    registry.npm("absent")
    registry.npm("young", {"1.0.0": days_ago(1)})
    for name in ("right", "young", "app", "left", "left"):
        gate.download("npm", name)
    orchestrator = gate.admin("orchestrator")

    timeline = orchestrator.get("sandboxes/story/timeline", newest=True, kind="open,refuse")
    assert [entry["kind"] for entry in timeline] == ["refuse", "open"]
    shown = gate.cli("log", "show", "--sandbox", "story").stdout
    assert [run("sandbox", "timeline", "story").stdout for run in (gate.cli, orchestrator.cli)] == [shown] * 2

    tree = orchestrator.get("sandboxes/story/tree")
    assert tree == json.loads(gate.cli("sandbox", "tree", "story", "--json").stdout)
    assert (tree["roots"], [node["children"] for node in tree["nodes"]]) == ([0], [[1, 2], [2], [1]])
    assert orchestrator.cli("sandbox", "tree", "story").stdout.splitlines() == [
        "pkg:npm/app@1.0.0  lacks=absent",
        "  pkg:npm/left@1.0.0",
        "    pkg:npm/right@1.0.0  flag=install-script  install-code",
        "      pkg:npm/left@1.0.0  (see above)",
        "  pkg:npm/right@1.0.0  (see above)",
        "3 files",
    ]
    for part in ("tree", "timeline"):
        assert orchestrator.call("GET", f"sandboxes/nobody/{part}").status == 404
