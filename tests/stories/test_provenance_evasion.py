"""Ways around a downgrade or a pin, and honest changes that must not look like them."""

import json
from dataclasses import dataclass, replace

import pytest

from fixtures import days_ago, faults
from fixtures.server import json_response
from fixtures.sigstore import Build, Damage, statements
from fixtures.sigstore.ct_log import CtLog
from fixtures.sigstore.timestamps import TimestampAuthority
from harness.provenance import ACME, STRANGER, last_delivery, publish_attested
from harness.waiting import eventually

DOWNGRADE = (403, "provenance-downgrade")
REFUSED = (403, "provenance")
DELIVERED = (200, None)
LAST_WEEK = days_ago(7)


@pytest.mark.parametrize("version", ["1.1.9", "1.2.0-fix", "0.9.9"])
def test_a_lower_version_tagged_latest_is_a_downgrade(registry, sigstore, gate, version):
    publish_attested(registry, "npm", sigstore, "acme-ui", {"1.2.0": days_ago(400), "1.3.0": days_ago(90)})
    registry.npm("acme-ui", {version: LAST_WEEK}).tags["latest"] = version
    assert gate.listing("npm", "acme-ui").json["dist-tags"] == {"latest": "1.3.0"}
    assert gate.download("npm", "acme-ui", version).outcome == DOWNGRADE


def test_an_unattested_wheel_added_to_the_first_attested_release_waits(registry, gate, sigstore, pip):
    project = publish_attested(registry, "pypi", sigstore, "acme-ui")
    honest = project["1.0.0"]
    late = replace(
        honest,
        name=honest.name.replace("-py3", "-1-py3"),
        uploaded=LAST_WEEK,
        evidence=type(honest.evidence)(),
    )
    project.files[late.name] = late
    pip.install("acme-ui")
    assert last_delivery(gate).file == honest.name


@pytest.mark.parametrize("spoil", ["invalid", "missing"])
def test_one_bad_reference_does_not_excuse_a_hijack(gate, ecosystem, publish, attested, spoil):
    attested("acme-ui")
    last = attested(
        "acme-ui", {"1.1.0": days_ago(90)}, damage=Damage.SIGNATURE if spoil == "invalid" else None
    )
    last["1.1.0"].evidence.served = spoil != "missing"
    publish("acme-ui", {"1.1.1": LAST_WEEK})
    assert gate.download(ecosystem, "acme-ui", "1.0.0").outcome == DELIVERED
    assert gate.download(ecosystem, "acme-ui", "1.1.1").outcome == DOWNGRADE


@dataclass(frozen=True)
class Claiming(Build):
    """A certificate with just these extensions and this name."""

    name: str = ""
    only: tuple = ()

    @property
    def identity(self):
        return self.name

    def claims(self):
        return dict(self.only)


FOREIGN_CI = Claiming(
    name="https://ci.example/stranger/job", only=((8, "https://ci.example"), (12, ACME.url))
)


def test_another_issuer_cannot_speak_for_a_pinned_github_repository(registry, gate, sigstore):
    publish_attested(registry, "npm", sigstore, "acme-ui", build=FOREIGN_CI)
    gate.use_allowlist(f"allow npm acme-ui source={ACME.source}\n")
    assert gate.download("npm", "acme-ui").outcome == REFUSED


def test_another_issuer_is_a_move(registry, gate, sigstore):
    publish_attested(registry, "npm", sigstore, "acme-ui")
    publish_attested(registry, "npm", sigstore, "acme-ui", {"1.0.1": LAST_WEEK}, build=FOREIGN_CI)
    assert gate.download("npm", "acme-ui", "1.0.1").status == 403


def test_a_signer_without_a_repository_is_not_the_claimed_repository(registry, gate, sigstore):
    anyone = Claiming(name=STRANGER.identity, only=((1, STRANGER.issuer), (8, STRANGER.issuer)))
    sigstore.attest(registry.npm("acme-ui", repository="github:acme/ui")["1.0.0"], anyone)
    gate.use_profile(provenance="require")
    assert gate.download("npm", "acme-ui").outcome == REFUSED


