"""The `allowlist` and `policy` commands."""

import hashlib
import json
import stat
import subprocess
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest

from fixtures import days_ago
from harness.machine import REPOSITORY
from harness.saving import SAVINGS

WAIVER = "waive npm next 16.0.7 rule=version-age tree=pinned"
TEAM = """\
# The café's servers
allow npm  express\t^5   by=platform  # keep in step with the docs

ALLOW pypi Flask_SQLAlchemy
deny  npm  express 5.0.1
# the end
"""


@pytest.fixture
def team(gate, machine):
    """The one list of the gate's profile."""
    path = machine.write("etc/lists/team.txt", TEAM)
    gate.configure(allowlists=path.parent)
    gate.use_profile(allowlists=["team"])
    return path


def entries(gate, *words):
    return [row["entry"] for row in gate.json("allowlist", "list", *words)]


def findings(gate, *words, expect=0):
    report = gate.json("allowlist", "lint", *words, expect=expect)
    assert report["ok"] == (expect == 0)
    return [(Path(row["file"]).name, row.get("line"), row["kind"]) for row in report["findings"]]


def in_days(days):
    return (datetime.now(timezone.utc) + timedelta(days=days)).date().isoformat()


@pytest.mark.parametrize(
    ("words", "line"),
    [
        (["npm:@acme/*"], "allow npm @acme/*"),
        (["pkg:npm/%40acme/ui@1.2.3"], "allow npm @acme/ui 1.2.3"),
        (["pypi:Requests[socks]>=2.32, <3"], "allow pypi requests[socks] >=2.32,<3"),
        (["npm:ms@^2", "--until", "2999-01-31", "--by", "ci"], "allow npm ms ^2 until=2999-01-31 by=ci"),
        (["npm:ms", "--reason", 'a "small" # one'], r'allow npm ms reason="a \"small\" # one"'),
        (["npm:next@16.0.7", "--rule", "version-age", "--tree", "pinned"], WAIVER),
        ([WAIVER], WAIVER),
        ([*WAIVER.split(), "reason=urgent patch"], f'{WAIVER} reason="urgent patch"'),
        (["npm", "ms", "^2"], "allow npm ms ^2"),
        (["deny npm ms # for now"], "deny npm ms  # for now"),
    ],
)
def test_add_appends_one_line_and_remove_takes_it_out(gate, team, words, line):
    for _ in range(2):
        gate.cli("allowlist", "add", *words)
        assert team.read_text() == f"{TEAM}{line}\n"
    gate.cli("allowlist", "remove", line)
    assert team.read_text() == TEAM


@pytest.mark.parametrize("saving", SAVINGS)
def test_edits_keep_a_file_as_it_was_saved(gate, team, saving):
    team.write_bytes(SAVINGS[saving](TEAM.rstrip()))
    gate.cli("allowlist", "add", "npm:ms", "npm:express@^5", "--reason", "déjà vu")
    gate.cli("allowlist", "remove", "pypi:flask.sqlalchemy")
    assert team.read_bytes() == SAVINGS[saving](
        "# The café's servers\n"
        'allow npm express ^5 by=platform reason="déjà vu"  # keep in step with the docs\n\n'
        "deny  npm  express 5.0.1\n"
        "# the end\n"
        'allow npm ms reason="déjà vu"\n'
    )


def test_an_edit_keeps_the_mode_and_goes_through_a_link(gate, machine, team):
    real = team.rename(machine.folder("repository") / "real.txt")
    team.symlink_to(real)
    real.chmod(0o664)
    gate.cli("allowlist", "add", "npm:ms", umask=0o077)
    assert team.is_symlink()
    assert real.read_text().endswith("allow npm ms\n")
    assert stat.S_IMODE(real.stat().st_mode) == 0o664
    assert list(real.parent.iterdir()) == [real]


