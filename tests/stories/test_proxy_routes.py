"""The gate under its upstreams' own URLs."""

import json
from urllib.parse import quote

import pytest

from fixtures import days_ago, osv
from fixtures.distributions import wheel_name
from harness.gate import BINARY, Sandbox
from harness.proxy import Proxied, public_registry
from harness.tunnel import Line, connect_head, trusting
from harness.wire import bearer

OLD_AND_YOUNG = {"1.0.0": days_ago(400), "2.0.0": days_ago(1)}
POETRY = {"User-Agent": "poetry/2.5.0 python-requests/2.32.0"}


def host_of(url):
    return url.split("/")[2]


def test_listings_show_the_upstreams_urls_and_those_are_judged(registry, gate, sigstore):
    package = registry.npm("@acme/pad", OLD_AND_YOUNG)
    project = registry.pypi("acme-pad", OLD_AND_YOUNG)
    sdist = project.add_sdist("1.0.0", days_ago(400))
    for version in OLD_AND_YOUNG:
        sigstore.attest(project[version])
    registry.index.relative_links = True
    proxy = Proxied(gate)

    packument = proxy.get(f"{registry.npm_url}@acme%2fpad", bearer("meant-for-the-registry")).json
    assert set(packument["versions"]) == {"1.0.0"}
    assert packument["versions"]["1.0.0"]["dist"]["tarball"] == registry.origin + package["1.0.0"].path
    assert proxy.get(registry.origin + package["1.0.0"].path).body == package["1.0.0"].content
    assert gate.packument("@acme/pad")["versions"]["1.0.0"]["dist"]["tarball"].startswith(gate.url)

    old, young, source = proxy.page(registry.origin + project.path)
    assert [old["url"], source["url"]] == [registry.origin + file.path for file in (project["1.0.0"], sdist)]
    assert old["provenance"] == registry.origin + project["1.0.0"].evidence_path
    assert "attestation_bundles" in proxy.get(old["provenance"]).json
    assert proxy.get(old["url"] + ".metadata").body == project["1.0.0"].metadata
    assert proxy.get(f"{registry.origin}/any/where/{sdist.name}").body == sdist.content
    assert proxy.get(young["url"]).headers["Location"].startswith(f"{registry.origin}/denied/version-age/")
    assert proxy.follow(young["url"]).json["package"] == "pkg:pypi/acme-pad@2.0.0"

    for origin in (registry.origin, gate.url):
        assert proxy.get(f"{origin}/-/why").json["refusals"]
        assert proxy.get(f"{origin}/-/check?package=pypi:acme-pad==2.0.0").rule == "version-age"
    assert proxy.request("PUT", registry.origin + package.path, body=b"{}").outcome == (405, "read-only")
    assert proxy.get(f"{registry.origin}/admin").outcome == (404, None)
    assert [entry.file for entry in gate.sandbox.entries("deliver")] == ["pad-1.0.0.tgz", sdist.name]
    assert not any("authorization" in request.headers for request in registry.requests)


def test_a_waiting_client_and_an_audit_stay_under_the_upstreams_url(registry, gate, machine):
    gate.configure(redirect_after="1ms")
    flaw = osv.record("GHSA-pad", "npm", "tiny-pad", fixed="1.0.1", severity="high")
    gate.cli("advisories", "import", osv.write_folder(machine.root / "osv", [flaw]))
    project = registry.pypi("tiny-pad")
    registry.hold(project.path)
    proxy = Proxied(gate)
    page = registry.origin + project.path
    assert proxy.get(page).headers["Location"] == f"{page}?wait=1"
    audit = f"{registry.npm_url}-/npm/v1/security/advisories/bulk"
    assert "GHSA-pad" in proxy.request("POST", audit, body=b'{"tiny-pad":["1.0.0"]}').body.decode()


def test_only_the_proxy_credential_counts(registry, gate):
    url = registry.origin + registry.npm("tiny-pad").path
    for headers in ({}, gate.headers, {"Proxy-Authorization": "Bearer wrong"} | gate.headers):
        reply = gate.nobody.get(url, headers)
        assert reply.outcome == (407, "sandbox")
        assert reply.headers["Proxy-Authenticate"].startswith("Basic")
    assert registry.requests == []

    by_dns = {"Host": host_of(url)}
    assert gate.get("/npm/tiny-pad", by_dns).json == Proxied(gate).get(url).json
    assert gate.nobody.get("/npm/tiny-pad", by_dns).outcome == (401, "sandbox")


