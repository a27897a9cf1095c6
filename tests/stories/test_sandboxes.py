"""Who is asking: tokens, lifetimes, and the anonymous first try."""

import hashlib
import re
from datetime import timedelta

import pytest

from fixtures import days_ago
from harness.clients import components
from harness.gate import Sandbox
from harness.log import moment
from harness.waiting import eventually
from harness.wire import basic, bearer, file_path

WHOAMI = "/npm/-/whoami"
STRANGER = (401, "sandbox")


def test_a_sandbox_is_created_as_asked(gate):
    options = ["--profile", "audit", "--ttl", "2h", "--owner", "ci", "--label", "job=7", "--label", "q=a=b"]
    created = gate.json("sandbox", "create", "build-7", *options)
    expected = {"profile": "audit", "owner": "ci", "labels": {"job": "7", "q": "a=b"}}
    assert created.items() >= (expected | {"id": "build-7", "state": "open"}).items()
    lifetime = moment(created["expires_at"]) - moment(created["created_at"])
    assert round(lifetime / timedelta(hours=1)) == 2
    assert gate.log.verified("open")[0].items() >= expected.items()


def test_sandboxes_without_an_id_get_their_own(gate):
    first, second = gate.create_sandbox(), gate.create_sandbox()
    assert first.id != second.id
    assert first.token != second.token


def test_a_token_works_as_bearer_or_as_basic(gate):
    sandbox = gate.create_sandbox("build-7")
    for credentials in (bearer(sandbox.token), basic("build-7", sandbox.token)):
        assert gate.nobody.get(WHOAMI, credentials).json == {"username": "build-7"}


def test_a_token_is_shown_once_and_stored_nowhere(registry, gate):
    registry.npm("tiny-pad")
    assert gate.download("npm", "tiny-pad").status == 200
    token = gate.sandbox.token
    assert token not in str([gate.sandbox.show(), gate.json("sandbox", "list"), gate.sandbox.sbom()])
    assert token.encode() not in gate.stored_bytes()
    assert token not in gate.stop()


def test_bad_credentials_are_never_anonymous_and_never_logged(registry, gate):
    gate.configure(anonymous=True)
    token = gate.sandbox.token
    attempts = [bearer("wrong"), bearer(token[:-1]), bearer(token + "x"), basic("other", token)]
    attempts += [{"Authorization": value} for value in ("Bearer", "Basic !!!", "Digest abc")]
    assert {gate.nobody.get("/npm/tiny-pad", attempt).outcome for attempt in attempts} == {STRANGER}
    assert gate.log.entries("refuse") == []
    assert registry.requests == []


def test_a_401_invites_basic_credentials(gate):
    gate.configure(anonymous=False)
    reply = gate.nobody.get("/pypi/simple/tiny-pad/")
    assert reply.outcome == STRANGER
    assert "Basic" in reply.headers["WWW-Authenticate"]


def test_an_id_is_never_reused(gate):
    gate.create_sandbox("once").close()
    result = gate.cli("sandbox", "create", "once", expect=None)
    assert result.code in (1, 2)
    assert "once" in result.stderr


@pytest.mark.parametrize(
    "words",
    [["a/b"], ["a b"], ["a:b"], ["x" * 500], ["--ttl", "soon"], ["--label", "bare"], ["--profile", "nope"]],
    ids=lambda words: " ".join(words)[:20],
)
def test_a_bad_request_creates_nothing(gate, words):
    assert gate.cli("sandbox", "create", *words, expect=2).stderr
    assert gate.json("sandbox", "list") == []


@pytest.mark.parametrize("command", ["sandbox show", "sandbox close", "sandbox update --owner ci", "sbom"])
def test_an_unknown_sandbox_is_named_in_the_error(gate, command):
    assert "holds no Sandgate data" in gate.cli(*command.split(), "no-such-box", expect=2).stderr
    gate.create_sandbox()
    assert "no-such-box" in gate.cli(*command.split(), "no-such-box", expect=2).stderr


def test_ids_are_compared_exactly(gate):
    for name in ("a_c", "abc", "1.10", "1.1"):
        gate.create_sandbox(name)
    gate.cli("sandbox", "close", "a_c")
    gate.cli("sandbox", "close", "1.10")
    assert {row["id"] for row in gate.json("sandbox", "list", "--state", "open")} == {"abc", "1.1"}
    assert {row["id"] for row in gate.json("sandbox", "list", "--state", "closed")} == {"a_c", "1.10"}
    assert len(gate.json("sandbox", "list")) == 4


def test_an_owner_stays_text(gate):
    owner = 'Zoë\'); DROP TABLE log; -- "quoted"'
    assert gate.create_sandbox("--owner", owner).show()["owner"] == owner
    assert gate.log.verified("open")[0].owner == owner


def test_an_owner_cannot_drive_the_terminal(gate):
    gate.cli("sandbox", "create", "box", "--owner", "\x1b[2Jgone", expect=None)
    for words in (["sandbox", "list"], ["sandbox", "show", "box"], ["log", "show"]):
        assert "\x1b" not in gate.cli(*words, expect=None).output


def test_update_changes_lifetime_owner_and_labels_on_the_record(gate):
    sandbox = gate.create_sandbox("box", "--label", "keep=1", "--label", "drop=2")
    changes = ["--ttl", "3d", "--owner", "ci", "--label", "new=3", "--remove-label", "drop"]
    assert "token" not in gate.json("sandbox", "update", "box", *changes)
    shown = sandbox.show()
    assert (shown["owner"], shown["labels"]) == ("ci", {"keep": "1", "new": "3"})
    assert moment(shown["expires_at"]) > days_ago(-2)
    assert [entry.kind for entry in sandbox.entries()] == ["open", "update"]
    assert sandbox.get(WHOAMI).status == 200


