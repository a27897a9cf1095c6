"""Where the gate will go on an upstream's word, and by which way. Every address here is a fake's."""

import socket
from pathlib import Path

import pytest

from fixtures import EVERY_PATH, PrivateCA, Registry, faults
from harness.corporate_proxy import CorporateProxy
from harness.provenance import publish_attested

PASSWORD = "pr0xy-pass@word"
ENCODED_LOGIN = "robot:pr0xy-pass%40word"


@pytest.fixture
def indoors():
    """A server at an address that is not the upstream's."""
    with Registry(host="127.0.0.2") as registry:
        yield registry


def only_upstream(gate, ecosystem, url, **options):
    gate.configure(
        **{f"{ecosystem}_upstream": None}, upstreams=[{"ecosystem": ecosystem, "url": url, **options}]
    )


def assert_guarded(reply):
    assert reply.outcome == (502, None)
    assert "a loopback address" in reply.json["error"]
    assert "allow_addresses" in reply.json["error"]


def test_no_spelling_leads_to_another_address(registry, indoors, gate):
    path, port = registry.npm("tiny-pad")["1.0.0"].path, indoors.origin.rpartition(":")[2]
    for host in ("127.0.0.2", "127.2", "2130706434", "0x7f000002", "0177.0.0.2", "[::ffff:127.0.0.2]"):
        registry.fault(path, faults.redirect(f"http://{host}:{port}{path}"))
        assert_guarded(gate.download("npm", "tiny-pad"))
    assert indoors.requests == []


def test_every_kind_of_fetch_is_guarded(registry, indoors, gate, sigstore):
    away = faults.redirect(indoors.origin + "/secret")
    registry.fault(registry.npm("moved").path, away)
    assert_guarded(gate.listing("npm", "moved"))
    registry.fault("/npm/-/npm/v1/keys", away)
    assert_guarded(gate.get("/npm/-/npm/v1/keys"))
    for ecosystem in ("npm", "pypi"):
        registry.fault(publish_attested(registry, ecosystem, sigstore, "signed")["1.0.0"].evidence_path, away)
        assert_guarded(gate.download(ecosystem, "signed"))

    registry.index.file_origin = indoors.origin
    file = registry.pypi("linked")["1.0.0"]
    assert_guarded(gate.download("pypi", "linked"))
    assert_guarded(gate.follow(f"/pypi/files/linked/{file.name}.metadata"))
    registry.index.dates = False
    registry.fault(registry.pypi("undated").legacy_path, away)
    assert_guarded(gate.listing("pypi", "undated"))

    registry.fault(EVERY_PATH, away)
    assert (
        "a loopback address"
        in gate.cli("advisories", "import", registry.osv_url + "all.zip", expect=3).stderr
    )
    assert indoors.requests == []


def test_the_upstreams_own_address_is_open_on_any_port(registry, elsewhere, gate):
    for name, host in {"by-address": "127.0.0.1", "by-name": "localhost"}.items():
        registry.index.file_origin = elsewhere.origin.replace("127.0.0.1", host)
        registry.pypi(name)
        content = elsewhere.pypi(name)["1.0.0"].content
        assert gate.download("pypi", name).body == content


def test_an_upstream_with_a_name_is_where_it_answers_even_after_a_restart(gate):
    name = socket.gethostname()
    with Path("/etc/hosts").open() as hosts:
        addresses = [words[0] for line in hosts if name in (words := line.partition("#")[0].split())]
    if len(addresses) != 1 or not addresses[0].startswith("127."):
        pytest.skip("this machine's name is not on loopback alone")
    with Registry(host=addresses[0]) as named, Registry(host=addresses[0]) as files:
        gate.configure(pypi_upstream=named.pypi_url.replace(addresses[0], name))
        named.index.file_origin = files.origin
        named.pypi("tiny-pad")
        files.pypi("tiny-pad")
        assert gate.offered("pypi", "tiny-pad") == {"1.0.0"}
        gate.stop()
        assert gate.download("pypi", "tiny-pad").status == 200
        assert len(named.requests) == 1