def test_another_host_is_refused_and_logged_unless_the_files_listing_names_it(registry, elsewhere, gate):
    gate.use_profile(mode="audit")
    tarball = registry.npm("tiny-pad")["1.0.0"]
    wheel = registry.pypi("tiny-pad")["1.0.0"]
    proxy = Proxied(gate)
    for path in ("/", "/-/health", "/npm/tiny-pad", "//a/../%", "/tool-1.0.tar.gz", tarball.path, wheel.path):
        reply = proxy.get(elsewhere.origin + path, {"Host": host_of(registry.origin)})
        assert reply.outcome == (403, "not-allowlisted")
    assert {entry.host for entry in gate.sandbox.entries("refuse")} == {host_of(elsewhere.origin)}
    assert elsewhere.requests == []
    assert "tool" not in gate.cli("names", "phantoms").stdout

    registry.index.file_origin = elsewhere.origin
    moved = registry.pypi("big-pad")["1.0.0"]
    elsewhere.index.projects = registry.index.projects
    assert proxy.get(elsewhere.origin + moved.path).body == moved.content
    assert proxy.get(f"{elsewhere.origin}/python/simple/big-pad/").status == 404


def test_a_name_has_one_origin_under_every_host_and_alias(registry, elsewhere, gate):
    private = {"ecosystem": "npm", "url": elsewhere.npm_url, "match": ["@acme/*"]}
    gate.configure(
        upstreams=[private],
        npm_aliases=["Registry.Example", "http://mirror.example/a%2Fb"],
        pypi_aliases="index.example",
    )
    ours = elsewhere.npm("@acme/ui")["1.0.0"]
    registry.npm("@acme/ui", {"9.0.0": days_ago(400)})
    pad = registry.npm("tiny-pad")["1.0.0"]
    wheel = registry.pypi("tiny-pad")["1.0.0"]
    proxy = Proxied(gate)

    for base in ("http://registry.example/", "http://mirror.example/a%2Fb/"):
        assert proxy.tarball_url(f"{base}tiny-pad") == f"{base}tiny-pad/-/tiny-pad-1.0.0.tgz"
        assert proxy.get(f"{base}tiny-pad/-/tiny-pad-1.0.0.tgz").body == pad.content
        assert proxy.tarball_url(f"{base}@acme%2fui") == elsewhere.origin + ours.path
    assert proxy.get(registry.origin + ours.path).body == ours.content
    assert proxy.tarball_url(f"{elsewhere.npm_url}tiny-pad") == registry.origin + pad.path
    assert proxy.page("http://index.example/simple/tiny-pad/")[0]["url"] == registry.origin + wheel.path
    assert proxy.get(f"http://index.example/packages/ab/{wheel.name}").body == wheel.content
    assert proxy.get("http://registry.example:8080/tiny-pad").status == 403
    assert proxy.get("http://stranger.example/@acme/ui/-/ui-1.0.0.tgz").status == 403
    assert proxy.get("http://stranger.example/ui-1.0.0.tgz").status == 403
    assert not registry.was_asked_about("ui")
    assert not elsewhere.was_asked_about("tiny-pad")


def test_a_link_that_would_leak_or_mislead_is_listed_at_the_usual_path(registry, gate):
    links = {
        "1.0.0": f"{registry.npm_url}tiny-pad/-/tiny-pad-1.0.0.tgz?signature=secret",
        "1.0.1": registry.npm_url.replace("//", "//user:secret@") + "tiny-pad/-/tiny-pad-1.0.1.tgz",
        "1.0.2": f"{registry.npm_url}other/-/other-1.0.2.tgz",
        "1.0.3": f'{registry.npm_url}"/tiny-pad/-/tiny-pad-1.0.3.tgz',
        "1.0.4": f"{registry.origin}/blobs/tiny-pad-1.0.4.tgz",
    }
    package = registry.npm("tiny-pad", dict.fromkeys(links, days_ago(400)))
    package.edit = lambda made: [made["versions"][v]["dist"].update(tarball=url) for v, url in links.items()]
    proxy = Proxied(gate)
    listed = [proxy.tarball_url(registry.origin + package.path, version) for version in links]
    assert listed[:4] == [registry.origin + package[version].path for version in list(links)[:4]]
    assert listed[4] == links["1.0.4"]
    assert proxy.get(listed[4]).status == 502  # It is known, and the fake has no such folder.
    assert proxy.get(listed[4].replace("blobs", "other")).status == 404


