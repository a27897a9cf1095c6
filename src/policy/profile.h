/* Profiles: the thresholds that a sandbox is held to. They do not change once loaded. */
#pragma once

#include "model/facts.h"
#include "policy/allowlist.h"

enum admit {
    ADMIT_ANY,
    ADMIT_CLOSURE,
    ADMIT_LISTED,
};

enum response {
    RESPONSE_OFF,
    RESPONSE_FLAG,
    RESPONSE_DENY,
};

struct profile {
    struct str name;
    struct str text;      /* the file, as UTF-8 with LF line ends */
    struct sha256 digest; /* of `text`; log entries call it `policy` */
    rule_set audited;     /* reported but not enforced; never one of RULES_ALWAYS_ENFORCED */
    int64_t min_version_age_ms;
    int64_t min_package_age_ms;
    int64_t max_fallback_ms;
    enum unknown_age unknown_age;
    enum admit admit;
    enum response url_dependencies;
    LIST(const struct allowlist *) allowlists;
};

typedef LIST(struct profile) profile_list;

/* The shipped profiles, and every NAME.yaml or NAME.yml of `rules_dir` (which may be null), sorted by name.
 * A file replaces the shipped profile of its name. A fault in any is ERR_INVALID, with file and line. */
MUST_CHECK bool profiles_load(struct arena *, const char *rules_dir, profile_list *out, struct err *);

/* ERR_NOT_FOUND lists the names that exist. */
MUST_CHECK const struct profile *profiles_find(const profile_list *, struct str name, struct err *);
