"""`elsewhere` is the private upstream, and `registry` the public one, where someone has taken its names."""

import json

import pytest

from fixtures import EVERY_PATH, faults
from fixtures.times import days_ago
from harness.provenance import last_delivery, publish_attested
from harness.wire import file_path, listing_path

MARK = "zzmarkzz"


@pytest.fixture
def route(gate, elsewhere):
    def configure(**options):
        gate.configure(
            upstreams=[
                {"ecosystem": "npm", "url": elsewhere.npm_url, "match": ["@acme/*", "acme-*"], **options},
                {"ecosystem": "pypi", "url": elsewhere.pypi_url, "match": "Acme_*", **options},
            ]
        )

    configure()
    return configure


def assert_kept_private(registry):
    assert "acme" not in str(registry.requests).lower()


@pytest.mark.usefixtures("route")
def test_no_spelling_of_a_private_name_is_asked_in_public(registry, elsewhere, gate):
    registry.npm("@acme/ui")
    registry.pypi("acme-ui")
    for path in (
        *(
            f"/npm/{name}"
            for name in ("@acme/ui", "@acme%2fui", "%40acme%2Fui", "@ACME/ui", "Acme-ui", "%61cme-ui")
        ),
        "/npm/@acme/ui/latest",
        "/npm/-/package/@acme%2fui/dist-tags",
        "/npm/-/npm/v1/attestations/@acme%2fui@1.0.0",
        "/npm/@acme%2fui/-/ui-1.0.0.tgz",
        "/old/prefix/@Acme/ui/-/ui-1.0.0.tgz",
        *(f"/pypi/simple/{name}/" for name in ("acme-ui", "ACME.UI", "acme_-_ui")),
        file_path("pypi", "acme-ui") + ".metadata",
    ):
        assert gate.follow(path).outcome == (404, "not-found"), path
    for path in ("/npm/@acme%252fui", "/npm/x/../@acme/ui", "/npm/@acme%5cui", "/npm/%20acme-ui"):
        assert gate.follow(path).status in (400, 404), path
    assert elsewhere.requests
    assert_kept_private(registry)


@pytest.mark.usefixtures("route")
def test_neither_absence_nor_outage_falls_through(registry, elsewhere, gate, ecosystem, publish, needs):
    publish("acme-ui")
    publish("app", **needs("acme-ui"))
    registry.npm("aliased", dependencies={"ui": "npm:acme-ui@1"})
    gate.use_allowlist(f"allow {ecosystem} app\nallow npm aliased\n", admit="closure")
    gate.configure(revalidate_after=0)
    assert gate.download(ecosystem, "app").rule == gate.download("npm", "aliased").rule == "dependency"
    gate.cli("check", f"{ecosystem}:app", expect=1)
    assert gate.cli("cache", "warm", f"{ecosystem}:acme-ui", expect=None).code
    elsewhere.fault(EVERY_PATH, faults.status(503))
    assert gate.listing(ecosystem, "acme-ui").outcome == (502, None)
    gate.cli("check", f"{ecosystem}:acme-ui", expect=3)
    assert_kept_private(registry)


@pytest.mark.usefixtures("route")
def test_all_that_belongs_to_a_private_package_comes_from_its_origin(registry, elsewhere, gate, sigstore):
    elsewhere.index.dates, elsewhere.index.legacy_api = False, True
    for ecosystem in ("npm", "pypi"):
        getattr(registry, ecosystem)("acme-ui", {"99.0.0": days_ago(400)})
        content = publish_attested(elsewhere, ecosystem, sigstore, "acme-ui")["1.0.0"].content
        assert gate.offered(ecosystem, "acme-ui") == {"1.0.0"}
        assert gate.download(ecosystem, "acme-ui").body == content
        assert gate.download(ecosystem, "acme-ui", "99.0.0").status == 404
        assert gate.listing(ecosystem, "acme-iu").status == 404
    assert gate.get("/npm/-/npm/v1/keys").status == 200
    assert_kept_private(registry)


