"""A sandbox is known by its address or its socket, and closing it reaches what is already open."""

import http.client
import json
import os
import socket
import stat
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from jsonschema import Draft7Validator

from harness.gate import Server
from harness.machine import REPOSITORY
from harness.places import by_socket, from_address, verdict
from harness.tunnel import Line, connect_head, trusting
from harness.waiting import eventually
from harness.wire import bearer, file_path

STOP = (401, "sandbox", "stop", None)
FORWARDED = {"X-Forwarded-For": "127.0.1.1"}


@pytest.fixture
def folder():
    """With a path that is short enough for sockets."""
    with tempfile.TemporaryDirectory() as name:
        yield Path(name).resolve()


def who(connection, headers=None):
    with connection:
        return connection.who(headers)


def refusal_to_create(gate, *words):
    return gate.cli("sandbox", "create", *words, expect=2).stderr


def test_an_address_has_one_open_sandbox_and_is_in_the_log(gate):
    first = gate.create_sandbox("first", "--address", "::ffff:10.1.2.3", "--address", "FD00:0::/64")
    gate.create_sandbox("wide", "--address", "10.2.0.0/16", "--address", "10.2.3.4")
    for taken, holder in {
        "10.1.2.3": "first",
        "10.1.0.0/16": "first",
        "fd00::7": "first",
        "10.2.255.255": "wide",
    }.items():
        assert f"open sandbox {holder}" in refusal_to_create(
            gate, "--address", "10.9.9.9", "--address", taken
        )
    for malformed in ("", "gate.example", "10.0.0.0/33", "10.0.0.1/8"):
        refusal_to_create(gate, "--address", malformed)
    gate.create_sandbox("beside", "--address", "10.9.9.9", "--address", "10.3.0.0")
    first.close()
    gate.create_sandbox("next", "--address", "10.1.0.0/16")
    assert "open sandbox next" in refusal_to_create(gate, "--address", "10.1.2.3")

    assert first.show()["addresses"] == first.entries("open")[0]["addresses"] == ["10.1.2.3", "fd00::/64"]
    assert "10.1.2.3 fd00::/64" in gate.cli("sandbox", "list").stdout
    schema = Draft7Validator(json.loads((REPOSITORY / "sbom/log-entry.schema.json").read_text()))
    for entry in gate.log.verified():
        schema.validate(entry)


def test_an_address_stands_for_its_sandbox_and_for_no_other(registry, gate):
    gate.configure(anonymous=True)
    registry.npm("tiny-pad")
    bound, other = gate.create_sandbox("bound", "--address", "127.0.1.0/30"), gate.sandbox
    with from_address(gate, "127.0.1.1") as used, from_address(gate, "127.0.1.2") as silent:
        assert used.get(file_path("npm", "tiny-pad")).status == 200
        assert len(bound.entries("deliver")) == 1
        assert used.who(bound.headers) == used.who(bound.headers | FORWARDED) == "bound"
        for headers in (bearer("wrong"), other.headers, other.headers | FORWARDED, FORWARDED):
            assert used.who(headers) == STOP
        assert who(from_address(gate, "127.0.1.4"), FORWARDED).startswith("anonymous-")

        bound.close()
        assert used.who() == who(from_address(gate, "127.0.1.1")) == STOP
        assert who(from_address(gate, "127.0.1.1"), other.headers) == "story"
        with from_address(gate, "127.0.1.1") as between:
            assert between.who() == STOP
            heir = gate.create_sandbox("heir", "--address", "127.0.1.0/29")
            assert used.who() == used.who(heir.headers) == silent.who() == between.who() == STOP
    assert who(from_address(gate, "127.0.1.1")) == "heir"
    assert who(from_address(gate, "127.0.1.1"), bound.headers) == STOP


def test_a_client_installs_with_no_token_in_its_environment(registry, gate, machine):
    registry.npm("tiny-pad")
    gate.start()
    created = gate.json("sandbox", "create", "bare", "--address", "127.0.0.1", "--env=json")
    assert "SANDGATE_TOKEN" not in created["env"]
    assert created["token"] not in json.dumps(created["env"])
    assert created["token"].encode() not in gate.stored_bytes()
    machine.execute("npm", "pack", "tiny-pad", env=created["env"])
    assert [entry["sandbox"] for entry in gate.log.entries("deliver")] == ["bare"]
    gate.cli("sandbox", "close", "bare")
    stopped = machine.execute("pip", "download", "tiny-pad", env=created["env"], expect=1)
    assert "No matching distribution" in stopped.output
    assert "Retrying" not in stopped.output


