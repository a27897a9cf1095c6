"""How a browser gets into the admin listener, and what keeps other pages out."""

import json
import re
import ssl
from contextlib import closing
from http.cookies import SimpleCookie

from fixtures import PrivateCA
from harness.admin import admin_caller
from harness.machine import REPOSITORY
from harness.tunnel import Line
from harness.waiting import eventually
from harness.wire import basic, bearer

BROWSER = {"User-Agent": "Mozilla/5.0", "Sec-Fetch-Site": "same-origin"}
NEW_SANDBOX = "/api/v1/sandboxes/made"


def try_sign_in(gate, token, headers=None):
    return admin_caller(gate, BROWSER).request("POST", "/session", headers, json.dumps({"token": token}))


def cookie_of(reply):
    (cookie,) = SimpleCookie(reply.headers["Set-Cookie"]).values()
    return cookie


def secrets_of(reply):
    cookie = cookie_of(reply)
    return {"Cookie": f"theme=dark; {cookie.key}={cookie.value}", "Sandgate-CSRF": reply.json["csrf"]}


def sign_in(gate, token, headers=None):
    """Gives a browser with the cookie and the header that its page adds."""
    reply = try_sign_in(gate, token, headers)
    assert reply.status == 200, reply.body
    return admin_caller(gate, BROWSER | secrets_of(reply))


def test_a_session_stands_for_its_token_until_either_ends(gate):
    root = gate.admin("admin", "root")
    token = root.token
    reply = try_sign_in(gate, f" {token}\n")
    cookie = cookie_of(reply)
    assert reply.json == {"name": "root", "role": "admin", "csrf": reply.json["csrf"]}
    assert (cookie["httponly"], cookie["samesite"], cookie["secure"]) == (True, "Strict", "")
    assert not any(secret.encode() in gate.stored_bytes() for secret in (cookie.value, reply.json["csrf"]))

    browser = sign_in(gate, token, secrets_of(reply))
    assert browser.get("/session", secrets_of(reply)).status == 401
    for wrong in ("", reply.json["csrf"]):
        thief = admin_caller(gate, browser.headers | {"Sandgate-CSRF": wrong})
        assert thief.get("/session").status == thief.request("PUT", NEW_SANDBOX, None, "{}").status == 401
        thief.request("DELETE", "/session")
    assert browser.get("/session").json == {"name": "root", "role": "admin"}
    assert browser.get("/log/checkpoint").status == 200
    assert browser.request("PUT", NEW_SANDBOX, None, '{"owner": "team"}').json["owner"] == "team"
    root.contract.check("POST", "/session", reply)
    for method in ("GET", "DELETE"):
        root.contract.check(method, "/session", sign_in(gate, token).request(method, "/session"))

    for _ in range(2):
        left = browser.request("DELETE", "/session")
        assert (left.json, cookie_of(left)["max-age"]) == ({"signed_out": True}, "0")
        assert browser.get("/api/v1/sandboxes").status == 401

    auditor = sign_in(gate, gate.admin("auditor").token)
    assert "the role auditor" in auditor.request("PUT", NEW_SANDBOX, None, "{}").json["error"]
    gate.cli("token", "revoke", "auditor")
    assert "revoked" in auditor.get("/session").json["error"]
    server = gate.server
    assert token not in gate.stop()
    assert [event["name"] for event in server.events("signed-in")] == ["root"] * 4 + ["auditor"]


def test_every_gate_on_a_store_serves_its_sessions(gate):
    browser = sign_in(gate, gate.admin().token)
    first, gate.server = gate.server, None
    there = admin_caller(gate, browser.headers)
    assert there.request("PUT", NEW_SANDBOX, None, "{}").status == 201
    assert there.request("DELETE", "/session").status == 200
    gate.stop()
    gate.server = first
    assert browser.get("/session").status == 401


def test_the_consoles_files_are_for_anyone_and_confined(gate):
    nobody = admin_caller(gate, BROWSER | {"Sec-Fetch-Site": "cross-site"})
    types = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
    folder = REPOSITORY / "console"
    for file in folder.rglob("*.*"):
        reply = nobody.get(f"/{file.relative_to(folder)}")
        assert (reply.body, reply.headers.get_content_type()) == (file.read_bytes(), types[file.suffix])

    page = nobody.get("/")
    assert (page.body, page.headers["Cache-Control"]) == (nobody.get("/index.html").body, "no-cache")
    assert nobody.get("/", {"If-None-Match": page.headers["ETag"]}).status == 304
    assert nobody.request("POST", "/").status == 405
    (policy,) = page.headers.get_all("Content-Security-Policy")
    assert set(re.findall(r" ([^ ;]+)(?:;|$)", policy)) == {"'none'", "'self'", "'script'"}
    assert "unsafe" not in policy
    for directive in ("default-src 'none'", "frame-ancestors 'none'", "require-trusted-types-for 'script'"):
        assert directive in policy

    admin = gate.admin().raw
    for reply in map(admin.get, ("/api/v1/tokens", "/session", "/missing.js", "/../index.html")):
        assert reply.headers["Content-Security-Policy"].endswith("; sandbox")
        assert reply.headers["Cache-Control"] == "no-store"
        assert reply.headers["X-Content-Type-Options"] == page.headers["X-Content-Type-Options"] == "nosniff"


