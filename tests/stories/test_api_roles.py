"""Every admin route, against every role, a sandbox's token and none."""

import json
import re

from harness.admin import ROLES, ROOT, admin_caller
from harness.wire import bearer

ADMINS = {"admin"}
ORCHESTRATORS = ADMINS | {"orchestrator"}
CURATORS = ADMINS | {"curator"}
READERS = CURATORS | {"auditor"}
EVERYONE = READERS | ORCHESTRATORS

# Written out, and not read from the document, so that a new route or a wider role is a decision made twice.
EXPECTED = [
    (
        EVERYONE,
        "GET",
        "openapi.json log/key sandboxes sandboxes/{id} sandboxes/{id}/timeline sandboxes/{id}/tree",
    ),
    (EVERYONE, "GET", "sandboxes/{id}/sbom sandboxes/{id}/evidence"),
    (ORCHESTRATORS, "PUT", "sandboxes/{id}"),
    (ORCHESTRATORS, "PATCH", "sandboxes/{id}"),
    (ORCHESTRATORS, "POST", "sandboxes sandboxes/{id}/connection sandboxes/{id}/close ca"),
    (READERS, "GET", "/metrics /log/checkpoint status cache/stats webhooks sboms/export check who trust"),
    (
        READERS,
        "GET",
        "reviews reviews/counts reviews/{id} reviews/{id}/facts grants grants/export denials freezes",
    ),
    (READERS, "GET", "allowlists/entries allowlists/stale allowlists/lint allowlists/why"),
    (READERS, "GET", "policy policies policies/{name} advisories advisories/status phantoms phantoms/export"),
    (READERS, "GET", "log/entries log/checkpoint log/verify log/proof log/sandboxes"),
    (READERS, "POST", "sboms/diff check who allowlists/lint policy/preview names/score attestations/verify"),
    (READERS, "POST", "log/verify log/proof log/sandboxes"),
    (
        CURATORS,
        "POST",
        "reviews/{id}/approve reviews/{id}/deny grants denials denials/lift freezes freezes/lift",
    ),
    (CURATORS, "POST", "allowlists/entries allowlists/remove allowlists/import cache/warm"),
    (CURATORS, "POST", "phantoms/refresh phantoms/import phantoms/forget"),
    (CURATORS, "DELETE", "grants/{id}"),
    (ADMINS, "GET", "doctor tokens"),
    (ADMINS, "POST", "tokens log/rotate trust/import names/update webhooks/{name}/test"),
    (ADMINS, "POST", "advisories/import advisories/upload advisories/refresh"),
    (ADMINS, "POST", "cache/prune cache/verify cache/baseline cache/upload"),
    (ADMINS, "DELETE", "tokens/{id}"),
]
ROUTES = {
    (method, path if path.startswith("/") else ROOT + path): roles
    for roles, method, paths in EXPECTED
    for path in paths.split()
}
LOCAL_COMMANDS = {"run", "serve", "init", "verify", "backup", "restore", "migrate", "log watch"}
ABOUT_THE_PROGRAM = {"manual", "completions", "complete"}
BUILT_ON_OTHERS = {"log export", "log rotate-key"}


def statuses(caller, routes):
    return {
        (method, path): caller.request(method, re.sub(r"\{\w+\}", "9999", path)).status
        for method, path in routes
    }


def signed_in(gate, token):
    reply = admin_caller(gate, {}).request("POST", "/session", None, json.dumps({"token": token}))
    cookie = reply.headers["Set-Cookie"].partition(";")[0]
    return admin_caller(gate, {"Cookie": cookie, "Sandgate-CSRF": reply.json["csrf"]})


def test_each_route_lets_in_its_roles_and_nobody_else(gate):
    admins = {role: gate.admin(role) for role in ROLES}
    documented = {
        (method, path): set(operation["x-roles"])
        for (method, path), operation in admins["admin"].contract.operations.items()
        if path != "/session"
    }
    assert documented == ROUTES
    callers = [
        (role, caller) for role in ROLES for caller in (admins[role].raw, signed_in(gate, admins[role].token))
    ]
    revoked = gate.admin("admin", "former")
    gate.cli("token", "revoke", "former")
    halves = [{name: value} for name, value in signed_in(gate, admins["admin"].token).headers.items()]
    strangers = [
        admin_caller(gate, headers) for headers in ({}, gate.sandbox.headers, bearer(revoked.token), *halves)
    ]
    before = gate.log.checkpoint()

    for stranger in strangers:
        assert statuses(stranger, ROUTES) == dict.fromkeys(ROUTES, 401)
    for role, caller in callers:
        barred = [route for route, roles in ROUTES.items() if role not in roles]
        assert statuses(caller, barred) == dict.fromkeys(barred, 403), role
    assert gate.log.checkpoint() == before

    for role, caller in callers:
        answered = statuses(caller, [route for route, roles in ROUTES.items() if role in roles])
        assert {
            route: status for route, status in answered.items() if status not in {200, 201, 400, 404, 409}
        } == {}


def test_an_auditor_changes_nothing_and_sandboxes_reach_no_route(gate):
    auditor, admin = gate.admin("auditor"), gate.admin()
    assert gate.get("/-/why").status == 200
    before = gate.log.checkpoint()
    statuses(auditor.raw, ROUTES)
    assert gate.log.checkpoint() == before

    assert set(statuses(gate.sandbox, ROUTES).values()) == {404, 405}
    assert gate.nobody.get(ROOT + "sandboxes", bearer(admin.token)).status == 401


def test_every_command_has_an_operation_unless_it_is_about_this_machine(gate):
    listed = (
        gate.machine.execute(gate.command()[0], "--help")
        .stdout.partition("Commands\n")[2]
        .partition("\n\n")[0]
    )
    commands = {line.strip().partition("  ")[0] for line in listed.splitlines()}
    runs = [operation.get("x-command", "") + " " for operation in gate.admin().contract.operations.values()]
    without = {command for command in commands if not any(run.startswith(command + " ") for run in runs)}
    assert without == LOCAL_COMMANDS | ABOUT_THE_PROGRAM | BUILT_ON_OTHERS
