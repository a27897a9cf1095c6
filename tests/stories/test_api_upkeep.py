"""Advisories, names, trust, the cache, `doctor` and `ca`, through the admin API and `--server`."""

import io
import json
import os
import re
import zipfile
from contextlib import suppress
from functools import partial
from urllib.parse import urlencode

from fixtures import Registry, days_ago, faults, osv
from fixtures.sigstore import Sigstore
from harness.admin import ROOT
from harness.attested import naming, roots_of, saved
from harness.waiting import eventually

WORM = osv.record("MAL-1", "npm", "tiny-pad", versions=["1.0.0"])
FLAW = osv.record("PYSEC-1", "pypi", "tiny-pad", fixed="1.5", severity="high", aliases=["CVE-1"])
SECRET = "canary-7f3a"
LOCAL_COMMANDS = {
    "backup": ["copy"],
    "restore": ["copy"],
    "init": [],
    "serve": ["--listen", "127.0.0.1:0"],
    "run": ["--", "true"],
    "verify": ["evidence.json"],
    "log watch": ["export"],
}


def alike(admin, *words, expect=0):
    """Holds a command that only reads to what it prints on the gate's own data folder."""
    assert admin.cli(*words, expect=expect) == admin.gate.cli(*words, expect=expect)


def alike_twin(admin, *words, expect=0):
    """Holds a change to what it prints on another data folder, which has had the same changes."""
    gate = admin.gate
    twin = ("--data", gate.machine.root / "twin", "--config", gate.config)
    if gate.postgres:
        admin.twin_store = getattr(admin, "twin_store", None) or gate.postgres.new_store()
        twin += ("--store", admin.twin_store)
    near = gate.machine.execute(gate.command()[0], *words, *twin, expect=expect)
    near.stderr = re.sub(r".*so this is a new, empty folder\n", "", near.stderr)
    assert admin.cli(*words, expect=expect) == near


def upload(admin, content, headers=None, **query):
    path = ROOT + "advisories/upload"
    reply = admin.raw.request("POST", f"{path}?{urlencode(query)}", headers, content)
    admin.contract.check("POST", path, reply)
    return reply


def makers(gate, kind):
    return {entry["by"].split()[0] for entry in gate.log.verified(kind)}


def test_advisories_come_from_afar_as_a_record_a_folder_or_a_large_export(registry, gate, machine):
    registry.npm("tiny-pad", {"1.0.0": days_ago(400)})
    admin, auditor = gate.admin(name="keeper"), gate.admin("auditor")
    folder = osv.write_folder(machine.root / "ours/é", [FLAW]).parent
    (folder / "more.zip").write_bytes(osv.zipped([FLAW | {"id": "PYSEC-2"}]))
    broken = machine.write("ours/broken.json", "{")
    alike_twin(admin, "advisories", "import", folder)
    for useless in (broken, machine.folder("empty"), machine.root / "absent"):
        alike_twin(admin, "advisories", "import", useless, expect=2)

    assert gate.download("npm", "tiny-pad").status == 200
    export = io.BytesIO(osv.zipped([WORM]))
    with zipfile.ZipFile(export, "a") as archive:
        archive.writestr("filler", bytes(65 << 20))
    (machine.root / "all.zip").write_bytes(export.getvalue())
    assert (
        "the role auditor" in auditor.cli("advisories", "import", machine.root / "all.zip", expect=1).stderr
    )
    imported = admin.json("advisories", "import", machine.root / "all.zip")
    admin.contract.validate({"$ref": "#/components/schemas/AdvisoryImport"}, imported)
    assert (imported["source"], imported["alerts"][0]["advisory"]) == (str(machine.root / "all.zip"), "MAL-1")
    assert gate.download("npm", "tiny-pad").rule == "malware"

    assert upload(admin, iter([json.dumps(WORM).encode()])).json["unchanged"] == 1  # In chunks.
    assert upload(admin, osv.zipped([WORM | {"id": "MAL-2"}])[:-30]).status == 400
    assert upload(admin, json.dumps(WORM), name="https://osv.example/all.zip").status == 400
    assert "limit of 4" in upload(admin, b"", {"Content-Length": str(5 << 30)}).json["error"]
    assert [state["records"] for state in auditor.get("advisories/status").values()] == [1, 2]
    assert len(auditor.get("advisories", about="CVE-1")["advisories"]) == 2
    alike(auditor, "advisories", "show", "npm:tiny-pad@1.0.0")
    alike(auditor, "advisories", "show", "GHSA-none", expect=2)
    assert makers(gate, "advisories") == {"keeper"}