def test_edits_at_the_same_moment_lose_nothing(gate, team):
    commands = [gate.command("allowlist", "add", f"npm:pad-{n}", "npm:ms") for n in range(12)]
    processes = [gate.machine.spawn(*command, stdout=subprocess.DEVNULL) for command in commands]
    assert {process.wait() for process in processes} == {0}
    added = team.read_text().removeprefix(TEAM).splitlines()
    assert sorted(added) == sorted(["allow npm ms", *(f"allow npm pad-{n}" for n in range(12))])


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["add", "npm:ms", "npm:chalk@next"], "tag"),
        (["add", "npm:ms\nallow npm *"], "one line"),
        (["add", "npm:ms", "--rule", "integrity"], "cannot be waived"),
        (["add", "npm:ms", "--tree", "pinned"], "only with waive"),
        (["add", "npm:ms", "--reason", "x" * 9000], "longer than"),
        (["add", "npm:ms", "--list", "../team"], "no path"),
        (["add", "npm:ms", "--profile", "stroy"], "stroy"),
        (["remove", "npm:express", "npm:absent"], "absent"),
        (["remove", "npm:express", "npm:absent", "--list", "team"], "absent"),
        (["remove", "npm:express@5.0.1"], "whole line"),
        (["import", "--sandbox", "absent"], "absent"),
        (["import"], "-f FILE"),
    ],
)
def test_an_edit_that_fails_changes_nothing(gate, team, words, cause):
    result = gate.cli("allowlist", *words, expect=2)
    assert cause in result.stderr
    assert (result.stdout, team.read_text()) == ("", TEAM)


def test_a_list_that_does_not_load_is_not_edited(gate, team):
    team.write_text(f"{TEAM}alow npm ms\n")
    assert f"{team}:7: " in gate.cli("allowlist", "add", "npm:chalk", "--list", "team", expect=2).stderr
    assert "chalk" not in team.read_text()


def test_adding_again_renews_what_has_expired_and_keeps_any_other_end(gate, team):
    team.write_text("allow npm old until=2020-01-01\nallow npm new until=2999-01-01\n")
    gate.cli("allowlist", "add", "npm:old", "npm:new")
    assert entries(gate) == ["allow npm old", "allow npm new until=2999-01-01"]
    earliest = in_days(30)
    assert gate.json("allowlist", "add", "npm:new", "--until", "30d")[0]["until"] in (earliest, in_days(30))


def test_removing_a_name_takes_its_grants_and_leaves_its_denials(gate, team):
    gate.cli("allowlist", "add", "npm:express@^4", "waive npm express 5.2.0 rule=version-age")
    assert len(gate.json("allowlist", "remove", "npm:express", "npm:express@^4")) == 3
    assert entries(gate) == ["allow pypi flask-sqlalchemy", "deny npm express 5.0.1"]


def test_without_a_list_a_waiver_becomes_a_logged_order_of_the_profile(gate):
    assert "logged order" in gate.cli("allowlist", "add", WAIVER).stderr
    gate.cli("allowlist", "add", WAIVER)
    assert entries(gate, "--profile", "default") == [WAIVER]
    assert entries(gate, "--profile", "audit") == []
    gate.cli("allowlist", "remove", WAIVER, "--profile", "audit", expect=2)
    gate.cli("allowlist", "remove", WAIVER)
    assert entries(gate) == []
    logged = [(entry.kind, entry.profile, entry.line) for entry in gate.log.verified()]
    assert logged == [("grant", "default", WAIVER), ("lift", "default", WAIVER)]


def test_a_waiver_finds_the_profile_that_the_gate_was_started_with(gate, machine):
    rules = machine.write("elsewhere/strict.yaml", "min_version_age: 9d\n").parent
    gate.start("--rules", rules, "--profile", "strict")
    assert gate.json("allowlist", "add", WAIVER)[0]["profile"] == "strict"


def test_adding_to_a_shipped_list_keeps_what_it_had(gate, team):
    shipped = entries(gate, "web")
    assert "copy of the shipped list" in gate.cli("allowlist", "add", "npm:ms", "--list", "web").stderr
    assert entries(gate, "web") == [*shipped, "allow npm ms"]
    assert team.with_name("web.txt").read_text().startswith((REPOSITORY / "allowlists/web.txt").read_text())


