"""What every route has in common: paths, validators, encodings, limits."""

import gzip
import http.client
import socket
from contextlib import ExitStack, closing
from urllib.parse import urlsplit

from fixtures import days_ago, faults
from fixtures.npm import ABBREVIATED
from harness.waiting import eventually
from harness.wire import file_path, listing_path

MALFORMED_PATHS = [
    "/npm/tiny-pad%00.evil",
    "/npm/tiny%0apad",
    "/npm/tiny%0d%0aX-Evil:%201",
    "/npm/tiny%zzpad",
    "/npm/tiny-pad%",
    "/npm/../tiny-pad",
    "/npm/%2e%2e/tiny-pad",
    "/npm/@acme%2f..",
    "/npm/@acme%252fui",
    "/npm/tiny-pad%3fsecret=1",
    "/npm/tiny%20pad",
    "/npm/tiny%ffpad",
    "/npm/" + "a" * 300,
    "/npm/tiny-pad/-/../../other.tgz",
    "/pypi/simple/../",
    "/pypi/simple/-pad/",
    "/pypi/simple/tiny%00pad/",
    "/pypi/simple/tiny%3Cpad/",
    "/pypi/files/tiny-pad/..%2f..%2fsandgate.db",
]


def test_a_malformed_path_is_a_400_and_goes_no_further(registry, gate):
    assert {path: gate.get(path).status for path in MALFORMED_PATHS} == dict.fromkeys(MALFORMED_PATHS, 400)
    assert registry.requests == []


def test_nothing_but_the_name_flows_upstream(registry, gate, ecosystem, publish):
    publish("tiny-pad")
    headers = dict.fromkeys(("User-Agent", "Cookie", "Referer", "X-Note"), "smuggled")
    assert gate.get(listing_path(ecosystem, "tiny-pad") + "?note=smuggled", headers).status == 200
    assert gate.get(file_path(ecosystem, "tiny-pad") + "?note=smuggled", headers).status == 200
    assert "smuggled" not in str(registry.requests)
    assert gate.sandbox.token not in str(registry.requests)


def test_health_needs_no_token(gate):
    gate.configure(anonymous=False)
    assert gate.nobody.get("/-/health").status == 200


def test_an_unknown_route_is_a_plain_404(gate):
    assert gate.get("/-/nothing-here").outcome == (404, None)


def test_a_listing_is_gzipped_for_those_who_ask(gate, ecosystem, publish):
    publish("tiny-pad", {f"1.{minor}.0": days_ago(400) for minor in range(20)})
    plain = gate.listing(ecosystem, "tiny-pad")
    packed = gate.listing(ecosystem, "tiny-pad", {"Accept-Encoding": "gzip"})
    assert (plain.headers["Content-Encoding"], packed.headers["Content-Encoding"]) == (None, "gzip")
    assert gzip.decompress(packed.body) == plain.body
    assert "accept-encoding" in packed.headers["Vary"].lower()
    assert gate.listing(ecosystem, "tiny-pad", {"Accept-Encoding": "gzip;q=0"}).body == plain.body


def test_a_gzipped_upstream_listing_is_understood(registry, gate, ecosystem, publish):
    registry.gzip = True
    publish("tiny-pad")
    assert gate.offered(ecosystem, "tiny-pad") == {"1.0.0"}


def test_a_tarball_is_opaque_bytes_whatever_its_encoding_is_said_to_be(registry, gate):
    release = registry.npm("tiny-pad")["1.0.0"]
    registry.fault(release.path, faults.header("Content-Encoding", "gzip"))
    reply = gate.get(file_path("npm", "tiny-pad"), {"Accept-Encoding": "gzip"})
    assert (reply.body, reply.headers["Content-Encoding"]) == (release.content, None)


def test_an_unchanged_listing_is_a_304(gate, ecosystem, publish):
    publish("tiny-pad")
    etag = gate.listing(ecosystem, "tiny-pad").headers["ETag"]
    reply = gate.listing(ecosystem, "tiny-pad", {"If-None-Match": etag})
    assert (reply.status, reply.body) == (304, b"")


def test_each_form_has_its_own_validator(gate, ecosystem, publish):
    publish("tiny-pad")
    other_form = {"Accept": ABBREVIATED if ecosystem == "npm" else "text/html"}
    etag = gate.listing(ecosystem, "tiny-pad", other_form).headers["ETag"]
    assert gate.listing(ecosystem, "tiny-pad", {"If-None-Match": etag}).status == 200


