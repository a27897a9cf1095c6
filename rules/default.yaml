# The profile that a sandbox gets unless it is given another. Every value here is also the default of its key.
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
# python-data, python-build and install-scripts. Their `deny` and `waive` lines hold whatever `admit` says.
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

# For code that runs at install time (rule install-script). flag: deliver the file as it is, and record what
# would run. strip: deliver a copy without that code, which has another hash. deny: refuse it. Code that a
# script rule rates high is refused in any case (rule script-risk).
install_scripts: flag

# off: verify nothing. verify: signatures and attestations that are present must be valid (rule provenance).
# no-downgrade: also hold back a release that loses its line's attestation, or comes from another repository
# (rule provenance-downgrade). require: also refuse any file without one.
provenance: no-downgrade

# How long such a release waits, and one that gains install-time code (rule new-install-script).
suspect_age: 30d
