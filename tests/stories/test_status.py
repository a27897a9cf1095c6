"""`status` sums up what a gate has done, and how it is."""

from fixtures import days_ago, faults, osv
from harness.waiting import eventually


def test_a_new_folder_has_nothing_to_report(gate):
    status = gate.json("status", "--since", "30d")
    activity = status["activity"]
    assert (activity["bucket_seconds"], len(activity["buckets"]), activity["totals"]["deliveries"]) == (
        86400,
        31,
        0,
    )
    assert status["log"] == {"size": 0, "signed_at": None, "anchored": 0}
    for since in ("2000-01-01", "2999-01-01", "soon"):
        assert "--since" in gate.cli("status", "--since", since, expect=2).stderr


def test_it_counts_what_happened_and_tells_what_is_wrong(registry, gate, machine):
    pad = registry.npm("tiny-pad", {"1.0.0": days_ago(400), "2.0.0": days_ago(1), "2.0.1": days_ago(1)})
    registry.fault(registry.npm("unlucky").path, faults.status(401))
    sizes = [len(gate.download("npm", "tiny-pad", "1.0.0").body) for _ in range(2)]
    for version in ("2.0.0", "2.0.1"):
        assert gate.download("npm", pad.name, version).rule == "version-age"
    for sandbox in (gate.sandbox, other := gate.create_sandbox("other")):
        assert sandbox.listing("npm", "made-up").status == 404
    assert other.listing("npm", "made-up-too").status == 404
    assert other.listing("npm", "unlucky").status == 502
    assert (
        other.request("POST", "/-/request", body='{"package": "npm:tiny-pad@2.0.0", "note": "please"}').status
        < 300
    )
    other.close()
    archive = machine.root / "osv.zip"
    archive.write_bytes(osv.zipped([osv.record("MAL-1", "npm", "tiny-pad", versions=["1.0.0"])]))
    gate.cli("advisories", "import", archive)
    auditor = gate.admin("auditor")
    size = len(gate.log.leaves())
    eventually(lambda: auditor.get("status")["log"]["anchored"] == size)

    status = auditor.get("status")
    activity = status["activity"]
    totals = {"deliveries": 2, "bytes": sum(sizes), "refusals": 5, "holds": 0, "sandboxes": 2}
    assert activity["totals"] == totals | {"time": activity["since"]}
    assert sum(bucket["refusals"] for bucket in activity["buckets"]) == 5
    assert [(top["package"], top["rule"], top["count"]) for top in activity["top_packages"]] == [
        ("pkg:npm/made-up", "not-found", 2),
        ("pkg:npm/tiny-pad", "version-age", 2),
        ("pkg:npm/made-up-too", "not-found", 1),
    ]
    assert activity["top_rules"][0] == {"rule": "not-found", "count": 3}
    assert [(top["name"], top["sandboxes"]) for top in status["phantoms"]["top"]] == [
        ("made-up", 2),
        ("made-up-too", 1),
    ]
    assert (status["sandboxes"], status["cache"]["files"]) == ({"open": 1, "total": 2}, 1)
    assert status["reviews"] == {"open": 1}
    assert [alert["advisory"] for alert in status["alerts"]] == ["MAL-1"]
    assert [mirror["records"] for mirror in status["advisories"]] == [1, 0]
    assert (status["log"]["size"], status["log"]["writable"]) == (size, True)
    assert [(each["state"], each["failures"]) for each in status["upstreams"]] == [
        ("failing", 1),
        ("unused", 0),
    ]

    local = gate.json("status", "--since", activity["since"])
    same = ("sandboxes", "reviews", "phantoms", "alerts", "cache", "advisories")
    assert [local[part] for part in same] == [status[part] for part in same]
    assert local["activity"]["totals"] == activity["totals"]
    here, afar = (run("status").stdout for run in (gate.cli, auditor.cli))
    assert here[here.index("\n\n") :] == afar[afar.index("\n\n") :]
    assert all(part in here for part in ("MAL-1", "1 open, of 2", "pkg:npm/tiny-pad"))
    assert "npm: failing" in afar
