/* What the gate has found out about one file by looking at it, beyond what its listing shows. */
#pragma once

#include "model/inspection.h"
#include "model/provenance.h"

/* A file without its install-time code. */
struct copy {
    int64_t size;
    struct sha256 sha256;
    struct digest sha1, sha512;
};

/* Another package that installing a file brings: one that it bundles, or that its own manifest says it is. */
struct passenger {
    struct str name, version; /* the name is normalised */
    bool is_bundled;
    const struct advisory *malware; /* or null */
};

/* It never changes; learning more makes a new one. Each pointer is null until that has been looked into. */
struct examination {
    const struct inspection *inspection;
    struct sha256 record; /* the digest of that, as the log keeps it */
    route_set routes;     /* those of the file, and of scripts that only its listing has */
    LIST(struct passenger) passengers;
    int64_t inspected_epoch; /* the gate's first whose listings are sure to show it; 0 if it came from the
                                store */

    const struct copy *copy;

    const struct provenance *provenance;
    struct sha256 trust;         /* the digest of the roots that it was verified under */
    int64_t provenance_until_ms; /* an upstream may yet mend what was missing or wrong */
};

/* Any thread may read it, while the owner of the listing replaces what it points to. */
typedef _Atomic(const struct examination *) examination_slot;

/* Whether it says more about what the file needs or brings than its listing does. */
static inline bool examination_bears_on_tree(const struct examination *examination)
{
    return examination && examination->inspection &&
           (examination->passengers.count || examination->inspection->own_needs.len);
}