def test_a_new_release_changes_the_validator(gate, ecosystem, publish):
    gate.configure(revalidate_after="0s")
    publish("tiny-pad")
    etag = gate.listing(ecosystem, "tiny-pad").headers["ETag"]
    publish("tiny-pad", {"1.1.0": days_ago(10)})
    assert gate.offered(ecosystem, "tiny-pad", {"If-None-Match": etag}) == {"1.0.0", "1.1.0"}


def test_a_policy_edit_changes_the_validator(gate, ecosystem, publish):
    gate.configure(public_url="https://gate.example")
    publish("tiny-pad", {"1.0.0": days_ago(400), "1.1.0": days_ago(10)})
    etag = gate.listing(ecosystem, "tiny-pad").headers["ETag"]
    gate.use_profile(min_version_age="2w")
    assert gate.offered(ecosystem, "tiny-pad", {"If-None-Match": etag}) == {"1.0.0"}


def test_a_file_is_private_and_never_a_304(gate, ecosystem, publish):
    content = publish("tiny-pad")["1.0.0"].content
    first = gate.download(ecosystem, "tiny-pad")
    again = gate.get(file_path(ecosystem, "tiny-pad"), {"If-None-Match": first.headers.get("ETag", "*")})
    assert "private" in first.headers["Cache-Control"]
    assert (again.status, again.body) == (200, content)
    assert len(gate.log.entries("deliver")) == 2


def test_head_tells_the_length_and_delivers_nothing(gate, ecosystem, publish):
    content = publish("tiny-pad")["1.0.0"].content
    page = listing_path(ecosystem, "tiny-pad")
    assert int(gate.request("HEAD", page).headers["Content-Length"]) == len(gate.get(page).body)
    assert int(gate.request("HEAD", file_path(ecosystem, "tiny-pad")).headers["Content-Length"]) == len(
        content
    )
    assert gate.log.entries("deliver") == []


def test_urls_are_built_from_the_public_base(registry, gate):
    gate.configure(public_url="https://gate.example/packages")
    registry.npm("tiny-pad")
    dist = gate.packument("tiny-pad", {"Host": "other.example"})["versions"]["1.0.0"]["dist"]
    assert dist["tarball"] == "https://gate.example/packages/npm/tiny-pad/-/tiny-pad-1.0.0.tgz"


def test_one_callers_host_header_never_reaches_another(registry, gate):
    registry.npm("tiny-pad")
    gate.listing("npm", "tiny-pad", {"Host": "other.example"})
    assert gate.packument("tiny-pad")["versions"]["1.0.0"]["dist"]["tarball"].startswith(gate.url)


def test_one_connection_serves_listings_files_and_refusals(registry, gate):
    registry.npm("tiny-pad")
    answers = {"/npm/tiny-pad": 200, "/npm/missing": 404, file_path("npm", "tiny-pad"): 200, "/-/health": 200}
    with closing(http.client.HTTPConnection(urlsplit(gate.url).netloc)) as connection:
        for path, status in answers.items():
            connection.request("GET", path, headers=gate.headers)
            response = connection.getresponse()
            response.read()
            assert (response.status, response.will_close) == (status, False)


def test_a_sandbox_with_too_many_requests_in_progress_is_told_so(registry, gate):
    gate.configure(max_sandbox_connections=2)
    holds = {name: registry.hold(registry.npm(name).path) for name in ("slow", "slower")}
    registry.npm("tiny-pad")
    pending = [gate.send(f"/npm/{name}") for name in holds]
    for hold in holds.values():
        hold.wait_until_reached()
    assert gate.get("/npm/tiny-pad").outcome == (429, "quota")
    assert gate.create_sandbox().get("/npm/tiny-pad").status == 200
    for hold in holds.values():
        hold.release()
    assert [request.reply().status for request in pending] == [200, 200]


def test_the_gate_outlasts_more_connections_than_it_takes(gate):
    def is_healthy():
        try:
            return gate.nobody.get("/-/health").status == 200
        except OSError:
            return False

    gate.configure(max_connections=8)
    address = urlsplit(gate.url)
    with ExitStack() as idlers:
        for _ in range(30):
            idlers.enter_context(socket.create_connection((address.hostname, address.port)))
    assert eventually(is_healthy)