def test_the_legacy_json_is_filtered_like_the_index(registry, gate):
    project = registry.pypi("Acme.Pad", OLD_AND_YOUNG, requires=["fast-pad; extra == 'fast'"])
    old = project["1.0.0"]
    for root in ("/pypi", "/pypi/pypi"):
        whole = gate.get(f"{root}/Acme_Pad/json").json
        assert whole["info"]["version"] == "1.0.0"
        assert {version: files[0]["yanked"] for version, files in whole["releases"].items()} == {
            "1.0.0": False,
            "2.0.0": True,
        }
        assert gate.get(whole["urls"][0]["url"].removeprefix(gate.url)).body == old.content

    proxy, beside = Proxied(gate), f"{registry.origin}/python/pypi/acme-pad"
    release = proxy.get(f"{beside}/1.0/json").json
    assert release["info"]["requires_dist"] == ["fast-pad; extra == 'fast'"]
    assert [(file["url"], file["digests"]["sha256"]) for file in release["urls"]] == [
        (registry.origin + old.path, old.sha256)
    ]
    assert proxy.get(f"{beside}/2.0.0/json").outcome == (403, "version-age")
    held = proxy.get(f"{beside}/2.0.0/json", POETRY).json
    assert held["info"]["requires_dist"] is None
    assert proxy.follow(held["urls"][0]["url"]).outcome == (403, "version-age")
    assert proxy.get(f"{beside}/3.0.0/json", POETRY).outcome == (404, "not-found")
    assert not registry.was_asked_about("/json")
    gate.deny("pypi:long*")
    assert gate.get(f"/pypi/{'long' * 60}/json", POETRY).json["urls"] == []

    pkg_info = b"Metadata-Version: 2.1\nName: old-pad\nVersion: 1.0\nSummary: Pads.\nRequires-Dist: maybe\n"
    registry.pypi("old-pad", {}).add_sdist("1.0", days_ago(400), files={"PKG-INFO": pkg_info})
    info = gate.get("/pypi/old-pad/1.0/json").json["info"]
    assert (info["summary"], info["requires_dist"]) == ("Pads.", None)


def unconfigured(gate, *words):
    """A command that knows nothing of the settings of `serve`."""
    return gate.machine.execute(BINARY, *words, "--data", gate.data).stdout


def tunnel(gate, sandbox, url, ca):
    line = Line(gate.url)
    assert line.ask(connect_head(host_of(url), sandbox)).status == 200
    line.secure(trusting(ca), host_of(url).partition(":")[0])
    return line


@pytest.mark.sqlite
def test_listings_name_a_file_host_only_to_a_sandbox_whose_ca_covers_it(gate, machine):
    with public_registry(gate) as upstream:
        gate.start()
        early, early_ca = gate.create_sandbox("early"), unconfigured(gate, "ca")
        project = upstream.pypi("tiny-pad")
        page_url = upstream.origin + project.path
        file_url = upstream.index.file_origin + project["1.0.0"].path

        created = json.loads(unconfigured(gate, "sandbox", "create", "late", "--env", "--proxy", "--json"))
        late, env = Sandbox(gate, created), created["env"]
        assert env["HTTPS_PROXY"] == env["http_proxy"] == gate.url.replace("//", f"//late:{late.token}@")
        assert (env["PIP_INDEX_URL"], env["npm_config_registry"]) == (upstream.pypi_url, upstream.npm_url)
        assert (env["NO_PROXY"], env["PIP_NO_INPUT"]) == ("", "true")
        assert "pip" not in gate.cli("names", "phantoms", "--json").stdout
        late_ca = (machine.root / env["SSL_CERT_FILE"]).read_text()

        with tunnel(gate, late, file_url, late_ca) as line:
            assert line.get(file_url).body == project["1.0.0"].content
            assert line.get(page_url).outcome == (403, "not-allowlisted")
        with tunnel(gate, late, page_url, late_ca) as line:
            assert f'href="{file_url}#' in line.get(page_url).body.decode()
        assert unconfigured(gate, "ca") == late_ca
        with tunnel(gate, early, page_url, early_ca) as line:
            at_the_index = page_url + wheel_name("tiny-pad", "1.0.0")
            assert f'href="{at_the_index}#' in line.get(page_url).body.decode()
            assert line.get(at_the_index).body == project["1.0.0"].content