@pytest.mark.parametrize("key", ["file_hosts", "allow_addresses"])
def test_what_one_upstream_may_reach_is_not_lent_to_another(registry, indoors, gate, key):
    gate.configure(
        upstreams=[{"ecosystem": "npm", "url": registry.npm_url, "match": "acme-*", key: ["127.0.0.2"]}]
    )
    for name in ("acme-ui", "tiny-pad"):
        registry.npm(name)
        path = indoors.npm(name)["1.0.0"].path
        registry.fault(path, faults.redirect(indoors.origin + path))
    assert gate.download("npm", "acme-ui").status == 200  # which leaves a connection open
    assert_guarded(gate.download("npm", "tiny-pad"))
    assert not indoors.was_asked_about("tiny-pad")
    gate.configure(allow_addresses="127.0.0.2/31")
    assert gate.download("npm", "tiny-pad").status == 200


def test_the_gates_own_listeners_give_an_upstream_nothing(registry, gate):
    listening = gate.start("--admin-listen", "127.0.0.1:0")
    path = registry.npm("tiny-pad", hashes="none")["1.0.0"].path
    for url in (listening["url"], listening["admin_url"]):
        registry.fault(path, faults.redirect(url.rstrip("/") + "/-/health"))
        assert "leads back to this gate" in gate.download("npm", "tiny-pad").json["error"]


def test_a_chain_that_has_reached_https_stays_there(registry, elsewhere, gate, machine):
    ca = PrivateCA(machine.folder("ca"))
    only_upstream(gate, "npm", registry.npm_url, ca_file=ca.certificate)
    with Registry(ca=ca) as secure:
        path = registry.npm("tiny-pad")["1.0.0"].path
        registry.fault(path, faults.redirect(secure.origin + path))
        secure.fault(path, faults.redirect(elsewhere.origin + path))
        assert "from https to plain http" in gate.download("npm", "tiny-pad").json["error"]
        assert secure.requests
    assert elsewhere.requests == []


def test_an_upstream_is_reached_through_its_proxy_whose_password_stays_secret(gate, machine):
    ca = PrivateCA(machine.folder("ca"))
    with Registry(ca=ca) as secure, CorporateProxy(secure, ("robot", PASSWORD)) as proxy:
        secure.npm("tiny-pad")
        machine.env |= {"ACME_PROXY": f"http://{ENCODED_LOGIN}@{proxy.address}", "NO_PROXY": "*"}
        only_upstream(gate, "npm", secure.npm_url, ca_file=ca.certificate, proxy_env="ACME_PROXY")
        assert gate.download("npm", "tiny-pad").status == 200
        assert set(proxy.asked) == {secure.origin.removeprefix("https://")}
        assert "proxy-authorization" not in str(secure.requests)
        seen = gate.run("env").output + gate.cli("doctor").output

        file = machine.write("etc/proxy", f"http://{ENCODED_LOGIN}-old@{proxy.address}\r\n")
        only_upstream(gate, "npm", secure.npm_url, ca_file=ca.certificate, proxy_file=file)
        error = gate.listing("npm", "other").json["error"]
        assert "its proxy answered HTTP 407" in error
        assert "pr0xy" not in seen + error + gate.stop()


def test_a_mirror_that_npm_exempts_from_its_proxy_is_asked_directly(registry, gate, machine):
    registry.npm("tiny-pad")
    gate.configure(npm_upstream=None)
    with CorporateProxy(registry) as proxy:
        lines = [f"registry={registry.npm_url}", f"proxy=http://{proxy.address}"]
        machine.write("home/.npmrc", "\n".join([*lines, "noproxy[]=127.0.0.1", "noproxy[]=a.example"]))
        assert gate.download("npm", "tiny-pad").status == 200
        assert proxy.asked == []


def test_the_environments_proxy_is_the_default_and_no_way_around_the_guard(registry, indoors, gate, machine):
    with CorporateProxy(registry) as proxy:
        machine.env["http_proxy"] = proxy.address
        only_upstream(gate, "pypi", registry.pypi_url, proxy="none")
        registry.pypi("tiny-pad")
        assert gate.download("pypi", "tiny-pad").status == 200
        assert proxy.asked == []

        path = registry.npm("tiny-pad")["1.0.0"].path
        registry.fault(path, faults.redirect(indoors.origin + path))
        assert_guarded(gate.download("npm", "tiny-pad"))
        assert set(proxy.asked) == {registry.origin.removeprefix("http://")}
