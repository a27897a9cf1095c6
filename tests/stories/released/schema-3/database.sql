-- A data folder's database as commit 0cb8943 left it, with one closed sandbox. These files never change.
BEGIN TRANSACTION;
CREATE TABLE baselines (starts BIGINT NOT NULL, ends BIGINT NOT NULL);
CREATE TABLE log (  idx INTEGER NOT NULL PRIMARY KEY, sandbox TEXT NOT NULL, seq BIGINT NOT NULL, kind TEXT NOT NULL,  leaf BLOB NOT NULL, entry TEXT NOT NULL);
INSERT INTO "log" VALUES(0,'',0,'policy',X'38707956E83CC4DF3D7075E5F5BF498CF97F143D0AB3786AEDB066EA67BB96E8','{"v":1,"index":0,"kind":"policy","time":"2026-12-25T11:38:21.588Z","profile":"audit","policy":"cac387c69bbb5eda219eee2135671d49d1480cb944a900398d14292d4f5e3a8a"}');
INSERT INTO "log" VALUES(1,'',0,'policy',X'EC27298356F3CA89413CC73C8C41F118E633E912D3F177C94D34AD1B2E247B2A','{"v":1,"index":1,"kind":"policy","time":"2026-12-25T11:38:21.589Z","profile":"default","policy":"dbe7505967bb76105185cf39d4d73e25de86f98f4ecd00d49f3b89a8f79922a7"}');
INSERT INTO "log" VALUES(2,'story',1,'open',X'4C2B145E5F62AF5A822724B9571A562BEBF2719B3AF1F2FAF197BF15EBA534CE','{"v":1,"index":2,"kind":"open","time":"2026-12-25T11:38:21.638Z","sandbox":"story","seq":1,"labels":{},"expires_at":"2026-12-25T19:38:21.638Z"}');
INSERT INTO "log" VALUES(3,'story',2,'deliver',X'08740B82704AE9934268D15F0408954F4BBE4AAABA13E4F4EDC5B0D9B093A454','{"v":1,"index":3,"kind":"deliver","time":"2026-12-25T11:38:21.773Z","sandbox":"story","seq":2,"package":"pkg:npm/tiny-pad@1.0.0","file":"tiny-pad-1.0.0.tgz","sha256":"38061376267551a4649cb8aaa8ef0e38bf793b59277496c186c7536a9a52f9ac","size":243,"record":"e4c0fb8f785b3c8d015ce907afbedf96d995e5268fd0b34b874eca23ce98100e","policy":"dbe7505967bb76105185cf39d4d73e25de86f98f4ecd00d49f3b89a8f79922a7"}');
INSERT INTO "log" VALUES(4,'story',3,'deliver',X'C403FF2F6B20B249B1B04943D21ACF9EA2121F8BA9EA1593BFB6D8A4A1195C63','{"v":1,"index":4,"kind":"deliver","time":"2026-12-25T11:38:21.800Z","sandbox":"story","seq":3,"package":"pkg:pypi/tiny-pad@1.0.0","file":"tiny_pad-1.0.0-py3-none-any.whl","sha256":"7279f3daf2da2cb7d6d452c1db6bf0fda8eff9c6082f36fcb13599455313b05f","size":1274,"record":"05510bc21fd160324a2a4d1e3e8833a65818887f617f90e9e43062242b2ac0e9","policy":"dbe7505967bb76105185cf39d4d73e25de86f98f4ecd00d49f3b89a8f79922a7"}');
INSERT INTO "log" VALUES(5,'story',4,'refuse',X'2E8CAEF91FDD19457492CBBAAACC4A2104578E2D60EBEAF1497AE1AF0E7C1D93','{"v":1,"index":5,"kind":"refuse","time":"2026-12-25T11:38:21.852Z","sandbox":"story","seq":4,"error":"Sandgate refused tiny-pad@2.0.0 (version-age): it was published at 2026-12-24T11:38:21Z and must be 3d old; use an older version (the nearest clean one is tiny-pad@1.0.0), or wait until 2026-12-27T11:38:21Z; your security team can lift this with `waive npm tiny-pad 2.0.0 rule=version-age`.","rule":"version-age","rules":["version-age"],"package":"pkg:npm/tiny-pad@2.0.0","file":"tiny-pad-2.0.0.tgz","action":"wait","suggestion":"pkg:npm/tiny-pad@1.0.0","waiver":"waive npm tiny-pad 2.0.0 rule=version-age","eligible_at":"2026-12-27T11:38:21Z","policy":"dbe7505967bb76105185cf39d4d73e25de86f98f4ecd00d49f3b89a8f79922a7"}');
INSERT INTO "log" VALUES(6,'story',5,'sbom',X'FAA8C6750B8ECCE635AD4E8E128B2A2422BA76D68D61500F548040E64D35B97F','{"v":1,"index":6,"kind":"sbom","time":"2026-12-25T11:38:21.904Z","sandbox":"story","seq":5,"sha256":"e002c7d5e3ff6abaf23c500bf814a6c7e85a9efd8cf28dadaad47153da013d87","format":"cyclonedx-1.6","renderer":1,"components":2}');
INSERT INTO "log" VALUES(7,'story',6,'close',X'7464336C05FF846A235F2665F9B6DFA75FC71DF411FC6F6886DD11BB68B7765F','{"v":1,"index":7,"kind":"close","time":"2026-12-25T11:38:21.904Z","sandbox":"story","seq":6,"reason":"closed","count":6}');
CREATE TABLE log_head (  id INTEGER NOT NULL PRIMARY KEY CHECK (id = 1), size BIGINT NOT NULL, peaks BLOB NOT NULL,  checkpoint TEXT NOT NULL);
INSERT INTO "log_head" VALUES(1,8,X'B9AFD23ECF29EC2246701B2E38210CF6D92CDD582A9E58CA37A338EF5C217327','sandgate/d4dc102643a5e9ca
8
ua/SPs8p7CJGcBsuOCEM9tks3VgqnljKN6M471whcyc=

— sandgate/d4dc102643a5e9ca ajGAmxEHeqiuoFoAS99/2IuwBaCEXvt3DnSC9NuiV3ykJK++Z0Azalkq+4KgOA1E8EBmpfufPMK0WZuMNuOoYqZ7+gU=
');
CREATE TABLE meta (key TEXT NOT NULL PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "meta" VALUES('serve-url','http://127.0.0.1:41177');
INSERT INTO "meta" VALUES('serve-profile','default');
INSERT INTO "meta" VALUES('profile:audit','cac387c69bbb5eda219eee2135671d49d1480cb944a900398d14292d4f5e3a8a');
INSERT INTO "meta" VALUES('profile:default','dbe7505967bb76105185cf39d4d73e25de86f98f4ecd00d49f3b89a8f79922a7');
INSERT INTO "meta" VALUES('sandboxes-in-use','true');
CREATE TABLE orders (  id INTEGER NOT NULL PRIMARY KEY, profile TEXT NOT NULL, line TEXT NOT NULL, lifted BIGINT NOT NULL);
CREATE TABLE phantom_askers (  ecosystem TEXT NOT NULL, package TEXT NOT NULL, sandbox TEXT NOT NULL,  PRIMARY KEY (ecosystem, package, sandbox));
CREATE TABLE phantom_debuts (  ecosystem TEXT NOT NULL, package TEXT NOT NULL, origin TEXT NOT NULL, appeared BIGINT NOT NULL,  PRIMARY KEY (ecosystem, package, origin));
CREATE TABLE phantom_tallies (sandbox TEXT NOT NULL PRIMARY KEY, names BIGINT NOT NULL);
CREATE TABLE phantoms (  ecosystem TEXT NOT NULL, package TEXT NOT NULL, origin TEXT NOT NULL, missed BIGINT NOT NULL,  PRIMARY KEY (ecosystem, package, origin));
CREATE TABLE pins (  origin TEXT NOT NULL, package TEXT NOT NULL, file TEXT NOT NULL, size BIGINT NOT NULL,  sha256 TEXT NOT NULL, sha512 TEXT NOT NULL, listed_kind TEXT NOT NULL, listed TEXT NOT NULL,  record TEXT NOT NULL, PRIMARY KEY (origin, package, file));
INSERT INTO "pins" VALUES('http://127.0.0.1:45585/npm/','tiny-pad','tiny-pad-1.0.0.tgz',243,'38061376267551a4649cb8aaa8ef0e38bf793b59277496c186c7536a9a52f9ac','5758bd0c94bc57d5d5756f662f8c976bd694078925ead3a1d942576cef570962d2d44d9638aaf20cc69a7d1bbb88e7c297ca4dc8dad98ca03ad3b8d3194b6063','sha512','5758bd0c94bc57d5d5756f662f8c976bd694078925ead3a1d942576cef570962d2d44d9638aaf20cc69a7d1bbb88e7c297ca4dc8dad98ca03ad3b8d3194b6063','e4c0fb8f785b3c8d015ce907afbedf96d995e5268fd0b34b874eca23ce98100e');
INSERT INTO "pins" VALUES('http://127.0.0.1:45585/python/simple/','tiny-pad','tiny_pad-1.0.0-py3-none-any.whl',1274,'7279f3daf2da2cb7d6d452c1db6bf0fda8eff9c6082f36fcb13599455313b05f','e044a1b772c190dac03d01fa96a3e76fa0b92ae27d152756af2dc114a9127201b480599189ff5530e91e463c3382352f391981b7e7158555d9c01fa91e401da0','sha256','7279f3daf2da2cb7d6d452c1db6bf0fda8eff9c6082f36fcb13599455313b05f','05510bc21fd160324a2a4d1e3e8833a65818887f617f90e9e43062242b2ac0e9');
CREATE TABLE records (sha256 TEXT NOT NULL PRIMARY KEY, body TEXT NOT NULL);
INSERT INTO "records" VALUES('cac387c69bbb5eda219eee2135671d49d1480cb944a900398d14292d4f5e3a8a','# For trying the gate on real work before it refuses anything for its age. The thresholds are those of the
# default profile, but what breaks them is delivered, and its log entry names the rules under `would_refuse`.
#
# A bad token, a write, a missing name, and a file that fails its hash are refused in this mode too.
mode: audit

min_version_age: 3d
min_package_age: 30d
unknown_age: deny
');
INSERT INTO "records" VALUES('dbe7505967bb76105185cf39d4d73e25de86f98f4ecd00d49f3b89a8f79922a7','# The profile that a sandbox gets unless it is given another. Every value here is also the default of its key.
# To change it, put a default.yaml of your own in a folder and start the gate with --rules FOLDER.

# enforce: hide and refuse what breaks a rule. audit: deliver it, and log `would_refuse`.
mode: enforce

# Rules to audit while the rest are enforced, for rolling out one at a time: [package-age]
audit_rules: []

# How long a release waits after it is published (rule version-age), which gives scanners and maintainers
# time to notice a hijacked one. Installs fall back to the newest release that is old enough. On PyPI each
# file has its own age. 0 turns the rule off.
min_version_age: 3d

# How long a package waits after its first release (rule package-age). This stops names that were registered
# to catch a typo, or a name that a model made up. 0 turns the rule off.
min_package_age: 30d

# For a file whose upstream gives no date (rule unknown-age). deny: refuse it. first-seen: count its age from
# when the gate first saw it; run `sandgate cache baseline` first, or everything starts out too young.
unknown_age: deny

# Which packages may be asked for at all (rule not-allowlisted). any: every one. closure: those that an
# allowlist allows, and what they depend on. listed: only those that have an entry of their own.
admit: any

# NAME means NAME.txt in the --allowlists folder, or else one of the shipped lists: web, node-tooling,
# python-data and python-build. Their `deny` and `waive` lines hold whatever `admit` says.
allowlists: []

# How far back an install may fall from releases whose dependencies are refused (rule dependency). Beyond
# that it fails with the reason, rather than getting a release from years ago.
max_fallback: 45d

# For a release that depends on git, a URL or a file, which a client would fetch around the gate (rule
# url-dependency). deny: refuse it. flag: deliver it, and note that in the log. off: do neither.
url_dependencies: deny

# Each of these three takes deny, flag or off.
# For a name that did not exist when a sandbox asked for it, and has been registered since (rule phantom).
phantom: deny
# For a name under two years old that imitates a popular or allowed one (rule lookalike).
lookalike: deny
# For a name under a year old that is neither popular, nor allowed, nor needed by an allowed one (rule obscure).
obscure: flag

# The lowest severity of advisory that refuses a release (rule vulnerability): low, moderate, high or critical.
# Known malware is always refused. Both need a mirror; see `sandgate advisories import`.
deny_severity: none

# SPDX identifiers or globs (rule license): [AGPL-*, SSPL-1.0]
deny_licenses: []
');
INSERT INTO "records" VALUES('e4c0fb8f785b3c8d015ce907afbedf96d995e5268fd0b34b874eca23ce98100e','{"v":1,"package":"pkg:npm/tiny-pad@1.0.0","ecosystem":"npm","name":"tiny-pad","version":"1.0.0","file":"tiny-pad-1.0.0.tgz","size":243,"sha256":"38061376267551a4649cb8aaa8ef0e38bf793b59277496c186c7536a9a52f9ac","sha512":"5758bd0c94bc57d5d5756f662f8c976bd694078925ead3a1d942576cef570962d2d44d9638aaf20cc69a7d1bbb88e7c297ca4dc8dad98ca03ad3b8d3194b6063","upstream":"npm","published":"2025-11-20T11:38:21.000Z","license":"MIT","dependencies":[]}');
INSERT INTO "records" VALUES('05510bc21fd160324a2a4d1e3e8833a65818887f617f90e9e43062242b2ac0e9','{"v":1,"package":"pkg:pypi/tiny-pad@1.0.0","ecosystem":"pypi","name":"tiny-pad","version":"1.0.0","file":"tiny_pad-1.0.0-py3-none-any.whl","size":1274,"sha256":"7279f3daf2da2cb7d6d452c1db6bf0fda8eff9c6082f36fcb13599455313b05f","sha512":"e044a1b772c190dac03d01fa96a3e76fa0b92ae27d152756af2dc114a9127201b480599189ff5530e91e463c3382352f391981b7e7158555d9c01fa91e401da0","upstream":"pypi","published":"2025-11-20T11:38:21.000Z","license":"MIT","dependencies":[]}');
INSERT INTO "records" VALUES('e002c7d5e3ff6abaf23c500bf814a6c7e85a9efd8cf28dadaad47153da013d87','{
  "bomFormat": "CycloneDX",
  "specVersion": "1.6",
  "serialNumber": "urn:uuid:6a64a5ce-aed8-8510-b7be-954216e03bf4",
  "version": 1,
  "metadata": {
    "timestamp": "2026-12-25T11:38:21.852Z",
    "tools": {
      "components": [
        {
          "type": "application",
          "name": "sandgate"
        }
      ]
    },
    "component": {
      "type": "platform",
      "bom-ref": "sandbox",
      "name": "story",
      "properties": [
        {
          "name": "sandgate:policy",
          "value": "dbe7505967bb76105185cf39d4d73e25de86f98f4ecd00d49f3b89a8f79922a7"
        }
      ]
    },
    "properties": [
      {
        "name": "sandgate:scope",
        "value": "the files that the gate delivered to this sandbox"
      }
    ]
  },
  "components": [
    {
      "type": "library",
      "bom-ref": "pkg:npm/tiny-pad@1.0.0",
      "name": "tiny-pad",
      "version": "1.0.0",
      "purl": "pkg:npm/tiny-pad@1.0.0",
      "hashes": [
        {
          "alg": "SHA-256",
          "content": "38061376267551a4649cb8aaa8ef0e38bf793b59277496c186c7536a9a52f9ac"
        },
        {
          "alg": "SHA-512",
          "content": "5758bd0c94bc57d5d5756f662f8c976bd694078925ead3a1d942576cef570962d2d44d9638aaf20cc69a7d1bbb88e7c297ca4dc8dad98ca03ad3b8d3194b6063"
        }
      ],
      "licenses": [
        {
          "license": {
            "id": "MIT",
            "acknowledgement": "declared"
          }
        }
      ],
      "properties": [
        {
          "name": "sandgate:file",
          "value": "tiny-pad-1.0.0.tgz"
        },
        {
          "name": "sandgate:upstream",
          "value": "npm"
        },
        {
          "name": "sandgate:published",
          "value": "2025-11-20T11:38:21.000Z"
        }
      ]
    },
    {
      "type": "library",
      "bom-ref": "pkg:pypi/tiny-pad@1.0.0",
      "name": "tiny-pad",
      "version": "1.0.0",
      "purl": "pkg:pypi/tiny-pad@1.0.0",
      "hashes": [
        {
          "alg": "SHA-256",
          "content": "7279f3daf2da2cb7d6d452c1db6bf0fda8eff9c6082f36fcb13599455313b05f"
        },
        {
          "alg": "SHA-512",
          "content": "e044a1b772c190dac03d01fa96a3e76fa0b92ae27d152756af2dc114a9127201b480599189ff5530e91e463c3382352f391981b7e7158555d9c01fa91e401da0"
        }
      ],
      "licenses": [
        {
          "license": {
            "id": "MIT",
            "acknowledgement": "declared"
          }
        }
      ],
      "properties": [
        {
          "name": "sandgate:file",
          "value": "tiny_pad-1.0.0-py3-none-any.whl"
        },
        {
          "name": "sandgate:upstream",
          "value": "pypi"
        },
        {
          "name": "sandgate:published",
          "value": "2025-11-20T11:38:21.000Z"
        }
      ]
    }
  ]
}
');
CREATE TABLE sandboxes (  id TEXT NOT NULL PRIMARY KEY, token_sha256 TEXT NOT NULL UNIQUE, profile TEXT NOT NULL,  owner TEXT NOT NULL, labels TEXT NOT NULL, created BIGINT NOT NULL, expires BIGINT NOT NULL,  closed BIGINT NOT NULL, sbom TEXT NOT NULL, entries BIGINT NOT NULL, refusals BIGINT NOT NULL);
INSERT INTO "sandboxes" VALUES('story','70936b6399498335fd37838d20c27b4d332222c119e15ed8a04b6ac5a171d9e3','','','{}',1798198701638,1798227501638,1798198701904,'e002c7d5e3ff6abaf23c500bf814a6c7e85a9efd8cf28dadaad47153da013d87',6,1);
CREATE TABLE scope_uses (  origin TEXT NOT NULL, package TEXT NOT NULL, since BIGINT NOT NULL, PRIMARY KEY (origin, package));
CREATE TABLE sightings (  origin TEXT NOT NULL, package TEXT NOT NULL, file TEXT NOT NULL, listed TEXT NOT NULL,  seen BIGINT NOT NULL, PRIMARY KEY (origin, package, file, listed));
CREATE INDEX log_by_sandbox ON log (sandbox, idx);
CREATE INDEX log_by_kind ON log (sandbox, kind, idx) WHERE kind <> 'deliver';
CREATE INDEX open_sandboxes ON sandboxes (expires) WHERE closed = 0;
CREATE INDEX orders_by_lift ON orders (lifted);
COMMIT;
PRAGMA user_version = 3;
