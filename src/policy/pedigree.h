/* What a profile makes of a file's signatures and attestations. Until those are verified, it goes by the
 * signs in the listing. */
#pragma once

#include "policy/decide.h"

/* The first entry that says where it must have been built, or null. */
const struct entry *facts_source_pin(const struct facts *);
/* Whether the profile, or an entry that pins a source, has a use for verifying it. */
bool facts_want_provenance(const struct facts *, const struct profile *);

enum provenance_fault {
    PROVENANCE_FINE,
    PROVENANCE_INVALID,
    PROVENANCE_NOT_AS_CLAIMED, /* it was built in another repository than the one that it names */
    PROVENANCE_MISSING,
    PROVENANCE_NOT_AS_PINNED,
};
enum provenance_fault facts_provenance_fault(const struct facts *, const struct profile *);

/* The repository that signed it or, before verification, that it claims. May be empty. */
struct str facts_source(const struct facts *);

struct downgrade {
    enum {
        DOWNGRADE_NONE,
        DOWNGRADE_UNATTESTED,
        DOWNGRADE_MOVED,
    } kind;
    const struct listed_file *reference; /* the attested file that it is compared with, if there is one */
};
struct downgrade facts_downgrade(const struct facts *, const struct profile *);