def test_the_first_entry_makes_the_list_and_its_folder(gate, machine):
    assert "--allowlists" in gate.cli("allowlist", "add", "npm:ms", "--list", "new", expect=2).stderr
    said = gate.cli("allowlist", "add", "npm:ms", "--list", "new.txt", "--allowlists", "lists").stderr
    assert "no profile" in said
    assert (machine.project / "lists/new.txt").read_text() == "allow npm ms\n"
    assert not gate.data.exists()


@pytest.mark.usefixtures("team")
def test_list_gives_each_entry_its_place(gate):
    gate.cli("deny", "npm:ms", "--reason", "worm")
    rows = gate.json("allowlist", "list")
    assert [(row.get("list"), row.get("line"), row.get("order")) for row in rows] == [
        ("team", 2, None),
        ("team", 4, None),
        ("team", 5, None),
        (None, None, 0),
    ]
    assert "team.txt:2  active  allow npm express ^5 by=platform" in gate.cli("allowlist", "list").stdout


def test_import_takes_a_manifests_ranges_and_only_once(gate, machine, team):
    needs = {"express": "5.1.0", "ms": "^2", "ui": "npm:@acme/ui@~1.2", "next": "canary", "fork": "acme/fork"}
    machine.write("project/package.json", json.dumps({"dependencies": needs}))
    machine.write(
        "project/requirements.txt", "Requests[socks] >= 2.32 ; os_name == 'posix'\nflask-sqlalchemy<4\n"
    )
    added = "allow npm ms ^2\nallow npm @acme/ui ~1.2\nallow npm next\nallow pypi requests[socks] >=2.32\n"
    for _ in range(2):
        said = gate.cli("allowlist", "import", "-f", "package.json", "-f", "requirements.txt").stderr
        assert "left out fork" in said
        assert team.read_text() == TEAM + added


def test_a_project_cannot_slip_more_than_its_packages_into_a_list(gate, machine, team):
    needs = {"*": "1.0.0", "@acme/*": "1.0.0", "ms": "1.0.0\nallow npm evil", "pad": "1.0.0 by=security"}
    machine.write("project/package.json", json.dumps({"dependencies": needs}))
    gate.cli("allowlist", "import", "-f", "package.json")
    assert team.read_text() == TEAM


def test_import_renews_nothing(gate, machine, team):
    team.write_text("allow npm ms ^2 until=2020-01-01\n")
    machine.write("project/package.json", '{"dependencies": {"ms": "^2"}}')
    assert "expired" in gate.cli("allowlist", "import", "package.json", "--until", "30d").stderr
    assert entries(gate) == ["allow npm ms ^2 until=2020-01-01"]


@pytest.mark.usefixtures("team")
def test_import_takes_what_one_sandbox_received(registry, gate):
    for name in ("@acme/ui", "not-ours"):
        registry.npm(name)
    registry.pypi("Tiny_Pad")
    gate.create_sandbox("other").download("npm", "not-ours")
    for _ in range(2):
        gate.download("npm", "@acme/ui")
        gate.download("pypi", "tiny-pad")
        gate.cli("allowlist", "import", "--sandbox", "story", "--list", "seen")
        assert entries(gate, "seen") == ["allow npm @acme/ui 1.0.0", "allow pypi tiny-pad ==1.0.0"]
    gate.cli("allowlist", "import", "--sandbox", "story", "--list", "names", "--any-version")
    assert entries(gate, "names") == ["allow npm @acme/ui", "allow pypi tiny-pad"]


def test_lint_reports_every_error_with_its_line_and_cause(gate, team):
    team.write_text("alow npm ms\nallow npm ms\nallow npm ms until=tomorrow\n")
    assert findings(gate, expect=1) == [("team.txt", 1, "error"), ("team.txt", 3, "error")]
    assert f'{team}:1: error: unknown verb "alow"' in gate.cli("allowlist", "lint", team, expect=1).stdout


