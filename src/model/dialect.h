/* How an ecosystem spells names and ranges, for what people write: allowlists and command lines. */
#pragma once

#include "base/buf.h"

struct range;

enum range_reading {
    RANGE_AS_INSTALLERS_DO, /* a prerelease is in it only if it names one */
    RANGE_WITH_PRERELEASES, /* for a denial, which must leave no gap */
};

struct dialect {
    const char *id;             /* also the purl type */
    const char *version_marker; /* what people type between a name and a version */
    const char *exact_operator; /* what makes a range of one version */
    const char *name_ends;      /* the signs at which a name ends when a range is joined to it */
    bool has_extras;            /* "requests[socks]" */

    /* Checks a name and gives its normal form. */
    MUST_CHECK bool (*normalize)(struct arena *, struct str name, struct str *out, struct err *);
    /* The same for a pattern, in which `*` stands for any run of characters. */
    MUST_CHECK bool (*normalize_glob)(struct arena *, struct str glob, struct str *out, struct err *);
    /* Strictly: a word that means nothing is ERR_INVALID. A bare version stands for itself. The range may
     * borrow from the text. */
    MUST_CHECK const struct range *(*parse_range)(struct arena *, struct str, enum range_reading,
                                                  struct err *);
    bool (*contains)(const struct range *, struct str version);
};

extern const struct dialect dialect_npm, dialect_pypi;

/* In any case; null if there is none. */
const struct dialect *dialect_named(struct str id);
