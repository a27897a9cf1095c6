"""The admin listener's start and end, and the sandboxes' distance from it."""

import json
import shlex
import signal
from contextlib import closing, suppress

import pytest

from harness.admin import admin_caller
from harness.gate import Server
from harness.isolation import OWN_NETWORK, need_namespaces
from harness.proxy import Proxied
from harness.tunnel import Line, connect_head
from harness.waiting import eventually
from harness.wire import Caller, bearer

ADMIN_PATHS = ("/", "/index.html", "/session", "/metrics", "/log/checkpoint", "/api/v1/tokens")


@pytest.mark.sqlite
def test_it_is_on_unless_it_is_switched_off_or_its_default_address_is_taken(machine, gate):
    def serve(*flags):
        gate.server = server = Server(machine, [*OWN_NETWORK, *gate.command("serve", *flags)])
        url = server.listening.get("admin_url")
        lines = map(json.loads, gate.stop().splitlines())
        return url, [line["event"] for line in lines if line["level"] == "warning"]

    need_namespaces()
    gate.configure(admin_listen=None)
    assert serve() == ("http://127.0.0.1:4881", [])
    assert serve("--admin-listen", "off") == (None, [])
    assert serve("--listen", "127.0.0.1:4881") == (None, ["no-admin-listener"])
    assert serve("--admin-listen", "0.0.0.0:4881") == ("http://0.0.0.0:4881", ["admin-without-tls"])
    chosen = gate.command("serve", "--admin-listen", "127.0.0.1:4880")
    assert "listen on 127.0.0.1:4880" in machine.execute(*OWN_NETWORK, *chosen, expect=3).stderr


def test_the_start_says_how_to_sign_in_until_there_is_an_admin(machine, gate):
    gate.data = machine.root / "the gate's data"
    gate.start()
    (advice,) = eventually(lambda: gate.server.events("sign-in"))
    assert advice["console"] == gate.admin_url
    assert gate.json("token", "list") == []
    token = machine.execute(gate.command()[0], *shlex.split(advice["command"])[1:]).stdout.strip()
    assert admin_caller(gate, bearer(token)).get("/api/v1/tokens").status == 200
    gate.stop()
    gate.start()
    assert '"sign-in"' not in gate.stop()


def test_a_call_in_progress_gets_the_time_to_drain_and_no_more(registry, gate):
    def check_during_the_end(name):
        hold = registry.hold(registry.npm(name).path)
        pending = admin.raw.send(f"/api/v1/check?packages=npm:{name}")
        hold.wait_until_reached()
        gate.signal(signal.SIGTERM)
        eventually(lambda: gate.server.events("draining"))
        return hold, pending

    admin = gate.admin()
    gate.configure(drain_timeout="1h", upstream_timeout="1h")
    hold, pending = check_during_the_end("tiny-pad")
    hold.release()
    reply = pending.reply()
    assert (reply.status, reply.headers["Sandgate-Exit-Code"]) == (200, "0")
    assert '"finished"' in gate.wait()

    gate.configure(drain_timeout="1ms")
    hold, pending = check_during_the_end("slow-pad")
    assert '"cut off"' in gate.wait()
    with suppress(ConnectionError):
        assert pending.reply().headers["Sandgate-Exit-Code"] == "3"


def test_a_sandbox_reaches_none_of_it_through_its_own_listener(gate):
    admin = bearer(gate.admin().token)
    authority = gate.admin_url.removeprefix("http://")
    for path in ADMIN_PATHS:
        assert gate.get(path, {"Host": authority}).status == 404
        assert Caller(gate, admin).get(path).status == 401
        assert Proxied(gate).get(gate.admin_url + path, admin).status == 403
    assert gate.request("POST", "/session", body="{}").rule == "read-only"
    with closing(Line(gate.url)) as line:
        assert line.ask(connect_head(authority, gate.sandbox)).status == 403


def test_run_has_no_admin_listener(gate):
    taken = gate.url.removeprefix("http://")
    gate.run("true", env={"SANDGATE_ADMIN_LISTEN": taken})
    assert len(gate.log.verified("close")) == 1
