/* What one OSV record says about one package. */
#pragma once

#include "model/dialect.h"

enum severity {
    SEVERITY_UNRATED,
    SEVERITY_LOW,
    SEVERITY_MODERATE,
    SEVERITY_HIGH,
    SEVERITY_CRITICAL,
};

const char *severity_word(enum severity); /* "unrated", "low", ... */

struct affected;

struct advisory {
    struct str id;
    str_list aliases;
    struct str summary, url, cvss_vector; /* outside text; each may be empty */
    str_list cwes;
    bool is_malware;
    enum severity severity;
    int score_tenths; /* of the vector; negative without one */
    const struct affected *affected;
};

typedef LIST(const struct advisory *) advisory_list;

/* The empty version stands for the name as a whole, which is affected if every version is. */
bool advisory_affects(const struct advisory *, struct str version);
/* Whether the record names this very version as a fix. */
bool advisory_is_fixed_in(const struct advisory *, struct str version);
/* The affected versions as an npm range: ">=1.0.0 <1.2.3 || 2.0.0". */
void buf_add_affected_range(struct buf *, const struct advisory *);