def test_other_pages_and_other_names_get_nothing(gate):
    gate.configure(admin_hosts=["gate.example"])
    admin = gate.admin()
    browser = sign_in(gate, admin.token, {"Origin": gate.admin_url})
    strangers = [{"Origin": origin} for origin in (gate.url, "https://other.example", "null", "")]
    for stranger in [*strangers, {"Sec-Fetch-Site": "same-site"}, {"Sec-Fetch-Site": "cross-site"}]:
        assert browser.request("PUT", NEW_SANDBOX, stranger, "{}").status == 403
        assert browser.get("/session", stranger).status == 403
        assert try_sign_in(gate, admin.token, stranger).status == 403
    assert admin.get("sandboxes") == []

    for host in ("localhost:8000", "[::1]:8000", "GATE.example."):
        assert browser.get("/session", {"Host": host}).status == 200
    for host in ("other.example", "localhost.other.example", "127.0.0.1.other.example", "x.gate.example", ""):
        for path in ("/", "/session", "/api/v1/tokens", "/log/checkpoint"):
            assert browser.get(path, {"Host": host}).status == 421
    assert admin.raw.get("/api/v1/tokens", {"Host": "other.example"}).status == 421
    assert admin.raw.get("/log/checkpoint", {"Host": "other.example"}).status == 200

    remembered = basic("anyone", admin.token)
    for sign in (BROWSER, {"User-Agent": "Mozilla/5.0"}):
        refused = admin_caller(gate, sign | remembered).get("/api/v1/tokens")
        assert (refused.status, refused.headers["WWW-Authenticate"].split()[0]) == (401, "Bearer")
    assert browser.get("/api/v1/tokens", basic("for", "a proxy")).status == 200
    assert browser.get("/api/v1/tokens", bearer("wrong")).status == 401


def test_behind_a_proxy_with_tls_the_cookie_is_secure(gate):
    public = {"Origin": "https://console.example"}
    gate.configure(admin_public_url=public["Origin"] + "/")
    token = gate.admin().token
    for host in ({}, {"Host": "console.example"}):
        cookie = cookie_of(try_sign_in(gate, token, public | host))
        assert (cookie["secure"], cookie.key.startswith("__Host-")) == (True, True)
    assert try_sign_in(gate, token, {"Origin": "https://console.example:8443"}).status == 403


def test_with_tls_the_cookie_is_secure_and_the_certificates_names_are_the_gates(machine, gate):
    ca = PrivateCA(machine.folder("ca"), "gate.example").certificate
    gate.configure(admin_tls_cert=ca.with_name("server.pem"), admin_tls_key=ca.with_name("server.key"))
    body = json.dumps({"token": gate.admin().token})
    with closing(Line(gate.admin_url)) as line:
        line.secure(ssl.create_default_context(cafile=ca), "gate.example")
        head = f"POST /session HTTP/1.1\r\nHost: gate.example\r\nContent-Length: {len(body)}\r\n\r\n"
        assert cookie_of(line.ask((head + body).encode()))["secure"]
        assert line.get("https://other.example/session").status == 421


def test_wrong_tokens_are_throttled_and_right_ones_still_pass(gate):
    def first_throttled(attempt):
        replies = map(attempt, range(30))
        return next(reply for reply in replies if reply.status != 401)

    admin, nobody = gate.admin(), admin_caller(gate, {})
    for body in ("", "[]", '{"token": 7}', json.dumps({"token": "x" * 1024}), iter([b'{"token": ""}'])):
        assert "signing in takes" in nobody.request("POST", "/session", body=body).json["error"]
    assert {nobody.get("/api/v1/tokens", bearer("stale")).status for _ in range(15)} == {401}
    assert not gate.server.events("wrong-admin-tokens")

    refused = first_throttled(lambda _: try_sign_in(gate, "wrong"))
    assert (refused.status, refused.headers["Retry-After"]) == (429, "6")
    assert first_throttled(lambda n: nobody.get("/api/v1/tokens", bearer(f"wrong-{n}"))).status == 429
    assert try_sign_in(gate, admin.token).status == admin.raw.get("/api/v1/tokens").status == 200
    assert eventually(lambda: gate.server.events("wrong-admin-tokens"))[0]["address"] == "127.0.0.1"
