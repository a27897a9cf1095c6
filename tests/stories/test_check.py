"""`check` and `/-/check` give the verdict on a tree, and install nothing."""

import json
import subprocess
from string import Template
from urllib.parse import quote

import pytest

from fixtures import days_ago, faults
from harness.saving import SAVINGS
from harness.trees import CLEAN_TREE, OLD_AND_YOUNG, names_on_path, publish_hijack
from harness.wire import Caller, bearer

PACKAGE_LOCK = {
    "lockfileVersion": 3,
    "packages": {
        "": {"dependencies": {"app": "^1"}},
        "node_modules/app": {"version": "1.0.0", "dependencies": {"leaf": "*"}},
        "node_modules/leaf": {"version": "VERSION"},
    },
}
PNPM_LOCK = """\
lockfileVersion: '9.0'
importers:
  .:
    dependencies:
      app:
        specifier: ^1
        version: 1.0.0
packages:
  app@1.0.0:
    resolution: {integrity: sha512-AAAA}
  leaf@VERSION:
    resolution: {integrity: sha512-AAAA}
snapshots:
  app@1.0.0:
    dependencies:
      leaf: VERSION
  leaf@VERSION: {}
"""
YARN_LOCK = """\
# yarn lockfile v1

app@^1:
  version "1.0.0"
  resolved "https://registry.example/app/-/app-1.0.0.tgz"
  dependencies:
    leaf "*"

leaf@*:
  version "VERSION"
  resolved "https://registry.example/leaf/-/leaf-VERSION.tgz"
"""
WHEEL = """\
[[packages.wheels]]
url = "https://registry.example/packages/$name-$version-py3-none-any.whl"
hashes = { sha256 = "00" }
"""


def python_lock(head, table, source="", tail=""):
    releases = (("app", "1.0.0"), ("leaf", "VERSION"))
    entry = Template(f'[[{table}]]\nname = "$name"\nversion = "$version"\n{source}')
    tables = [entry.substitute(name=name, version=version) for name, version in releases]
    return "\n".join([head, *tables, tail])


# Each asks for app, and for leaf in the version VERSION.
FILES = {
    "package.json": ("npm", '{"dependencies": {"app": "^1"}, "devDependencies": {"leaf": "VERSION"}}'),
    "package-lock.json": ("npm", json.dumps(PACKAGE_LOCK, indent=2)),
    "pnpm-lock.yaml": ("npm", PNPM_LOCK),
    "yarn.lock": ("npm", YARN_LOCK),
    "requirements.txt": ("pypi", "App>=1  # the server\nleaf==VERSION\n"),
    "pyproject.toml": ("pypi", '[project]\nname = "project"\ndependencies = ["app", "leaf==VERSION"]\n'),
    "uv.lock": (
        "pypi",
        python_lock("version = 1", "package", 'source = { registry = "https://registry.example/simple" }\n'),
    ),
    "poetry.lock": ("pypi", python_lock("", "package", tail='[metadata]\nlock-version = "2.1"\n')),
    "pylock.toml": ("pypi", python_lock('lock-version = "1.0"\ncreated-by = "pip"', "packages", WHEEL)),
}


def verdicts(report):
    return {item["package"].partition("/")[2]: item["verdict"] for item in report["packages"]}


def test_it_prints_the_tree_that_an_install_would_get(registry, gate, ecosystem):
    publish_hijack(registry, ecosystem)
    lines = gate.cli("check", f"{ecosystem}:app").stdout.replace("==", "@").splitlines()
    columns = [line.index(f"{name}@1.0.0") for line, name in zip(lines, CLEAN_TREE, strict=False)]
    assert columns[0] < columns[1] < columns[2]
    assert "1.1.0" in lines[0]


def test_the_json_has_each_package_with_its_verdict_and_dependencies(registry, gate, ecosystem):
    publish_hijack(registry, ecosystem)
    report = gate.json("check", f"{ecosystem}:app")
    assert (report["allowed"], verdicts(report)) == (
        True,
        {f"{name}@1.0.0": "allowed" for name in CLEAN_TREE},
    )
    app = report["packages"][0]
    assert (app["direct"], app["dependencies"]) == (True, [f"pkg:{ecosystem}/middle@1.0.0"])
    assert app["held_back"] == {"version": "1.1.0", "rule": "dependency"}


def test_it_refuses_as_a_download_does_and_leaves_no_trace(registry, gate, ecosystem):
    publish_hijack(registry, ecosystem)
    download = gate.download(ecosystem, "app", "1.1.0").json
    leaves = gate.log.leaves()
    report = gate.json("check", f"{ecosystem}:leaf", f"pkg:{ecosystem}/app@1.1.0", expect=1)
    for key in ("error", "rule", "path", "suggestion", "waiver", "eligible_at"):
        assert report[key] == download[key]
    assert gate.log.leaves() == leaves
    assert not [request for request in registry.requests if request.path.endswith((".tgz", ".whl"))]


