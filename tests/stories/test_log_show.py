"""`log show` finds entries, and follows the log as it grows."""

import json
import signal
import subprocess

from fixtures import days_ago
from harness.waiting import DEADLINE_S


def test_filters_pick_entries(registry, gate):
    registry.npm("@acme/pad", {"1.0.0": days_ago(400), "1.5.0": days_ago(300), "2.0.0": days_ago(1)})
    registry.npm("@acme/pad-more")
    registry.pypi("tiny-pad")
    for version in ("1.0.0", "1.5.0", "2.0.0"):
        gate.download("npm", "@acme/pad", version)
    gate.download("npm", "@acme/pad-more")
    gate.download("pypi", "tiny-pad")
    gate.create_sandbox("other")
    entries = gate.log.entries()
    old, newer, young, more, wheel = (entry.index for entry in entries if "package" in entry)

    for words, indexes in {
        "--kind refuse": [young],
        "--kind deliver,refuse --kind close": [old, newer, young, more, wheel],
        "--package npm:@acme/pad": [old, newer, young],
        "--package npm:@acme/pad@^1": [old, newer],
        "--package pkg:npm/%40acme/pad@1.5.0 --package pypi:Tiny_Pad>=1": [newer, wheel],
        "--package pkg:pypi/tiny-pad@1.0.0": [wheel],
        "--rule version-age": [young],
        "--rule version-age --kind deliver": [],
        "--kind deliver --last 2": [more, wheel],
        "--kind deliver --last 3 --limit 1": [newer],
        "--sandbox story --last 1": [wheel],
        f"--kind deliver --from {more} --last 9": [more, wheel],
        f"--from {newer} --limit 2": [newer, young],
        "--last 0": [],
        "--until 1h": [],
        f"--since {entries[-1].time} --until today": [entries[-1].index],
    }.items():
        shown = gate.cli("log", "show", "--json", *words.split()).stdout.splitlines()
        assert [json.loads(line)["index"] for line in shown] == indexes, words
    for words in ("--kind=", "--package pad", "--since soon", "--from -1", "--limit many"):
        assert words.split()[0].strip("=") in gate.cli("log", "show", *words.split(), expect=2).stderr


def test_follow_misses_and_repeats_nothing_and_ends_cleanly(registry, gate, machine):
    registry.npm("tiny-pad")
    gate.download("npm", "tiny-pad")
    command = gate.command("log", "show", "--json", "--follow")
    signalled, abandoned = (machine.spawn(*command, stdout=subprocess.PIPE) for _ in range(2))
    with signalled.stdout, abandoned.stdout:
        for _ in range(20):
            gate.download("npm", "tiny-pad")
        leaves = gate.log.leaves()
        for follower in (signalled, abandoned):
            assert [follower.stdout.readline().strip().encode() for _ in leaves] == leaves
        with gate.log.database() as db:
            assert db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0] == 0, "a snapshot is held"
        signalled.send_signal(signal.SIGINT)
        assert signalled.stdout.read() == ""
    assert [follower.wait(DEADLINE_S) for follower in (signalled, abandoned)] == [0, 0]
