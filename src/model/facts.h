/* What the gate knows about a package's files, in terms that both ecosystems share. */
#pragma once

#include "base/hash.h"
#include "model/inspection.h"
#include "model/need.h"

#define SIZE_UNKNOWN ((int64_t)-1)

enum date_source {
    DATE_UNKNOWN,
    DATE_PUBLISHED,  /* the upstream says so */
    DATE_FIRST_SEEN, /* the upstream does not say; this is when the gate first saw it */
    DATE_BASELINE,   /* first seen during a baseline, so it counts as old enough */
};

struct date {
    enum date_source source;
    int64_t ms;
};

/* An upstream's timestamp. One that cannot be read is DATE_UNKNOWN, never zero. */
struct date date_published(struct str);

/* What to do about a file whose upstream gives no date. */
enum unknown_age {
    UNKNOWN_AGE_UNSET, /* for an upstream: as the profile says */
    UNKNOWN_AGE_DENY,
    UNKNOWN_AGE_FIRST_SEEN,
};

/* One file that can be downloaded: an npm version's tarball, or a wheel or sdist. */
struct listed_file {
    struct str name; /* as the gate serves it */
    struct str version;
    struct str link;      /* as the upstream lists it; may be relative to the listing's URL */
    struct digest digest; /* the strongest that is listed, if any */
    int64_t size;
    struct date date;
    int64_t age_from_ms;               /* if later than its date: it waits for the rest of its release */
    const struct need *url_dependency; /* one that its listing shows to lead around the gate */
    route_set routes;                  /* the install-time code that its listing shows */
    bool spares_build;                 /* a wheel that the usual sandbox takes, rather than the sdist */
    bool is_for_elsewhere; /* its listing says that it is for another system or processor than this one */
    bool is_prerelease;
    bool is_signed;          /* by the registry */
    struct str attestations; /* what its listing says of them, such as a link; empty without any */
    struct str source;       /* the repository that an attested file claims, normalised; may be empty */
    struct sidecar {
        enum {
            SIDECAR_NONE,
            SIDECAR_UPSTREAM,
            SIDECAR_IN_FILE,
        } source;
        bool is_summary;             /* it says all that the file does about its needs */
        const struct digest *digest; /* null if none is listed */
    } sidecar;
    void *detail; /* the ecosystem's own */
};

struct dependency {
    struct str name, spec;
    const char *kind; /* "required", "optional", "peer", "optional-peer" or, with a marker, "conditional" */
};

/* Outside text. The name may hold the rest, as in "Acme <ui@acme.example> (https://acme.example)". */
struct contact {
    struct str name, email;
};

/* What a release says about itself. */
struct declared {
    struct str license;
    struct contact author, maintainer, publisher;
    struct str repository, homepage; /* as written */
    bool dependencies_known;
    LIST(struct dependency) dependencies;
};
