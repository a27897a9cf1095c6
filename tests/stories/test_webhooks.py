"""Receivers hear of alerts and review items: signed, at least once, and whatever the others do."""

import json
import sys
from contextlib import ExitStack
from datetime import datetime, timedelta

import pytest

from fixtures import PrivateCA, faults, osv
from fixtures.server import Response
from harness.corporate_proxy import CorporateProxy
from harness.gate import Server
from harness.isolation import assert_inside, need_namespaces
from harness.receiver import Receiver, new_secret
from harness.waiting import eventually
from harness.wire import basic


@pytest.fixture
def receivers(machine):
    with ExitStack() as made:
        yield lambda name, ca=None: made.enter_context(Receiver(machine, name, ca))


@pytest.fixture
def alert(registry, gate):
    """Raises an alert for each advisory id, whether or not the gate is serving."""
    registry.npm("tiny-pad")
    assert gate.download("npm", "tiny-pad").status == 200

    def learn(*ids):
        archive = gate.machine.root / "osv.zip"
        archive.write_bytes(osv.zipped([osv.record(each, "npm", "tiny-pad") for each in ids]))
        gate.cli("advisories", "import", archive)

    return learn


def advisories(messages):
    return [message.json["data"]["advisory"] for message in messages]


def standing(admin, name):
    return next(webhook for webhook in admin.get("webhooks") if webhook["name"] == name)


def test_alerts_arrive_signed_and_survive_outages_and_restarts(gate, receivers, alert):
    alert("MAL-history")
    soc, silent, busy = receivers("soc"), receivers("silent"), receivers("busy")
    silent.fault = hold = faults.Hold()
    busy.fault = lambda _: Response(429, headers={"Retry-After": "1800"})
    gate.configure(webhooks=[silent.entry(), busy.entry(), soc.entry(events="alert")])
    admin = gate.admin()
    gate.start()

    alert("MAL-1")
    hold.wait_until_reached()
    (first,) = soc.wait_for(1)
    entry = gate.log.entries("alert")[-1]
    log = gate.log.checkpoint().splitlines()[0]
    assert first.json == {"type": "alert.raised", "timestamp": entry.time, "log": log, "data": entry}
    assert first.is_signed_with(soc.secret)
    assert not first.is_signed_with(busy.secret)

    eventually(lambda: standing(admin, "busy")["failures"] and standing(admin, "soc")["delivered"])
    paused = standing(admin, "busy")
    failed, due = (datetime.fromisoformat(paused[key][:-1]) for key in ("last_failure_at", "next_attempt_at"))
    assert (paused["state"], due - failed) == ("failing", timedelta(minutes=30))
    assert '"webhook-failing"' in gate.stop()
    assert "busy is failing, with 1 waiting" in gate.cli("doctor", expect=None).stdout

    alert("MAL-2")
    hold.release()
    gate.start()
    assert advisories(soc.wait_for(2)) == ["MAL-1", "MAL-2"]
    eventually(
        lambda: advisories(silent.messages).count("MAL-1") > 1 and "MAL-2" in advisories(silent.messages)
    )
    assert len({(message.id, message.request.body) for message in silent.messages}) == 2

    eventually(lambda: standing(admin, "busy")["waiting"] == 2)
    assert len(busy.messages) == 1
    busy.fault = None
    assert admin.post("webhooks/busy/test")["accepted"]
    assert sorted(advisories(busy.wait_for(4)[2:])) == ["MAL-1", "MAL-2"]
    eventually(lambda: gate.server.events("webhook-recovered"))


def test_a_review_item_is_announced_once_and_a_note_stays_untrusted_text(registry, gate, receivers):
    registry.npm("tiny-pad")
    registry.npm("acme-ui", dependencies={"tiny-pad": "1.0.0"})
    reviewers, pager = receivers("reviewers"), receivers("pager")
    gate.use_allowlist("allow npm acme-ui\n", admit="listed")
    webhooks = [reviewers.entry(), pager.entry(events=["alert", "review.requested"])]
    gate.configure(webhooks=webhooks, admin_public_url="https://console.example")
    assert [gate.download("npm", "acme-ui").status for _ in range(2)] == [403, 403]
    (opened,) = reviewers.wait_for(1)
    (item,) = gate.json("review", "list")
    assert (opened.json["type"], opened.json["data"]["package"]) == ("review.opened", "pkg:npm/acme-ui@1.0.0")
    assert opened.json["review"] == {
        "id": item["id"],
        "package": "pkg:npm/tiny-pad",
        "rule": "not-allowlisted",
        "url": f"https://console.example/#/review/{item['id']}",
    }

    note = '","type":"alert.raised","review_event":"opened"}\r\nwebhook-id: x\x1b[2J<img src=x>'
    gate.request("POST", "/-/request", body=json.dumps({"package": "npm:tiny-pad", "note": note}))
    (_, requested), (paged,) = reviewers.wait_for(2), pager.wait_for(1)
    assert (requested.json["type"], requested.json["data"]["untrusted_note"]) == ("review.requested", note)
    assert requested.request.body.decode().isprintable()
    assert requested.request.body.count(b"<img") == 1
    assert (paged.id, paged.json) == (requested.id, requested.json)