def test_a_private_upstream_cannot_pass_a_name_on(registry, elsewhere, gate, route, ecosystem, publish):
    elsewhere.fault(publish("acme-lost").path, faults.redirect(registry.origin + publish("acme-lost").path))
    reply = gate.listing(ecosystem, "acme-lost")
    assert reply.outcome == (502, None)
    assert f'points to the upstream "{ecosystem}"' in reply.json["error"]
    assert_kept_private(registry)

    # A mirror may keep only listings; its own hash then decides what is delivered.
    listing = publish("acme-ui").path
    elsewhere.fault(
        getattr(elsewhere, ecosystem)("acme-ui").path,
        faults.edited(lambda body: body.replace(elsewhere.origin.encode(), registry.origin.encode())),
    )
    assert gate.download(ecosystem, "acme-ui").status == 200
    assert registry.requests_for(listing) == []


def test_nothing_that_a_client_sent_goes_upstream(registry, gate, ecosystem, publish):
    publish("tiny-pad")
    gate.configure(revalidate_after=0)
    names = (
        "User-Agent",
        "Cookie",
        "Referer",
        "If-None-Match",
        "If-Modified-Since",
        "Range",
        "Cache-Control",
    )
    headers = dict.fromkeys((*names, "Via", "X-Anything", "Npm-Session", "Accept-Language"), MARK)
    headers |= {"Accept": f"*/*, text/{MARK}", "Accept-Encoding": MARK}
    listing, file = listing_path(ecosystem, "tiny-pad"), file_path(ecosystem, "tiny-pad")
    for path in (listing, file):
        assert gate.request("GET", f"{path}?{MARK}=1&wait={MARK}", headers, MARK).status == 200
        assert gate.request("PUT", path, headers, MARK).status == 405
    for path in (
        f"{listing.rstrip('/')}/{MARK}",
        file.replace("1.0.0", f"1.0.0+{MARK}"),
        file.replace("1.0.0", MARK) + ".metadata",
        f"/{MARK}{file}",
        f"/npm/-/npm/v1/attestations/tiny-pad@1.0.0-{MARK}",
        f"/npm/-/v1/search?text={MARK}",
        f"/-/check?package=npm:tiny-pad@{MARK}",
    ):
        gate.follow(path, headers)
    gate.request("POST", "/npm/-/npm/v1/security/advisories/bulk", headers, json.dumps({MARK: ["1.0.0"]}))
    assert MARK not in str(registry.requests)
    assert gate.sandbox.token not in str(registry.requests)
    assert {request.method for request in registry.requests} == {"GET"}
    assert {name for request in registry.requests for name in request.headers} <= {
        *("host", "user-agent", "accept", "accept-encoding", "if-none-match", "sandgate-via")
    }


def test_own_packages_need_not_come_of_age(elsewhere, gate, route, ecosystem, publish, needs, runs):
    own = getattr(elsewhere, ecosystem)
    own("acme-new", {"1.0.0": days_ago(0)})
    gate.use_profile(obscure="deny")
    assert gate.download(ecosystem, "acme-new").rule == "package-age"
    route(own_packages=True)
    assert gate.download(ecosystem, "acme-new").status == 200
    assert last_delivery(gate)["flags"] == ["age-exempt"]

    assert gate.listing(ecosystem, "acme-later").status == 404
    own("acme-later", {"1.0.0": None})
    gate.cli("cache", "prune", "--all")
    assert gate.download(ecosystem, "acme-later").status == 200

    own("acme-old")
    assert gate.download(ecosystem, "acme-old").status == 200
    assert "flags" not in last_delivery(gate)

    publish("fresh", {"1.0.0": days_ago(0)})
    own("acme-app", {"1.0.0": days_ago(0)}, **needs("fresh"))
    assert gate.download(ecosystem, "acme-app").json["rules"] == ["dependency"]
    own("acme-tool")
    own("acme-tool", {"1.1.0": days_ago(0)}, **runs())
    assert gate.download(ecosystem, "acme-tool", "1.1.0").json["rules"] == ["new-install-script"]
