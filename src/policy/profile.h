/* Profiles: the thresholds that a sandbox is held to. They do not change once loaded. */
#pragma once

#include "model/advisory.h"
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

enum install_scripts {
    INSTALL_SCRIPTS_FLAG,
    INSTALL_SCRIPTS_STRIP,
    INSTALL_SCRIPTS_DENY,
};

enum provenance_demand {
    PROVENANCE_OFF,
    PROVENANCE_VERIFY,
    PROVENANCE_NO_DOWNGRADE,
    PROVENANCE_REQUIRE,
};

struct profile {
    struct str name;
    /* The file, as UTF-8 with LF line ends. With allowlists, it is the first of several parts, each of which
     * is a line "@@ profile LENGTH" or "@@ allowlist NAME LENGTH", that many bytes, and a newline. */
    struct str text;
    struct sha256 digest; /* of `text`; log entries call it `policy` */
    rule_set audited;     /* reported but not enforced; never one of RULES_ALWAYS_ENFORCED */
    int64_t min_version_age_ms;
    int64_t min_package_age_ms;
    int64_t suspect_age_ms;
    int64_t max_fallback_ms;
    enum unknown_age unknown_age;
    enum admit admit;
    enum response phantom, lookalike, obscure, url_dependencies;
    enum install_scripts install_scripts;
    enum provenance_demand provenance;
    enum severity deny_severity; /* the lowest that is refused; SEVERITY_UNRATED for none */
    str_list deny_licenses;
    LIST(const struct allowlist *) allowlists;
};

typedef LIST(struct profile) profile_list;

/* The shipped profiles, and every NAME.yaml or NAME.yml of `rules_dir` (which may be null), sorted by name.
 * A file replaces the shipped profile of its name. A fault in any, or in an allowlist that one names, is
 * ERR_INVALID, with file and line. `allowlists_dir` may be null too. */
MUST_CHECK bool profiles_load(struct arena *, const char *rules_dir, const char *allowlists_dir,
                              profile_list *out, struct err *);

/* A profile that is in no folder. */
struct candidate {
    const char *source; /* for errors */
    struct str name, bytes;
};

/* That one alone, copied. It can name lists of the folder and shipped ones, and no other file. */
MUST_CHECK bool profiles_of_candidate(struct arena *, const struct candidate *, const char *allowlists_dir,
                                      profile_list *out, struct err *);

/* Changes whenever profiles_load could give another result. It reads no file, so it can be polled. */
struct sha256 profiles_fingerprint(const char *rules_dir, const char *allowlists_dir);

/* ERR_NOT_FOUND lists the names that exist. */
MUST_CHECK const struct profile *profiles_find(const profile_list *, struct str name, struct err *);

/* Whether it, or any of them, has the allowlist of this name. */
bool profile_names_list(const struct profile *, struct str name);
bool profiles_name_list(const profile_list *, struct str name);