def test_a_ca_that_is_handed_out_by_hand_covers_the_file_host(gate):
    with public_registry(gate) as upstream:
        project = upstream.pypi("tiny-pad")
        page_url = upstream.origin + project.path
        with tunnel(gate, gate.sandbox, page_url, gate.cli("ca").stdout) as line:
            assert upstream.index.file_origin + project["1.0.0"].path in line.get(page_url).body.decode()
        assert Proxied(gate).get("http://inside.example/secret-1.0.tar.gz").status == 403
        assert not upstream.was_asked_about("secret")


def test_a_new_sandbox_is_ready_for_the_hosts_in_the_folders_lockfile(registry, gate, machine):
    """Only listings are read, so none of these hosts is asked for anything."""
    old, new = (f"https://{host}.example/pad/-/pad-{n}.0.0.tgz" for n, host in enumerate(["old", "new"], 1))
    package = registry.npm("pad", OLD_AND_YOUNG)
    links = dict(zip(OLD_AND_YOUNG, (old, new), strict=True))
    package.edit = lambda made: [made["versions"][v]["dist"].update(tarball=url) for v, url in links.items()]
    gate.deny("npm:worm")
    urls = [old.replace("pad", name) for name in ("worm", "gone", "pad")]
    machine.write("project/yarn.lock", "".join(f'"__archiveUrl={quote(url, safe="")}"\n' for url in urls))
    gate.start()
    gate.cli("sandbox", "create", "--env", "--proxy")
    with Line(gate.url) as line:
        assert line.ask(connect_head("old.example:443", gate.sandbox)).status == 200


def test_looking_for_file_hosts_sends_out_no_name_that_is_not_admitted(gate, machine):
    with public_registry(gate) as upstream:
        gate.use_allowlist("allow pypi tiny-pad\n", admit="listed")
        upstream.pypi("tiny-pad")
        machine.write("project/requirements.txt", "secret-name\n")
        machine.write("project/uv.lock", f'url = "https://files.example/{wheel_name("hidden", "1.0.0")}"\n')
        gate.run("true", flags=["--proxy"])
        assert {request.path for request in upstream.requests} == {"/python/simple/tiny-pad/"}


def test_listings_teach_the_gate_a_few_hosts_until_a_prune_and_no_whole_domain(registry, gate):
    """Reading a packument fetches no tarball, so none of these hosts is asked for anything."""
    files = [f"files-{number}.example" for number in range(8)]
    malformed = ["-a.example", "a-.example", "example.1a", "a" * 64 + ".example", "a." * 123 + "example"]
    for number, host in enumerate(["192.0.2.1", *malformed, "example", *files]):
        dist = {"tarball": f"https://{host}/pad.tgz"}
        package = registry.npm(f"pad-{number}")
        package.edit = lambda made, dist=dist: made["versions"]["1.0.0"]["dist"].update(dist)
        gate.packument(package.name)
    assert gate.json("ca")["hosts"] == ["127.0.0.1", *files[:7]]

    def connect(host):
        with Line(gate.url) as line:
            return line.ask(connect_head(f"{host}:443", gate.sandbox)).status

    assert connect(files[0]) == 200
    gate.cli("cache", "prune", "--all")
    assert connect(files[0]) == 403
    gate.packument(package.name)
    assert [connect(files[0]), connect(files[7])] == [403, 200]
    assert gate.json("ca")["hosts"] == ["127.0.0.1", files[7]]
