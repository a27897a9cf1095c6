"""How a browser gets into the admin listener, and what keeps other pages out."""

import json
from http.cookies import SimpleCookie

from harness.admin import admin_caller

BROWSER = {"User-Agent": "Mozilla/5.0", "Sec-Fetch-Site": "same-origin"}
NEW_SANDBOX = "/api/v1/sandboxes/made"


def try_sign_in(gate, token, headers=None):
    return admin_caller(gate, BROWSER).request("POST", "/session", headers, json.dumps({"token": token}))


def cookie_of(reply):
    (cookie,) = SimpleCookie(reply.headers["Set-Cookie"]).values()
    return cookie


def sign_in(gate, token, headers=None):
    """Gives a browser with the cookie, and the header that its page adds."""
    reply = try_sign_in(gate, token, headers)
    assert reply.status == 200, reply.body
    cookie = cookie_of(reply)
    browser = admin_caller(gate, BROWSER | {"Cookie": f"theme=dark; {cookie.key}={cookie.value}"})
    return browser, {"Sandgate-CSRF": reply.json["csrf"]}


def test_a_session_stands_for_its_token_until_either_ends(gate):
    token = gate.admin("admin", "root").token
    reply = try_sign_in(gate, f" {token}\n")
    cookie = cookie_of(reply)
    assert reply.json == {"name": "root", "role": "admin", "csrf": reply.json["csrf"]}
    assert (cookie["httponly"], cookie["samesite"], cookie["secure"]) == (True, "Strict", "")
    assert cookie.value.encode() not in gate.stored_bytes()

    browser, csrf = sign_in(gate, token, {"Cookie": f"{cookie.key}={cookie.value}"})
    assert browser.get("/session", {"Cookie": f"{cookie.key}={cookie.value}"}).status == 401
    assert browser.get("/session").json["csrf"] == csrf["Sandgate-CSRF"]
    assert browser.get("/log/checkpoint").status == 200
    for wrong in ({}, {"Sandgate-CSRF": ""}, {"Sandgate-CSRF": reply.json["csrf"]}):
        assert browser.request("PUT", NEW_SANDBOX, wrong, "{}").status == 403
        assert browser.request("DELETE", "/session", wrong).status == 403
    assert browser.request("PUT", NEW_SANDBOX, csrf, '{"owner": "team"}').json["owner"] == "team"

    for _ in range(2):
        left = browser.request("DELETE", "/session", csrf)
        assert (left.json, cookie_of(left)["max-age"]) == ({"signed_out": True}, "0")
        assert browser.get("/api/v1/sandboxes").status == 401

    auditor, csrf = sign_in(gate, gate.admin("auditor").token)
    assert "the role auditor" in auditor.request("PUT", NEW_SANDBOX, csrf, "{}").json["error"]
    gate.cli("token", "revoke", "auditor")
    assert "revoked" in auditor.get("/session").json["error"]
    assert [event["name"] for event in gate.server.events("signed-in")] == ["root", "root", "auditor"]
    assert token not in gate.stop()