def test_of_two_gates_one_sends_and_a_refused_message_holds_up_no_other(gate, machine, receivers, alert):
    soc = receivers("soc")
    soc.fault = lambda honest: Response(403) if b"MAL-0" in soc.messages[-1].request.body else honest
    gate.configure(webhooks=[soc.entry()])
    gate.start()
    other = Server(machine, gate.command("serve", "--listen", "127.0.0.1:0", "--admin-listen", "127.0.0.1:0"))
    try:
        assert other.listening
        alert(*(f"MAL-{number}" for number in range(6)))
        eventually(
            lambda: len(set(advisories(soc.messages))) == 6 and advisories(soc.messages).count("MAL-0") > 1
        )
    finally:
        other.process.terminate()
        other.wait(0)
    accepted = [each for each in advisories(soc.messages) if each != "MAL-0"]
    assert sorted(accepted) == [f"MAL-{number}" for number in range(1, 6)]
    assert len({message.id for message in soc.messages}) == 6


def test_a_test_message_shows_what_is_wrong_and_no_secret(gate, machine, receivers):
    ca = PrivateCA(machine.root / "ca")
    soc, moved = receivers("soc", ca), receivers("moved")
    moved.fault = faults.redirect(moved.origin + "/elsewhere")
    url = soc.origin.replace("://", "://gate:hush%2Fword@") + "/hush-path?key=hush-query"
    earlier = new_secret()
    machine.env["SOC_SECRET"] = f"{earlier} {soc.secret}"
    with CorporateProxy(soc, ("gate", "hush-proxy")) as proxy:
        via = f"http://gate:hush-proxy@{proxy.address}"
        gate.configure(
            webhooks=[
                {"url": url, "secret_env": "SOC_SECRET", "ca_file": ca.certificate, "proxy": via},
                soc.entry(name="untrusted", url=url),
                soc.entry(name="barred", url=url, proxy=proxy.address),
                moved.entry(),
            ]
        )
        said = gate.cli("webhook", "test", "127.0.0.1").output
        for name, cause in {"untrusted": "ca_file", "barred": "HTTP 407", "moved": "not followed"}.items():
            said += (output := gate.cli("webhook", "test", name, expect=1).output)
            assert cause in output
        assert len(proxy.asked) == 1
    (message,), (_,) = soc.messages, moved.messages
    assert (message.json["type"], message.request.target) == ("webhook.test", "/hush-path?key=hush-query")
    assert message.request.headers["authorization"] == basic("gate", "hush/word")["Authorization"]
    assert message.is_signed_with(earlier)
    assert message.is_signed_with(soc.secret)

    admin = gate.admin()
    assert admin.json("webhook", "test", "moved", expect=1)["status"] == 302
    assert admin.call("POST", "webhooks/nobody/test").status == 404
    assert admin.get("webhooks")[0]["origin"] == soc.origin
    said += admin.cli("webhook", "list").output + gate.cli("doctor", expect=None).output + gate.stop()
    assert "SOC_SECRET" not in gate.run(sys.executable, "-c", "import os; print(os.environ)").output
    for secret in ("hush", soc.secret.removeprefix("whsec_")):
        assert secret not in said
        assert secret.encode() not in gate.stored_bytes()


def test_an_isolated_command_cannot_read_a_secret(gate, machine):
    need_namespaces()
    secret_file = machine.write(machine.project / "soc.secret", new_secret())
    gate.configure(webhooks=[{"url": "http://127.0.0.1/", "secret_file": secret_file}])
    assert_inside(gate, {"open('soc.secret').read()": "EACCES"})


def test_a_mistaken_entry_is_named_without_its_secret(gate, machine):
    short = machine.write("etc/short", "whsec_aHVzaC1odXNo")
    good = {"url": "http://gate:hush@127.0.0.1/hush", "secret_file": machine.write("etc/good", new_secret())}
    mistakes = {
        "needs a url": [good | {"url": None}],
        "not an http or https URL": [good | {"url": "ftp://gate:hush@127.0.0.1/"}],
        "one of secret_env and secret_file": [good | {"secret_env": "SOC_SECRET"}],
        "keep secrets out": [good | {"secret": "hush"}],
        "not the secret": [good | {"secret_file": "whsec_hush"}],
        "is not set": [good | {"secret_file": None, "secret_env": "whsec_hush"}],
        "24 to 64 bytes": [good | {"secret_file": short}],
        "holds no certificate": [good | {"ca_file": short}],
        '"alerts" is not alert, review': [good | {"events": ["review", "alerts"]}],
        "the list is empty": [good | {"events": []}],
        "another name": [good, good],
        "up to 16 entries": [good] * 17,
    }
    for cause, webhooks in mistakes.items():
        gate.configure(webhooks=webhooks)
        said = gate.cli("serve", "--listen", "127.0.0.1:0", "--admin-listen", "127.0.0.1:0", expect=2).stderr
        assert (cause in said, "sandgate.yaml:" in said, "hush" in said) == (True, True, False), said
