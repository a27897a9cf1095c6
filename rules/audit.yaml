# For trying the gate on real work before it refuses anything for its age. The thresholds are those of the
# default profile, but what breaks them is delivered, and its log entry names the rules under `would_refuse`.
#
# A bad token, a write, a missing name, and a file that fails its hash are refused in this mode too.
mode: audit

min_version_age: 3d
min_package_age: 30d
unknown_age: deny
