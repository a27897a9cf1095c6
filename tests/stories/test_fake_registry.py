"""The other stories mean something only if the fake registry is faithful. No gate takes part here."""

import http.client
import ssl
import urllib.request
from types import SimpleNamespace

import pytest

from fixtures import PrivateCA, Registry, days_ago, faults
from fixtures.pypi import SIMPLE_JSON
from fixtures.sigstore import Sigstore
from harness.clients import Pip
from harness.wire import Caller, bearer


@pytest.fixture
def caller(registry):
    return Caller(SimpleNamespace(url=registry.origin), {})


def test_npm_installs_its_packages(registry, unguarded_npm):
    registry.npm("tiny-pad", {"1.0.0": days_ago(400), "1.10.0": None, "1.9.0": 5}, hashes="shasum")
    registry.npm("@acme/ui", dependencies={"tiny-pad": "^1"})
    assert unguarded_npm.install("@acme/ui").versions == {"@acme/ui": "1.0.0", "tiny-pad": "1.10.0"}


@pytest.mark.parametrize("style", [{}, {"json": False, "relative_links": True, "sidecars": False}], ids=str)
def test_pip_installs_its_wheels_and_sdists(registry, machine, style):
    vars(registry.index).update(style)
    registry.pypi("Acme.UI", requires=["tiny-pad"])
    registry.pypi("tiny-pad", {"2.0.0": days_ago(9)})["2.0.0"].yanked = "broken"
    registry.pypi("tiny-pad", {}).add_sdist("1.0.0", days_ago(400))
    pip = Pip(machine, lambda: registry.pypi_url)
    assert pip.install("acme-ui").versions == {"acme-ui": "1.0.0", "tiny-pad": "1.0.0"}


def test_pip_follows_the_extras_and_markers_of_its_wheels(registry, machine):
    requires = ["fast-pad; extra == 'fast'", "slow-pad; extra == 'slow'", "old-pad; python_version < '3'"]
    registry.pypi("acme-ui", requires=requires)
    registry.pypi("fast-pad")
    pip = Pip(machine, lambda: registry.pypi_url)
    assert pip.install("acme-ui").versions.keys() == {"acme-ui"}
    assert pip.install("acme-ui[fast]").versions.keys() == {"acme-ui", "fast-pad"}


@pytest.mark.parametrize(
    "options",
    [
        {"requires": ["tiny-pad"], "static": True},
        {"requires": ["tiny-pad"]},
        {"hidden_requires": ["tiny-pad"]},
    ],
    ids=["promised", "mentioned", "hidden"],
)
def test_pip_builds_its_sdists_with_their_requirements(registry, machine, options):
    registry.pypi("tiny-pad")
    builder = registry.pypi("tiny-builder")["1.0.0"]
    registry.pypi("acme-ui", {}).add_sdist(
        "1.0.0", days_ago(400), build_requires=["tiny-builder>=1"], **options
    )
    pip = Pip(machine, lambda: registry.pypi_url)
    assert pip.install("acme-ui").versions.keys() == {"acme-ui", "tiny-pad"}
    assert registry.requests_for(builder.path)


def test_npm_verifies_its_signatures(registry, unguarded_npm):
    sigstore = Sigstore()
    registry.npm_keys = sigstore.npm_keys()
    sigstore.sign(registry.npm("@acme/ui")["1.0.0"])
    sigstore.sign(registry.npm("tiny-pad")["1.0.0"], forged=True)
    assert unguarded_npm.check_signature("@acme/ui@1.0.0") == "verified"
    assert unguarded_npm.check_signature("tiny-pad@1.0.0") == "EINTEGRITYSIGNATURE"


def test_it_serves_attestations_where_it_lists_them_unless_it_is_a_poor_mirror(registry, caller):
    package, project, sigstore = registry.npm("@acme/ui"), registry.pypi("Acme.UI"), Sigstore()
    documents = [sigstore.attest(package["1.0.0"]), sigstore.attest(project["1.0.0"])]

    def listed():
        dist = caller.get(package.path).json["versions"]["1.0.0"]["dist"]
        (file,) = caller.get(project.path, {"Accept": SIMPLE_JSON}).json["files"]
        return [dist.get("attestations", {}).get("url"), file.get("provenance")]

    paths = [url.removeprefix(registry.origin) for url in listed()]
    assert [caller.get(path).json for path in paths] == documents
    registry.mirror_evidence(listed=False, served=False)
    assert listed() == [None, None]
    assert [caller.get(path).status for path in paths] == [404, 404]


def test_it_keeps_hundreds_of_connections_waiting(registry, caller):
    release = registry.npm("tiny-pad")["1.0.0"]
    hold = registry.hold(release.path)
    pending = [caller.send(release.path) for _ in range(250)]
    hold.release()
    assert {request.reply().body for request in pending} == {release.content}
    assert len(registry.requests_for(release.path)) == 250


@pytest.mark.parametrize("sized", [True, False])
def test_it_cuts_a_body_short(registry, caller, sized):
    package = registry.npm("tiny-pad")
    registry.fault(package.path, faults.cut_short(sized=sized))
    with pytest.raises(http.client.IncompleteRead):
        caller.get(package.path)


def test_it_asks_for_credentials(registry, caller):
    package = registry.npm("tiny-pad")
    registry.require_bearer("secret")
    assert caller.get(package.path).status == 401
    assert caller.get(package.path, bearer("secret")).status == 200


def test_its_private_ca_vouches_for_it(tmp_path):
    ca = PrivateCA(tmp_path)
    trusting = urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=ca.certificate))
    opener = urllib.request.build_opener(trusting, urllib.request.ProxyHandler({}))
    with Registry(ca=ca) as registry:
        release = registry.npm("tiny-pad")["1.0.0"]
        with opener.open(registry.origin + release.path) as response:
            assert response.read() == release.content