@pytest.mark.parametrize("part", ["ct_log", "timestamps"])
def test_a_new_ct_log_or_timestamp_authority_is_no_hijack(registry, gate, sigstore, part):
    publish_attested(registry, "npm", sigstore, "acme-ui")
    rotated = replace(sigstore, **{part: CtLog() if part == "ct_log" else TimestampAuthority()})
    publish_attested(registry, "npm", rotated, "acme-ui", {"1.0.1": LAST_WEEK}, rekor=2)
    reply = gate.download("npm", "acme-ui", "1.0.1")
    assert reply.outcome == DELIVERED, reply.json["error"]


def test_a_passing_404_does_not_hide_a_release_for_good(registry, gate, ecosystem, attested):
    attested("acme-ui")
    release = attested("acme-ui", {"1.1.0": days_ago(90)})["1.1.0"]
    gate.use_profile(provenance="require")
    gate.configure(revalidate_after="0s")
    release.evidence.served = False
    assert gate.download(ecosystem, "acme-ui", "1.1.0").outcome == REFUSED
    release.evidence.served = True
    gate.stop()
    gate.start()
    eventually(lambda: gate.offered(ecosystem, "acme-ui") == {"1.0.0", "1.1.0"})


def test_an_outage_after_a_404_is_a_fault(registry, gate, ecosystem, attested):
    release = attested("acme-ui")["1.0.0"]
    gate.use_profile(provenance="require")
    gate.configure(revalidate_after="0s")
    release.evidence.served = False
    assert gate.download(ecosystem, "acme-ui").outcome == REFUSED
    registry.fault(release.evidence_path, faults.status(503))
    eventually(lambda: gate.download(ecosystem, "acme-ui").status >= 500)


def test_an_unknown_log_does_not_excuse_an_expired_certificate(registry, gate, sigstore):
    publish_attested(registry, "npm", sigstore, "acme-ui")
    release = publish_attested(registry, "npm", sigstore, "acme-ui", {"1.0.1": LAST_WEEK})["1.0.1"]
    statement = statements.provenance(release, ACME, None)
    bundle = sigstore.with_new_log().bundle(statement, ACME, LAST_WEEK, Damage.EXPIRED)
    release.evidence.attestations["attestations"][1]["bundle"] = bundle
    assert gate.download("npm", "acme-ui", "1.0.1").status == 403


def test_a_provenance_link_does_not_relay_any_document(registry, elsewhere, gate, sigstore):
    project = publish_attested(registry, "pypi", sigstore, "acme-ui")
    elsewhere.npm("private-thing")

    def relink(body):
        page = json.loads(body)
        page["files"][0]["provenance"] = elsewhere.npm_url + "private-thing"
        return json.dumps(page).encode()

    registry.fault(project.path, faults.edited(relink))
    url = gate.files("acme-ui")[project["1.0.0"].name]["provenance"]
    assert b"private-thing" not in gate.get(url.removeprefix(gate.url)).body


def test_shipped_keys_are_served_for_an_upstream_that_has_none(registry, elsewhere, gate, sigstore):
    gate.configure(
        upstreams=[{"name": "acme", "ecosystem": "npm", "url": elsewhere.npm_url, "match": ["@acme/*"]}]
    )
    elsewhere.fault("/npm/-/npm/v1/keys", lambda _: json_response(sigstore.npm_keys()))
    registry.fault("/npm/-/npm/v1/keys", faults.status(404))
    assert any(key["keyid"].startswith("SHA256:DhQ8") for key in gate.get("/npm/-/npm/v1/keys").json["keys"])


def test_a_checkpoint_is_found_by_its_key_id(registry, gate, sigstore):
    sigstore.rekor_v1._origin = "test-log - 1"
    publish_attested(registry, "npm", sigstore, "acme-ui")
    assert gate.download("npm", "acme-ui").outcome == DELIVERED