def test_a_url_that_a_caller_names_is_held_to_the_guard(gate, elsewhere):
    with Registry(host="127.0.0.2") as allowed:
        allowed.osv.publish(WORM)
        elsewhere.osv.publish(FLAW)
        allowed.fault("/moved.zip", faults.redirect(elsewhere.osv_url + "PyPI/all.zip"))
        gate.configure(
            allow_addresses=["127.0.0.2"], advisories_url=elsewhere.osv_url, advisories_refresh="0"
        )
        admin = gate.admin()
        for path, url in [
            ("advisories/import", elsewhere.osv_url + "PyPI/all.zip"),
            ("advisories/import", allowed.origin + "/moved.zip"),
        ]:
            reply = admin.call("POST", path, url=url)
            assert (reply.status, "allow_addresses" in reply.json["error"]) == (502, True)
        assert not elsewhere.requests

        alike_twin(admin, "advisories", "import", allowed.osv_url + "npm/all.zip")
        assert admin.call("POST", "advisories/refresh", url=allowed.osv_url).status == 400
        assert admin.post("advisories/refresh")["added"] == 1  # The settings' own URL is trusted.


def test_no_parameter_names_a_file_of_the_gates_machine(gate, machine):
    admin = gate.admin()
    canary = machine.write("canary.json", json.dumps(WORM | {"id": f"MAL-{SECRET}"}))
    unwritten = machine.root / "unwritten"
    needed = {
        "names/score": {"ecosystem": "npm"},
        "attestations/verify": {"file": {"text": "{}"}, "digests": ["sha256:" + "0" * 64]},
    }
    topics = {"Advisories", "Names", "Trust", "Upkeep", "Log"}
    os.utime(canary, (1, 1))  # So that a read moves its access time.
    for (method, route), operation in admin.contract.operations.items():
        path = route.removeprefix(ROOT)
        body = operation.get("requestBody", {}).get("content", {}).get("application/json", {})
        names = [each["name"] for each in operation.get("parameters", [])]
        names += body.get("schema", {}).get("properties", {})
        for name in names if topics & set(operation.get("tags", [])) and "{" not in path else []:
            for value in (str(canary), str(unwritten), f"file://{canary}", {"name": str(canary)}):
                reply = admin.call(method, path, **needed.get(path, {}) | {name: value})
                assert SECRET not in reply.body.decode() + "".join(reply.notes), (path, name)
    including = {"name": "requirements.txt", "text": f"-r {canary}\n"}
    assert admin.call("POST", "cache/warm", files=[including]).status == 400
    assert (canary.stat().st_atime, unwritten.exists()) == (1, False)
    assert SECRET.encode() not in gate.stored_bytes()


def test_names_are_scored_and_their_lists_replaced_from_afar(gate, machine):
    admin, auditor = gate.admin(name="keeper"), gate.admin("auditor")
    names = machine.write("names.txt", "reqeusts\nrequests\nnot a name\n")
    with names.open() as near, names.open() as far:
        words = ("names", "score", "pypi")
        assert auditor.cli(*words, stdin=far) == gate.cli(*words, stdin=near)
    scores = auditor.post("names/score", ecosystem="pypi", file={"text": names.read_text()})
    assert [score["imitates"] for score in scores] == ["requests", None, None]

    ranking = machine.write("top-pypi.txt", "wombat-tables\n")
    alike_twin(admin, "names", "update", ranking, expect=2)
    alike_twin(admin, "names", "update", ranking, "--force")
    assert auditor.post("names/score", ecosystem="pypi", file={"text": "wombat-tables"})[0]["rank"] == 1
    assert [each["shipped"] for each in admin.post("names/update", reset=True)] == [True, True]
    assert makers(gate, "names") == {"keeper"}

    ranking.write_text("a\n" * (8 << 20))
    assert "16 MiB" in admin.cli("names", "update", ranking, expect=2).stderr


def test_phantoms_are_listed_refreshed_shared_and_forgotten_from_afar(registry, gate, machine):
    curator, auditor = gate.admin("curator"), gate.admin("auditor")
    assert gate.listing("npm", "quokka-kit").status == 404
    listed = machine.write("invented.txt", "wombat-tables 2025-03-01\nnumbat-tables 2025-04-01\n")
    alike_twin(curator, "names", "phantoms", "--import", listed, "--ecosystem", "pypi")
    assert curator.post("phantoms/import", files=[{"text": "pypi:wombat-tables"}])["unchanged"] == 1
    first = auditor.call("GET", "phantoms", limit=2)
    assert first.json + auditor.get("phantoms", after=first.headers["Sandgate-Next"]) == gate.json(
        "names", "phantoms"
    )

    registry.npm("quokka-kit", {"1.0.0": days_ago(-1)})
    auditor.cli("names", "phantoms", "--export", "--refresh", expect=1)
    assert [each["name"] for each in curator.post("phantoms/refresh", appeared=True)] == ["quokka-kit"]
    for words in ([], ["--export"], ["export", "--ecosystem", "npm"], ["--limit", "1"]):
        alike(auditor, "names", "phantoms", *words)
    curator.cli("names", "phantoms", "--refresh", "--export", listed)
    assert listed.read_bytes() == auditor.call("GET", "phantoms/export").body

    alike_twin(curator, "names", "phantoms", "--forget", "pypi:wombat-tables", "--reason", "ours")
    assert curator.post("phantoms/forget", packages=["npm:quokka-kit"]) == {"forgotten": 1}
    assert makers(gate, "phantoms") == {"curator"}


