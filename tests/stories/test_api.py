"""What holds for the whole admin API: how requests are read, and how `--server` fails."""

import json

import pytest

from fixtures import faults
from harness.admin import ROOT
from harness.machine import REPOSITORY

BAD_BODIES = {
    "[]": "must be a JSON object",
    "{": "the body",
    '{"ownr": "x"}': "this takes profile, ttl, owner",
    '{"owner": ["a"]}': "a text belongs here",
    '{"owner": "a", "owner": "b"}': "given twice",
    '{"owner": "a\\u0000b"}': "NUL",
    '{"owner": "\\ud800"}': "not valid Unicode",
    '{"ttl": "soon"}': "ttl",
    '{"labels": {"a=b": "c"}}': "a key has no",
    '{"labels": {"a": null}}': "a text belongs here",
    '{"replay": "/etc/passwd"}': "a file has",
    '{"replay": {"name": "/etc/passwd"}}': "a file has",
    '{"replay": {"base64": "*"}}': "not base64",
    '{"socket": "/tmp/gate.sock"}': "no parameter",
    '{"profile": "../default"}': "profile",
}


def test_the_document_in_the_repository_is_the_one_that_is_served(gate, machine):
    served = json.dumps(gate.admin().contract.document, indent=1, ensure_ascii=False) + "\n"
    is_current = (REPOSITORY / "api/openapi.json").read_text() == served
    assert is_current, f"cp {machine.write('openapi.json', served, 0o644)} api/openapi.json"


def test_a_request_that_cannot_be_read_changes_nothing_and_says_why(gate):
    admin = gate.admin()
    for body, cause in BAD_BODIES.items():
        reply = admin.raw.request("PUT", ROOT + "sandboxes/job", body=body)
        assert (reply.status, cause in reply.json["error"]) == (400, True), (body, reply.body)
    assert admin.call("GET", "sandboxes", state="ajar").status == 400
    assert admin.call("PUT", "sandboxes/job", owner="x" * (17 << 20)).status == 400
    assert admin.get("sandboxes") == []

    assert admin.call("GET", "nothing").status == 404
    wrong_method = admin.call("DELETE", "sandboxes/job")
    assert (wrong_method.status, set(wrong_method.headers["Allow"].split(", "))) == (
        405,
        {"PUT", "PATCH", "GET"},
    )


def test_parameters_come_as_people_send_them(gate):
    admin = gate.admin()
    as_curl_sends = {"Content-Type": "application/x-www-form-urlencoded"}
    body = "\ufeff" + json.dumps({"owner": "équipe", "profile": None, "labels": ["a=1"]}, indent=2)
    made = admin.raw.request("PUT", ROOT + "sandboxes/job?labels=b%3Dx+y", as_curl_sends, body.encode()).json
    assert (made["owner"], made["labels"]) == ("équipe", {"a": "1", "b": "x y"})

    as_text = admin.call("GET", "sandboxes/job", headers={"Accept": "text/plain"})
    assert as_text.body.decode() == gate.cli("sandbox", "show", "job").stdout
    for accept in ("*/*", "application/json, text/plain, */*", "text/html,*/*;q=0.8"):
        assert admin.call("GET", "sandboxes/job", headers={"Accept": accept}).json["id"] == "job"


def test_tokens_are_managed_from_afar_and_logged_under_the_callers_name(gate):
    admin = gate.admin(name="root-key")
    made = admin.post("tokens", role="auditor", name="watcher", ttl="1h")
    assert [token["name"] for token in admin.get("tokens")] == ["root-key", "watcher"]
    assert "is revoked" in admin.cli("token", "revoke", "watcher").stdout
    assert admin.ok("DELETE", f"tokens/{made['id']}")["state"] == "revoked"
    caller = f"root-key (token {admin.get('tokens')[0]['id']})"
    assert [entry["by"] for entry in gate.log.verified()[-2:]] == [caller, caller]


@pytest.mark.parametrize(
    ("words", "code", "cause"),
    [
        (("sandbox", "show", "job"), 2, "job"),
        (("sandbox", "show", "a/close"), 2, "without a slash"),
        (("sandbox", "create", "--socket", "gate.sock"), 2, "--socket cannot go with --server"),
        (("token", "list"), 1, "the role orchestrator may not"),
        (("token", "create", "--role", "admin", "--by", "other"), 2, "logs the token's name"),
        (("backup", "copy"), 2, "takes no --server"),
    ],
)
def test_a_remote_command_fails_as_a_local_one_would(gate, words, code, cause):
    assert cause in gate.admin("orchestrator").cli(*words, expect=code).stderr


def test_only_a_gates_answer_counts_and_the_token_goes_nowhere_else(gate, machine, registry, elsewhere):
    token = gate.admin().token

    def ask(*flags, **options):
        return machine.execute(gate.command()[0], "sandbox", "list", "--json", *flags, **options)

    in_variable = {"env": {"SANDGATE_ADMIN_TOKEN": token}}
    assert json.loads(ask("--server", gate.admin_url + "/api/v1/", **in_variable).stdout) == []
    assert "SANDGATE_ADMIN_TOKEN" in ask("--server", gate.admin_url, expect=2).stderr
    assert "goes with --server" in ask("--token", token, expect=2).stderr
    assert token not in ask("--server", gate.admin_url, "--token", token + "\r\nX: y", expect=2).stderr

    for fault in (faults.status(200), faults.redirect(elsewhere.origin + "/"), faults.status(404)):
        registry.fault(ROOT + "sandboxes", fault)
        assert not ask("--server", registry.origin, expect=3, **in_variable).stdout
    assert not elsewhere.requests