@pytest.mark.parametrize(
    ("spec", "code"),
    [
        ("npm:@acme/ui@^1", 0),
        ("npm:@acme/ui@latest", 0),
        ("npm:@acme/ui@>=2", 1),
        ("npm:@acme/ui@^9", 1),
        ("pkg:npm/%40acme/ui@2.0.0", 1),
        ("npm:missing", 1),
        ("pypi:Tiny_Pad>=1,<3", 0),
        ("pypi:tiny-pad==2.0", 1),
        ("pypi:tiny-pad[fast]", 1),
        ("npm:broken", 3),
        ("tiny-pad", 2),
        ("cargo:serde", 2),
        ("pypi:tiny-pad>>1", 2),
        ("npm:", 2),
    ],
)
def test_the_exit_code_tells_a_refusal_from_a_mistake_and_a_fault(registry, gate, spec, code):
    registry.npm("@acme/ui", OLD_AND_YOUNG)
    registry.pypi("tiny-pad", OLD_AND_YOUNG, requires=["missing; extra == 'fast'"])
    registry.fault(registry.npm("broken").path, faults.status(500))
    assert gate.cli("check", spec, expect=None).code == code


def test_a_cycle_is_printed_once(registry, gate):
    registry.npm("ping", dependencies={"pong": "*"})
    registry.npm("pong", dependencies={"ping": "*"})
    assert verdicts(gate.json("check", "npm:ping")) == {"ping@1.0.0": "allowed", "pong@1.0.0": "allowed"}
    assert "2 packages" in gate.cli("check", "npm:ping").stdout


def test_a_refused_optional_package_is_shown_but_fails_nothing(registry, gate):
    registry.npm("app", optionalDependencies={"binary": "*"})
    registry.npm("binary")
    gate.deny("npm:binary")
    assert "deny-list" in gate.cli("check", "npm:app").stdout


def test_a_tree_that_would_fall_back_too_far_is_refused(registry, gate):
    registry.npm("ms")
    registry.npm("express", {"4.4.1": days_ago(4000)})
    registry.npm("express", {"4.21.0": days_ago(800), "5.1.0": days_ago(200)}, dependencies={"ms": "*"})
    gate.deny("npm:ms")
    assert names_on_path(gate.json("check", "npm:express", expect=1)) == ["express", "ms"]


@pytest.mark.parametrize("name", FILES)
def test_a_project_file_is_judged_however_it_is_saved_or_sent(registry, gate, machine, name):
    ecosystem, template = FILES[name]
    publish = getattr(registry, ecosystem)
    publish("leaf", OLD_AND_YOUNG)
    publish("app", **({"dependencies": {"leaf": "*"}} if ecosystem == "npm" else {"requires": ["leaf"]}))
    path = machine.project / name

    path.write_text(template.replace("VERSION", "1.0.0"))
    assert verdicts(gate.json("check", "-f", name)) == {"app@1.0.0": "allowed", "leaf@1.0.0": "allowed"}

    path.write_text(template.replace("VERSION", "2.0.0"))
    report = gate.json("check", "-f", name, expect=1)
    assert (report["rule"], report["package"]) == ("version-age", f"pkg:{ecosystem}/leaf@2.0.0")

    path.write_bytes(SAVINGS["powershell"](path.read_text()))
    assert gate.json("check", "-f", name, expect=1) == report
    assert gate.request("POST", f"/-/check?file={name}", body=path.read_bytes()).json == report


def test_a_lockfile_that_npm_wrote_is_judged_by_its_own_versions(registry, gate, unguarded_npm):
    publish_hijack(registry, "npm")
    unguarded_npm.install("app", "--package-lock-only")
    found = verdicts(gate.json("check", "-f", "package-lock.json", expect=1))
    assert found == dict.fromkeys(["app@1.1.0", "middle@1.1.0", "leaf@1.1.0", "payload@1.0.0"], "refused")


def test_a_file_can_come_on_standard_input(registry, gate, machine):
    registry.pypi("leaf", OLD_AND_YOUNG)
    with machine.write("frozen", "leaf==2.0.0\n").open() as frozen:
        assert gate.json("check", "-f", "-", stdin=frozen, expect=1)["rule"] == "version-age"


def test_a_file_that_cannot_be_read_is_no_pass(gate, machine):
    machine.write("project/requirements.txt", "app\nleaf >> 1\n")
    machine.write("project/package-lock.json", json.dumps(PACKAGE_LOCK)[:-20])
    assert "requirements.txt:2: " in gate.cli("check", "-f", "requirements.txt", expect=2).stderr
    for name in ("package-lock.json", "yarn.lock"):
        assert name in gate.cli("check", "-f", name, expect=2).stderr


def test_a_project_with_a_url_dependency_of_its_own_is_no_pass(gate, machine):
    manifest = {"dependencies": {"tool": "git+https://ci:hunter2@git.example/tool.git"}}
    machine.write("project/package.json", json.dumps(manifest))
    said = gate.cli("check", "-f", "package.json", expect=1).output
    assert "url-dependency" in said
    assert "hunter2" not in said