def test_an_admin_changes_what_is_trusted_and_an_auditor_verifies_by_it(registry, gate):
    admin, auditor, sigstore = gate.admin(name="keeper"), gate.admin("auditor"), Sigstore()
    release = registry.npm("@acme/ui", {"1.0.0": days_ago(90)})["1.0.0"]
    sigstore.attest(release)
    roots, document = roots_of(gate, sigstore), saved(gate, "ui.json", release.evidence.attestations)
    verify = ("attest", "verify", document, *naming(release))
    asking = {"file": {"text": document.read_text()}, "digests": [verify[-1]]}
    assert auditor.post("attestations/verify", **asking)["attestation"] == "unknown-root"
    alike(auditor, *verify, expect=1)
    alike(auditor, *verify, "--trust-root", roots[0], "--npm-keys", roots[1])

    alike_twin(admin, "trust", "import", "--only", *roots)
    assert auditor.post("attestations/verify", **asking)["verified"]
    assert auditor.get("trust")["only_imported"]
    alike(auditor, "trust", "show")
    assert admin.post("trust/import", reset=True)["changed"]
    assert makers(gate, "trust") == {"keeper"}


def test_the_cache_is_kept_and_the_gate_examined_from_afar(registry, gate, machine):
    release = registry.npm("tiny-pad", {"1.0.0": days_ago(400), "2.0.0": days_ago(1)})["1.0.0"]
    admin = gate.admin(name="keeper")
    manifest = machine.write("package.json", '{"dependencies": {"tiny-pad": "1.0.0"}}')
    alike(admin, "cache", "warm", manifest, "npm:tiny-pad@2.0.0", expect=1)
    warm = partial(admin.post, "cache/warm", packages=["npm:tiny-pad@2.0.0"])
    assert warm()["refused"][0]["rule"] == "version-age"
    assert warm(profile="audit")["cached"]
    assert admin.get("cache/stats")["files"] == 2

    def verify_damaged(run):
        gate.cached_file(release.sha256).write_bytes(b"rot")
        return run("cache", "verify", expect=1)

    assert verify_damaged(admin.cli) == verify_damaged(gate.cli)
    assert admin.post("cache/verify")["damaged"] == []
    assert admin.post("cache/prune", all=True)["removed"]
    assert admin.post("cache/baseline", **{"for": "1h"})["until"] == gate.log.entries("baseline")[0]["until"]
    assert makers(gate, "baseline") == {"keeper"}
    eventually(lambda: "pruneCache" in gate.server.output)
    assert gate.server.events("housekeeping")[-1]["by"].startswith("keeper")

    assert admin.post("ca") == gate.json("ca")
    alike(admin, "ca")

    def findings(report):
        return [(each["check"], each["status"]) for each in report["checks"] if each["check"] != "isolation"]

    near = gate.json("doctor", "--package", "npm:tiny-pad")
    assert findings(admin.get("doctor", packages=["npm:tiny-pad"])) == findings(near)
    registry.require_bearer("secret")
    assert "failure  credential" in admin.cli("doctor", expect=1).stdout


def test_a_long_call_does_not_keep_the_gate_from_stopping(registry, gate):
    hold = registry.hold(registry.npm("tiny-pad", {"1.0.0": days_ago(400)}).path)
    gate.configure(upstream_timeout="10m", drain_timeout="100ms")
    pending = gate.admin().raw.send(ROOT + "cache/warm", method="POST", body='{"packages": ["npm:tiny-pad"]}')
    eventually(lambda: registry.requests)
    assert '"stopped"' in gate.stop()
    hold.release()
    with suppress(ConnectionError):
        pending.reply()


def test_a_command_that_stays_local_says_so_before_it_asks_for_a_token(gate, machine, elsewhere):
    for command, words in LOCAL_COMMANDS.items():
        given = (*command.split(), "--server", elsewhere.origin, *words)
        said = gate.cli(*given, expect=125 if command == "run" else 2).stderr
        assert f"`{command}` works only on the machine where it is given" in said
    assert not elsewhere.requests
    assert not gate.data.exists()