def test_a_new_token_ends_the_old_one_at_once(gate):
    assert gate.get(WHOAMI).status == 200
    renewed = Sandbox(gate, gate.json("sandbox", "update", "story", "--new-token"))
    assert gate.get(WHOAMI).outcome == STRANGER
    assert renewed.get(WHOAMI).json == {"username": "story"}


def test_closing_ends_access_at_once(registry, gate):
    registry.npm("tiny-pad")
    assert gate.download("npm", "tiny-pad").status == 200
    gate.sandbox.close()
    assert gate.listing("npm", "tiny-pad").outcome == STRANGER
    assert gate.download("npm", "tiny-pad").outcome == STRANGER


def test_a_download_in_flight_cannot_follow_the_close(registry, gate):
    hold = registry.hold(registry.npm("tiny-pad")["1.0.0"].path)
    pending = gate.send(file_path("npm", "tiny-pad"))
    hold.wait_until_reached()
    gate.sandbox.close()
    hold.release()
    assert pending.reply().outcome == STRANGER
    assert [entry.kind for entry in gate.sandbox.entries()] == ["open", "sbom", "close"]


def test_closing_seals_the_sbom_and_logs_its_digest(registry, gate, machine):
    registry.npm("tiny-pad")
    gate.download("npm", "tiny-pad")
    gate.sandbox.close()
    gate.cli("sbom", "story", "-o", "sealed.json")
    digest = hashlib.sha256((machine.project / "sealed.json").read_bytes()).hexdigest()
    *_, sbom, close = gate.sandbox.entries()
    assert (sbom.kind, sbom.sha256, sbom.components) == ("sbom", digest, 1)
    assert (close.kind, close.seq) == ("close", 4)
    assert close.count in (3, 4)
    assert gate.sandbox.show().items() >= {"state": "closed", "sbom_sha256": digest, "entries": 4}.items()


def test_nothing_follows_a_close(gate):
    gate.sandbox.close()
    before = gate.log.leaves()
    gate.sandbox.close()
    assert gate.cli("sandbox", "update", "story", "--ttl", "1h", expect=None).code in (1, 2)
    assert gate.log.leaves() == before


def test_an_expired_sandbox_is_closed_and_sealed(registry, gate):
    registry.npm("tiny-pad")
    gate.download("npm", "tiny-pad")
    gate.cli("sandbox", "update", "story", "--ttl", "1s")
    eventually(lambda: gate.get(WHOAMI).outcome == STRANGER)
    (close,) = eventually(lambda: gate.sandbox.entries("close"))
    assert close.reason == "expired"
    assert gate.sandbox.show()["sbom_sha256"] == gate.sandbox.entries("sbom")[0].sha256
    assert components(gate.sandbox.sbom()) == ["pkg:npm/tiny-pad@1.0.0"]


def test_each_sandbox_is_judged_by_its_own_profile(gate, ecosystem, publish):
    gate.add_profile("patient", min_version_age="2w")
    publish("tiny-pad", {"1.0.0": days_ago(400), "1.1.0": days_ago(10)})
    patient = gate.create_sandbox("--profile", "patient")
    assert gate.offered(ecosystem, "tiny-pad") == {"1.0.0", "1.1.0"}
    assert patient.offered(ecosystem, "tiny-pad") == {"1.0.0"}


def test_a_sandbox_without_a_profile_follows_the_serving_gate(registry, gate):
    registry.npm("brand-new", {"1.0.0": days_ago(1)})
    following, fixed = gate.create_sandbox(), gate.create_sandbox("--profile", "default")
    gate.start("--profile", "audit")
    assert following.download("npm", "brand-new").status == 200
    assert fixed.download("npm", "brand-new").status == 403


def test_a_sandbox_whose_profile_is_gone_gets_nothing(registry, gate, machine):
    registry.npm("tiny-pad")
    gate.add_profile("passing", mode="audit")
    sandbox = gate.create_sandbox("--profile", "passing")
    (machine.root / "etc/rules/passing.yaml").unlink()
    assert sandbox.download("npm", "tiny-pad").status >= 400
    assert gate.log.entries("deliver") == []


def test_a_first_try_needs_no_token(registry, gate):
    registry.npm("tiny-pad")
    assert gate.start()["anonymous"]
    assert gate.nobody.download("npm", "tiny-pad").status == 200
    assert re.fullmatch(r"anonymous-\d{4}-\d\d-\d\d", gate.log.verified("deliver")[0].sandbox)


def test_the_first_created_sandbox_ends_anonymous_use_for_good(gate):
    assert gate.nobody.get(WHOAMI).status == 200
    gate.create_sandbox().close()
    assert gate.nobody.get(WHOAMI).outcome == STRANGER
    gate.stop()
    assert gate.nobody.get(WHOAMI).outcome == STRANGER


def test_a_run_does_not_end_anonymous_use(gate):
    gate.run("true")
    assert gate.nobody.get(WHOAMI).status == 200


@pytest.mark.parametrize("header", ["X-Forwarded-For", "Forwarded"])
def test_a_forwarded_request_is_not_anonymous(gate, header):
    assert gate.nobody.get(WHOAMI, {header: "for=client.example"}).outcome == STRANGER


def test_a_gate_with_a_public_url_is_not_anonymous(gate):
    gate.configure(public_url="https://gate.example")
    assert gate.nobody.get(WHOAMI).outcome == STRANGER


def test_anonymous_use_can_be_kept_on(gate):
    gate.configure(anonymous=True)
    gate.create_sandbox()
    assert gate.nobody.get(WHOAMI).json["username"].startswith("anonymous-")
