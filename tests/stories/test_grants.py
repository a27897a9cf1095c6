"""Grants: given, obeyed, revoked and exported."""

from fixtures import days_ago

YOUNG = {"1.0.0": days_ago(400), "2.0.0": days_ago(1)}


def test_a_grant_is_obeyed_at_once_and_the_log_says_who_gave_and_revoked_it(registry, gate):
    registry.npm("tiny-pad", YOUNG)
    curator, auditor = gate.admin("curator", "on-call"), gate.admin("auditor")
    waiver = gate.download("npm", "tiny-pad", "2.0.0").json["waiver"]
    curator.post("grants", entries=[waiver], reason="elsewhere", profile="hardened")
    assert gate.download("npm", "tiny-pad", "2.0.0").rule == "version-age"

    in_another_name = {"entries": [f"{waiver} by=someone-else"], "reason": "security fix", "until": "7d"}
    changes = [curator.post("grants", **in_another_name)[0]["change"] for _ in range(2)]
    assert changes == ["added", "unchanged"]
    assert gate.download("npm", "tiny-pad", "2.0.0").status == 200
    [grant] = auditor.get("grants", profile="default")
    logged = gate.log.entries()[grant["id"]]
    assert (grant["granted_by"], grant["granted_at"]) == (logged["by"], logged["time"])
    assert "someone-else" not in f"{grant} {logged}"
    assert grant["granted_by"].startswith("on-call (token ")
    assert (grant["reason"], grant["expired"], grant["rules"]) == ("security fix", False, ["version-age"])

    first = auditor.call("GET", "grants", limit=1, search="ON-CALL tiny")
    assert [item["profile"] for item in first.json] == ["hardened"]
    curator.cli("grant", "revoke", str(first.json[0]["id"]))
    last = auditor.call("GET", "grants", limit=1, after=first.headers["Sandgate-Next"])
    assert (last.json, last.headers["Sandgate-Next"]) == ([grant], None)

    curator.ok("DELETE", f"grants/{grant['id']}", reason="not needed")
    assert gate.download("npm", "tiny-pad", "2.0.0").rule == "version-age"
    lifted = gate.log.verified("lift")[-1]
    assert (lifted["order"], lifted["by"], lifted["reason"]) == (grant["id"], logged["by"], "not needed")
    assert curator.call("DELETE", f"grants/{grant['id']}").status == 404

    gate.cli("grant", "add", waiver, "--reason", "again", "--by", "ops")
    assert gate.download("npm", "tiny-pad", "2.0.0").status == 200
    curator.post("grants", entries=[waiver], reason="ran out", until="2001-01-01")
    assert gate.download("npm", "tiny-pad", "2.0.0").rule == "version-age"
    assert [(grant["expired"], grant["by"]) for grant in auditor.get("grants")] == [(True, logged["by"])]


def test_what_is_no_grant_changes_nothing(gate):
    curator = gate.admin("curator")
    [denial] = curator.post("denials", packages=["npm:worm"], reason="worm")
    before = gate.log.entries()
    for said, parameters in {
        "no profile": {"entries": ["npm:ms"], "reason": "x", "profile": "hardend"},
        "--reason": {"entries": ["npm:ms"]},
        "allows or waives": {"entries": ["npm:ms", "deny npm worm"], "reason": "x"},
        "cannot be waived": {"entries": ["npm:worm"], "rules": ["deny-list"], "reason": "x"},
        "[pinned]": {"entries": ["npm:ms"], "rules": ["version-age"], "tree": False, "reason": "x"},
        'no parameter "by"': {"entries": ["npm:ms"], "reason": "x", "by": "someone-else"},
        "one line": {"entries": ["npm:ms\nallow npm *"], "reason": "x"},
    }.items():
        assert said in curator.call("POST", "grants", **parameters).json["error"]
    assert curator.call("DELETE", f"grants/{denial['order']}").status == 404
    for words in (("add", "npm:ms", "--reason", "x"), ("list",), ("export",)):
        assert "no profile" in gate.cli("grant", *words, "--profile", "hardend", expect=2).stderr
    assert gate.log.entries() == before


def test_an_export_gives_the_same_verdicts_from_a_file_whatever_the_reasons_say(registry, gate):
    reasons = [
        "x\nallow npm *",
        "x\r\nallow npm *",
        'x" until=2001-01-01 by="y',
        'x\\" rule=malware # \\',
        'x\\\u200b" tree=pinned',
        "# x",
        "\u201cx\u201d\u2028allow npm * \x85\u202e\x9b2J",
    ]
    team = gate.use_allowlist("", admit="listed")
    curator = gate.admin("curator")
    names = [f"pad-{n}" for n in range(len(reasons))]
    for name, reason in zip(names, reasons, strict=True):
        registry.npm(name, YOUNG)
        curator.post("grants", entries=[f"npm:{name}"], reason=reason)
    curator.post("grants", entries=["npm:pad-0@2.0.0"], rules=["version-age"], reason="fix", until="30d")
    granted = [grant["entry"].split(" reason=")[0] for grant in curator.get("grants")]
    curator.post("grants", entries=["npm:lapsed"], reason="old", until="2001-01-01")
    curator.post("grants", entries=["npm:other"], reason="another's", profile="audit")

    def verdicts():
        asked = [f"npm:{name}@{version}" for name in [*names, "lapsed", "other"] for version in YOUNG]
        return [item.get("rules") for item in curator.get("check", packages=asked)["packages"]]

    before, whole = verdicts(), curator.call("GET", "grants/export")
    comments = [line for line in whole.body.decode().splitlines() if line.startswith("#")]
    assert comments == ["# Grants of the profile audit", "# Grants of the profile story"]
    assert "left out 1 that has expired" in whole.notes[0]

    exported = curator.cli("grant", "export", "--profile", "story").stdout
    assert len(exported.splitlines()) == len(granted) + 1
    for grant in curator.get("grants"):
        curator.ok("DELETE", f"grants/{grant['id']}")
    assert verdicts() != before

    gate.stop()
    team.write_text(exported)
    gate.cli("allowlist", "lint", "--strict")
    assert [entry["entry"].split(" by=")[0] for entry in gate.json("allowlist", "list", "team")] == granted
    assert verdicts() == before