def test_a_registrys_own_credential_does_not_hide_the_address(registry, gate):
    url = registry.origin + registry.npm("tiny-pad")["1.0.0"].path
    authority, theirs = urlsplit(url).netloc, bearer("npm_for_the_registry")
    by_name = gate.start("--tls-listen", "127.0.0.1:0")["tls_listen"]
    bound = gate.create_sandbox("--address", "127.0.0.1")
    context = trusting(gate.cli("ca").stdout)
    with Line(gate.url) as tunnel, Line(by_name) as dialled, Line(gate.url) as plain:
        tunnel.secure(context, "127.0.0.1", connect_head(authority))
        dialled.secure(context, "127.0.0.1")
        assert [line.get(url, theirs).status for line in (tunnel, dialled, plain)] == [200] * 3
        assert len(bound.entries("deliver")) == 3
        assert (
            verdict(dialled.get(url, gate.headers)) == verdict(dialled.get(url, theirs | FORWARDED)) == STOP
        )
        assert plain.get(gate.url + "/npm/-/ping", theirs).status == 401
        bound.close()
        gate.create_sandbox("--address", "127.0.0.1")
        assert [verdict(line.get(url, theirs)) for line in (tunnel, dialled, plain)] == [STOP] * 3


def test_a_socket_answers_from_its_creation_and_says_stop_after_the_close(registry, gate, folder):
    path = folder / "job/gate.sock"
    gate.configure(public_url="https://elsewhere.example")
    registry.npm("tiny-pad")
    gate.start()
    job = gate.create_sandbox("job", "--socket", path)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert job.show()["socket"] == job.entries("open")[0]["socket"] == str(path)
    assert "open sandbox job" in refusal_to_create(gate, "--socket", folder / "job/../job/gate.sock")
    with by_socket(path) as old:
        assert old.who() == old.who(FORWARDED) == old.who(job.headers) == "job"
        assert b"http://gate.example/npm/tiny-pad/-/" in old.get("/npm/tiny-pad").body
        assert old.who(gate.headers) == old.who(bearer("wrong")) == STOP
        job.close()
        assert old.who() == who(by_socket(path)) == who(by_socket(path), gate.headers) == STOP
        gate.create_sandbox("heir", "--socket", path)
        assert (old.who(), who(by_socket(path))) == (STOP, "heir")
    gate.stop()
    assert not path.exists()


def test_sockets_outlast_their_gate_and_nothing_else_is_removed(gate, machine, folder):
    def answers(path):
        try:
            return who(by_socket(path))
        except OSError:
            return None

    gate.configure(socket_linger=0)
    kept, replaced = folder / "kept", folder / "replaced"
    assert "no gate is running" in gate.cli("sandbox", "create", "early", "--socket", kept).stderr
    gate.start()
    assert answers(kept) == "early"
    second = Server(machine, gate.command("serve", "--listen", "127.0.0.1:0"))
    assert second.listening
    gate.kill()
    gate.server = second
    assert eventually(lambda: answers(kept)) == "early"

    late = gate.create_sandbox("late", "--socket", replaced)
    (folder / "notes").write_text("mine")
    (folder / "notes").rename(replaced)
    late.close()
    gate.cli("sandbox", "close", "early")
    eventually(lambda: not kept.exists())
    with socket.socket(socket.AF_UNIX) as foreign:
        foreign.bind(str(folder / "foreign"))
    for name in ("replaced", "foreign"):
        assert "exists already" in refusal_to_create(gate, "--socket", folder / name)
    assert "up to 107 bytes" in refusal_to_create(gate, "--socket", folder / ("x" * 107))
    gate.stop()
    assert replaced.read_text() == "mine"


def test_closing_ends_the_requests_that_wait_and_the_downloads_under_way(registry, gate):
    large = registry.npm("large", files={"noise.bin": os.urandom(12 << 20)})
    hold = registry.hold(registry.npm("slow").path)
    doomed = gate.create_sandbox()
    waiting = [doomed.send("/npm/slow"), doomed.send("/-/check?package=npm:slow")]
    hold.wait_until_reached()
    bystander = gate.send("/npm/slow")
    with from_address(gate, "127.0.0.1") as reader:
        reader.sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 65536)
        download = reader.ask(file_path("npm", large.name), doomed.headers).getresponse()
        assert download.status == 200
        doomed.close()
        assert [verdict(request.reply()) for request in waiting] == [STOP, STOP]
        with pytest.raises((http.client.IncompleteRead, ConnectionError)):
            download.read()
    hold.release()
    assert bystander.reply().status == 200