def test_a_long_walk_shows_progress_apart_from_the_result(registry, gate):
    registry.npm("app", dependencies={"slow": "*"})
    hold = registry.hold(registry.npm("slow").path)
    command = gate.command("check", "npm:app", "--json")
    with gate.machine.spawn(*command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        progress = process.stderr.readline()
        hold.release()
        assert json.load(process.stdout)["allowed"]
    assert "so far" in progress


def test_outside_text_stays_text(registry, gate):
    hostile = "\x1b[2J\r\nok  forged\u202e"
    dependencies = {"tool": f"https://files.example/{hostile}", f"name{hostile}": "*", "leaf": hostile}
    registry.npm("leaf")
    for n, dependency in enumerate(dependencies.items()):
        registry.npm(f"app{n}", dependencies=dict([dependency]))
        said = gate.cli("check", f"npm:app{n}", expect=None).output
        assert not {"\x1b", "\u202e"} & set(said)
        assert "\nok  forged" not in said
        assert gate.get(f"/-/check?package=npm:app{n}").json["packages"]


def test_the_route_answers_as_the_command_does(registry, gate, ecosystem):
    publish_hijack(registry, ecosystem)
    for spec, rule in ((f"{ecosystem}:app", None), (f"pkg:{ecosystem}/app@1.1.0", "dependency")):
        reply = gate.get(f"/-/check?package={quote(spec)}")
        assert reply.outcome == (200, rule)
        assert reply.json == gate.json("check", spec, expect=1 if rule else 0)


def test_the_route_judges_every_package_by_the_profile_of_the_caller(registry, gate):
    registry.npm("leaf", OLD_AND_YOUNG)
    registry.pypi("leaf")
    path = "/-/check?package=pypi:leaf&package=npm:leaf@2.0.0"
    assert verdicts(gate.get(path).json) == {"leaf@1.0.0": "allowed", "leaf@2.0.0": "refused"}
    assert gate.create_sandbox("--profile", "audit").get(path).json["allowed"]


def test_the_route_needs_a_token(registry, gate):
    gate.sandbox.close()
    for caller in (gate, gate.nobody, Caller(gate, bearer("wrong"))):
        assert caller.get("/-/check?package=npm:leaf").outcome == (401, "sandbox")
        assert caller.request("POST", "/-/check?file=requirements.txt", body=b"leaf").status == 401
    assert registry.requests == []


def test_a_bad_question_is_a_400_and_a_fault_a_502(registry, gate):
    registry.fault(registry.npm("broken").path, faults.status(500))
    for query in ("", "?package=", "?package=leaf", "?package=npm:a%00b", "?package=npm:%zz"):
        assert gate.get(f"/-/check{query}").outcome == (400, None)
    reply = gate.request("POST", "/-/check?file=requirements.txt", body=b"app\nleaf >> 1\n")
    assert (reply.status, b"requirements.txt:2: " in reply.body) == (400, True)
    assert gate.get("/-/check?package=npm:broken").outcome == (502, None)


def test_a_post_without_its_file_is_no_pass(gate):
    assert gate.request("POST", "/-/check", body=b"").outcome == (400, None)


def test_a_file_past_the_limit_is_not_judged_in_part(gate):
    reply = gate.request("POST", "/-/check?file=requirements.txt", body=b"#\n" * 2**23 + b"missing\n")
    assert (reply.status // 100, b"16 MiB" in reply.body) == (4, True)


def test_a_posted_file_includes_none_from_the_disk_of_the_gate(registry, gate, machine):
    private = machine.write("project/private.txt", "private-name\n")
    for name, included in (
        ("requirements.txt", private),
        (private.with_name("requirements.txt"), private.name),
    ):
        reply = gate.request("POST", f"/-/check?file={name}", body=f"-r {included}\n".encode())
        assert b"private-name" not in reply.body
        assert not reply.json.get("allowed")
    assert registry.requests == []


def test_a_spec_that_is_a_folder_is_no_pass(gate):
    assert "not a folder" in gate.cli("check", "npm:../app", expect=2).stderr
    assert gate.get("/-/check?package=npm:../app").status == 400


def test_a_lockfile_of_another_client_is_not_misread(gate, machine):
    lockfile = machine.write("project/bun.lock", '{"lockfileVersion": 1, "packages": {},}')
    assert "the known formats are" in gate.cli("check", "-f", lockfile, expect=2).stderr


def test_a_check_under_way_obeys_a_denial(gate, registry):
    registry.npm("app", dependencies={"util": "^1"})
    hold = registry.hold(registry.npm("util").path)
    pending = gate.send("/-/check?package=npm:app")
    hold.wait_until_reached()
    gate.deny("npm:app")
    hold.release()
    assert not pending.reply().json["allowed"]


def test_check_fails_for_a_requirement_of_every_linux(gate, registry):
    registry.pypi("worm")
    registry.pypi("app", requires=['worm; python_version >= "3"'])
    gate.deny("pypi:worm")
    gate.cli("check", "pypi:app", expect=1)


def test_check_says_when_the_gate_serves_another_profile(gate, registry):
    registry.npm("lodash")
    gate.add_profile("strict", admit="listed")
    gate.start("--profile", "strict")
    assert "--profile strict" in gate.cli("check", "npm:lodash").stderr