@pytest.mark.usefixtures("team")
def test_lint_reports_a_profile_that_names_a_missing_list(gate):
    gate.use_profile(allowlists=["taem"])
    assert findings(gate, expect=1) == [("story.yaml", 1, "error")]


def test_lint_warns_of_likely_mistakes(gate, team):
    lines = {
        "allow pypi flask-sqlalchemy": None,
        "allow PyPI Flask_SQLAlchemy by=ci": "duplicate",
        "allow npm ms 2.1.3": "shadowed",
        "allow npm ms ^1 || ^2": None,
        "waive npm @evil/ui rule=version-age": "shadowed",
        "allow npm chalk until=2020-01-01": "expired",
        "allow npm @acme*": "wide-glob",
        "allow npm @acme/*": None,
        "allow pypi *": "wide-glob",
    }
    team.write_text("\n".join(lines))
    team.with_name("bans.txt").write_text("deny npm ms >=2\n")
    team.with_name("spare.txt").write_text("deny npm *\n")
    gate.use_profile(allowlists=["team", "bans"])
    gate.cli("deny", "npm:@evil/*", "--reason", "worm")
    expected = [("team.txt", number, kind) for number, kind in enumerate(lines.values(), 1) if kind]
    assert (
        findings(gate) == findings(gate, "--strict", expect=1) == [("spare.txt", None, "unnamed"), *expected]
    )


def test_the_shipped_lists_pass_lint(gate):
    assert findings(gate, *(REPOSITORY / "allowlists").iterdir(), "--strict") == []


def test_stale_lists_the_expired_the_expiring_and_the_unused(registry, gate, team):
    team.write_text(
        "allow npm tiny-pad ^1\n"
        "allow npm tiny-pad ^2\n"
        "allow pypi tiny-pad\n"
        f"allow npm tiny-* until={in_days(5)}\n"
        "allow npm tiny-pad 1.0.0 until=2020-01-01\n"
        "deny npm never-asked-for\n"
    )
    registry.npm("tiny-pad", {"1.0.0": days_ago(400)})
    for _ in range(2):
        gate.download("npm", "tiny-pad")
    used = gate.log.entries("deliver")[-1].time

    def stale(*words):
        return {
            row["line"]: (row["state"], row["last_used"]) for row in gate.json("allowlist", "stale", *words)
        }

    assert stale() == {2: ("unused", None), 3: ("unused", None), 4: ("expiring", used), 5: ("expired", used)}
    assert 4 not in stale("--expiring", "2")
    assert stale("--days", "0")[1] == ("unused", used)
    assert "never" in gate.cli("allowlist", "stale", "--days", "30d").stdout


def test_each_generations_text_is_kept_under_its_digest(gate, team):
    for name in ("first", "second"):
        gate.cli("allowlist", "add", f"npm:{name}")
        gate.start()
        gate.stop()
    team.write_text("")
    earlier, latest = (row for row in gate.json("policy", "list") if row["profile"] == "story")
    assert (earlier["latest"], latest["latest"]) == (False, True)
    assert earlier["policy"] in gate.cli("policy", "list").stdout

    text = gate.cli("policy", "show", earlier["policy"][:8]).stdout
    assert hashlib.sha256(text.encode()).hexdigest() == earlier["policy"]
    assert f"{TEAM}allow npm first\n\n" in text
    assert gate.json("policy", "show") == gate.json("policy", "show", "story")
    assert "allow npm second" in gate.json("policy", "show")["text"]
    assert "0123456789" in gate.cli("policy", "show", "0123456789", expect=2).stderr


def test_a_profile_that_no_gate_has_logged_is_shown_as_it_would_load(gate):
    shown = gate.json("policy", "show", "audit")
    assert (shown["logged"], shown["text"]) == (False, (REPOSITORY / "rules/audit.yaml").read_text())
