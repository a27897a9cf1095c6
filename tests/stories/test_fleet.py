"""Gates that share nothing but PostgreSQL and a key."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from fixtures import days_ago, osv
from fixtures.sigstore import Sigstore
from harness.clients import components
from harness.fleet import Cable, peer_of
from harness.gate import BINARY, FETCH, Server
from harness.isolation import assert_inside, need_namespaces
from harness.machine import REPOSITORY
from harness.provenance import publish_attested, trust
from harness.waiting import eventually
from harness.wire import Caller, file_path

STORE_TESTS = [
    path.stem for path in REPOSITORY.glob("tests/unit/*/*.c") if "support/stores.h" in path.read_text()
]


@pytest.fixture
def peer(gate, postgres, machine):
    gate.use_postgres(postgres)
    gate.configure(log_key=machine.root / "etc/log.key")
    peer = peer_of(gate, "peer")
    yield peer
    peer.stop()


@pytest.mark.parametrize("program", sorted(STORE_TESTS))
def test_the_unit_tests_of_what_is_stored_pass_on_postgresql(machine, postgres, program):
    machine.execute(BINARY.with_name("unit") / program, env={"SANDGATE_TEST_POSTGRES": postgres.url})


def test_any_gate_serves_any_sandbox_and_one_log_has_it_all(registry, gate, peer, machine):
    names = [f"pad{n}" for n in range(8)]
    for name in names:
        registry.npm(name)
    both = [Caller(one, gate.headers) for one in (gate, peer) if one.url]
    with ThreadPoolExecutor(8) as pool:
        asked = [pool.submit(caller.download, "npm", name) for name in names * 5 for caller in both]
    assert {future.result().status for future in asked} == {200}

    peer.cli("sandbox", "close", "story")
    eventually(lambda: gate.get("/-/why").status == 401)
    assert components(gate.sandbox.sbom()) == [f"pkg:npm/{name}@1.0.0" for name in names]
    assert len(peer.log.verified("deliver")) == len(asked)
    assert gate.log.checkpoint() == peer.log.checkpoint()
    assert not list(machine.root.glob("*/*.db"))


def test_what_is_decided_on_one_gate_holds_on_the_other(registry, gate, peer, machine):
    registry.npm("fresh-pad", {"1.0.0": days_ago(400), "2.0.0": days_ago(1)})
    for name in ("wormy", "evil"):
        registry.npm(name)
        assert peer.download("npm", name).status == 200
    assert peer.download("npm", "fresh-pad", "2.0.0").rule == "version-age"

    gate.deny("npm:wormy")
    eventually(lambda: peer.download("npm", "wormy").rule == "deny-list")
    gate.cli("grant", "add", "waive npm fresh-pad 2.0.0 rule=version-age", "--reason", "urgent")
    eventually(lambda: peer.download("npm", "fresh-pad", "2.0.0").status == 200)
    gate.cli(
        "advisories", "import", osv.write_folder(machine.root / "osv", [osv.record("MAL-1", "npm", "evil")])
    )
    eventually(lambda: peer.download("npm", "evil").rule == "malware")

    assert gate.download("npm", "made-up-pad").rule == "not-found"
    registry.npm("made-up-pad", {"1.0.0": days_ago(0)})
    assert "phantom" in peer.download("npm", "made-up-pad").json["rules"]
    eventually(lambda: gate.log.entries("alert"))
    assert len(gate.log.verified("alert")) == 1


def test_trust_roots_reach_every_gate_and_leave_them_again(registry, gate, peer):
    gate.use_profile(provenance="require")
    sigstore = Sigstore()
    publish_attested(registry, "npm", sigstore, "signed-pad")
    assert peer.download("npm", "signed-pad").rule == "provenance"
    trust(gate, sigstore)
    eventually(lambda: peer.download("npm", "signed-pad").status == 200)
    gate.cli("trust", "import", "--reset")
    eventually(lambda: peer.download("npm", "signed-pad").rule == "provenance")


def test_a_gate_that_is_cut_off_delivers_nothing_says_so_and_comes_back(registry, gate, peer, postgres):
    registry.npm("tiny-pad")
    registry.npm("wormy")
    with Cable(postgres.port) as cable:
        peer.start("--store", gate.store.replace(f":{postgres.port}/", f":{cable.port}/"))
        assert [peer.download("npm", name).status for name in ("tiny-pad", "wormy")] == [200, 200]
        cable.pull()
        gate.deny("npm:wormy")
        eventually(lambda: peer.get("/-/health").status == 503)
        assert "cannot reach its database" in peer.get("/-/health").json["error"]
        assert peer.download("npm", "wormy").outcome == (503, None)
        assert gate.download("npm", "tiny-pad").status == 200

        cable.plug_in()
        eventually(lambda: peer.get("/-/health").status == 200)
        assert peer.download("npm", "wormy").rule == "deny-list"
        assert peer.download("npm", "tiny-pad").status == 200
        assert [len(peer.server.events(name)) for name in ("store-lost", "store-regained")] == [1, 1]
        peer.stop()
    assert len(gate.log.verified("deliver")) == 4


def test_a_download_in_flight_is_not_finished_on_old_news(registry, gate, peer, postgres):
    hold = registry.hold(registry.npm("tiny-pad")["1.0.0"].path)
    pending = peer.send(file_path("npm", "tiny-pad"))
    hold.wait_until_reached()
    postgres.sql(gate.store, "ALTER TABLE news RENAME TO unheard")
    eventually(lambda: peer.get("/-/health").status == 503)
    hold.release()
    assert pending.reply().outcome == (503, None)


def test_a_database_that_has_lost_its_tail_is_not_written_on(registry, gate, peer, postgres):
    registry.npm("tiny-pad")
    assert [one.get("/-/why").status for one in (gate, peer)] == [200, 200]
    size = gate.log.head()[0]
    postgres.sql(gate.store, "CREATE TABLE old_head AS SELECT * FROM log_head")
    assert gate.download("npm", "tiny-pad").status == 200
    eventually(
        lambda: json.loads((peer.data / "anchor.json").read_text())["checkpoint"] == gate.log.checkpoint()
    )

    rewind = f"DELETE FROM log WHERE idx >= {size}; DELETE FROM log_head; INSERT INTO log_head TABLE old_head"
    postgres.sql(gate.store, rewind)
    assert [one.download("npm", "tiny-pad").status for one in (gate, peer)] == [503, 503]
    assert postgres.sql(gate.store, "SELECT count(*) FROM log") == str(size)


def test_the_key_changes_only_once_every_gate_can_have_the_new_one(registry, gate, peer, machine):
    registry.npm("tiny-pad")
    old, new = gate.cli("log", "key").stdout.strip(), machine.root / "etc/next.key"
    assert peer.download("npm", "tiny-pad").status == 200
    for flags in ((), ("--new-key", new)):
        assert "--prepare" in gate.cli("log", "rotate", *flags, expect=2).stderr

    prepared = gate.cli("log", "rotate", "--prepare", new).stdout
    gate.cli("log", "rotate", "--prepare", new, expect=2)
    assert gate.cli("log", "rotate", "--new-key", new).stdout == prepared
    assert peer.download("npm", "tiny-pad").status == 200
    peer.cli("log", "verify", "--key", old)


def test_a_gate_with_another_key_does_not_start(gate, peer, machine):
    stranger = machine.execute(BINARY, "serve", "--data", peer.data, "--store", gate.store, expect=2)
    assert "set log_key" in stranger.stderr


def test_a_command_that_is_not_told_of_the_store_starts_no_second_log(gate, peer, machine):
    lost = machine.execute(BINARY, "deny", "npm:wormy", "--reason=worm", "--data", gate.data, expect=2)
    assert "is in PostgreSQL; set `store`" in lost.stderr


def test_the_stores_password_reaches_no_message_and_no_command(registry, gate, postgres, machine):
    registry.npm("tiny-pad")
    secret = "s3cret-word"
    store = postgres.new_store().replace("@", f":{secret}@")
    env = {"SANDGATE_STORE": store, "PGPASSWORD": secret, "DATABASE_URL": store}
    assert gate.run(*FETCH, file_path("npm", "tiny-pad"), env=env).summary["delivered"]
    said = [gate.run("env", env=env).output, gate.cli("doctor", env=env, expect=None).output]
    assert "PostgreSQL answers" in said[-1]

    wrong = {
        store.replace("/postgres?", "/nowhere?"): 3,
        store + "&%zz": 2,
        store.replace(secret, f"x@{secret}"): 2,
        store.replace(secret, f"{secret}/x"): 2,
        store.replace("postgres:", "mysql:"): 2,
    }
    said += [gate.cli("log", "show", "--store", url, expect=code).output for url, code in wrong.items()]
    assert "own backups" in gate.cli("backup", machine.root / "copy", env=env, expect=2).stderr
    assert [text for text in said if secret in text] == []
    assert secret.encode() not in gate.stored_bytes()


def test_an_isolated_command_finds_neither_the_database_nor_its_logins(gate, postgres, machine):
    need_namespaces()
    files = [machine.write(name, "*:*:*:*:s3cret") for name in ("home/.pgpass", "named", "in-variable")]
    gate.configure(store=f"{postgres.new_store()}&passfile={files[1]}")
    expected = {f"read('{path}')": "EACCES" for path in files}
    expected[f"connect(('127.0.0.1', {postgres.port}))"] = "ECONNREFUSED"
    assert_inside(gate, expected, env={"PGPASSFILE": str(files[2])})


def test_gates_that_start_at_once_on_an_empty_database_share_one_log(registry, gate, postgres, machine):
    registry.npm("tiny-pad")
    gate.use_postgres(postgres)
    gate.configure(log_key=machine.root / "etc/log.key")
    folders = [machine.root / f"gate-{n}" for n in range(3)]
    serve = (BINARY, "serve", "--config", gate.config, "--listen", "127.0.0.1:0", "--data")
    servers = [Server(machine, (*serve, folder)) for folder in folders]
    try:
        assert all(server.listening for server in servers)
    finally:
        for server in servers:
            server.process.terminate()
            server.wait(0)
    policies = [entry["profile"] for entry in gate.log.verified("policy")]
    assert len(policies) == len(set(policies))
